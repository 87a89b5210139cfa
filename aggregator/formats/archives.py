"""Zip and gzip files, unpacked within the limits."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats.problems import printable, refusal
from aggregator.formats.reading import Source

_DATA = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet")
_HIDDEN = re.compile(r"(^|[/\\])(\.[^./\\]|__MACOSX|~\$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError)
# Workbooks and Parquet store a repeated text once, so they rightly grow more than a zip does.
TYPED_SLACK = 4


def unpacked_limit(source: Source, slack: int = 1) -> int:
    by_ratio = max(limits.PACKING_ALLOWANCE_BYTES, limits.MAX_PACKING_RATIO * len(source.data))
    return min(limits.MAX_UNPACKED_BYTES, slack * by_ratio)


def check_unpacked(source: Source, size: int, slack: int = 1) -> None:
    if size > (most := unpacked_limit(source, slack)):
        raise too_large(source, most)


def too_large(source: Source, most: int) -> InputError:
    cause = f"it unpacks to more than {most // 2**20:,} MB, the limit for a file of its size"
    return refusal(source.name, None, cause)


@contextmanager
def _unpacking(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, RuntimeError, OverflowError):
        cause = "the file cannot be unpacked: it is damaged, cut off or protected by a password"
        raise refusal(source.name, None, cause) from None


def gunzip(source: Source) -> Source:
    parts, size = [], 0
    with _unpacking(source), gzip.open(io.BytesIO(source.data)) as file:
        while part := file.read(2**24):
            size += len(part)
            check_unpacked(source, size)
            parts.append(part)
    return Source(source.name.removesuffix(".gz"), b"".join(parts))


class Archive:
    def __init__(self, source: Source) -> None:
        self.source = source
        with _unpacking(source):
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        self.entries = self._zip.infolist()
        if len(self.entries) > limits.MAX_ARCHIVE_MEMBERS:
            cause = f"it holds more files than the limit of {limits.MAX_ARCHIVE_MEMBERS:,}"
            raise refusal(source.name, None, cause)
        self.size = sum(entry.file_size for entry in self.entries)
        check_unpacked(source, self.size)

    def has(self, name: str) -> bool:
        return any(entry.filename == name for entry in self.entries)

    def read(self, entry: zipfile.ZipInfo) -> bytes:
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # For the other methods zipfile cannot stop at the size that the entry declares.
            raise refusal(self.source.name, None, "pack it again as a plain (deflated) zip")
        with _unpacking(self.source), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)

    def files(self) -> list[zipfile.ZipInfo]:
        """Those in any folder that are not empty, without what macOS and Excel leave there."""
        return [e for e in self.entries if e.file_size and not _HIDDEN.search(e.filename)]

    def data_files(self) -> list[zipfile.ZipInfo]:
        files = self.files()
        found = [entry for entry in files if entry.filename.lower().endswith(_DATA)]
        found = found or [entry for entry in files if entry.filename.lower().endswith(".txt")]
        if len(found) > limits.MAX_ARCHIVE_TABLES:
            cause = f"it holds more data files than the limit of {limits.MAX_ARCHIVE_TABLES:,}"
            raise refusal(self.source.name, None, cause)
        return found

    def member(self, entry: zipfile.ZipInfo) -> Source:
        return Source(f"{self.source.name}/{printable(entry.filename)}", self.read(entry))
