"""Images and audio in an uploaded zip. No name from it is ever used as a path on the server."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from lzma import LZMAError
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo, is_zipfile

import polars as pl

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats import Source
from annotations.content import media_type
from annotations.imports.uploads import open_file

MAX_MEDIA_FILES = 200_000
MAX_MEDIA_BYTES = 200 * 2**20
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")


@dataclass
class Archive:
    file: dict[str, str]
    digests: dict[str, str] = field(default_factory=dict)  # of each media file, by its name
    tables: list[Source] = field(default_factory=list)
    left_out: int = 0

    def as_items(self) -> list[Source]:
        """Its tables of items, or else one item for each media file."""
        if self.tables:
            return self.tables
        rows = [{"item": name, (media_type(name) or "")[:5]: name} for name in self.digests]
        listing = pl.DataFrame(rows, infer_schema_length=None).write_csv()
        return [Source(self.file["name"].removesuffix(".zip") + ".csv", listing.encode())]


def media_archive(file: dict[str, str]) -> Archive | None:
    """None for anything but a zip with media in it. A workbook is a zip too, logo and all."""
    with open_file(file) as opened:
        if not is_zipfile(opened):
            return None
    with unzipped(file) as zipped:
        names = zipped.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names or not any(map(media_type, names)):
            return None
        archive = Archive(file)
        for member in checked_members(file["name"], zipped):
            name = member.filename
            if media_type(name):
                archive.digests[name] = hashlib.sha256(unpack(zipped, member)).hexdigest()
            elif name.lower().endswith(TABLE_ENDINGS):
                archive.tables.append(Source(name, unpack(zipped, member)))
            else:
                archive.left_out += 1
    return archive if archive.digests else None


def checked_members(archive: str, zipped: ZipFile) -> list[ZipInfo]:
    members = [
        member
        for member in zipped.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) > MAX_MEDIA_FILES:
        raise InputError(f"{archive}: a zip can hold at most {MAX_MEDIA_FILES:,} files.")
    packed = sum(member.compress_size for member in members)
    allowed = max(limits.PACKING_ALLOWANCE_BYTES, packed * limits.MAX_PACKING_RATIO)
    if sum(member.file_size for member in members) > min(allowed, 2 * limits.MAX_UNPACKED_BYTES):
        raise InputError(f"{archive}: it unpacks to more than a zip of its size may.")
    for member in members:
        if member.file_size > MAX_MEDIA_BYTES:
            raise InputError(f"{archive}: {member.filename} is over {MAX_MEDIA_BYTES // 2**20} MB.")
        if len(member.filename.encode()) > limits.MAX_KEY_BYTES:
            raise InputError(f"{archive}: a file's name is over {limits.MAX_KEY_BYTES:,} bytes.")
    return members


def unpack(zipped: ZipFile, member: ZipInfo) -> bytes:
    with zipped.open(member) as packed:
        return packed.read(member.file_size)  # never more than the size that was checked


@contextmanager
def unzipped(file: dict[str, str]) -> Iterator[ZipFile]:
    try:
        with open_file(file) as opened, ZipFile(opened) as zipped:
            yield zipped
    except (BadZipFile, EOFError, LZMAError, RuntimeError, UnicodeError, zlib.error) as error:
        raise InputError(f"{file['name']}: the zip is damaged or has a password.") from error
