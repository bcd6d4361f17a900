"""Layers as QGIS has them, in and out."""

import numpy as np
import processing
from common import LANDSAT, Feedback, cells, here, in_project, refusal, segment, squares
from osgeo import ogr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)


def _masked(**parameters):
    return np.count_nonzero(cells(segment(**parameters)["OUTPUT"]))


def _saved(layer, name):
    """`layer` as a layer of own.gpkg."""
    uri = f"ogr:dbname='{here('own.gpkg')}' table=\"{name}\" (geom)"
    processing.run("native:retainfields", {"INPUT": layer, "FIELDS": ["side"], "OUTPUT": uri})
    return QgsVectorLayer(f"{here('own.gpkg')}|layername={name}", name)


def _counts(path):
    file = ogr.Open(path)
    return {layer.GetName(): layer.GetFeatureCount() for layer in file}


def memory_layers_and_selections_are_inputs():
    layer = squares()
    assert "No feature of Plots is selected" in refusal(MASK=layer, MASK_SELECTED=True)
    layer.selectByExpression("side = 20")
    assert _masked(MASK=layer) == 100 + 400 + 900
    assert _masked(MASK=layer.id(), MASK_SELECTED=True) == 400
    assert _masked(MASK=QgsProcessingFeatureSourceDefinition(layer.id(), True)) == 400


def filters_and_unsaved_edits_count():
    layer = in_project(_saved(squares(), "plots"))
    assert _masked(MASK=layer.source()) == 100 + 400 + 900
    layer.setSubsetString("side < 30")
    assert _masked(MASK=layer) == 100 + 400
    layer.setSubsetString("")
    layer.startEditing()
    layer.deleteFeature(1)
    assert _masked(MASK=layer) == 400 + 900
    layer.rollBack()


def messages_call_a_memory_layer_by_its_name():
    layer = squares()
    layer.setSubsetString("side = 0")
    assert "Plots" in refusal(MASK=layer)


def a_crs_that_is_not_in_the_file_is_pointed_out():
    layer, feedback = in_project(QgsRasterLayer(LANDSAT, "Scene")), Feedback()
    segment(feedback, INPUT=layer, SCALE=100)
    assert not any("not in its file" in line for line in feedback.lines)
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32617"))
    segment(feedback, INPUT=layer, SCALE=100)
    assert any("The CRS that Scene has" in line for line in feedback.lines)


def a_geopackage_keeps_the_users_layers():
    path, plots = here("own.gpkg"), in_project(_saved(squares(), "objects"))
    assert "is not Arpent's" in refusal(POLYGONS=path)
    assert "holds other layers" in refusal(OUTPUT=path)
    segment(SCALE="50,100", POLYGONS=f"{path}|layername=a")
    a = segment(SCALE=60, POLYGONS=f"{path}|layername=a")
    b = segment(MASK=plots, POLYGONS=f"ogr:dbname='{path}' table=\"b c\" (geom)")
    assert "tick “Replace" in refusal(POLYGONS=a["POLYGONS"], OVERWRITE=False)
    assert _counts(path) == {"objects": 3, "a": a["OBJECTS"], "b c": b["OBJECTS"]}


def a_filtered_input_is_never_overwritten():
    for path in (here("objects.gpkg"), here("objects.shp")):
        first = segment(SCALE="60,100", POLYGONS=path)
        for source in first["POLYGONS_LEVELS"]:
            layer = in_project(QgsVectorLayer(source, "Earlier"))
            layer.setSubsetString("id < 5")
            assert "Earlier is an input" in refusal(MASK=layer, POLYGONS=path)
        assert _counts(path)["objects"] == first["OBJECTS"]


def a_second_run_shows_in_the_layers_of_the_first():
    outputs = {"INPUT": LANDSAT, "OUTPUT": here("labels.tif"), "POLYGONS": here("objects.gpkg")}
    for scale in (100, 60):
        results = processing.runAndLoadResults("arpent:segment", {**outputs, "SCALE": scale})
        (objects,) = QgsProject.instance().mapLayersByName("objects")
        (labels,) = QgsProject.instance().mapLayersByName("labels")
        assert len(list(objects.getFeatures())) == objects.featureCount() == results["OBJECTS"]
        block = labels.dataProvider().block(1, labels.extent(), labels.width(), labels.height())
        assert np.frombuffer(bytes(block.data()), "uint32").max() == results["OBJECTS"]
