"""The Answer.* columns of Mechanical Turk, as one column of labels a question."""

import re
from collections import defaultdict
from typing import Any

import polars as pl

from aggregator.formats.grid import check_shape
from aggregator.formats.json_values import answers, as_cell, parse_cell
from aggregator.formats.problems import refusal
from aggregator.formats.records import SEVERAL_LABELS
from aggregator.formats.table import Table

Cells = dict[str, pl.Series]  # `label`, and perhaps `fault`


def questions(table: Table) -> dict[str, Cells]:
    fields = {name: table[column] for name, column in table.prefixed("Answer.").items()}
    for name in [name for name in fields if name.casefold() == "taskanswers"]:
        fields |= _task_answers(table, fields.pop(name))
    found: dict[str, Cells] = {}
    buttons: dict[str, Cells] = defaultdict(dict)
    for name, cells in fields.items():
        group, _, option = name.rpartition(".")
        if option.lower() in ("label", "labels") and group:
            found[group] = answers(cells)
        elif group and cells.str.to_lowercase().is_in(["true", "false"]).all():
            if option.lower() in ("on", group.lower()):
                group, option = "", group
            buttons[group][option] = (cells.str.to_lowercase() == "true").fill_null(False)
        else:
            found[name] = answers(cells, several="|")
    for group, options in buttons.items():
        for name, members in (_loose_groups(options) if not group else {group: options}).items():
            found[name] = _pressed(members)
    return found


def _task_answers(table: Table, cells: pl.Series) -> dict[str, pl.Series]:
    """The columns that the JSON of a form would have become."""
    distinct = cells.drop_nulls().unique(maintain_order=True)
    forms = []
    for cell in distinct:
        try:
            form = parse_cell(cell)
            parts = form if isinstance(form, list) else [form]
            forms.append({k: v for part in parts for k, v in _flat(dict(part), "").items()})
        except (ValueError, TypeError):
            line = table.lines.filter(cells == cell)[0]
            raise refusal(table.file, line, "taskAnswers does not hold a form as JSON") from None
    names = dict.fromkeys(name for form in forms for name in form)
    check_shape(table.file, len(cells), len(names), int(cells.str.len_bytes().sum()))
    return {
        name: cells.replace(
            distinct, pl.Series([form.get(name) for form in forms], dtype=pl.String)
        )
        for name in names
    }


def _flat(form: dict[str, Any], prefix: str) -> dict[str, str | None]:
    flat: dict[str, str | None] = {}
    for name, value in form.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = as_cell(value)
    return flat


def _exclusive(options: Cells) -> bool:
    return not (pl.DataFrame(_renamed(options)).sum_horizontal() > 1).any()


def _renamed(options: Cells) -> list[pl.Series]:
    return [pressed.alias(str(number)) for number, pressed in enumerate(options.values())]


def _loose_groups(options: Cells) -> dict[str, Cells]:
    """`.on` buttons name no question. If several are pressed, look for one in their names."""
    if not _exclusive(options):
        for pattern in (
            r"(?P<group>.+?)[_.-](?P<option>.+)",
            r"(?P<group>.+)[_.-](?P<option>.+)",
            r"(?P<option>.+?)[_-]?(?P<group>\d+)",
        ):
            groups: dict[str, Cells] = defaultdict(dict)
            for name, pressed in options.items():
                match = re.fullmatch(pattern, name)
                group, option = (match["group"], match["option"]) if match else ("answer", name)
                groups[f"answer{group}" if group.isdigit() else group][option] = pressed
            if all(len(members) > 1 and _exclusive(members) for members in groups.values()):
                return groups
    return {"answer": options}


def _pressed(options: Cells) -> Cells:
    if len(options) == 1:  # a lone checkbox says yes or no
        return {"label": next(iter(options.values())).cast(pl.String)}
    names = (pl.when(pl.col(str(n))).then(pl.lit(name)) for n, name in enumerate(options))
    fault = pl.when(pl.sum_horizontal(pl.all()) > 1).then(pl.lit(SEVERAL_LABELS))
    return pl.DataFrame(_renamed(options)).select(label=pl.coalesce(names), fault=fault).to_dict()
