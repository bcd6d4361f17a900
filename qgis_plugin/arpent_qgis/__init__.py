# SPDX-License-Identifier: GPL-2.0-or-later
"""Arpent's tools in the QGIS Processing Toolbox."""

from qgis.core import Qgis, QgsApplication
from qgis.gui import QgisInterface

from .provider import Provider


class Plugin:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface
        self.provider = Provider()

    def initProcessing(self) -> None:
        """All that `qgis_process` calls."""
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        if self.provider.fault:
            bar = self.iface.messageBar()
            bar.pushMessage("Arpent", self.provider.fault, Qgis.MessageLevel.Critical, 0)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)


def classFactory(iface: QgisInterface) -> Plugin:
    return Plugin(iface)
