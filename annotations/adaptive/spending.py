"""The votes that an adaptive project has spent, has saved, and still needs."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from annotations.models import Item, OpenItem, Outlook, Project, Seat
from annotations.queue import sql

OTHERS_LABELLED = """
    SELECT COALESCE(SUM(labelled), 0) FROM annotations_seat
    WHERE project_id = %(project)s AND id != %(seat)s"""


@dataclass(frozen=True)
class Spending:
    spent: int
    saved: int  # on retired items, against the most votes for each
    needed: int  # an estimate, for every item to retire
    budget: int | None
    left: int | None
    retired: int  # gold items too
    open: int
    at_most_votes: int  # retired items that took all the votes that they may

    @property
    def shortfall(self) -> int:
        return 0 if self.left is None else max(0, self.needed - self.left)


def spent(project: Project, seat: Seat | None = None) -> int:
    """Votes cast through the queue, gold checks too. `seat` is one that is not saved yet."""
    own_id, own = (seat.pk, seat.labelled) if seat else (0, 0)
    return own + sql.value(OTHERS_LABELLED, project=project.pk, seat=own_id)


def spending(project: Project) -> Spending:
    most, used = project.max_votes, spent(project)
    items = Item.objects.filter(project=project)
    levels = dict(items.values_list("filled").annotate(count=Count("*")).order_by())
    gold = levels.pop(Item.NO_SLOTS, 0)
    unspent = sum(count * max(0, most - filled) for filled, count in levels.items())
    totals = OpenItem.objects.filter(project=project).aggregate(
        count=Count("*"), votes=Sum("paid", default=0)
    )
    still_open, room = totals["count"], max(0, totals["count"] * most - totals["votes"])
    outlook = Outlook.objects.filter(project=project).values_list(
        "forecast", "run_number", "finished_at"
    )
    forecast, run_number, finished_at = outlook.first() or (used + unspent, 0, None)
    if not (run_number or finished_at):  # the items are being judged for new settings or an import
        still_open, room = sum(n for filled, n in levels.items() if filled < most), unspent
    return Spending(
        spent=used,
        saved=max(0, unspent - room),
        needed=min(room, max(still_open, forecast - used)),
        budget=project.budget,
        left=None if project.budget is None else max(0, project.budget - used),
        retired=max(0, gold + sum(levels.values()) - still_open),
        open=still_open,
        at_most_votes=sum(count for filled, count in levels.items() if filled >= most),
    )
