"""The rule that makes several spellings one class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]+)(?:\.0+|,00?)")


def class_key(text: str) -> str:
    """What the spellings of a class share. Case, outer spaces and a `.0` make no difference."""
    key = unicodedata.normalize("NFC", text.strip().casefold().replace("\xa0", " "))
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key


def spellings(counts: Mapping[str, int], classes: Iterable[str] = ()) -> dict[str, str]:
    """Each distinct label's class: spelled as in `classes`, else as it most often is.

    `counts` says how often each label occurs. Ties go to the shorter spelling, then to lower
    case, so that the order of rows changes nothing.
    """
    totals: Counter[str] = Counter()
    for label, count in counts.items():
        totals[label.strip()] += count
    rising = sorted(totals, key=lambda label: (totals[label], -len(label), label))
    chosen = {class_key(label): label for label in [*rising, *classes]}
    return {label: chosen[class_key(label)] for label in counts}
