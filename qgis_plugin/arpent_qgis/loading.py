"""Brings the outputs of a run into the project: every level, styled, and in a useful order."""

from __future__ import annotations

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QMetaObject

from .declaration import key
from .destinations import Destination, same_file, split_layer
from .styles import Shown, apply_styles


class Arrival(QgsProcessingLayerPostProcessorInterface):
    """Waits for one layer of a run. The last to arrive styles and orders them all."""

    #: QGIS owns these objects, but does not keep their Python halves alive.
    alive: list[Arrival] = []

    def __init__(self, shown: Shown, run: list[Shown], project: QgsProject) -> None:
        super().__init__()
        self.shown, self.run, self.project = shown, run, project
        Arrival.alive = [other for other in Arrival.alive if not sip.isdeleted(other)] + [self]

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self.shown.layer = layer
        if all(shown.layer is not None for shown in self.run):
            apply_styles(self.run)
            _arrange(self.run, self.project)


def load_on_completion(
    written: list[tuple[Destination, list[str]]], settings: str, context: QgsProcessingContext
) -> None:
    """`settings` go in the names of temporary layers, so that trials can be told apart."""
    run: list[Shown] = []
    hints = QgsProcessingUtils.LayerHint
    for target, levels in written:
        if target.project is None or target.option["kind"] == "file_output":
            continue
        hint = hints.Raster if target.option["kind"] == "raster_output" else hints.Vector
        for level, path in enumerate(levels):
            name = target.name or target.option["label"]
            name += f", level {level + 1}" if len(levels) > 1 else ""
            name += f" ({settings})" if settings and not target.name else ""
            details = QgsProcessingContext.LayerDetails(
                name, target.project, key(target.option), hint
            )
            details.forceName = True
            run.append(Shown(target.option["style"], level))
            details.setPostProcessor(Arrival(run[-1], run, target.project))
            context.addLayerToLoadOnCompletion(path, details)


def _arrange(run: list[Shown], project: QgsProject) -> None:
    """Puts lines over fills over rasters, and coarse levels over fine ones.

    They go to the top: QGIS puts them by the active layer, which may lie under the image.
    """

    def depth(shown: Shown) -> tuple[bool, bool, int]:
        return isinstance(shown.layer, QgsRasterLayer), shown.style == "classes", -shown.level

    ordered = sorted(run, key=depth)
    nodes = [project.layerTreeRoot().findLayer(shown.layer.id()) for shown in ordered]
    if not all(nodes):
        return
    group = nodes[0].parent()
    has_outlines = any(shown.style == "outlines" for shown in run)
    for place, (shown, node) in enumerate(zip(ordered, nodes)):
        moved = node.clone()
        if shown.style == "labels":
            # Their legend says nothing, and beside outlines they would only veil the image.
            moved.setExpanded(False)
            moved.setItemVisibilityChecked(not has_outlines)
        # In this order: a layer whose last node goes is dropped from the project.
        group.insertChildNode(place, moved)
        node.parent().removeChildNode(node)


def refresh_replaced(paths: list[str], context: QgsProcessingContext) -> None:
    """Layers of an earlier run would go on showing the files that this run has replaced."""
    files = {split_layer(path)[0] for path in paths}
    for layer in context.project().mapLayers().values() if context.project() else []:
        if any(same_file(split_layer(layer.source())[0], file) for file in files):
            # Inside a model, this is not the layer's own thread.
            QMetaObject.invokeMethod(layer, "reload")
            QMetaObject.invokeMethod(layer, "triggerRepaint")
