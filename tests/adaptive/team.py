from datetime import timedelta

from django.db.models import F

from annotations.models import Item, Job, OpenItem, Question, Run
from annotations.models.votes import Vote
from annotations.runs.automatic import start_due_runs


def truth(key):
    return ("cat", "dog")[int(key) % 2]


def wrong(key):
    return truth(int(key) + 1)


class Team:
    """An adaptive project whose items have numbers for keys, and whose clock tests can move."""

    def __init__(self, cast):
        self.cast = cast
        self.set(adaptive=True, target_confidence=0.9, min_votes=0, max_votes=5, gold_rate=0)

    def set(self, **settings):
        reply = self.cast.admin.send(self.cast.api, "patch", **settings)
        assert reply.status_code == 200, reply.content

    def add_items(self, keys):
        self.cast.upload("items", "item,text\n" + "".join(f"{key},about {key}\n" for key in keys))

    def add_votes(self, worker, keys, answer=truth, **options):
        rows = "".join(f"{key},{worker},{answer(key)}\n" for key in keys)
        return self.cast.upload("votes", f"item,worker,label\n{rows}", **options)

    def next(self, person):
        return person.send(f"{self.cast.api}next/").json()

    def vote(self, person, key, label=None):
        return person.send(f"{self.cast.api}votes/", item=str(key), label=label or truth(key))

    def label(self, person, most=1000):
        """Answer rightly while there is work. Returns the keys."""
        keys, offer = [], self.next(person)
        while offer["state"] == "item" and len(keys) < most:
            keys.append(int(offer["item"]["key"]))
            offer = self.vote(person, keys[-1]).json()["next"]
        return keys

    def open_keys(self):
        items = Item.objects.filter(id__in=OpenItem.objects.values("id"))
        return {int(key) for key in items.values_list("key", flat=True)}

    def spending(self):
        return self.cast.admin.get(f"{self.cast.api}spending/").json()

    def pass_time(self, seconds):
        for table, fields in (
            (Question, ["revised_at"]),
            (Vote, ["cast_at"]),
            (Job, ["queued_at", "started_at", "finished_at"]),
            (Run, ["read_at"]),
        ):
            table.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in fields})

    def runs_started(self, after=0):
        self.pass_time(after)
        before = Run.objects.count()
        start_due_runs()
        return Run.objects.count() - before

    def settle(self):
        started = self.runs_started(after=3600)
        self.cast.work()
        return started
