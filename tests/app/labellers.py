"""Annotators who work through the API."""

from annotations.models import Seat
from annotations.projects.actions import update_project


class Labeller:
    def __init__(self, cast, name):
        self.cast, self.person = cast, cast.member(name)

    def post(self, path, status=200, **body):
        reply = self.person.send(f"{self.cast.api}{path}/", **body)
        assert reply.status_code == status, reply.content
        return reply.json()

    def get(self, path, **query):
        return self.person.get(f"{self.cast.api}{path}/", query).json()

    def next(self):
        return self.post("next")

    def key(self):
        return self.next()["item"]["key"]

    def vote(self, item, label="cat", **more):
        return self.post("votes", item=item, label=label, **more)

    def work(self, most=10_000, answer=lambda key: "cat"):
        """The keys that they labelled."""
        keys, offer = [], self.next()
        while offer["item"] and len(keys) < most:
            keys.append(offer["item"]["key"])
            offer = self.vote(keys[-1], answer(keys[-1]))["next"]
        return keys

    def walk_away(self):
        seat = Seat.objects.filter(annotator__user=self.person.user, leased_until__isnull=False)
        seat.update(leased_until=1)


def configure(cast, **settings):
    update_project(project=cast.project, **settings)


def add_items(cast, count, prefix="i"):
    keys = [f"{prefix}{number}" for number in range(count)]
    cast.upload("items", "item,text\n" + "".join(f"{key},About {key}\n" for key in keys))
    return keys


def add_gold(cast, keys, label="cat"):
    return cast.upload("gold", "item,label\n" + "".join(f"{key},{label}\n" for key in keys))


def start(cast, items, people=2, **settings):
    configure(cast, **settings)
    add_items(cast, items)
    return [Labeller(cast, name) for name in ["ann", "bob", "cyd", "dee"][:people]]
