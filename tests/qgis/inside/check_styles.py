"""What each style draws."""

import numpy as np
import processing
from common import DEM, LANDSAT, TEMPORARY, here, in_project
from osgeo import gdal, gdal_array
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize, Qt

from arpent_qgis.styles import Shown, apply_styles


def _drawn(layer, extent=None):
    """200 by 200 pixels of blue, green, red and alpha."""
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setExtent(extent or layer.extent())
    settings.setOutputSize(QSize(200, 200))
    settings.setBackgroundColor(Qt.GlobalColor.transparent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    return np.frombuffer(image.constBits().asstring(200 * 200 * 4), "uint8").reshape(200, 200, 4)


def _raster(cells, classes=None):
    file = gdal.GetDriverByName("MEM").CreateCopy("", gdal_array.OpenArray(cells))
    file.SetGeoTransform([0, 1, 0, len(cells), 0, -1])
    if classes:
        table = gdal.ColorTable()
        for code, (_, colour) in classes.items():
            table.SetColorEntry(code, colour)
        if cells.dtype == "uint8":
            file.GetRasterBand(1).SetColorTable(table)
        names = [classes.get(code, [""])[0] for code in range(max(classes) + 1)]
        file.GetRasterBand(1).SetCategoryNames(names)
    gdal.GetDriverByName("GTiff").CreateCopy(here("raster.tif"), file)
    return QgsRasterLayer(here("raster.tif"))


def _layer(kind, rows):
    layer = QgsVectorLayer(kind, "Layer", "memory")
    for shape, value in rows:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(shape))
        feature.setAttributes([value])
        layer.dataProvider().addFeature(feature)
    return layer


def all_levels_load_as_outlines_with_the_coarser_bolder_and_on_top():
    values = {"INPUT": LANDSAT, "SCALE": "30,60,120", "OUTPUT": TEMPORARY, "POLYGONS": TEMPORARY}
    processing.runAndLoadResults("arpent:segment", values)
    layers = [node.layer() for node in QgsProject.instance().layerTreeRoot().children()]
    names = [*(f"Polygons, level {level}" for level in (3, 2, 1)), "Label raster"]
    assert [layer.name() for layer in layers] == [f"{name} (scale 30,60,120)" for name in names]
    widths = [layer.renderer().symbol().symbolLayer(0).strokeWidth() for layer in layers[:3]]
    assert widths[0] > widths[1] > widths[2]
    alpha = _drawn(layers[1], QgsRectangle(635e3, 220e3, 638e3, 223e3))[..., 3]
    assert 0.02 < np.mean(alpha > 0) < 0.5


def a_million_labels_get_a_small_style_that_tells_neighbours_apart():
    layer = in_project(_raster(np.arange(1, 1_000_001, dtype="uint32").reshape(1000, 1000)))
    apply_styles([Shown("labels", 0, layer)])
    assert len(layer.renderer().shader().rasterShaderFunction().colorRampItemList()) < 5000
    pixels = _drawn(layer, QgsRectangle(0, 0, 200, 200)).astype(int)
    assert np.mean(np.abs(np.diff(pixels[:, 100], axis=0)).sum(1) > 20) > 0.9
    assert 0 < pixels[..., 3].max() < 200


def classes_keep_their_names_and_colours_in_rasters_and_polygons():
    classes = {1: ("water", (0, 0, 255)), 3: ("<b>forêt", (0, 128, 0))}
    raster = _raster(np.array([[1, 3], [3, 3]], "uint8"), classes)
    square = "POLYGON((0 0,1 0,1 1,0 1,0 0))"
    polygons = _layer("Polygon?field=class:string", [(square, None), (square, "water")])
    apply_styles([Shown("classes", 0, polygons), Shown("classes", 0, raster)])
    legend = [(each.label, each.color.name()) for each in raster.renderer().classes()]
    assert legend == [("water", "#0000ff"), ("<b>forêt", "#008000")]
    assert list(_drawn(polygons)[100, 100]) == [255, 0, 0, 255]


def classes_without_a_colour_table_get_a_colour_each():
    layer = _raster(np.array([[-5, 300], [70000, 300]], "int32"), {300: ("scree", (0, 0, 0))})
    apply_styles([Shown("classes", 0, layer)])
    assert [each.label for each in layer.renderer().classes()][1] == "scree"
    assert len(np.unique(_drawn(layer)[50::100, 50::100].reshape(-1, 4), axis=0)) == 3


def measurements_run_from_dark_to_bright():
    layer = QgsRasterLayer(DEM)
    apply_styles([Shown("continuous", 0, layer)])
    pixels = _drawn(layer).reshape(-1, 4)
    green = pixels[pixels[:, 3] == 255, 1]
    assert green.min() < 10 and green.max() > 220 and 50 < np.median(green) < 200


def streams_widen_with_their_order():
    lines = [("LINESTRING(0 1,4 1)", 1), ("LINESTRING(0 3,4 3)", 6)]
    layer = _layer("LineString?field=order:int", lines)
    apply_styles([Shown("streams", 0, layer)])
    ink = _drawn(layer, QgsRectangle(0, 0, 4, 4))[:, 100, 3].astype(int)
    assert ink[:100].sum() > 3 * ink[100:].sum() > 0
