"""Which of a file's items and annotators the project knows already."""

from collections.abc import Collection, Iterable, Mapping

import orjson
import polars as pl

from aggregator.formats import Ambiguous, Report
from aggregator.formats.problems import place, quoted
from annotations.database import ID, among, frame
from annotations.imports.added_content import Claim
from annotations.models import Annotator, Item, Project
from annotations.votes import reading
from annotations.votes.annotators import free_name

CLUSTERING = Annotator.Kind.CLUSTERING.value
OWN_EXPORT = ["item", "worker", "label", "kind"]  # how the header of our export of votes begins


def match_items(
    project: Project | None, items: pl.DataFrame, hidden: Collection[str] = ()
) -> pl.DataFrame:
    """Adds item_id (null for a new item) and stored (its content), and what `compare` finds."""
    rows = reading.visible(Item, project)
    keys = items["item"].sort() if rows.exists() else items["item"].clear()
    schema = {"id": ID, "key": pl.String, "content": pl.String}
    known = pl.concat(frame(part, schema) for part in among(rows, "key", keys))
    known = known.select(item_id="id", item="key", stored="content")
    items = items.join(known, on="item", how="left", maintain_order="left")
    differing = items.filter(pl.col("content") != pl.col("stored"), pl.col("content") != "{}")
    pairs = differing["stored", "content"].rows()
    unseen = {name.casefold() for name in [*hidden, *(project.hidden_fields if project else [])]}
    renamed = renames(pairs, unseen)
    compared = pl.DataFrame(
        [
            (key, *compare(old, new, renamed, unseen))
            for key, (old, new) in zip(differing["item"], pairs, strict=True)
        ],
        {"item": pl.String, "agrees": pl.Boolean, "extends": pl.Boolean, "fields": pl.String},
        orient="row",
    )
    items = items.join(compared, on="item", how="left", maintain_order="left")
    return items.with_columns(pl.col("agrees").fill_null(True), pl.col("extends").fill_null(False))


def words(content: str) -> dict[str, list[str]]:
    return {name: text.split() for name, text in orjson.loads(content).items()}


def renames(pairs: Iterable[tuple[str, str]], hidden: Collection[str]) -> dict[str, str]:
    """Files name a field differently. A new one is a stored one if they are equal on every item."""
    alike: dict[str, set[str]] = {}
    for stored, content in pairs:
        old, new = words(stored), words(content)
        for name in new.keys() - old.keys() if old else ():
            same = {other for other in old.keys() - new.keys() if old[other] == new[name]}
            alike[name] = alike.get(name, same) & same
    shown = {n: [o for o in same if o.casefold() not in hidden] for n, same in alike.items()}
    return {n: min(same) for n, same in shown.items() if same and n.casefold() not in hidden}


def compare(
    stored: str, content: str, renamed: Mapping[str, str], hidden: Collection[str]
) -> tuple[bool, bool, str]:
    """Whether the two can be one item's content, whether the new one has more, and its claims.

    Where no name is shared, a shared value will do, and a hidden field goes with any content.
    """
    old, new = words(stored), orjson.loads(content)
    claims: dict[str, Claim] = {}
    for name, text in new.items():
        if name in old:
            claims[name] = None if old[name] == text.split() else [text]
        else:
            claims |= {renamed[name]: None} if renamed.get(name) in old else {name: text}
    if shared := new.keys() & old.keys():
        agrees = all(claims[name] is None for name in shared)
    else:
        shown = [text.split() for name, text in new.items() if name.casefold() not in hidden]
        agrees = not (old and shown) or any(text in old.values() for text in shown)
    extends = any(isinstance(claim, str) for claim in claims.values())
    return agrees, extends, orjson.dumps(claims).decode()


def refuse_clashes(items: pl.DataFrame, *, prefixed: bool) -> None:
    for clash in items.filter(~pl.col("agrees")).head(1).iter_rows(named=True):
        apart = "give the file another name" if prefixed else "import with `prefix`"
        raise Ambiguous(
            f"{place(clash['file'], clash['line'])}: the project has an item "
            f"{quoted(clash['item'])} with other content. If these are other items, {apart}; "
            "if they are the same, import with `same_items`.",
            option="prefix",
        )


def match_annotators(
    project: Project | None, named: pl.DataFrame, *, accounts_too: bool = False
) -> pl.DataFrame:
    """To worker and kind, adds name (as stored), annotator_id (null if new) and has_account.

    A name in a file is not an account's, unless the file only describes annotators.
    """
    known = reading.annotators(project).with_columns(pl.col("imported") | accounts_too)
    accounts = set(known.filter(~pl.col("imported"))["worker"])
    own_names = {name: free_name(name, "imported", accounts.__contains__) for name in accounts}
    is_clustering = (pl.col("kind") == CLUSTERING).alias("is_clustering")
    has_account = pl.col("worker").is_in(list(accounts)) & ~is_clustering
    name = pl.when(has_account).then(pl.col("worker").replace(own_names)).otherwise("worker")
    known = known.filter("imported").select(
        "annotator_id", is_clustering, name="worker", stored_kind="kind"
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
    return matched.with_columns(kind=pl.coalesce("stored_kind", "kind")).drop("stored_kind")


def without_echoes(
    project: Project | None, votes: pl.DataFrame, meanings: pl.DataFrame, report: Report
) -> pl.DataFrame:
    """Our own export names accounts. The votes that they cast here are not imported as well."""
    accounts = reading.annotators(project).filter(~pl.col("imported"))
    theirs = votes.join(accounts, on="worker", how="semi")
    if report.columns[:4] != OWN_EXPORT or theirs.is_empty():
        return votes
    asked = theirs.with_columns(meanings["question_id"].gather(theirs["meaning"]))
    others = unstored_votes(project, asked, in_queue=True).drop("question_id")
    report.dropped["votes that members cast in this project already"] += len(theirs) - len(others)
    return pl.concat([votes.join(accounts, on="worker", how="anti"), others])


def unstored_votes(project: Project | None, votes: pl.DataFrame, *, in_queue: bool) -> pl.DataFrame:
    """Those of a file's votes that were never cast in the project, or never in its queue."""
    parts = among(Item.objects.filter(project=project), "key", votes["item"].unique())
    cast = pl.concat(reading.ever_cast(items, in_queue=in_queue) for items in parts)
    return votes.join(cast, on=[name for name in cast.columns if name in votes], how="anti")
