import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.imports import writing
from annotations.models import Annotator, Import, Item, LabelClass, MediaFile
from annotations.models.votes import Vote
from annotations.votes import casting, rules
from annotations.votes.annotators import annotator_for, link_annotator
from annotations.votes.reading import classes_of
from annotations.votes.rules import Where
from tests.app.cast import VOTES


def contents():
    return {
        item.key: json.loads(item.content) for item in Item.objects.filter(Where(rules.visible))
    }


def cast_vote(cast, key, label):
    who, answers = (
        annotator_for(cast.project, cast.annotator.user),
        {cast.question.pk: LabelClass.objects.get(name=label).pk},
    )
    casting.cast(cast.project.pk, who.pk, Item.objects.get(key=key).pk, answers)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_votes_create_their_items_and_annotators(cast):
    counts = cast.upload("votes", VOTES)["report"]["counts"]
    assert (counts["items"], counts["annotators"], counts["votes"]) == (3, 3, 8)
    assert cast.votes()["b", "w3"] == "cat"
    assert dict(Item.objects.values_list("key", "filled")) == {"a": 3, "b": 3, "c": 2}


def test_a_file_imported_twice_changes_nothing(cast):
    cast.upload("votes", VOTES)
    revision = cast.question.revision
    assert not cast.upload("votes", VOTES)["report"]["changes"]
    assert Vote.objects.count() == 8
    assert cast.question.revision == revision


def test_an_unknown_label_names_its_file_and_line_and_changes_nothing(cast):
    job = cast.upload("votes", VOTES + "d,w1,bird\n", "round2.csv", state="failed")
    assert 'round2.csv, line 10: "bird"' in job["error"]
    assert not Item.objects.exists()


def test_unknown_labels_can_be_added_mapped_or_dropped(cast):
    text = "item,worker,label\na,w1,CAT\na,w2,kitten\nb,w1,bird\nb,w2,unsure\n"
    relabel = json.dumps({"Kitten": "Cat", "unsure": None})
    job = cast.upload("votes", text, add_classes=True, relabel=relabel)
    assert cast.votes() == {("a", "w1"): "cat", ("a", "w2"): "cat", ("b", "w1"): "bird"}
    cast.undo(job)
    assert [each.name for each in LabelClass.objects.all()] == ["cat", "dog"]


def test_rows_stay_hidden_while_written_and_go_after_a_failure(cast, monkeypatch):
    cast.upload("votes", VOTES)
    before, seen = (cast.votes(), contents()), []

    def write_then_fail(source, plan):
        writing.write(source, plan)
        seen.append(
            (cast.votes(), contents(), classes_of(cast.question).count(), Vote.objects.count())
        )
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("annotations.imports.tasks.write", write_then_fail)
    text = "item,worker,label,text\na,w1,dog,An item\nz,w9,bird,Another\n"
    assert "disk is full" in cast.upload("votes", text, state="failed", add_classes=True)["error"]
    assert seen == [(*before, 2, 10)]
    assert (cast.votes(), contents()) == before
    tables = (Vote.objects, Item.objects, Annotator.objects, LabelClass.objects)
    assert [table.count() for table in tables] == [8, 3, 3, 2]


def test_undo_brings_back_what_was_superseded(cast):
    cast.upload("votes", VOTES)
    cast.upload("gold", "item,label\na,cat\n")
    before = cast.votes()
    job = cast.upload("votes", "item,worker,label\na,w1,dog\nc,w3,dog\nz,w4,cat\n")
    gold = cast.upload("gold", "item,label\na,dog\n")
    assert job["report"]["counts"]["replaced"] == 1
    assert (cast.votes()["a", "w1"], cast.labels()["a"]) == ("dog", "dog")
    cast.undo(job)
    cast.undo(gold)
    assert (cast.votes(), cast.labels()["a"]) == (before, "cat")
    filled = dict(Item.objects.values_list("key", "filled"))
    assert filled == {"a": Item.GOLD, "b": 3, "c": 2}


def test_undo_keeps_what_others_have_built_on(cast):
    first = cast.upload("votes", VOTES)
    second = cast.upload("votes", "item,worker,label\na,w1,cat\n")
    cast_vote(cast, "b", "dog")
    cast.undo(first)
    assert cast.votes() == {("a", "w1"): "cat", ("b", "annotator"): "dog"}
    cast.undo(second)
    assert list(contents()) == ["b"]


