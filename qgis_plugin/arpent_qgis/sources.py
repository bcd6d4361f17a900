"""Gives the layers of QGIS to the library, which reads what GDAL can open."""

from __future__ import annotations

import re
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsUnitTypes,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

HINTS = {
    "raster": QgsProcessingUtils.LayerHint.Raster,
    "layer": QgsProcessingUtils.LayerHint.Vector,
    "table": QgsProcessingUtils.LayerHint.Vector,
    "raster_or_layer": QgsProcessingUtils.LayerHint.UnknownType,
}


class Sources:
    """The inputs of one run."""

    def __init__(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> None:
        self.context, self.feedback = context, feedback
        #: The layers that were copied to temporary files, by the paths of those.
        self.copies: dict[str, QgsVectorLayer] = {}

    def layer(self, value: Any, kind: str) -> QgsMapLayer:
        """The layer that `value` is, or names by its id, name or path."""
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source.valueAsString(self.context.expressionContext())[0]
        if isinstance(value, QgsMapLayer):
            return value
        layer = QgsProcessingUtils.mapLayerFromString(str(value), self.context, True, HINTS[kind])
        if layer is None:
            raise QgsProcessingException(f"QGIS cannot open {value} as a {kind.replace('_', ' ')}")
        return layer

    def path(self, value: Any, kind: str, selected: bool = False) -> str:
        """A path at which GDAL finds what the user sees in QGIS."""
        layer = self.layer(value, kind)
        if not isinstance(layer, QgsVectorLayer):
            return self._raster(layer)
        part = value if isinstance(value, QgsProcessingFeatureSourceDefinition) else None
        selected = selected or bool(part and part.selectedFeaturesOnly)
        if selected and not layer.selectedFeatureCount():
            raise QgsProcessingException(f"No feature of {layer.name()} is selected")
        if part:
            part = QgsProcessingFeatureSourceDefinition(part)
            part.selectedFeaturesOnly = selected
            source = QgsProcessingUtils.variantToSource(part, self.context)
        elif selected or not _is_as_stored(layer):
            source = QgsProcessingFeatureSource(layer, self.context)
        else:
            return str(layer.source())
        return self._copy(layer, source, selected)

    def _raster(self, layer: QgsMapLayer) -> str:
        if layer.providerType() != "gdal":
            raise QgsProcessingException(
                f"{layer.name()} is not a raster file. Save the part that you need as a GeoTIFF "
                "(Export > Save As), and use that."
            )
        provider = layer.dataProvider()
        set_in_qgis = {
            "CRS": layer.crs().isValid() and layer.crs() != provider.crs(),
            "no-data value": any(map(provider.userNoDataValues, range(1, layer.bandCount() + 1))),
        }
        for setting in filter(set_in_qgis.get, set_in_qgis):
            self.feedback.pushWarning(
                f"The {setting} that {layer.name()} has in QGIS is not in its file, so it is not "
                "used. Export > Save As writes a file that has it."
            )
        return str(layer.source())

    def _copy(
        self, layer: QgsVectorLayer, source: QgsProcessingFeatureSource, selected: bool
    ) -> str:
        path = str(QgsProcessingUtils.generateTempFilename("input.gpkg"))
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = "GPKG"
        # A field called "fid" would become the key, and merged layers repeat its values.
        options.layerOptions = ["FID=arpent_row", "SPATIAL_INDEX=NO"]
        transforms = self.context.transformContext()
        writer = QgsVectorFileWriter.create(
            path, source.fields(), source.wkbType(), source.sourceCrs(), transforms, options
        )
        request = QgsFeatureRequest()
        if selected:
            # A selection comes in a new order each time, and the order can decide a result.
            request.setFilterFids(layer.selectedFeatureIds()).addOrderBy("$id")
        # The library uses self-crossing polygons where it can, so QGIS need not refuse them.
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        if writer.hasError() or not writer.addFeatures(source.getFeatures(request, unchecked)):
            raise QgsProcessingException(f"Cannot copy {layer.name()}: {writer.errorMessage()}")
        del writer  # Closes the file.
        self.copies[path] = layer
        return path

    def rename(self, message: str) -> str:
        """Calls the copies by their layers' names."""
        for path, layer in self.copies.items():
            message = message.replace(path, layer.name())
        return message


def _is_as_stored(layer: QgsVectorLayer) -> bool:
    """Whether the layer has no filter, unsaved edit, joined field or CRS that only QGIS knows."""
    provider = layer.dataProvider()
    return bool(
        layer.providerType() == "ogr"
        and re.fullmatch(r"[^|]*(\|layername=[^|]*)?", layer.source())
        and not layer.subsetString()
        and not layer.isModified()
        and layer.fields().count() == provider.fields().count()
        and layer.crs() == provider.crs()
    )


def working_crs(inputs: list[list[QgsMapLayer]]) -> QgsCoordinateReferenceSystem:
    """The CRS of the grid that a tool works on, given the layers of each of its main inputs."""

    def cell(raster: QgsRasterLayer) -> float:
        metres = QgsUnitTypes.DistanceUnit.DistanceMeters
        unit = QgsUnitTypes.fromUnitToUnitFactor(raster.crs().mapUnits(), metres)
        return float(raster.rasterUnitsPerPixelY() * unit)

    for layers in inputs:
        rasters = [layer for layer in layers if isinstance(layer, QgsRasterLayer)]
        if rasters:
            return min(rasters, key=cell).dataProvider().crs()
    layers = sum(inputs, [])
    return layers[0].crs() if layers else QgsCoordinateReferenceSystem()
