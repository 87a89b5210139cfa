"""Mechanical Turk's batch results. A HIT may hold several items, in numbered columns."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from aggregator.formats import columns
from aggregator.formats.json_values import answers
from aggregator.formats.platforms import mturk_answers
from aggregator.formats.platforms.export_columns import chosen_or, reason
from aggregator.formats.records import (
    CONTENT,
    GOLD,
    REJECTED_ASSIGNMENTS,
    VOTES,
    Format,
    ReadContext,
    Records,
    stacked,
)
from aggregator.formats.table import Table, as_numbers


@dataclass
class Slot:
    """One of a HIT's items: its input columns and its answers, named without their number."""

    inputs: dict[str, str]
    questions: dict[str, mturk_answers.Cells] = field(default_factory=dict)

    def input(self, wanted: str) -> str | None:
        return next((v for k, v in self.inputs.items() if k.casefold() == wanted.casefold()), None)


def recognises(table: Table, context: ReadContext) -> bool:
    answered = any(name.casefold().startswith("answer.") for name in table.names)
    return answered and bool(table.find("WorkerId"))


def read(table: Table, context: ReadContext) -> Records:
    slots = _slots(table, context)
    keys = _keys(table, context, slots)
    rejected = table.get("AssignmentStatus").str.to_lowercase() == "rejected"
    common = table.frame(
        worker=chosen_or(table, context, "worker", "WorkerId"),
        skip=reason(rejected, REJECTED_ASSIGNMENTS),
        seconds=as_numbers(table.get("WorkTimeInSeconds")) / len(slots),
    )
    votes, gold = [], []
    for slot, key in zip(slots.values(), keys, strict=True):
        for question, cells in slot.questions.items():
            votes.append(common.with_columns(item=key, question=pl.lit(question), **cells))
        for name in columns.candidates(slot.inputs, "gold")[:1]:
            gold.append(table.frame(item=key, label=table[slot.inputs[name]]))
    return Records(
        stacked(votes, VOTES).sort("line", maintain_order=True),
        content=_content(table, slots, keys),
        gold=stacked(gold, GOLD),
    )


def _slots(table: Table, context: ReadContext) -> dict[str, Slot]:
    inputs = table.prefixed("Input.")
    label = table.chosen(context, "label")
    questions = {label: answers(table[label])} if label else mturk_answers.questions(table)
    if label and context.takes_several:
        name = context.options.question or columns.bare(label).removesuffix(".label")
        questions = {name: questions[label]}
    input_families, question_families = _families(inputs), _families(questions)
    # Numbered answers are about different items only if inputs bear the same numbers.
    shapes = [set(family) for family in input_families.values()]
    answered = {number for family in question_families.values() for number in family}
    blank = [n for n in table.names if n.casefold().startswith("answer.") and not table[n].count()]
    offered = answered | {n.lstrip("0") or "0" for n in re.findall("[0-9]+", " ".join(blank))}
    fitting = [shape for shape in shapes if answered and answered <= shape <= offered]
    if not fitting or any(_differ(f.values(), questions) for f in question_families.values()):
        return {"": Slot(inputs, questions)}
    smallest = min(fitting, key=len)
    numbers = sorted(smallest, key=lambda number: (len(number), number))
    context.report.notes.append(f"Each HIT holds up to {len(numbers)} items, in numbered columns.")
    numbered = {name for family in input_families.values() for name in family.values()}
    shared = {k: v for k, v in inputs.items() if k not in numbered and k.casefold() != "id"}
    in_slots = {name for family in question_families.values() for name in family.values()}
    whole = {name: cells for name, cells in questions.items() if name not in in_slots}
    context.report.dropped["answers about a whole HIT"] += sum(
        c["label"].count() for c in whole.values()
    )
    return {
        n: Slot(
            shared | {k: inputs[family[n]] for k, family in input_families.items() if n in family},
            {k: questions[family[n]] for k, family in question_families.items() if n in family},
        )
        for n in numbers
    }


def _differ(names: Iterable[str], questions: dict[str, mturk_answers.Cells]) -> bool:
    """Whether these are different questions: each has a few answers, and they share none."""
    given = [questions[name]["label"].drop_nulls() for name in names]
    if not all(2 <= cells.n_unique() <= len(cells) / 2 for cells in given):
        return False
    return bool(pl.concat([cells.unique() for cells in given]).is_unique().all())


def _families(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """Names that differ only in one number: {"text": {"1": "text_1", "2": "text_2"}}.

    Where a name has two numbers, the one that takes more values counts.
    """
    options: dict[str, list[tuple[str, str]]] = defaultdict(list)
    sizes: dict[str, int] = defaultdict(int)
    for name in names:
        for match in re.finditer(r"[_ .-]?([0-9]+)", name):
            rest = (name[: match.start()] + name[match.end() :]).strip("_ .-") or "answer"
            options[name].append((rest, match[1].lstrip("0") or "0"))
            sizes[rest] += 1
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name, splits in options.items():
        rest, number = max(splits, key=lambda split: sizes[split[0]])
        if sizes[rest] > 1:
            families[rest][number] = name
    return families


def _keys(table: Table, context: ReadContext, slots: dict[str, Slot]) -> list[pl.Series]:
    wanted = re.sub(r"(?i)^Input\.", "", context.options.item or "id")
    named = [slot.input(wanted) for slot in slots.values()]
    if all(named):
        keys = [table.get(name or "") for name in named]
        if context.options.item or _are_true_keys(table, slots, keys):
            context.report.roles["item"] = f"Input.{wanted}"
            return keys
        context.report.notes.append("Input.id does not tell the items apart, so HITId is the key.")
    if not (context.options.item or table.find("HITId")):
        raise table.ask("item", "the export lacks HITId")
    hit = chosen_or(table, context, "item", "HITId")
    if "" in slots:
        return [hit]
    # The last HIT of a batch often has fewer items than slots.
    return [
        pl.select(pl.when(_is_used(table, slot)).then(hit + f"-{number}")).to_series()
        for number, slot in slots.items()
    ]


def _is_used(table: Table, slot: Slot) -> pl.Expr:
    own = [table[name] for key, name in slot.inputs.items() if name[len("Input.") :] != key]
    own += [cells["label"] for cells in slot.questions.values()]
    return pl.any_horizontal(pl.lit(cells).is_not_null() for cells in own)


def _are_true_keys(table: Table, slots: dict[str, Slot], keys: list[pl.Series]) -> bool:
    for slot, key in zip(slots.values(), keys, strict=True):
        if any((key.is_null() & c["label"].is_not_null()).any() for c in slot.questions.values()):
            return False
    content = _content(table, slots, keys).drop("line").unique()
    return content.n_unique(["item", "field"]) == content.height


def _content(table: Table, slots: dict[str, Slot], keys: list[pl.Series]) -> pl.DataFrame:
    parts = []
    for slot, key in zip(slots.values(), keys, strict=True):
        shown = {k: v for k, v in slot.inputs.items() if not columns.means(k, "gold")}
        fields = {k: v for k, v in shown.items() if k.casefold() != "id" or v != key.name}
        parts.append(table.content(key, fields))
    return stacked(parts, CONTENT)


FORMAT = Format("Mechanical Turk", recognises, read)
