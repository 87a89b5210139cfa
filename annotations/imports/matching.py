"""Which of a file's items and annotators the project knows already."""

import orjson
import polars as pl
from django.db.models import QuerySet

from aggregator.formats import Ambiguous, Report
from aggregator.formats.problems import place, quoted
from annotations import stored
from annotations.database import among, frame
from annotations.exports.tables import VOTE_COLUMNS
from annotations.models import Annotator, Item, Project, Vote
from annotations.people.annotators import free_name

CLUSTERING = Annotator.Kind.CLUSTERING.value


def match_items(project: Project | None, items: pl.DataFrame) -> pl.DataFrame:
    """Adds item_id (null for a new item), stored (its content), agrees, and added (new fields)."""
    rows = Item.objects.visible().filter(project=project)
    keys = items["item"].sort() if rows.exists() else items["item"].clear()
    schema = {"id": stored.ID, "key": pl.String, "content": pl.String}
    known = pl.concat(frame(part, schema) for part in among(rows, "key", keys))
    known = known.select(item_id="id", item="key", stored="content")
    items = items.join(known, on="item", how="left", maintain_order="left")
    differing = items.filter(pl.col("content") != pl.col("stored"), pl.col("content") != "{}")
    compared = pl.DataFrame(
        [
            (key, *compare(old, new))
            for key, old, new in differing["item", "stored", "content"].rows()
        ],
        schema={"item": pl.String, "agrees": pl.Boolean, "added": pl.String},
        orient="row",
    )
    items = items.join(compared, on="item", how="left", maintain_order="left")
    return items.with_columns(pl.col("agrees").fill_null(True))


def compare(stored_content: str, new_content: str) -> tuple[bool, str | None]:
    """Whether the two can be one item's content, and the fields that only the new one has.

    Files name the same field differently, so where no name is shared a shared value will do.
    """
    old = {name.casefold(): text.split() for name, text in orjson.loads(stored_content).items()}
    new = orjson.loads(new_content)
    shared = [old[n.casefold()] == text.split() for n, text in new.items() if n.casefold() in old]
    unnamed = {name: text for name, text in new.items() if name.casefold() not in old}
    added = {name: text for name, text in unnamed.items() if text.split() not in old.values()}
    agrees = all(shared) if shared else not old or len(added) < len(unnamed)
    return agrees, orjson.dumps(added).decode() if added else None


def refuse_clashes(items: pl.DataFrame, *, prefixed: bool) -> None:
    for clash in items.filter(~pl.col("agrees")).head(1).iter_rows(named=True):
        apart = "give the file another name" if prefixed else "import with `prefix`"
        raise Ambiguous(
            f"{place(clash['file'], clash['line'])}: the project has an item "
            f"{quoted(clash['item'])} with other content. If these are other items, {apart}; "
            "if they are the same, import with `same_items`.",
            option="prefix",
        )


def match_annotators(project: Project | None, named: pl.DataFrame) -> pl.DataFrame:
    """To worker and kind, adds name (as stored), annotator_id (null if new) and has_account."""
    known = stored.annotators(project)
    accounts = set(known.filter(~pl.col("imported"))["worker"])
    own_names = {name: free_name(name, "imported", accounts.__contains__) for name in accounts}
    is_clustering = (pl.col("kind") == CLUSTERING).alias("is_clustering")
    has_account = pl.col("worker").is_in(list(accounts)) & ~is_clustering
    name = pl.when(has_account).then(pl.col("worker").replace(own_names)).otherwise("worker")
    known = known.filter("imported").select(
        "annotator_id", "excluded", is_clustering, name="worker", stored_kind="kind"
    )
    matched = named.with_columns(is_clustering, has_account=has_account, name=name).join(
        known, on=["name", "is_clustering"], how="left", maintain_order="left"
    )
    recast = (pl.col("kind") == "classifier") & (pl.col("stored_kind") == "person")
    if names := matched.filter(recast)["worker"].to_list():
        raise Ambiguous(
            f"The project has a person named {names[0]!r}. Give the model another name.",
            option="classifier",
        )
    return matched.with_columns(
        pl.col("excluded").fill_null(False), kind=pl.coalesce("stored_kind", "kind")
    ).drop("stored_kind")


def without_echoes(project: Project | None, votes: pl.DataFrame, report: Report) -> pl.DataFrame:
    """Our own export names accounts. The votes that they cast here are not imported as well."""
    accounts = stored.annotators(project).filter(~pl.col("imported"))
    theirs = votes.join(accounts, on="worker", how="semi")
    if report.columns[:4] != VOTE_COLUMNS or theirs.is_empty():
        return votes
    others = unstored_votes(project, theirs, Vote.objects.filter(source=None))
    report.dropped["votes that members cast in this project already"] += len(theirs) - len(others)
    return pl.concat([votes.join(accounts, on="worker", how="anti"), others])


def unstored_votes(
    project: Project | None, votes: pl.DataFrame, rows: QuerySet[Vote]
) -> pl.DataFrame:
    """Those of a file's votes that are not among these rows."""
    items = Item.objects.filter(project=project)
    names = {"item__key": "item", "annotator__name": "worker", "label__name": "label"}
    cast = pl.concat(
        frame(rows.filter(item__in=some), dict.fromkeys(names, pl.String))
        for some in among(items, "key", votes["item"].unique())
    )
    return votes.join(cast.rename(names), on=list(names.values()), how="anti")
