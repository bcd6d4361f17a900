"""Turns the values of Processing parameters into the options of a call to the library."""

from __future__ import annotations

from typing import Any, Dict

from qgis.core import (
    NULL,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProperty,
)

from .declaration import GEODATA, Option, Tool, is_output, key, more_key, selected_key
from .sources import Sources, working_crs

Values = Dict[str, Any]


def listed(value: Any, context: QgsProcessingContext) -> list[Any]:
    """A value, a list of them or an expression that gives either, as a list without blanks."""
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext())[0]
    if isinstance(value, (list, tuple)):
        return [item for part in value for item in listed(part, context)]
    is_blank = value is None or (isinstance(value, (str, type(NULL))) and not value)
    return [] if is_blank else [value]


def for_checking(tool: Tool, values: Values, context: QgsProcessingContext) -> Values:
    """`values`, with the further forms that scripts may use put as QGIS's checks expect them."""
    values = dict(values)
    for option in tool["options"]:
        name, more = key(option), more_key(option)
        value = values.get(name)
        if more and isinstance(value, (list, tuple)):
            values[name] = value[0] if value else None
            values[more] = [*value[1:], *listed(values.get(more), context)] or None
        elif selected_key(option) and isinstance(value, QgsProcessingFeatureSourceDefinition):
            values[name] = value.source
    return values


def arguments(
    algorithm: QgsProcessingAlgorithm, tool: Tool, values: Values, sources: Sources
) -> Values:
    """Every option but the outputs. Those that were left out are None or empty."""
    context = sources.context

    def given(option: Option) -> list[Any]:
        return listed([values.get(key(option)), values.get(more_key(option) or "")], context)

    def argument(option: Option) -> Any:
        name, kind, items = key(option), option["kind"], given(option)
        if kind == "flag":
            return algorithm.parameterAsBoolean(values, name, context)
        if kind in GEODATA:
            box = selected_key(option)
            selected = bool(box and algorithm.parameterAsBoolean(values, box, context))
            return [sources.path(item, kind, selected) for item in items]
        if kind == "extent" and items:
            main = [each for each in tool["options"] if each["positional"]]
            crs = working_crs(
                [
                    [sources.layer(item, each["kind"]) for item in given(each)]
                    for each in main
                    if each["kind"] in GEODATA
                ]
            )
            box = algorithm.parameterAsExtent(values, name, context, crs)
            return [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]
        if kind == "field" and option["many"]:
            return [part for item in items for part in item.split(";")]
        if kind == "text" and option["many"]:
            return [part.strip() for item in items for part in str(item).split("|")]
        return items

    return {each["name"]: argument(each) for each in tool["options"] if not is_output(each)}
