"""Refusals that name the file, the line and the cause."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PureWindowsPath

from aggregator.errors import InputError


class Ambiguous(InputError):
    """Input that an option would settle: `option` names it and `choices` lists its values."""

    def __init__(
        self,
        message: str,
        option: str = "",
        choices: Iterable[str] = (),
        columns: Iterable[str] = (),
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)
        self.columns = list(columns)


def place(file: str, line: int | None = None) -> str:
    return file if line is None else f"{file}, line {line}"


def refusal(file: str, line: int | None, cause: str) -> InputError:
    return InputError(f"{place(file, line)}: {cause}")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def quoted(text: str) -> str:
    """Users' text inside a message: short, on one line, and with no terminal codes."""
    shown = printable(text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'


def listed(names: Sequence[str]) -> str:
    shown = [quoted(name) for name in names[:12]]
    if len(names) > 12:
        shown.append(f"{len(names) - 12:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def stem(file: str) -> str:
    """A file's name without its folders and its extension."""
    return PureWindowsPath(file).stem or file


@contextmanager
def reading_as(file: str, what: str) -> Iterator[None]:
    """Around a binary parser, whose errors for a damaged file are of every kind, panics too."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise refusal(file, None, f"it cannot be read as {what}; it seems damaged") from error
