"""Parquet files. A row's number is its line."""

import io

import polars as pl

from aggregator.formats.archives import check_unpacked
from aggregator.formats.json_table import table_of_frame
from aggregator.formats.problems import reading_as
from aggregator.formats.reading import Source
from aggregator.formats.records import Job
from aggregator.formats.table import Table, check_shape


def read_parquet(source: Source, job: Job) -> Table:
    with reading_as(source.name, "a Parquet file"):
        scan = pl.scan_parquet(io.BytesIO(source.data))
        check_shape(source.name, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
        check_unpacked(source, 0)
        return table_of_frame(source.name, frame, job)
