"""The table of the kinds of question. A new kind is one module and one entry here."""

from aggregator.questions.choice import Choice
from aggregator.questions.kind import Classes, Kind
from aggregator.questions.scale import Scale

__all__ = ["DEFAULT_KIND", "KINDS", "Classes", "Kind"]

DEFAULT_KIND = Choice.name
KINDS: dict[str, Kind] = {kind.name: kind for kind in (Choice(), Scale())}
