"""Makes a function of each tool, with the signature and docstring that its declaration gives."""

from __future__ import annotations

import functools
import textwrap
from inspect import Parameter, Signature
from typing import Any, Callable, Dict

from ._errors import in_python_words
from ._result import Result
from ._run import describe, run

Declared = Dict[str, Any]

TAKES = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "extent": "(xmin, ymin, xmax, ymax)",
    "raster": "path, array or Raster",
    "layer": "path or Layer",
    "raster_or_layer": "path, array, Raster or Layer",
    "table": "path, Table or Layer",
    "file": "path",
}
CALLBACKS = ("on_progress", "on_message")
ENDING = """\
on_progress : callable(fraction, stage)
    Called about ten times a second. An exception in it cancels the tool and is raised again.
on_message : callable(line)
    Called with each line meant for the user.

Returns
-------
Result
    The summary, and each output as an attribute. If none is asked for, the first is kept.
"""


@functools.lru_cache(maxsize=None)
def functions() -> dict[str, Callable[..., Result]]:
    return {function.__name__: function for function in map(_function, describe()["tools"])}


def _function(tool: Declared) -> Callable[..., Result]:
    options = sorted(tool["options"], key=lambda option: not option["positional"])
    parameters = [_parameter(option) for option in options]
    parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in CALLBACKS]
    signature = Signature(parameters, return_annotation=Result)
    places = [option["name"] for option in options if option["positional"]]

    def function(*args: Any, **named: Any) -> Result:
        # Only places are checked here: the library has the better messages about names.
        given = signature.bind_partial(*args, **{key: named[key] for key in places if key in named})
        callbacks = [named.pop(name, None) for name in CALLBACKS]
        return run(tool["name"], {**named, **given.arguments}, *callbacks)

    function.__name__ = function.__qualname__ = tool["name"].replace("-", "_")
    function.__module__ = __name__.rpartition(".")[0]
    function.__doc__ = _docstring(tool["help"], options)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _parameter(option: Declared) -> Parameter:
    place = Parameter.POSITIONAL_OR_KEYWORD if option["positional"] else Parameter.KEYWORD_ONLY
    default = Parameter.empty if option["required"] else _default(option)
    return Parameter(option["name"], place, default=default)


def _default(option: Declared) -> Any:
    text, kind = option["default"], option["kind"]
    if kind == "flag":
        return text == "true"
    if text is None or kind not in ("integer", "number", "choice"):
        return text
    values = tuple(map({"integer": int, "number": float, "choice": str}[kind], text.split(",")))
    return values if len(values) > 1 else values[0]


def _docstring(about: str, options: list[Declared]) -> str:
    paragraphs = [textwrap.fill(text, 88) for text in in_python_words(about).split("\n\n")]
    lines = ["\n\n".join(paragraphs), "", "Parameters", "----------"]
    for option in options:
        unit = f" ({option['unit']})" if option["unit"] else ""
        text = in_python_words(f"{option['label']}{unit}. {option['help']}")
        lines.append(f"{option['name']} : {_takes(option)}")
        lines.append(textwrap.indent(textwrap.fill(text, 84), "    "))
    return "\n".join([*lines, ENDING])


def _takes(option: Declared) -> str:
    kind = option["kind"]
    if kind.endswith("_output"):
        return "path, or True to keep it in the result"
    words = ["{" + ", ".join(map(repr, option["choices"])) + "}"] if kind == "choice" else []
    words = words or [TAKES.get(kind, "str")]
    if option["min"] is not None:
        words.append(f"{'above' if option['min_excluded'] else 'at least'} {option['min']:g}")
    if option["max"] is not None:
        words.append(f"at most {option['max']:g}")
    return ", ".join(words + ["or a list of them"] * option["many"])
