"""From paths and uploads to text."""

import os
from pathlib import Path

from aggregator import limits
from aggregator.formats.problems import Ambiguous, quoted, refusal
from aggregator.formats.reading import Source
from aggregator.formats.records import Job


def load(source: Source | str | os.PathLike[str]) -> Source:
    if isinstance(source, Source):
        name, data = source.name, source.data
    else:
        name = os.fspath(source)
        try:
            _check_size(name, Path(name).stat().st_size)
            data = Path(name).read_bytes()
        except OSError as error:
            raise refusal(name, None, f"cannot be read ({error.strerror})") from None
    name = "".join(c if c.isprintable() else "?" for c in name)
    _check_size(name, len(data))
    return Source(name, data)


def _check_size(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        most = limits.MAX_FILE_BYTES // 2**20
        raise refusal(name, None, f"the file is larger than the limit of {most:,} MB")


def decode(source: Source, job: Job) -> str:
    encoding = job.options.encoding or _encoding(source)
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
    if not encoding.lower().startswith(("utf", "ascii")) and encoding not in job.report.encodings:
        job.report.encodings.append(encoding)
    return text


NUL = "there is a NUL character here, which text cannot hold"


def _encoding(source: Source) -> str:
    if b"\0" not in source.data[:1000]:
        try:
            source.data.decode()
            return "utf-8"
        except UnicodeDecodeError:
            pass
    import chardet

    found = chardet.detect(source.data, prefer_superset=True)["encoding"]
    if found is None:
        raise refusal(source.name, None, "this is not a kind of file that Tallyard reads")
    return found
