"""Calls into Strew's library, whose Python package pack.cmake copies into the add-on."""
from __future__ import annotations

import warnings
from contextlib import contextmanager
from typing import TYPE_CHECKING, Iterator

if TYPE_CHECKING:
    import strew
    import strew_reader as reader
else:
    from . import strew
    from . import strew_reader as reader

__all__ = ["calling", "reader", "strew"]


@contextmanager
def calling(said: list[str]) -> Iterator[None]:
    """The library's errors become StrewErrors, and its warnings go to `said`, once each."""
    try:
        strew.version()
    except ImportError as error:
        raise reader.StrewError(
            "Strew's library", f"it is not here for this system ({error.__cause__})",
            "install the extension that carries it, or import what strew build writes") from error
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", strew.StrewWarning)
        try:
            yield
        except strew.Error as error:
            raise reader.StrewError(error.place, error.problem, error.fix) from error
    said.extend(dict.fromkeys(str(one.message) for one in caught
                              if one.category is strew.StrewWarning))
