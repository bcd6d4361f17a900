"""A tool's declaration, as `arpent describe` gives it, in the names and words of QGIS."""

from __future__ import annotations

import re
from html import escape
from typing import Any, Dict

Tool = Dict[str, Any]
Option = Dict[str, Any]

GEODATA = ("raster", "layer", "raster_or_layer", "table")


def key(option: Option) -> str:
    return str(option["name"]).upper()


def kind_of(tool: Tool, name: str) -> str:
    return str(next(option["kind"] for option in tool["options"] if option["name"] == name))


def is_output(option: Option) -> bool:
    return bool(option["kind"].endswith("_output"))


def more_key(option: Option) -> str | None:
    """The parameter for the rasters after the first, if `option` is a main list of rasters.

    One image is the usual case. A drop-down list offers the active layer at once, whereas
    QGIS's widget for several layers starts empty and takes four clicks.
    """
    is_split = option["kind"] == "raster" and option["many"] and option["positional"]
    return f"MORE_{key(option)}" if is_split else None


def selected_key(option: Option) -> str | None:
    """The tick box that QGIS's widget for "a raster or a layer" lacks."""
    lacks_box = option["kind"] == "raster_or_layer" and not option["many"]
    return f"{key(option)}_SELECTED" if lacks_box else None


def label(option: Option) -> str:
    return str(option["label"]) + (f" ({option['unit']})" if option["unit"] else "")


def option_help(tool: Tool, option: Option) -> str:
    """As HTML."""
    text = option["help"]
    if option["kind"] == "extent":
        # QGIS has its own order for the four numbers, and the plugin converts the CRS.
        text = "Works only within this rectangle: a quick trial of the full run."
    elif option["kind"] == "text" and option["many"]:
        text += " Separate several with |."
    return escape(reword(tool, text.strip()), quote=False)


def reword(tool: Tool, text: str) -> str:
    """Names options as the dialog does, where `text` names them as the command line does."""
    labels = {}
    for option in tool["options"]:
        labels["--" + option["name"].replace("_", "-")] = f"“{option['label']}”"
        labels[f"{option['positional']} ({option['name']})"] = f"“{option['label']}”"
    text = text.replace("pass --overwrite", "tick --overwrite")
    names = r"(?<![^\s(])(--[a-z][a-z0-9-]*|[A-Z]+ \([a-z_]+\))"
    return re.sub(names, lambda found: labels.get(found[0], found[0]), text)


def help_panel(tool: Tool) -> str:
    """The tool's help, then that of each option. QGIS makes a paragraph of each line."""

    def entries(advanced: bool) -> list[str]:
        return [
            f"<b>{escape(label(option))}.</b> {option_help(tool, option)}"
            for option in tool["options"]
            if option["help"] and is_advanced(option) == advanced
        ]

    about = escape(reword(tool, tool["help"]), quote=False).split("\n\n")
    return "\n".join([*about, *entries(False), "<h3>Advanced</h3>", *entries(True)])


def changes(tool: Tool, options: dict[str, Any]) -> str:
    """Such as "scale 50, shape 0.3": the first few main settings that are not at their defaults."""

    def typed(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value).replace(" ", "")

    found = []
    for option in tool["options"]:
        if option["kind"] in ("integer", "number", "choice", "text") and not option["advanced"]:
            value = ",".join(map(typed, options[option["name"]]))
            if value and value != option["default"]:
                found.append(f"{option['name'].replace('_', ' ')} {value}")
    return ", ".join(found[:3])


def is_advanced(option: Option) -> bool:
    return bool(option["advanced"] or option["name"] == "overwrite")
