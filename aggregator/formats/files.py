"""From paths and uploads to text."""

import os
from pathlib import Path

from aggregator import limits
from aggregator.formats.json_values import NUL
from aggregator.formats.problems import Ambiguous, printable, quoted, refusal
from aggregator.formats.reading import Source
from aggregator.formats.records import ReadContext

# With any other code page on this list, some short Western files are taken for it.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def load(source: Source | str | os.PathLike[str]) -> Source:
    if isinstance(source, Source):
        name, data = source.name, source.data
    else:
        name = os.fspath(source)
        try:
            _check_size(name, Path(name).stat().st_size)
            data = _read(Path(name))
        except OSError as error:
            raise refusal(name, None, f"cannot be read ({error.strerror})") from None
    name = printable(name)
    _check_size(name, len(data))
    return Source(name, data)


def _read(path: Path) -> bytes:
    """A pipe has no size to check beforehand, so it is read only as far as the limit."""
    with path.open("rb") as file:
        return file.read() if path.is_file() else file.read(limits.MAX_FILE_BYTES + 1)


def _check_size(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        most = limits.MAX_FILE_BYTES // 2**20
        raise refusal(name, None, f"the file is larger than the limit of {most:,} MB")


def decode(source: Source, context: ReadContext) -> str:
    encoding = context.options.encoding or _encoding(source)
    try:
        text = source.data.decode(encoding).lstrip("\ufeff")
        if not text.isascii():
            text.encode()  # some codecs let lone surrogates through
    except (LookupError, ValueError) as error:
        line = source.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"the text cannot be read as {quoted(encoding)}. Name its encoding with --encoding."
        raise Ambiguous(str(refusal(source.name, line, cause)), "encoding") from None
    if (position := text.find("\0")) >= 0:
        raise refusal(source.name, text.count("\n", 0, position) + 1, NUL)
    is_unicode = text.isascii() or encoding.lower().startswith("utf")
    if not is_unicode and encoding not in context.report.encodings:
        context.report.encodings.append(encoding)
    return text


def _encoding(source: Source) -> str:
    import chardet  # slow to load, and frames do without it

    found = chardet.detect(
        source.data,
        prefer_superset=True,
        include_encodings=_ENCODINGS,
        max_bytes=limits.MAX_FILE_BYTES,
    )["encoding"]
    if found is None:
        raise refusal(source.name, None, "this is not a kind of file that Tallyard reads")
    return found


def with_distinct_names(sources: list[Source]) -> list[Source]:
    """Uploads from different folders can share a name, which has to tell them apart."""
    distinct: dict[str, Source] = {}
    for number, source in enumerate(sources, 1):
        known = distinct.setdefault(source.name, source)
        if known.data != source.data:
            start, dot, extension = source.name.rpartition(".")
            name = f"{start} ({number}).{extension}" if dot else f"{source.name} ({number})"
            distinct[name] = Source(name, source.data)
    return list(distinct.values())
