"""A program that turns Parquet into Arrow, from standard input to standard output.

A few bytes of Parquet can claim any size, and the parser aborts its process when memory runs out.
So it runs here, under a cap. The arguments are the most bytes and the most cells to unpack.
"""

import io
import sys
from contextlib import suppress

TOO_LARGE = 3


def main(most_bytes: int, most_cells: int) -> None:
    data = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError):  # Windows has no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (2**30 + 3 * most_bytes,) * 2)
    import polars as pl

    scan = pl.scan_parquet(io.BytesIO(data))
    cells = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
    if cells > min(most_cells, most_bytes // 8):
        sys.exit(TOO_LARGE)
    frame = scan.collect()
    # The old layout repeats a dictionary's text in each cell, so its size is the true one.
    output = io.BytesIO()
    frame.write_ipc(output, compat_level=pl.CompatLevel.oldest())
    texts = frame.select(pl.selectors.categorical() | pl.selectors.enum())
    size = sum(text.cast(pl.String).str.len_bytes().cast(pl.Int64).sum() for text in texts)
    if output.tell() + size > most_bytes:
        sys.exit(TOO_LARGE)
    sys.stdout.buffer.write(output.getbuffer())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
