"""Calls into the library: handles that free themselves, errors, callbacks and cancelling."""

from __future__ import annotations

import functools
import os
import queue
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_void_p
from typing import Any, Callable, Optional

from ._errors import ERRORS, InternalError, UsageError
from ._library import LOG, PROGRESS, library

OnProgress = Optional[Callable[[float, str], object]]
OnMessage = Optional[Callable[[str], object]]


class Handle:
    """Owns a pointer to an `arpent_{kind}`, and stands for it in calls."""

    def __init__(self, kind: str, pointer: c_void_p) -> None:
        self._as_parameter_ = pointer
        #: What must outlive it, such as the buffer behind a raster.
        self.borrowed: list[object] = []
        weakref.finalize(self, getattr(library(), f"arpent_{kind}_free"), pointer).atexit = False

    def __reduce__(self) -> Any:
        raise TypeError("Arpent's data cannot be pickled or copied; read it or write it to a file")


def encoded(text: str | os.PathLike[str]) -> bytes:
    data = os.fsencode(text) if isinstance(text, os.PathLike) else text.encode(errors="replace")
    if b"\0" in data:
        raise UsageError(f"{text!r} holds a NUL character")
    return data


class Context(Handle):
    """Cheap, so each operation makes its own, and threads and forks never share one."""

    def __init__(self) -> None:
        pointer = c_void_p()
        if library().arpent_context_new(byref(pointer)):
            raise InternalError("cannot make a context")
        super().__init__("context", pointer)

    def call(self, name: str, *arguments: Any) -> None:
        """Calls `arpent_{name}`, and raises its error."""
        status = getattr(library(), f"arpent_{name}")(self, *arguments)
        if status:
            cause = library().arpent_context_error(self).decode()
            raise ERRORS.get(status, InternalError)(cause)

    def get(self, types: list[Any], name: str, *arguments: Any) -> list[Any]:
        """The same for a function whose last arguments receive values of `types`."""
        places = [each() for each in types]
        self.call(name, *arguments, *map(byref, places))
        return [place.value for place in places]

    def text(self, name: str, *arguments: Any) -> Any:
        """The string that a function gives, or None."""
        (data,) = self.get([c_char_p], name, *arguments)
        return None if data is None else data.decode()

    def new(self, kind: str, name: str, *arguments: Any) -> Handle:
        """The handle that a function makes."""
        return Handle(kind, c_void_p(*self.get([c_void_p], name, *arguments)))

    def attend(
        self, work: Callable[[], Any], on_progress: OnProgress = None, on_message: OnMessage = None
    ) -> Any:
        """Does long `work` on this context, and cancels it at an exception such as Ctrl-C's.

        ctypes swallows what a callback raises, and a signal's exception can strike before any
        `try` in the callback begins. So the work gets a thread, to which no signal's exception
        goes, while the calling thread runs the callbacks as ordinary Python.
        """
        events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        stopped = threading.Event()

        def relay(callback: Callable[..., object] | None, *values: object) -> bool:
            if callback:
                heard = threading.Event()
                events.put((functools.partial(callback, *values), heard))
                while not (stopped.is_set() or heard.wait(0.01)):
                    pass
            return not stopped.is_set()

        progress = PROGRESS(lambda done, stage, _: relay(on_progress, done, stage.decode()))
        log = LOG(lambda line, _: relay(on_message, line.decode()))
        self.borrowed = [progress, log]
        self.call("context_set_progress", progress, None)
        self.call("context_set_log", log, None)
        with ThreadPoolExecutor(1) as worker:
            try:
                outcome = worker.submit(work)
                outcome.add_done_callback(lambda _: events.put(None))
                for callback, heard in iter(events.get, None):
                    callback()
                    heard.set()
            finally:
                stopped.set()
        return outcome.result()
