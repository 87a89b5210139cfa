"""Whatever people do, in whatever order, the exports agree with a plain account of it."""

from collections import Counter

from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotations.models import Annotator, Item
from annotations.votes.annotators import link_annotator
from tests.app.cast import Cast
from tests.app.labellers import Labeller, add_items, configure

CLASSES = {"pet": ["cat", "dog", "fish"], "size": ["big", "small", "tiny"]}
ITEMS = st.sampled_from(["i0", "i1"])
QUESTIONS = st.sampled_from(list(CLASSES))
PEOPLE = st.sampled_from(["ann", "bob"])
WORKERS = st.sampled_from(["w", "linked"])  # `linked` is ann
PICK = st.integers(0, 5)


class Study(RuleBasedStateMachine):
    """`log` has each step's (import or None, key, label or None); later steps overwrite."""

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.cast = Cast([{"key": key, "classes": names} for key, names in CLASSES.items()])
        configure(self.cast, votes_per_item=50, gold_rate=0)
        add_items(self.cast, 3)
        self.people = {name: Labeller(self.cast, name) for name in ("ann", "bob")}
        self.cast.upload("votes", "item,worker,pet\ni2,linked,cat\ni2,w,cat\n")
        link_annotator(
            project=self.cast.project, name="linked", user=self.people["ann"].person.user
        )
        self.cast.work()
        self.classes = {key: list(names) for key, names in CLASSES.items()}
        self.log = [(0, ("i2", "pet", who), "cat") for who in ("linked", "w")]
        self.imports, self.excluded, self.decided = [], set(), {}

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def label(self, question, pick):
        return self.classes[question][pick % len(self.classes[question])]

    def latest(self):
        return {key: (source, label) for source, key, label in self.log}

    def standing(self, *, gold=False):
        found = self.latest().items()
        return {key: label for key, (_, label) in found if label and (key[2] == "gold") == gold}

    def decision(self, key):
        return (self.decided.get(key) or [(None, None)])[-1]

    def upload(self, kind, text, rows):
        job = self.cast.upload(kind, f"{text}{' ' * len(self.log)}\n")  # no file repeats another
        self.imports.append(job)
        self.log += [(job["id"], key, label) for key, label in rows]

    @rule(who=PEOPLE, item=ITEMS, picks=st.tuples(PICK, PICK))
    def vote_or_change(self, who, item, picks):
        answers = {key: self.label(key, pick) for key, pick in zip(CLASSES, picks, strict=True)}
        body = {"item": item, "answers": answers}
        reply = self.people[who].person.send(f"{self.cast.api}votes/", **body)
        name, before = "linked" if who == "ann" else who, self.standing()
        if reply.status_code == 200:
            keys = {(item, key, name): label for key, label in answers.items()}
            self.log += [
                (None, key, label) for key, label in keys.items() if before.get(key) != label
            ]
        else:
            known = (
                self.decision((item, key))[1] or (item, key, "gold") in self.standing(gold=True)
                for key in CLASSES
            )
            assert name in self.excluded or all(known), reply.content

    @rule(who=PEOPLE, item=ITEMS)
    def take_back_a_vote(self, who, item):
        name, latest = "linked" if who == "ann" else who, self.latest()
        own = {(item, key, name): latest.get((item, key, name), (0, None)) for key in CLASSES}
        self.people[who].person.send(f"{self.cast.api}undo/", item=item)
        if name not in self.excluded and all(label for _, label in own.values()):
            self.log += [(None, key, None) for key, (source, _) in own.items() if source is None]

    @rule(who=WORKERS, item=ITEMS, question=QUESTIONS, pick=PICK)
    def import_a_vote(self, who, item, question, pick):
        label = self.label(question, pick)
        text = f"item,worker,{question}\n{item},{who},{label}"
        self.upload("votes", text, [((item, question, who), label)])

    @rule(who=WORKERS, item=ITEMS, question=QUESTIONS, pick=PICK)
    def import_a_rejection(self, who, item, question, pick):
        key, label = (item, question, who), self.label(question, pick)
        source, stands = self.latest().get(key, (None, None))
        text = f"item,worker,{question},status\n{item},{who},{label},rejected"
        self.upload("votes", text, [(key, None)] if source and stands == label else [])

    @rule(item=ITEMS, question=QUESTIONS, pick=PICK)
    def import_gold(self, item, question, pick):
        label = self.label(question, pick)
        self.upload("gold", f"item,{question}\n{item},{label}", [((item, question, "gold"), label)])

    @precondition(lambda self: self.imports)
    @rule(pick=PICK)
    def undo_an_import(self, pick):
        job = self.imports.pop(pick % len(self.imports))
        self.cast.undo(job)
        self.log = [step for step in self.log if step[0] != job["id"]]

    @rule(who=WORKERS)
    def exclude_or_include(self, who):
        self.excluded ^= {who}
        self.cast.exclude(who, who in self.excluded)
        self.cast.work()

    @rule(question=QUESTIONS, pick=PICK)
    def delete_a_class(self, question, pick):
        name = self.label(question, pick)
        self.cast.delete_class(name)
        if len(self.classes[question]) > 1:
            self.classes[question].remove(name)
            self.log = [(by, key, None if label == name else label) for by, key, label in self.log]
            for steps in self.decided.values():
                steps[:] = [(by, None if label == name else label) for by, label in steps]

    @rule(who=st.sampled_from(["admin", "reviewer"]), item=ITEMS, question=QUESTIONS, pick=PICK)
    def decide(self, who, item, question, pick):
        label = self.label(question, pick)
        body = {"item": item, "question": question, "label": label}
        assert getattr(self.cast, who).send(f"{self.cast.api}decisions/", **body).status_code == 201
        if self.decision((item, question)) != (who, label):
            self.decided.setdefault((item, question), []).append((who, label))

    @rule(
        who=st.sampled_from(["admin", "reviewer"]),
        item=ITEMS,
        question=QUESTIONS,
        undo=st.booleans(),
    )
    def take_back_or_undo_a_decision(self, who, item, question, undo):
        client, (by, label) = getattr(self.cast, who), self.decision((item, question))
        address = f"{self.cast.api}decisions/{Item.objects.get(key=item).pk}/"
        if undo:
            done = client.post(f"{address}undo/?question={question}").status_code == 200
            assert done == (by == who)
            if done:
                self.decided[item, question].pop()
        elif client.delete(f"{address}?question={question}").status_code == 204:
            self.decided[item, question].append((who, None))
        else:
            assert label is None

    @rule()
    def aggregate(self):
        self.cast.aggregate()
        for question in CLASSES:
            used = {
                row["item"]: int(row["votes"])
                for row in self.cast.rows(f"export.csv?question={question}")
            }
            assert +Counter(used) == Counter(
                item for item, key, _ in self.counted() if key == question
            )

    def counted(self):
        return [key for key in self.standing() if key[2] not in self.excluded]

    @invariant()
    def the_exports_and_the_queue_agree(self):
        votes = {
            (r["item"], r["question"], r["worker"]): r["label"] for r in self.cast.rows("votes.csv")
        }
        assert votes == self.standing()
        gold, people = self.standing(gold=True), Counter(key[:2] for key in self.counted())
        for row in self.cast.rows("dataset.csv"):
            slots = []
            for question in CLASSES:
                key = row["item"], question
                truth, decided = gold.get((*key, "gold")), self.decision(key)[1]
                known = row[f"{question}_status"] in ("gold", "reviewed")
                assert (row[question] if known else None) == (decided or truth)
                assert int(row[f"{question}_votes"]) == people[key]
                slots.append(Item.GOLD if truth else Item.DECIDED if decided else people[key])
            assert Item.objects.get(key=row["item"]).filled == min(slots)
        excluded = Annotator.objects.filter(excluded=True).values_list("name", flat=True)
        assert set(excluded) == self.excluded


def test_what_stands_follows_a_plain_dictionary(db):
    limits = {"max_examples": 4, "stateful_step_count": 45, "deadline": None}
    quiet = settings(
        derandomize=True, phases=["generate"], suppress_health_check=list(HealthCheck), **limits
    )
    run_state_machine_as_test(Study, settings=quiet)
