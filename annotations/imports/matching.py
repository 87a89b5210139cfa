"""Which of a file's items and annotators the project knows already."""

import orjson
import polars as pl

from aggregator.formats import Ambiguous, Reading
from annotations import stored
from annotations.database import among, frame
from annotations.models import Annotator, Import, Item, Project, Vote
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


def refuse_clashes(items: pl.DataFrame) -> None:
    if clashes := items.filter(~pl.col("agrees")).head(1).to_dicts():
        raise Ambiguous(
            "{file}, line {line}: the project has an item {item!r} with other content. ".format(
                **clashes[0]
            )
            + "If these are other items, import with `prefix`; if the same, with `same_items`.",
            option="prefix",
        )


def row_prefix(source: Import, reading: Reading) -> str:
    """Row numbers belong to their file: they get its mark if the project uses them otherwise."""
    project = source.project
    if not project or source.kind not in ("votes", "items") or source.options.get("same_items"):
        return ""
    earlier = Import.objects.filter(project=project, visible=True, digest=source.digest)
    if twin := earlier.filter(kind=source.kind).first():
        return twin.row_prefix
    known = match_items(project, reading.items.filter("numbered")).drop_nulls("item_id")
    # Without content on both sides, nothing shows that row 1 is the stored item 1. An items
    # file may still describe items that came without content.
    blank = (pl.col("content") == "{}") | ((pl.col("stored") == "{}") & (source.kind != "items"))
    names = reading.annotators.filter("numbered")["worker"]
    taken = stored.annotators(project)["worker"].is_in(names.implode()).any()
    return f"{source.digest[:6]}:" if taken or len(known.filter(blank | ~pl.col("agrees"))) else ""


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


def echoed_accounts(project: Project | None, votes: pl.DataFrame) -> list[str]:
    """Accounts all of whose votes in the file are ones that they cast here: our own export."""
    accounts = stored.annotators(project).filter(~pl.col("imported"))
    theirs = votes.join(accounts["worker", "annotator_id"], on="worker")
    schema = {"annotator_id": stored.ID, "item__key": pl.String, "label__name": pl.String}
    from_queue = Vote.objects.filter(source=None)
    parts = among(from_queue, "annotator", theirs["annotator_id"].unique())
    cast = pl.concat(frame(part, schema) for part in parts)
    cast = cast.rename({"item__key": "item", "label__name": "label"})
    others = theirs.join(cast, on=["annotator_id", "item", "label"], how="anti")
    return list(set(theirs["worker"]) - set(others["worker"]))
