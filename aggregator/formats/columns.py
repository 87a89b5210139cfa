"""What the names in a header mean."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Each role's names, in ranks: a name of an earlier rank wins over one of a later rank.
_RANKS = {
    "item": (
        "item",
        "task example instance sample unit document doc object stimulus",
        "id key uid uuid",
        "question subject record tweet post review sentence image img file filename",
    ),
    "worker": (
        "worker annotator rater labeler labeller coder judge turker",
        "voter reviewer assessor evaluator grader contributor performer respondent participant "
        "observer expert completedby annotatedby labeledby labelledby ratedby",
        "user person member email emailaddress",
        "amtworker mturkworker crowdworker wid",
        "model classifier",
    ),
    "label": (
        "label",
        "answer vote annotation response judgment judgement choice rating decision verdict",
        "class category classification prediction predicted predictedlabel predictedclass pred",
    ),
    "prediction": ("prediction predicted predictedlabel predictedclass pred ypred output",),
    "gold": (
        "gold truth groundtruth goldlabel truelabel trueclass goldanswer correctanswer "
        "correctlabel goldstandard golden truthlabel groundtruthlabel gt ytrue",
    ),
    "clustering": ("clustering", "partition model method algorithm worker annotator"),
    "cluster": ("cluster", "group label"),
    "seconds": (
        "seconds secs leadtime worktimeinseconds timespentseconds durationseconds durations",
    ),
    "content": (
        "text content body sentence tweet review passage document paragraph headline title "
        "prompt question premise hypothesis query utterance message abstract caption context "
        "description image img picture photo audio video url link html file filename path",
    ),
    # What a person adds to a vote, or a tool records about it: neither a label nor content.
    "remark": (
        "comment comments feedback note notes remark remarks reason rationale explanation "
        "justification",
    ),
    "record": (
        "timestamp time date datetime created createdat updated updatedat submitted submittedat "
        "duration timespent confidence probability prob weight status batch round split fold "
        "index row ip kind agreement margin votes count total majority majorityvote "
        "majoritylabel consensus final finallabel adjudicated mean average",
    ),
    # These three are matched against each word of a name.
    "verdict": (
        "consensus majority mv mode final adjudicated adjudication resolved resolution result "
        "agree agreed agreement disagree disagreement match discuss aggregate aggregated "
        "gold golden truth gt correct expected original orig",
    ),
    "measure": ("difficulty confidence count length total mean average avg median std entropy",),
    "answer": (
        "label labels answer response annotation vote judgment judgement rating decision verdict "
        "class prediction predicted pred",
    ),
}
_ENDINGS = {
    "item": ("id", "key", "no", "number", "name"),
    "worker": ("id", "ids", "name", "no", "email"),
    "label": ("name", "value"),
    "clustering": ("id", "name"),
    "cluster": ("id", "label"),
    "content": ("text", "url", "path", "link"),
}
_RANK_OF = {
    role: {
        word + ending: rank
        for rank, words in reversed(list(enumerate(ranks)))
        for word in words.split()
        for ending in ("", *_ENDINGS.get(role, ()))
    }
    for role, ranks in _RANKS.items()
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or punctuation: `Annotator ID` is `annotatorid`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def named(names: Sequence[str], wanted: str) -> str | None:
    """The one of these names that is the wanted one, exactly or else as `plain` has it."""
    if wanted in names:
        return wanted
    alike = [name for name in names if plain(name) == plain(wanted)]
    return alike[0] if len(alike) == 1 else None


def bare(name: str) -> str:
    """A column's name without its platform's prefix: `Input.source` is `source`."""
    return re.sub(
        r"(?i)^((input|answer|meta|metadata)\.|(input|output|assignment):|[#!]|//)", "", name
    )


def means(name: str, role: str) -> bool:
    return plain(name) in _RANK_OF[role]


def candidates(names: Iterable[str], role: str) -> list[str]:
    """The names that best fit a role, such as item, worker or label. Several are ambiguous."""
    ranks = {name: _RANK_OF[role][plain(name)] for name in names if means(name, role)}
    best = min(ranks.values(), default=0)
    return [name for name, rank in ranks.items() if rank == best]


def roles(names: Iterable[str]) -> set[str]:
    """The roles that these names fill; a row that fills several is a header."""
    known = {plain(name) for name in names}
    main = ("item", "worker", "label", "gold", "cluster", "content")
    return {
        next(role for role in main if name in _RANK_OF[role])
        for name in known
        if any(name in _RANK_OF[role] for role in main)
    }


def is_remark(name: str) -> bool:
    """Whether a question asks for a comment, as `worker_feedback` and `Any comments?` do."""
    words = re.findall(r"[a-z]+", name.casefold())
    return bool(words) and means(words[-1], "remark")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def mentions(name: str, *wanted: str) -> bool:
    """Whether a word of the name has one of these roles. `original_text` is just content."""
    words = _words(name)
    found = any(word in _RANK_OF[role] for word in words for role in wanted)
    return found and not means(words[-1], "content")


def is_derived(name: str) -> bool:
    """Whether a column is worked out from the votes or the item: `final_decision`, `has_url`."""
    words = _words(name)
    counts_or_flags = len(words) > 1 and words[0] in ("is", "has", "n", "num")
    return (counts_or_flags and ". " not in name) or mentions(name, "verdict", "measure")


def is_aside(name: str) -> bool:
    """Whether a column is about a vote or its truth, and so is neither an answer nor content."""
    return is_remark(name) or any(means(name, role) for role in ("record", "seconds", "gold"))
