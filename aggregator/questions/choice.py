"""One class an item."""

import polars as pl

from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from aggregator.questions.kind import Classes, Kind


class Choice(Kind):
    name = "choice"
    title = "One class"

    def parse(self, answer: object, classes: Classes) -> int:
        if isinstance(answer, str | int | float) and not isinstance(answer, bool):
            for spelled in (str, class_key):  # the exact name is far quicker to find
                wanted = spelled(str(answer))
                for class_id, name in classes.items():
                    if spelled(name) == wanted:
                        return class_id
        raise InputError(f"{answer!r:.220} is not one of the classes.")

    def encode(self, answers: pl.Expr, class_ids: pl.Series) -> pl.Expr:
        codes = pl.int_range(len(class_ids), eager=True)
        return answers.replace_strict(class_ids, codes, default=None, return_dtype=pl.Int32)

    def columns(self, key: str, classes: Classes) -> dict[str, str]:
        whole = {f"{key}_{figure}": figure for figure in ("confidence", "status", "votes")}
        by_class = {
            f"{key}_{figure}_{name}": f"{figure}_{class_id}"
            for figure in ("votes", "p")
            for class_id, name in classes.items()
        }
        return {key: "label"} | whole | by_class