def test_content_can_come_after_the_votes_and_be_undone(cast):
    cast.upload("votes", VOTES)
    job = cast.upload("items", "id,title,body\na,First,Long\nd,Fourth,Short\n")
    assert list(contents()["a"].items()) == [("title", "First"), ("body", "Long")]
    cast.undo(job)
    assert contents() == {"a": {}, "b": {}, "c": {}}


def test_a_known_key_with_other_content_is_never_merged(cast):
    cast.upload("votes", "item,worker,label,text\n1,1,cat,Purrs\n")
    other = "item,worker,label,text\n1,1,dog,Barks\n"
    assert "prefix" in cast.upload("votes", other, "b.csv", state="failed")["error"]
    cast.upload("votes", other, "b.csv", prefix=True)
    assert cast.votes() == {("1", "1"): "cat", ("b:1", "b:1"): "dog"}


def test_row_numbers_belong_to_their_file(cast):
    for texts in ["Purrs Meows Naps", "Barks", "Barks", "Barks Digs"]:
        cast.upload("items", "\n".join(["text", *texts.split()]))
    assert " ".join(each["text"] for each in contents().values()) == "Purrs Meows Naps Barks Digs"
    corrected = cast.upload("items", "text\nPurrs\nMiaows\nNaps\n", state="failed")
    assert "other content" in corrected["error"]


def test_a_form_downloaded_again_adds_only_its_new_responses(cast):
    def upload(*answers):
        rows = [f"3/2/2026 10:1{n}:00,{each}" for n, each in enumerate(answers)]
        cast.upload("votes", "\n".join(["Timestamp,It purrs,It barks", *rows]))
        return len(cast.votes())

    assert upload("cat,dog", "cat,cat") == 4
    assert upload("cat,dog", "cat,cat", "dog,dog") == 6
    assert upload("dog,cat", "cat,dog") == 10


def test_undoing_the_last_votes_takes_their_labels_away(cast):
    cast.upload("items", "item,text\na,Purrs\n")
    job = cast.upload("votes", VOTES)
    cast.aggregate()
    cast.undo(job)
    assert cast.labels() == {"a": ""}


def test_an_imported_name_is_not_the_account_until_linked(cast):
    cast.upload("votes", VOTES)
    cast_vote(cast, "a", "cat")
    cast.upload("votes", "item,worker,label\na,annotator,dog\nb,annotator,dog\n")
    assert cast.votes()["a", "annotator"] == "cat"
    assert cast.votes()["a", "annotator (imported)"] == "dog"
    link_annotator(project=cast.project, name="annotator (imported)", user=cast.annotator.user)
    cast.work()
    assert {worker for _, worker in cast.votes()} == {"w1", "w2", "w3", "annotator (imported)"}
    assert Item.objects.get(key="a").filled == 4


def test_the_projects_own_export_adds_nothing(cast):
    cast.upload("votes", VOTES)
    cast_vote(cast, "a", "dog")
    before = cast.votes()
    for name in ("votes.csv", "votes.jsonl"):
        assert not cast.upload("votes", cast.download(name), name)["report"]["changes"]
    assert cast.votes() == before


def test_predictions_are_a_classifiers_votes_and_fill_no_slot(cast):
    cast.upload("votes", "item,label\na,cat\n", classifier="llm")
    assert cast.download("votes.csv").splitlines()[1:] == [b"a,llm,cat,classifier,label,,"]
    assert Item.objects.get().filled == 0


def test_several_files_are_one_import(cast):
    files = [
        SimpleUploadedFile(f"{name}.csv", f"item,worker,label\na,{name},{label}\n".encode())
        for name, label in [("x", "cat"), ("y", "dog")]
    ]
    cast.admin.post(f"{cast.api}imports/", {"file": files})
    cast.work()
    assert cast.votes() == {("a", "x"): "cat", ("a", "y"): "dog"}


