"""Small files built in memory, and short ways to read them."""

import csv
import io
import json
import zipfile

import pytest
import xlsxwriter

from aggregator.errors import InputError
from aggregator.formats import ReadOptions, Source, read

VOTES = [("a", "ann", "cat"), ("a", "bob", "dog"), ("b", "ann", "dog"), ("b", "bob", "dog")]
LONG = [("item", "worker", "label"), *VOTES]


def table(rows, name="votes.csv", encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return Source(name, text.getvalue().encode(encoding))


def text(content, name="votes.csv"):
    return Source(name, content.encode())


def as_json(value, name="votes.json"):
    return text(json.dumps(value, indent=1), name)


def as_lines(records, name="votes.jsonl"):
    return text("".join(json.dumps(record) + "\n" for record in records), name)


def workbook(sheets, name="votes.xlsx"):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return Source(name, file.getvalue())


def parquet(frame, name="votes.parquet"):
    frame.write_parquet(file := io.BytesIO())
    return Source(name, file.getvalue())


def archive(*members, name="export.zip"):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for member in members:
            packed.writestr(zipfile.ZipInfo(member.name), member.data, zipfile.ZIP_DEFLATED)
    return Source(name, file.getvalue())


def reading(sources, kind="votes", classes=(), questions=None, **options):
    chosen = ReadOptions(**options)
    return read(sources, kind=kind, classes=classes, questions=questions, options=chosen)


def votes(sources, **options):
    return sorted(reading(sources, **options).votes.select("item", "worker", "label").rows())


def gold(found):
    return dict(found.gold.select("item", "label").rows())


def content(found):
    return {
        item: json.loads(fields) for item, fields in found.items.select("item", "content").rows()
    }


def fields(found):
    return {name: json.loads(own) for name, own in found.annotators["worker", "fields"].rows()}


def by_question(frame):
    """Each question's labels, in the order of the file."""
    return {name: rows["label"].to_list() for (name,), rows in frame.group_by("question")}


def refused(sources, message, **options):
    with pytest.raises(InputError, match=message) as caught:
        reading(sources, **options)
    return caught.value
