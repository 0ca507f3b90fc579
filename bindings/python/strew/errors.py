"""Errors and warnings. An argument of the wrong type is a TypeError, as usual."""


class Error(Exception):
    """Says where the problem is, what it is, and what to do about it."""

    def __init__(self, place: str, problem: str, fix: str = "") -> None:
        super().__init__(place, problem, fix)
        self.place, self.problem, self.fix = place, problem, fix

    def __str__(self) -> str:
        return ((f"{self.place}: " if self.place else "") + self.problem
                + (f"; {self.fix}" if self.fix else ""))


class UsageError(Error, ValueError):
    """A bad argument or recipe."""


class InputError(Error):
    """An input file is missing, damaged or past a limit."""


class OutputError(Error):
    """Output cannot be written."""


class Cancelled(Error):
    """A progress callback returned False."""


class StrewWarning(UserWarning):
    """Something that looks wrong though it can run, such as an empty layer."""
