"""Images and audio in an uploaded zip. No name from it is ever used as a path on the server."""

import hashlib
from dataclasses import dataclass
from zipfile import ZipInfo

import polars as pl

from aggregator import limits
from aggregator.formats import Source
from aggregator.formats.archives import Archive
from aggregator.formats.problems import refusal
from annotations.content import media_type


@dataclass(frozen=True)
class MediaZip:
    archive: Archive
    entries: dict[str, ZipInfo]  # the media files, by name
    digests: dict[str, str]
    left_out: int

    def as_items(self) -> list[Source]:
        """Its tables of items, or else one item for each media file."""
        if tables := [e for e in self.archive.data_files() if not e.filename.endswith(".txt")]:
            return [self.archive.member(entry) for entry in tables]
        rows = [{"item": name, str(media_type(name)).split("/")[0]: name} for name in self.entries]
        listing = pl.DataFrame(rows, infer_schema_length=None).write_csv()
        return [Source(f"{self.archive.source.name}/items.csv", listing.encode())]


def media_zip(source: Source) -> MediaZip | None:
    """None for anything but a zip with media in it. A workbook is a zip too, logo and all."""
    if not source.data.startswith(b"PK\x03\x04"):
        return None
    archive = Archive(source)
    files = {entry.filename.replace("\\", "/"): entry for entry in archive.files()}
    media = {name: entry for name, entry in files.items() if media_type(name)}
    if not media or archive.has("[Content_Types].xml") or archive.has("mimetype"):
        return None
    if any(len(name.encode()) > limits.MAX_KEY_BYTES for name in media):
        raise refusal(source.name, None, f"a file's name is over {limits.MAX_KEY_BYTES:,} bytes")
    digests = {name: hashlib.sha256(archive.read(e)).hexdigest() for name, e in media.items()}
    left_out = len(files) - len(media) - len(archive.data_files())
    return MediaZip(archive, media, digests, max(left_out, 0))
