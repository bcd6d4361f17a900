"""An exception for each way in which a call can fail."""

from __future__ import annotations

import re


def in_python_words(text: str) -> str:
    """The library names options as the command line does."""
    text = text.replace("pass --overwrite", "pass overwrite=True")
    return re.sub(r"(?<![^\s(])--([a-z][a-z0-9-]*)", lambda flag: flag[1].replace("-", "_"), text)


class Error(Exception):
    """The base of Arpent's exceptions."""

    @property
    def message(self) -> str:
        """The cause in the library's own words."""
        return str(self.args[0]) if self.args else ""

    def __str__(self) -> str:
        return in_python_words(self.message)


class UsageError(Error, ValueError):
    """An option is unknown, missing or out of range."""


class InputError(Error):
    """An input cannot be read, or holds data that the tool cannot use."""


class OutputError(Error):
    """An output or a scratch file cannot be written."""


class MemoryBudgetError(Error):
    """Something that cannot be split does not fit the memory budget."""


class LibraryError(Error):
    """Arpent's library, or GDAL, cannot be loaded."""


class Cancelled(Error):
    """For a callback to raise when the user wants to stop."""


class InternalError(Error):
    """A fault in Arpent."""


#: By `arpent_status`.
ERRORS = {
    1: UsageError,
    2: InputError,
    3: OutputError,
    4: MemoryBudgetError,
    5: LibraryError,
    6: Cancelled,
}
