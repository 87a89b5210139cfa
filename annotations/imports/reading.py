"""Turn an import's files, or the project's own content, into the library's records."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from aggregator import formats
from aggregator.errors import InputError
from aggregator.formats import Reading, Report, Source
from annotations.content import fields_of
from annotations.database import frame
from annotations.fields import hidden_owners
from annotations.imports.media_zips import MediaZip, media_zip
from annotations.imports.options import read_options
from annotations.imports.uploads import load_file
from annotations.models import Import, Item, Project
from annotations.votes.questionnaire import read as read_questions
from annotations.votes.reading import visible

Kind = Import.Kind


def read(source: Import) -> tuple[Reading, list[MediaZip]]:
    if source.kind == Kind.CONTENT:
        assert source.project
        return text_clusterings(source.project), []
    tables: list[Source] = []
    archives = []
    for file in map(load_file, source.files):
        if source.kind in (Kind.ITEMS, Kind.MEDIA) and (archive := media_zip(file)):
            archives.append(archive)
            tables += archive.as_items() if source.kind == Kind.ITEMS else []
        elif source.kind == Kind.MEDIA:
            raise InputError(f"{file.name}: this is not a zip with images or audio in it.")
        else:
            tables.append(file)
    if source.kind == Kind.MEDIA:
        return Reading.empty(Report(formats=["zip of media"])), archives
    asked = list(read_questions(source.project_id or 0).values())
    hidden = hidden_owners(source.project) if source.project else {}
    found = formats.read(
        tables,
        kind=source.kind,
        options=read_options(source.options, hidden),
        classes=list(asked[0].classes.values()) if len(asked) == 1 else [],
        questions=[question.key for question in asked],
    )
    return found, archives


def most_classes(project: Project) -> int:
    """Clusterings serve every question, so they are as fine as the finest."""
    return max(len(question.classes) for question in read_questions(project.pk).values())


def text_clusterings(project: Project) -> Reading:
    from aggregator.clusterings import from_texts

    rows = visible(Item, project).order_by("id")
    items = frame(rows, {"key": pl.String, "content": pl.String})
    texts = [
        "\n".join(f["value"] for f in fields_of(project, content) if f["type"] == "text")
        for content in items["content"]
    ]
    if not any(texts):
        raise InputError("The items have no text. Upload vectors for them instead.")
    clusters = memberships(items["key"], from_texts(texts, classes=most_classes(project)))
    named = items.select(
        item="key", content=pl.lit("{}"), numbered=False, file=pl.lit(""), line=pl.lit(None)
    )
    return replace(
        Reading.empty(Report(formats=["the items' text"])), items=named, clusters=clusters
    )


def vector_clusterings(project: Project, reading: Reading) -> Reading:
    from aggregator.clusterings import from_vectors

    vectors = reading.vectors.drop("item").to_numpy()
    found = from_vectors(vectors, classes=most_classes(project))
    return replace(reading, clusters=memberships(reading.vectors["item"], found))


def memberships(keys: pl.Series, clusterings: Mapping[str, np.ndarray]) -> pl.DataFrame:
    if not clusterings:
        raise InputError("There is too little content to find clusters in.")
    wide = pl.DataFrame({"item": keys, **clusterings})
    rows = wide.unpivot(index="item", variable_name="clustering", value_name="cluster")
    return rows.filter(pl.col("cluster") >= 0).cast({"cluster": pl.String})
