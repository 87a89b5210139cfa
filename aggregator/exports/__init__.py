"""A series of frames with one schema, as the bytes of one file.

The frames are taken one at a time on the calling thread, so they may come from a database.
"""

from aggregator.exports.parquet import parquet_chunks
from aggregator.exports.text import csv_chunks, escape, jsonl_chunks, unescape
from aggregator.exports.workbook import xlsx_chunks

__all__ = ["csv_chunks", "escape", "jsonl_chunks", "parquet_chunks", "unescape", "xlsx_chunks"]
