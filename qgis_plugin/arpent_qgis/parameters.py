"""The Processing parameters that stand for each kind of option."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

from .declaration import (
    GEODATA,
    Option,
    Tool,
    is_advanced,
    is_output,
    key,
    kind_of,
    label,
    more_key,
    option_help,
    selected_key,
)

Source = QgsProcessing.SourceType

SOURCE_TYPES = {
    "raster": Source.TypeRaster,
    "layer": Source.TypeVectorAnyGeometry,
    "raster_or_layer": Source.TypeMapLayer,
    "table": Source.TypeVector,
}
LARGEST_INTEGER = 2**31 - 1


def parameters_of(tool: Tool, option: Option) -> list[QgsProcessingParameterDefinition]:
    """The parameter for `option`, followed by any that complete it."""
    if is_output(option):
        made = [_output(option)]
    elif option["kind"] in GEODATA:
        made = _geodata(option)
    else:
        made = [_value(tool, option)]
    for parameter in made:
        parameter.setHelp(parameter.help() or option_help(tool, option))
        if is_advanced(option):
            parameter.setFlags(
                parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced
            )
    return made


def _geodata(option: Option) -> list[QgsProcessingParameterDefinition]:
    name, text, optional = key(option), label(option), not option["required"]
    source = SOURCE_TYPES[option["kind"]]
    more, selected = more_key(option), selected_key(option)
    if more:
        first, rest = option["positional"].capitalize(), f"More {text[0].lower()}{text[1:]}"
        return [
            QgsProcessingParameterRasterLayer(name, first, optional=optional),
            QgsProcessingParameterMultipleLayers(more, rest, source, optional=True),
        ]
    if selected:
        types = [Source.TypeRaster, Source.TypeVectorAnyGeometry]
        box = QgsProcessingParameterBoolean(selected, "Selected features only", False)
        box.setHelp(f"Uses only the selected features of “{option['label']}”.")
        return [QgsProcessingParameterMapLayer(name, text, optional=optional, types=types), box]
    if option["many"]:
        return [QgsProcessingParameterMultipleLayers(name, text, source, optional=optional)]
    if option["kind"] == "raster":
        return [QgsProcessingParameterRasterLayer(name, text, optional=optional)]
    return [QgsProcessingParameterFeatureSource(name, text, [source], optional=optional)]


def _value(tool: Tool, option: Option) -> QgsProcessingParameterDefinition:
    name, text, kind = key(option), label(option), option["kind"]
    default, many = option["default"], option["many"]
    optional = default is None and not option["required"]
    usual: dict[str, Any] = {"defaultValue": default, "optional": optional}
    if kind == "flag":
        # Every Processing algorithm replaces its outputs, and the file dialog has asked.
        ticked = default == "true" or option["name"] == "overwrite"
        return QgsProcessingParameterBoolean(name, text, ticked)
    if kind in ("integer", "number") and not many:
        return _number(option, optional)
    if kind == "choice":
        # Words, unlike positions, keep their meaning in scripts when a choice is added.
        usual["defaultValue"] = default.split(",") if default and many else default
        return QgsProcessingParameterEnum(
            name, text, option["choices"], many, usesStaticStrings=True, **usual
        )
    if kind == "extent":
        return QgsProcessingParameterExtent(name, text, optional=optional)
    # QGIS's list of fields crashes it when the parent is a raster, so there the name is typed.
    if kind == "field" and kind_of(tool, option["of"]) != "raster_or_layer":
        usual["optional"] = not option["required"]
        return QgsProcessingParameterField(
            name, text, parentLayerParameterName=option["of"].upper(), allowMultiple=many, **usual
        )
    if kind == "file" and not many:
        files = f"{_file_filter(option)};;All files (*)"
        return QgsProcessingParameterFile(name, text, fileFilter=files, optional=optional)
    if kind == "file":
        return QgsProcessingParameterMultipleLayers(name, text, Source.TypeFile, optional=optional)
    return QgsProcessingParameterString(name, text, **usual)


def _number(option: Option, optional: bool) -> QgsProcessingParameterDefinition:
    types = QgsProcessingParameterNumber.Type
    whole = option["kind"] == "integer"
    default = option["default"] and (int if whole else float)(option["default"])
    number = QgsProcessingParameterNumber(
        key(option), label(option), types.Integer if whole else types.Double, default, optional
    )
    if option["min"] is not None:
        number.setMinimum(option["min"] + (whole and option["min_excluded"]))
    elif whole:
        number.setMinimum(0)
    if option["max"] is not None:
        number.setMaximum(min(option["max"], LARGEST_INTEGER) if whole else option["max"])
    if not whole and option["max"] is not None and option["max"] <= 1 and (default or 0) >= 0.1:
        number.setMetadata({"widget_wrapper": {"decimals": 3}})
    return number


def _output(option: Option) -> QgsProcessingParameterDefinition:
    name, text, kind = key(option), label(option), option["kind"]
    # A model file in a temporary folder is of no use, whereas a report is shown.
    is_shown = kind != "file_output" or option["extension"] == "html"
    usual = {"optional": True, "createByDefault": is_shown and not option["advanced"]}
    if kind == "raster_output":
        return QgsProcessingParameterRasterDestination(name, text, **usual)
    if kind == "file_output":
        return QgsProcessingParameterFileDestination(name, text, _file_filter(option), **usual)
    source = Source.TypeVector if kind == "table_output" else Source.TypeVectorAnyGeometry
    return QgsProcessingParameterVectorDestination(name, text, source, **usual)


def _file_filter(option: Option) -> str:
    ending = option["extension"]
    return f"{ending.upper()} files (*.{ending})" if ending else "Files (*.*)"
