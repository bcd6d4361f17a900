"""The Arpent branch of the toolbox: one algorithm for each tool that the library declares."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsMessageLog,
    QgsProcessingContext,
    QgsProcessingDestinationParameter,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingProvider,
)
from qgis.PyQt.QtGui import QIcon

from . import arpent  # type: ignore[attr-defined]
from .algorithm import Algorithm


class Provider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        #: Why there are no tools, if the library cannot be loaded.
        self.fault = ""
        try:
            self.declared = arpent.describe()
        except arpent.LibraryError as error:
            self.declared = {"version": "", "tools": []}
            self.fault = str(error)
            QgsMessageLog.logMessage(self.fault, "Arpent", Qgis.MessageLevel.Critical)

    def id(self) -> str:
        return "arpent"

    def name(self) -> str:
        return "Arpent"

    def versionInfo(self) -> str:
        return str(self.declared["version"])

    def svgIconPath(self) -> str:
        return str(Path(__file__).with_name("icon.svg"))

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def isSupportedOutputValue(
        self,
        value: Any,
        parameter: QgsProcessingDestinationParameter,
        context: QgsProcessingContext,
    ) -> tuple[bool, str]:
        """QGIS would take the name of a GeoPackage's layer for part of the file's extension."""
        is_definition = isinstance(value, QgsProcessingOutputLayerDefinition)
        path = value.sink.staticValue() if is_definition else value
        if isinstance(path, str) and ".gpkg|layername=" in path.lower():
            return True, ""
        supported, message = super().isSupportedOutputValue(value, parameter, context)
        return supported, message

    def loadAlgorithms(self) -> None:
        for tool in self.declared["tools"]:
            self.addAlgorithm(Algorithm(tool))
