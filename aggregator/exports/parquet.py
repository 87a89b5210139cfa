"""Frames as a Parquet file."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from aggregator.exports.spooling import spooled

GROUP_BYTES = 8 * 2**20  # of one row group, in memory


def parquet_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """One Parquet file. Give at least one frame, if only an empty one."""
    return spooled(partial(_write, frames))


def _write(frames: Iterable[pl.DataFrame], file: IO[bytes], folder: Path) -> None:
    # polars would pull the frames from its own threads, so they wait for it on disk.
    parts: list[Path] = []
    rows = 0
    for batch in _batches(frames):
        parts.append(folder / f"{len(parts)}.arrow")
        batch.write_ipc(parts[-1], compression="lz4")
        rows += batch.height
    whole = pl.scan_ipc(parts, glob=False)
    whole.sink_parquet(file, row_group_size=max(1, rows // len(parts)))


def _batches(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    size = 0.0
    for frame in frames:
        waiting.append(frame)
        size += frame.estimated_size() + 16 * frame.height * frame.width  # with texts' pointers
        if size >= GROUP_BYTES:
            yield pl.concat(waiting, rechunk=True)
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting, rechunk=True)
