"""Calls into the library: errors, ownership, progress and Ctrl-C."""
from __future__ import annotations

import contextlib
import ctypes
import inspect
import queue
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any, Optional, TypeVar

from . import _native
from ._arguments import decoded, number, whole
from .errors import Cancelled, Error, InputError, OutputError, StrewWarning, UsageError

Progress = Callable[[float], Optional[bool]]
CONTROL = object()  # Stands for the strew_control among the arguments of run().

_ERRORS = {2: UsageError, 3: InputError, 4: OutputError, 5: Cancelled}
_NO_MEMORY = 6
_Owner = TypeVar("_Owner", bound="Owner")


class Handle:
    """Freed with its last reference, so a buffer or a running call never outlives its memory."""

    def __init__(self, kind: str) -> None:
        self.pointer = ctypes.c_void_p()
        self._free = getattr(_native.library(), f"strew_{kind}_free")

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return self.pointer

    def result(self) -> Any:
        """The argument through which a function fills it in."""
        address: Any = ctypes.pointer(self.pointer)
        address.owner = self
        return address

    def __del__(self) -> None:
        if self.pointer:
            self._free(self.pointer)


class Borrowed(Handle):
    """A handle that another one frees."""

    def __init__(self, address: int, owner: Handle) -> None:
        self.pointer, self._owner = ctypes.c_void_p(address), owner

    def __del__(self) -> None:
        pass


class Owner:
    """What holds memory of the library's. Closing it is optional."""

    _held: Handle | None = None

    @property
    def _handle(self) -> Handle:
        held = self._held
        if held is None:
            raise UsageError(type(self).__name__, "it is closed", "use it before you close it")
        return held

    def close(self) -> None:
        """Frees its memory, as soon as no array that it gave out is left."""
        self._held = None

    def __enter__(self: _Owner) -> _Owner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def _message_text(text: bytes) -> str:
    """A dict has no lines or columns to point to."""
    return re.sub(r"^(recipe|options):\d+:\d+", r"\1", decoded(text))


def call(name: str, *arguments: Any) -> None:
    library = _native.library()
    error = getattr(library, f"strew_{name}")(*arguments)
    if error:
        kind = error.contents.kind
        parts = [_message_text(getattr(error.contents, part))
                 for part in ("place", "problem", "fix")]
        library.strew_error_free(error)
        failure = _ERRORS.get(kind, Error)(*parts)
        raise MemoryError(str(failure)) if kind == _NO_MEMORY else failure


def _warn(text: str) -> None:
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, StrewWarning, stacklevel=level)


class _Job:
    """A call on a thread of its own. The caller's thread stays in Python, where it hears Ctrl-C
    and runs `progress`: ctypes would swallow what either raised inside a callback."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress
        self.shares: queue.SimpleQueue[float | None] = queue.SimpleQueue()  # None ends them.
        self.answered = threading.Semaphore(0)
        self.stop = False
        self.warnings: list[str] = []
        self.failures: list[Exception] = []
        self.done = threading.Event()

    def on_progress(self, _: int | None, share: float) -> int:
        if self.progress is not None and not self.stop:
            self.shares.put(share)
            self.answered.acquire()
        return not self.stop

    def on_warning(self, _: int | None, message: Any) -> None:
        self.warnings.append(_message_text(message.contents.text))

    def work(self, name: str, arguments: list[Any]) -> None:
        try:
            call(name, *arguments)
        except Exception as error:
            self.failures.append(error)
        finally:
            self.done.set()
            self.shares.put(None)

    def serve(self) -> None:
        while True:
            share: float | None = -1.0
            with contextlib.suppress(queue.Empty):  # On Windows no signal ends a wait.
                share = self.shares.get(timeout=0.1)
            if share is None:
                return
            if share >= 0 and self.progress is not None:
                self.stop = self.progress(share) is False
                self.answered.release()


def run(name: str, *arguments: Any, threads: int = 0, max_instances: float | None = None,
        progress: Progress | None = None) -> None:
    """Calls a function that takes a strew_control."""
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {type(progress).__name__}")
    job = _Job(progress)
    control = _native.Control(
        threads=whole(threads, "threads"), progress=_native.OnProgress(job.on_progress),
        warning=_native.OnWarning(job.on_warning),
        max_instances=0 if max_instances is None else number(max_instances, "max_instances", True))
    worker = threading.Thread(target=job.work, name=f"strew_{name}", args=(
        name, [control if argument is CONTROL else argument for argument in arguments]))
    try:
        worker.start()
        job.serve()
    except BaseException:
        job.stop = True
        job.answered.release()
        if worker.ident is not None:
            job.done.wait()
        raise
    worker.join()
    for text in job.warnings:
        _warn(text)
    if job.failures:
        raise job.failures.pop()
