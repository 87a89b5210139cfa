"""For files whose index comes last, and which are therefore built on disk before they are sent."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

_CHUNK_BYTES = 2**20


def spooled(write: Callable[[IO[bytes], Path], None]) -> Iterator[bytes]:
    """The bytes that `write` puts in a file, with the use of a scratch folder."""
    # The folder is gone before the first byte, and the file has no name to leave behind.
    with TemporaryFile() as file:
        with TemporaryDirectory(prefix="tallyard-") as folder:
            write(file, Path(folder))
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
