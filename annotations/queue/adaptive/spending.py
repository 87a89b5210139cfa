"""The votes that an adaptive project has spent, has saved, and still needs."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from annotations.models import OpenItem, Project, Ranking
from annotations.queue.requests import spent
from annotations.votes import slots


@dataclass(frozen=True)
class Spending:
    spent: int
    saved: int  # on retired items, against the most votes for each
    needed: int  # an estimate, for every item to retire
    budget: int | None
    left: int | None
    retired: int  # those with known labels too
    open: int
    at_most_votes: int  # retired items that took all the votes that they may

    @property
    def shortfall(self) -> int:
        return 0 if self.left is None else max(0, self.needed - self.left)


def spending(project: Project) -> Spending:
    most, used = project.max_votes, spent(project)
    known, levels = slots.levels(project)
    unspent = sum(count * max(0, most - filled) for filled, count in levels.items())
    totals = OpenItem.objects.filter(project=project).aggregate(
        count=Count("*"), votes=Sum("paid", default=0)
    )
    still_open, room = totals["count"], max(0, totals["count"] * most - totals["votes"])
    ranking = Ranking.objects.filter(project=project).first() or Ranking(forecast=used + unspent)
    if not ranking.ready:
        still_open, room = sum(n for filled, n in levels.items() if filled < most), unspent
    return Spending(
        spent=used,
        saved=max(0, unspent - room),
        needed=min(room, max(still_open, ranking.forecast - used)),
        budget=project.budget,
        left=None if project.budget is None else max(0, project.budget - used),
        retired=max(0, known + sum(levels.values()) - still_open),
        open=still_open,
        at_most_votes=sum(count for filled, count in levels.items() if filled >= most),
    )