def test_a_preview_changes_nothing_until_confirmed(cast):
    job = cast.upload("votes", VOTES + "d,w1,bird\n", state="previewed", preview=True)
    assert job["report"]["unknown_labels"] == [["bird", 1]]
    assert not Item.objects.exists()
    path = f"{cast.api}imports/{job['id']}/"
    assert cast.admin.send(f"{path}confirm/", add_classes=True).status_code == 200
    assert cast.admin.send(f"{path}confirm/").status_code == 400
    cast.outcome(path)
    assert len(cast.votes()) == 9


def test_the_page_offers_the_question_and_maps_labels(cast):
    text = b"HITId,AssignmentId,WorkerId,Answer.pet,Answer.size\nh1,s1,w1,puppy,big\n"
    form = {"kind": "votes", "file": SimpleUploadedFile("batch.csv", text)}
    page = cast.admin.post(f"{cast.pages}data/", form).url
    cast.work()
    assert '<option value="size">' in cast.admin.get(page).text
    cast.admin.post(page, {"action": "preview", "question": "pet"})
    cast.work()
    assert "puppy (1)" in cast.admin.get(page).text
    dog = f"class {LabelClass.objects.get(name='dog').pk}"
    cast.admin.post(page, {"action": "confirm", "question": "pet", "label_0": dog})
    cast.work()
    assert cast.votes() == {("h1", "w1"): "dog"}


def test_clusterings_from_text_give_inferred_labels(cast):
    topics = {"cat": "whiskers purr kitten milk", "dog": "bark puppy leash bone"}
    items = [f"{pet}{n},{words} {n}" for pet, words in topics.items() for n in range(30)]
    votes = [f"{pet}{n},w{w},{pet}" for pet in topics for n in range(8) for w in range(3)]
    cast.upload("items", "\n".join(["item,text", *items]))
    cast.upload("votes", "\n".join(["item,worker,label", *votes]))
    cast.admin.post(f"{cast.pages}data/", {"kind": "content"})
    cast.work()
    inferred = [row for row in cast.rows() if row["status"] == "inferred"]
    assert len(inferred) == 44
    assert all(row["item"].startswith(row["label"]) for row in inferred)


def test_vectors_become_clusterings(cast):
    rows = [f"i{n},{n % 2 * 9 + n / 100},{n / 50}" for n in range(40)]
    cast.upload("vectors", "\n".join(["item,x,y", *rows]))
    assert len({row["item"] for row in cast.rows("clusters.csv")}) == 40


def test_a_zip_of_media_becomes_items_for_members_only(cast, settings):
    files = {"../../up.png": b"<script>", "pets/b.wav": b"RIFF", "x.svg": "<svg/>", "x.html": "<p>"}
    job = cast.upload("items", zipped(files), "pets.zip")
    assert contents()["pets/b.wav"] == {"audio": "pets/b.wav"}
    assert len(contents()) == 2
    assert not list(settings.DATA_DIR.parent.glob("up.png")) + list(
        settings.DATA_DIR.rglob("up.png")
    )

    reply = cast.annotator.get(f"{cast.api}media/", {"name": "up.png"})
    assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert "sandbox" in reply["Content-Security-Policy"]
    assert reply.getvalue() == b"<script>"
    part = cast.annotator.get(f"{cast.api}media/?name=b.wav", headers={"Range": "bytes=1-"})
    assert (part.status_code, part["Content-Range"], part.content) == (206, "bytes 1-3/4", b"IFF")
    assert cast.annotator.get(f"{cast.api}media/", {"name": "x.svg"}).status_code == 404
    assert cast.outsider.get(f"{cast.api}media/", {"name": "b.wav"}).status_code == 404

    stored = [settings.MEDIA_ROOT / file.path for file in MediaFile.objects.all()]
    cast.undo(job)
    assert not any(path.exists() for path in stored)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.png": bytes(80 * 2**20)}), "unpacks to more"),
        (zipped({"a.png": b"abcdefgh" * 99}).replace(b"a.png", b"b.png", 1), "damaged"),
        (b"plain", "not a zip"),
    ],
    ids=["bomb", "damaged", "no zip"],
)
def test_a_bad_zip_is_refused(cast, data, cause):
    assert cause in cast.upload("media", data, "m.zip", state="failed")["error"]
    assert not Import.objects.get().written
