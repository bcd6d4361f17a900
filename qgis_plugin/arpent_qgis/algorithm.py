"""A tool as a Processing algorithm."""

from __future__ import annotations

import json
import re

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputString,
)
from qgis.PyQt.QtGui import QIcon

from . import arpent  # type: ignore[attr-defined]
from .arguments import Values, arguments, for_checking
from .declaration import Tool, changes, help_panel, is_output, key, reword
from .destinations import Destination, destinations, protect_copied_inputs
from .loading import load_on_completion, refresh_replaced
from .parameters import parameters_of
from .sources import Sources


class Algorithm(QgsProcessingAlgorithm):
    def __init__(self, tool: Tool) -> None:
        super().__init__()
        self.tool = tool
        #: Each output of the finished run, with the path of each of its levels.
        self.written: list[tuple[Destination, list[str]]] = []

    def createInstance(self) -> Algorithm:
        return Algorithm(self.tool)

    def name(self) -> str:
        return str(self.tool["name"]).replace("-", "")

    def displayName(self) -> str:
        return str(self.tool["title"])

    def group(self) -> str:
        return str(self.tool["group"])

    def groupId(self) -> str:
        return self.group().lower().replace(" ", "")

    def shortDescription(self) -> str:
        return str(self.tool["summary"])

    def shortHelpString(self) -> str:
        return help_panel(self.tool)

    def tags(self) -> list[str]:
        """What the toolbox's search finds it by."""
        return re.findall(r"[\w-]{4,}", f"{self.tool['name']} {self.tool['summary']}".lower())

    def icon(self) -> QIcon:
        return self.provider().icon() if self.provider() else super().icon()

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        for option in self.tool["options"]:
            for parameter in parameters_of(self.tool, option):
                self.addParameter(parameter)
            if option["kind"] == "layer_output":
                text = f"{option['label']}, all levels"
                self.addOutput(QgsProcessingOutputMultipleLayers(f"{key(option)}_LEVELS", text))
        self.addOutput(QgsProcessingOutputString("SUMMARY", "Summary, as JSON"))

    def validateInputCrs(self, parameters: Values, context: QgsProcessingContext) -> bool:
        """The library aligns its inputs, so there is nothing to warn of."""
        return True

    def checkParameterValues(
        self, parameters: Values, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        plain = for_checking(self.tool, parameters, context)
        accepted, message = super().checkParameterValues(plain, context)
        return accepted, message

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        feedback = feedback or QgsProcessingFeedback()
        sources = Sources(context, feedback)
        options = arguments(self, self.tool, parameters, sources)
        targets = destinations(self.tool, parameters, context)
        protect_copied_inputs(sources, targets)
        options.update({target.option["name"]: target.path for target in targets})
        summary = self._call(options, sources, feedback)

        paths = summary.pop("outputs")
        self.written = [(target, paths.get(target.option["name"], [])) for target in targets]
        load_on_completion(self.written, changes(self.tool, options), context)
        taken = [option["name"] for option in self.tool["options"] if is_output(option)]
        results: Values = {
            name.upper(): figure
            for name, figure in summary.items()
            if isinstance(figure, (int, float, str)) and name not in taken
        }
        results["SUMMARY"] = json.dumps(summary, ensure_ascii=False)
        for target, levels in self.written:
            results[key(target.option)] = levels[0] if levels else None
            if target.option["kind"] == "layer_output":
                results[f"{key(target.option)}_LEVELS"] = levels
        return results

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        refresh_replaced([path for _, levels in self.written for path in levels], context)
        return {}

    def _call(self, options: Values, sources: Sources, feedback: QgsProcessingFeedback) -> Values:
        stages = [""]

        def progress(fraction: float, stage: str) -> None:
            if stage and stage != stages[-1]:
                stages.append(stage)
                feedback.setProgressText(stage)
            feedback.setProgress(100 * fraction)
            if feedback.isCanceled():
                raise arpent.Cancelled("Cancelled")

        def plain(message: str) -> str:
            return reword(self.tool, sources.rename(message))

        def message(line: str) -> None:
            feedback.pushInfo(plain(line))

        try:
            return dict(arpent.run(self.tool["name"], options, progress, message).summary)
        except arpent.Error as error:
            raise QgsProcessingException(plain(error.message)) from None
