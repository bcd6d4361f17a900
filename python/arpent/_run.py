"""Lists the tools, and runs one by its name."""

from __future__ import annotations

import json
import os
from typing import Any, Mapping

from ._args import Args, Data
from ._context import Context, OnMessage, OnProgress, encoded
from ._raster import Raster
from ._result import Result

DATA_KINDS = ("raster", "layer", "raster_or_layer", "table")


def describe(tool: str | None = None) -> dict[str, Any]:
    """The declaration of a tool; without `tool`, the library's "version" and all its "tools"."""
    name = None if tool is None else encoded(tool)
    return dict(json.loads(Context().text("describe", name)))


def run(
    tool: str,
    options: Mapping[str, Any],
    on_progress: OnProgress = None,
    on_message: OnMessage = None,
) -> Result:
    """Runs the tool called `tool`, whose main input is `options["input"]`.

    `on_progress(fraction, stage)` is called about ten times a second, and `on_message(line)` for
    each line meant for the user, both on the calling thread. An exception in either, or Ctrl-C,
    stops the tool, leaves no partial output, and is raised from here.
    """
    declared = {option["name"]: option for option in describe(tool)["options"]}
    args, context, messages = Args(), Context(), []
    for name, value in options.items():
        # The library refuses an unknown name, and suggests the nearest.
        _bind(args, declared.get(name, {"name": name, "kind": "text", "many": True}), value)

    def hear(line: str) -> None:
        messages.append(line)
        if on_message:
            on_message(line)

    def work() -> Any:
        return context.new("result", "run", encoded(tool), args.handle)

    return Result(context.attend(work, on_progress, hear), messages)


def _bind(args: Args, option: Mapping[str, Any], value: Any) -> None:
    name, kind = option["name"], option["kind"]
    if kind.endswith("_output") and isinstance(value, bool):
        if value:
            args.keep(name)
    elif kind in DATA_KINDS:
        for item in value if isinstance(value, (list, tuple)) else [value]:
            if item is None or isinstance(item, (str, os.PathLike)):
                args.add_values(name, item)
            else:
                args.add_data(name, item if isinstance(item, Data) else Raster.from_array(item))
    else:
        args.add_values(name, value, option["many"])
