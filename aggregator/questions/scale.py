"""One of several ordered classes, as a rating is. Agreement then forgives a near miss."""

from aggregator.questions.choice import Choice


class Scale(Choice):
    name = "scale"
    title = "One class, on an ordered scale"
    ordered = True
