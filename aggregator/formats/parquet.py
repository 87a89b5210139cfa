"""Parquet files. A row's number is its line."""

import io
import os
import subprocess
import sys

import polars as pl

from aggregator import limits
from aggregator.formats import parquet_child
from aggregator.formats.archives import TYPED_SLACK, too_large, unpacked_limit
from aggregator.formats.json_table import table_of_frame
from aggregator.formats.problems import reading_as
from aggregator.formats.reading import Source
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table


def read_parquet(source: Source, context: ReadContext) -> Table:
    most = unpacked_limit(source, TYPED_SLACK)
    with reading_as(source.name, "a Parquet file"):
        child = subprocess.run(
            [sys.executable, "-P", parquet_child.__file__, str(most), str(limits.MAX_CELLS)],
            input=source.data,
            capture_output=True,
            env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
            timeout=30 + len(source.data) / 2**20,
        )
        if child.returncode == parquet_child.TOO_LARGE or b"memory allocation" in child.stderr:
            raise too_large(source, most)
        child.check_returncode()
        frame = pl.read_ipc(io.BytesIO(child.stdout))
        del child
        return table_of_frame(source.name, frame, context)
