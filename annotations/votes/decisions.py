"""Reviewers' decisions. Each is kept, so an item has a history, and an undo has a past."""

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, QuerySet
from django.dispatch import Signal

from aggregator.errors import InputError
from annotations.models import Flag, Item, Question
from annotations.models.votes import Decision
from annotations.votes import rules, slots
from annotations.votes.lock import locked
from annotations.votes.reading import classes_of
from annotations.votes.revisions import Change, revise
from annotations.votes.rules import Where

decided = Signal()  # with `question` and `item_id`, in the transaction of any change below


def _rows() -> QuerySet[Decision]:
    return Decision.objects.select_related("item", "label", "reviewer").defer("item__content")


def standing(question: Question) -> QuerySet[Decision]:
    """The latest first."""
    return (
        _rows()
        .filter(Where(rules.decision_stands), question=question)
        .order_by("-decided_at", "-id")
    )


def history(question: Question, item: Item) -> list[Decision]:
    """The latest first, with those that were overruled, taken back or undone."""
    rows = _rows().filter(item=item).order_by("-id")
    return [row for row in rows if row.question_id == question.pk]


def latest(question: Question, item: Item) -> Decision | None:
    """The row that counts. It has no label if the decision was taken back."""
    rows = _rows().filter(Where(rules.latest_decision), item=item)
    return next((row for row in rows if row.question_id == question.pk), None)


def last_by(question: Question, reviewer: User) -> Decision | None:
    """What an undo by this reviewer is about."""
    own = _rows().filter(question=question, reviewer=reviewer, undone=False)
    return last if (last := own.order_by("decided_at", "id").last()) and last.label else None


def open_flags(question: Question) -> QuerySet[Flag]:
    """A flag is about the whole item, and each question's later decision settles it there."""
    later = Decision.objects.alias(asked=F("question") + 0).filter(
        Where(rules.decision_stands),
        item=OuterRef("item"),
        asked=question.pk,
        decided_at__gte=OuterRef("raised_at"),
    )
    return Flag.objects.filter(~Exists(later), project=question.project_id)


def decide(
    *, question: Question, item: Item, label_id: int, by: User, seen: int | None = None
) -> Decision:
    """Make this the item's final label, which later runs take as known.

    `seen` is the id of the `latest` row that the reviewer's page knew of, or 0 for none, so that
    nobody overrules a decision unawares, not even their own from another window.
    """
    with locked(question.project_id):
        if not (chosen := classes_of(question).filter(pk=label_id).first()):
            raise InputError("That class has been deleted. Choose another.")
        before = latest(question, item)
        repeats = before and (before.label, before.reviewer) == (chosen, by)
        if before and repeats and not open_flags(question).filter(item=item).exists():
            return before
        if before and before.label != chosen:
            _refuse_if_unseen(before, seen, "Choose again to overrule that.")
        return _add(question, item, label=chosen, reviewer=by)


def take_back(*, question: Question, item: Item, by: User, seen: int | None = None) -> bool:
    """Leave the item without a decision, whoever made it. Returns whether there was one."""
    with locked(question.project_id):
        if not ((before := latest(question, item)) and before.label):
            return False
        _refuse_if_unseen(before, seen, "Nothing was changed.")
        _add(question, item, takes_back=True, reviewer=by)
    return True


def undo(*, question: Question, item: Item, by: User, only: int | None = None) -> Decision | None:
    """Undo one's own latest step on the item, if it is the row `only`. Returns what then stands."""
    with locked(question.project_id):
        own = [row for row in history(question, item) if row.reviewer == by and not row.undone]
        if not own or only not in (None, own[0].pk):
            raise InputError("There is nothing of yours to undo on this item.")
        if (last := latest(question, item)) and last != own[0]:
            raise InputError(f"{_news(last)} Nothing was changed.")
        Decision.objects.filter(pk=own[0].pk).update(undone=True)
        _changed(question, item)
        return last if (last := latest(question, item)) and last.label else None


def _refuse_if_unseen(before: Decision, seen: int | None, advice: str) -> None:
    if before.label and seen not in (None, before.pk):
        raise InputError(f"{_news(before)} {advice}")


def _news(row: Decision) -> str:
    did = f"decided on “{row.label.name}”" if row.label else "taken the decision back"
    return f"{row.reviewer or 'Someone'} has since {did} for {row.item.key}."


def _add(question: Question, item: Item, **fields: object) -> Decision:
    row = Decision.objects.create(
        project_id=question.project_id, question=question, item=item, **fields
    )
    _changed(question, item)
    return row


def _changed(question: Question, item: Item) -> None:
    slots.recount_item(item.pk)
    revise([question.pk], Change.DECISION)
    decided.send(None, question=question, item_id=item.pk)
