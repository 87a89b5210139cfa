import numpy as np

from aggregator import Votes

BEHAVIOURS = ("random", "constant", "inverted")


def votes_of(item, annotator, label, classes=None, **rest):
    def names(count):
        return [str(number) for number in range(count)]

    return Votes.from_codes(
        items=names(max(item) + 1),
        annotators=names(max(annotator) + 1),
        classes=names(classes or max(label) + 1),
        item=item,
        annotator=annotator,
        label=label,
        **rest,
    )


def planted(seed, *, classes=3, per_item=5, accuracy=(0.65, 0.95), spam=BEHAVIOURS, each=50):
    """100 simulated annotators with `each` votes apiece; the first 20 are spammers.

    Returns the votes, the items' true classes, and each annotator's behaviour.
    """
    random = np.random.default_rng(seed)
    people = 100 // per_item * per_item
    who = np.concatenate([random.permutation(people) for _ in range(each)])
    item = np.arange(len(who)) // per_item
    truth = random.integers(classes, size=item[-1] + 1)
    behaviour = np.array([spam[n % len(spam)] if spam and n < 20 else "" for n in range(people)])
    wrong = (truth[item] + random.integers(1, classes, len(who))) % classes
    honest = np.where(
        random.random(len(who)) < random.uniform(*accuracy, people)[who], truth[item], wrong
    )
    spammed = [random.integers(classes, size=len(who)), who % classes, wrong]
    label = np.select([behaviour[who] == kind for kind in BEHAVIOURS], spammed, honest)
    return votes_of(item, who, label, classes), truth, behaviour
