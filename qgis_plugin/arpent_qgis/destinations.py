"""Where the outputs of a run go, from the many ways in which QGIS can say it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
)

from .arguments import Values, listed
from .declaration import Option, Tool, is_output, key
from .sources import Sources

#: Not the defaults of QGIS, which may be shapefiles and dBase: those cut the names of fields.
ENDINGS = {
    "raster_output": "tif",
    "layer_output": "gpkg",
    "table_output": "gpkg",
    "file_output": "bin",
}


@dataclass
class Destination:
    option: Option
    path: str
    #: The project to load it into, if any.
    project: QgsProject | None
    #: What the user calls it; empty for a temporary file.
    name: str


def destinations(tool: Tool, values: Values, context: QgsProcessingContext) -> list[Destination]:
    """The outputs that were asked for; failing any, the first, in a temporary file."""
    outputs = [option for option in tool["options"] if is_output(option)]
    found = [_destination(each, values.get(key(each)), context) for each in outputs]
    temporary = QgsProcessing.TEMPORARY_OUTPUT
    if outputs and not any(found):
        found = [_destination(outputs[0], temporary, context)]
    return [destination for destination in found if destination]


def _destination(option: Option, value: Any, context: QgsProcessingContext) -> Destination | None:
    # `parameterAsOutputLayer` would also queue the file for loading: without its layer's name
    # and further levels, and even if the run then fails.
    project, name = None, ""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        project, name, value = value.destinationProject, value.destinationName, value.sink
    given = listed(value, context)
    if not given:
        return None
    path = str(given[0])
    ending = option["extension"] or ENDINGS[option["kind"]]
    if path == QgsProcessing.TEMPORARY_OUTPUT or path.startswith("memory:"):
        path = QgsProcessingUtils.generateTempFilename(f"{key(option)}.{ending}")
    elif path.startswith("ogr:"):
        uri = QgsDataSourceUri(path[len("ogr:") :])
        path = uri.database() + (f"|layername={uri.table()}" if uri.table() else "")
    elif not os.path.splitext(split_layer(path)[0])[1]:
        path += f".{ending}"
    if not name and not path.startswith(QgsProcessingUtils.tempFolder()):
        file, layer = split_layer(path)
        name = layer or os.path.splitext(os.path.basename(file))[0]
    return Destination(option, path, project, name)


def split_layer(source: str) -> tuple[str, str]:
    """The file and the layer's name, if any, of a source such as `a.gpkg|layername=b|subset=c`."""
    layer = re.search(r"\|layername=([^|]*)", source)
    return source.split("|")[0], layer[1] if layer else ""


def same_file(a: str, b: str) -> bool:
    return os.path.exists(a) and os.path.exists(b) and os.path.samefile(a, b)


def protect_copied_inputs(sources: Sources, targets: list[Destination]) -> None:
    """The library never overwrites an input, but of these it sees only the copies."""
    for layer in sources.copies.values():
        file, name = split_layer(layer.source())
        for target in targets:
            target_file, target_name = split_layer(target.path)
            stem, ending = os.path.splitext(target_file)
            if ending.lower() == ".gpkg":
                own = re.escape(target_name or target.option["layer"] or target.option["name"])
                is_own = not name or re.fullmatch(rf"{own}(_level\d+)?", name, re.IGNORECASE)
                replaced = is_own and same_file(file, target_file)
            else:
                level = re.search(r"_level\d+(?=\.\w+$)", file)
                files = [target_file, stem + level[0] + ending] if level else [target_file]
                replaced = any(same_file(file, each) for each in files)
            if replaced:
                raise QgsProcessingException(
                    f"{layer.name()} is an input, and an input is never overwritten"
                )
