"""Draws each output in the style that its declaration names."""

from __future__ import annotations

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict
from xml.etree import ElementTree

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsPalettedRasterRenderer,
    QgsProperty,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRectangle,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor

#: The colours of a run's classes, by name and by code.
Palette = Dict[str, QColor]

#: From fine to coarse. All stand out on imagery, and from each other for colour-blind readers.
OUTLINE_COLOURS = ["#ffe620", "#19e0ff", "#ff4d2e", "#ffffff"]
VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]
LABEL_STOPS = 4096
#: How many cells a raster's range is estimated from.
SAMPLE = 1_000_000


@dataclass
class Shown:
    style: str | None
    level: int
    layer: Any = None


def apply_styles(run: list[Shown]) -> None:
    """Styles the layers of one run. Polygons take the colours of its class rasters."""
    palette: Palette = {}
    for shown in sorted(run, key=lambda shown: not isinstance(shown.layer, QgsRasterLayer)):
        if isinstance(shown.layer, QgsRasterLayer):
            _style_raster(shown.layer, shown.style, palette)
        elif shown.layer.isSpatial():
            _style_vector(shown.layer, shown.style, shown.level, palette)
        shown.layer.triggerRepaint()


def _style_raster(layer: QgsRasterLayer, style: str | None, palette: Palette) -> None:
    if style in ("labels", "outlines"):
        _labels(layer)
    elif style in ("classes", "streams"):
        _raster_classes(layer, palette)
    elif style == "continuous":
        low, high = layer.dataProvider().cumulativeCut(1, 0.02, 0.98, QgsRectangle(), SAMPLE)
        step = ((high - low) or 1) / (len(VIRIDIS) - 1)
        _ramp(layer, [(low + index * step, QColor(name)) for index, name in enumerate(VIRIDIS)])


def _style_vector(layer: QgsVectorLayer, style: str | None, level: int, palette: Palette) -> None:
    shapes = QgsWkbTypes.GeometryType
    if style == "classes" and layer.fields().lookupField("class") >= 0:
        _vector_classes(layer, palette)
    elif style == "streams" and layer.geometryType() == shapes.LineGeometry:
        line = QgsLineSymbol.createSimple({"color": "#1f78d1", "capstyle": "round"})
        width = QgsProperty.fromExpression('0.05 + 0.2 * "order"')
        line.symbolLayer(0).setDataDefinedProperty(
            QgsSymbolLayer.Property.PropertyStrokeWidth, width
        )
        layer.setRenderer(QgsSingleSymbolRenderer(line))
    elif style and layer.geometryType() == shapes.PolygonGeometry:
        outline = {
            "style": "no",
            "outline_color": OUTLINE_COLOURS[level % len(OUTLINE_COLOURS)],
            "outline_width": str(0.15 + 0.25 * level),
            "joinstyle": "round",
        }
        layer.setRenderer(QgsSingleSymbolRenderer(QgsFillSymbol.createSimple(outline)))


def _labels(layer: QgsRasterLayer) -> None:
    """A ramp through random colours, because a palette of a million entries would freeze QGIS.

    Up to `LABEL_STOPS` objects have a stop each. Beyond that, objects with close numbers get
    close colours, but they lie along a row of the image and seldom touch.
    """
    found = layer.dataProvider().bandStatistics(1, sampleSize=SAMPLE)
    # The sample may have missed the last few.
    last = int(max(found.maximumValue, 1) * 1.01) + 1
    draw = random.Random(0).uniform
    _ramp(
        layer,
        [
            (label, QColor.fromHsvF(draw(0, 1), draw(0.5, 1), draw(0.6, 1)))
            for label in range(1, last + 1, -(-last // LABEL_STOPS))
        ],
    )
    layer.renderer().setOpacity(0.5)


def _ramp(layer: QgsRasterLayer, stops: list[tuple[float, QColor]]) -> None:
    low, high = stops[0][0], stops[-1][0]
    ramp = QgsColorRampShader(low, high)
    ramp.setColorRampItemList(
        [QgsColorRampShader.ColorRampItem(value, colour, f"{value:g}") for value, colour in stops]
    )
    shader = QgsRasterShader(low, high)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    layer.setRenderer(renderer)


def _raster_classes(layer: QgsRasterLayer, palette: Palette) -> None:
    provider = layer.dataProvider()
    # A GeoTIFF's colour table is padded with black to 256 or 65,536 entries.
    names = _class_names(layer)
    table = [
        item
        for item in provider.colorTable(1)
        if item.color.rgb() & 0xFFFFFF or item.value in names
    ]
    classes = QgsPalettedRasterRenderer.colorTableToClassData(table)
    if not classes:
        classes = QgsPalettedRasterRenderer.classDataFromRaster(provider, 1)
        for index, each in enumerate(classes):
            each.color, each.label = _distinct(index), names.get(each.value, each.label)
    for each in classes:
        palette.setdefault(each.label, each.color)
        palette.setdefault(str(int(each.value)), each.color)
    layer.setRenderer(QgsPalettedRasterRenderer(provider, 1, classes))


def _class_names(layer: QgsRasterLayer) -> dict[int, str]:
    """By code. QGIS reads them only along with a colour table, which wide codes cannot have."""
    sidecar = Path(f"{layer.source()}.aux.xml")
    if not sidecar.is_file():
        return {}
    items = ElementTree.parse(sidecar).iterfind("PAMRasterBand[@band='1']/CategoryNames/Category")
    return {code: item.text for code, item in enumerate(items) if item.text}


def _vector_classes(layer: QgsVectorLayer, palette: Palette) -> None:
    values = layer.uniqueValues(layer.fields().lookupField("class"))
    categories = []
    for index, value in enumerate(sorted(v for v in values if isinstance(v, (int, float, str)))):
        symbol = QgsSymbol.defaultSymbol(layer.geometryType())
        symbol.setColor(palette.get(str(value), _distinct(index)))
        if layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry:
            # Dark borders would turn a map of small objects black.
            symbol.symbolLayer(0).setStrokeColor(symbol.color().darker(125))
            symbol.symbolLayer(0).setStrokeWidth(0)
        categories.append(QgsRendererCategory(value, symbol, str(value)))
    layer.setRenderer(QgsCategorizedSymbolRenderer("class", categories))


def _distinct(index: int) -> QColor:
    """Steps round the hues by the golden angle, so that any first few lie far apart."""
    return QColor.fromHsvF((0.3 + 0.381966 * index) % 1, 0.65, 0.95 - 0.15 * (index % 3))
