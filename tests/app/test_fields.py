"""Hidden fields, and the data set that has them beside the labels."""

import io
import json
from datetime import datetime, timedelta

import fastexcel
import polars as pl
import pytest
from django.utils import timezone

from annotations.exports import dataset
from annotations.models import Annotator, Item
from tests.app.labellers import Labeller

ITEMS = "item,text,system\n007,Purrs,alpha\n7,Barks,beta\n=1+1,@handle,alpha\n1E5,,\n"
VOTES = "item,worker,label,country\n007,w1,cat,FR\n007,w2,cat,PL\n7,w1,dog,FR\n7,w2,cat,PL\n"


@pytest.fixture(autouse=True)
def study(cast):
    cast.upload("items", ITEMS, hidden="system")
    cast.upload("votes", VOTES, hidden="country")
    cast.aggregate()


def test_only_admins_ever_get_a_hidden_field(cast):
    ann, item = Labeller(cast, "ann"), Item.objects.get(key="007").pk
    seen = [ann.next(), ann.vote("007"), ann.get("history"), ann.person.get(cast.api).json()]
    seen += [cast.page(path, cast.reviewer) for path in ("review/", f"items/{item}/", "label/")]
    seen += [cast.reviewer.get(f"{cast.api}items/{item}/").json()]
    assert "Purrs" in str(seen) and not any(word in str(seen) for word in ("alpha", "beta", "FR"))
    assert cast.admin.get(f"{cast.api}items/{item}/").json()["hidden_fields"] == {"system": "alpha"}


def test_a_field_stays_hidden_in_later_files_until_it_is_shown(cast):
    cast.upload("items", "item,SYSTEM,text\nnew,gamma,Naps\n")
    assert "gamma" not in str(Labeller(cast, "ann").vote("new")) + cast.page(
        "review/", cast.reviewer
    )
    cast.admin.send(cast.api, "patch", hidden_fields=["text"])
    assert Labeller(cast, "bob").next()["item"]["content"] == {"system": "alpha"}


def test_a_mistyped_name_hides_nothing_and_so_stops_the_import(cast):
    error = cast.upload("items", "item,text,source\nx,Naps,web\n", hidden="sorce", state="failed")[
        "error"
    ]
    assert "sorce" in error and not Item.objects.filter(key="x").exists()


def test_lists_and_exports_are_filtered_by_fields(cast):
    def column(path, name="item"):
        return [row[name] for row in map(json.loads, cast.download(path).splitlines())]

    for table in ("dataset", "export", "probabilities"):
        assert column(f"{table}.jsonl?field=system&value=alpha") == ["007", "=1+1"]
    assert column("export.jsonl?field=system") == ["1E5"]
    assert column(
        "votes.jsonl?field=system&value=beta&annotator_field=country&annotator_value=PL", "label"
    ) == ["cat"]
    assert column("annotators.jsonl?annotator_field=country&annotator_value=FR", "name") == ["w1"]
    assert cast.admin.get(f"{cast.api}items/?field=system&value=beta").json()["count"] == 1
    assert "w2</a>" not in cast.page("annotators/?annotator_field=country&annotator_value=FR")
    assert "dataset.xlsx?field=system&amp;value=beta" in cast.page("data/?field=system&value=beta")


def test_annotators_get_fields_from_a_table_or_the_api(cast):
    def fields():
        return {
            row["name"]: (row["country"], row.get("age")) for row in cast.rows("annotators.csv")
        }

    ann, before = Labeller(cast, "ann"), fields()
    job = cast.upload("annotators", "worker,country,age\nw1,DE,30\nann,IT,\n")
    ann.vote("007")
    assert fields() == {"w1": ("DE", "30"), "w2": ("PL", ""), "ann": ("IT", "")}
    cast.undo(job)
    assert fields() == before | {"ann": ("", None)}
    address = f"{cast.api}annotators/{Annotator.objects.get(name='w2').pk}/"
    reply = cast.admin.send(address, "patch", fields={"country": None, "age": "41"})
    assert reply.json()["fields"] == cast.admin.get(address).json()["fields"] == {"age": "41"}


def test_the_data_set_is_the_same_in_every_format(cast, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_CHUNK_ITEMS", 3)
    cast.reviewer.send(f"{cast.api}decisions/", item="7", label="dog")
    whole = pl.read_parquet(io.BytesIO(cast.download("dataset.parquet")))
    assert whole["item"].to_list() == ["007", "7", "=1+1", "1E5"]
    assert whole.row(1, named=True) == {
        **{"item": "7", "text": "Barks", "system": "beta"},
        **{"label": "dog", "label_confidence": 1, "label_status": "reviewed"},
        **{"label_votes": 2, "label_votes_cat": 1, "label_votes_dog": 1},
        **{"label_p_cat": 0, "label_p_dog": 1},
    }
    sheet = fastexcel.read_excel(cast.download("dataset.xlsx")).load_sheet(0).to_polars()
    assert sheet.select(pl.selectors.string()).equals(whole.select(pl.selectors.string()))
    assert sheet["label_p_cat"].to_list() == pytest.approx(whole["label_p_cat"].to_list())
    lines = [json.loads(line) for line in cast.download("dataset.jsonl").splitlines()]
    assert lines == whole.fill_null("").fill_null(0).to_dicts()
    assert [row["item"] for row in cast.rows("dataset.csv")] == ["007", "7", "'=1+1", "1E5"]


def test_json_lines_have_no_null_by_which_a_reader_could_mistype_a_column(cast):
    cast.upload("items", "item,note\nlate,After the run\n")
    rows = [json.loads(line) for line in cast.download("dataset.jsonl").splitlines()]
    assert len({tuple(map(type, row.values())) for row in rows}) == 1


def test_a_field_may_have_any_name(cast):
    cast.upload("items", "id,label_status,^a.*$,*\nodd,one,two,three\n", hidden="label_status")
    row = cast.rows("dataset.csv")[-1]
    assert [row[name] for name in ("label_status_field", "^a.*$", "*")] == ["one", "two", "three"]
    assert row["label_status"] == "unlabelled"
    only = "?field=%5Ea.*%24&value=two"
    tables = [
        pl.read_ndjson(cast.download(f"dataset.jsonl{only}")),
        pl.read_parquet(cast.download(f"dataset.parquet{only}")),
        fastexcel.read_excel(cast.download(f"dataset.xlsx{only}")).load_sheet(0).to_polars(),
    ]
    assert [[row["*"] for row in table.to_dicts()] for table in tables] == [["three"]] * 3


def test_exported_votes_have_their_question_time_and_seconds(cast):
    Labeller(cast, "ann").vote("007", seconds=2.25)
    (row,) = [row for row in cast.rows("votes.csv") if row["worker"] == "ann"]
    assert (row["question"], row["seconds"]) == ("label", "2.25")
    assert abs(timezone.now() - datetime.fromisoformat(row["time"])) < timedelta(minutes=1)


def shown(cast, key):
    fields = cast.reviewer.get(f"{cast.api}items/{Item.objects.get(key=key).pk}/").json()["content"]
    return {field["name"]: field["value"] for field in fields}


def test_a_platforms_name_for_a_known_field_hides_it(cast):
    batch = "HITId,WorkerId,AssignmentStatus,Input.post,Input.model,Answer.label\n"
    batch += "H,W,Approved,Hi,x,cat\n"
    cast.upload("votes", batch)
    cast.upload("votes", batch, hidden="Input.model")
    assert shown(cast, "H") == {"post": "Hi"}


def test_a_field_keeps_one_column_in_any_letter_case(cast):
    cast.admin.send(cast.api, "patch", hidden_fields=["SYSTEM"])
    cast.upload("items", "item,Text,System\nnew,Naps,beta\n")
    assert cast.project.fields == ["text", "system"] and shown(cast, "new") == {"text": "Naps"}
    assert [row["item"] for row in cast.rows("dataset.csv?field=system&value=beta")] == ["7", "new"]


def test_a_value_that_equals_another_fields_is_kept(cast):
    cast.upload("items", "item,guess,echo\n007,alpha,Purrs\n7,beta,Howls\n", same_items=True)
    assert shown(cast, "007") == {"text": "Purrs", "guess": "alpha", "echo": "Purrs"}
    cast.upload("items", "item,body\n007,Purrs\n7,Barks\n")
    assert "body" not in cast.rows("dataset.csv")[0]


def test_a_hidden_field_alone_is_added_to_known_items(cast):
    cast.upload("items", "item,batch\n007,first\n", hidden="batch")
    assert cast.rows("dataset.csv")[0]["batch"] == "first" and "batch" not in shown(cast, "007")


def test_an_annotators_field_stays_theirs_in_the_next_batch(cast):
    cast.upload("votes", "item,worker,label,Country\nx,w3,cat,DE\nx,w4,cat,DE\ny,w5,dog,IT\n")
    assert shown(cast, "x") == {}
    assert [row["country"] for row in cast.rows("annotators.csv")][2:] == ["DE", "DE", "IT"]


def test_a_later_column_that_only_shares_a_hidden_name_is_left_out(cast):
    votes = "item,worker,label,system\nx,w1,cat,a\nx,w2,cat,b\ny,w1,cat,c\ny,w2,cat,d\n"
    assert "left out" in str(cast.upload("votes", votes)["report"]["lines"])


def test_a_fields_name_must_be_text(cast):
    address = f"{cast.api}annotators/{Annotator.objects.get(name='w2').pk}/"
    assert cast.admin.send(address, "patch", fields={"\ud800": "x"}).status_code == 400


@pytest.mark.parametrize("table", ["dataset.csv", "dataset.xlsx", "probabilities.csv"])
def test_an_export_that_comes_back_as_items_shows_no_results(cast, table):
    exported = cast.download(table)
    if table == "dataset.csv":
        exported = exported.replace(b"label_", b"Label ")  # as someone might tidy its header
    cast.upload("items", exported, table, same_items=True)
    assert shown(cast, "007") == {"text": "Purrs"}
    cast.upload("votes", exported, table, state="failed")


def test_an_item_without_a_label_has_no_figures(cast):
    row = cast.rows("dataset.csv")[-1]
    assert (row["label_status"], row["label_confidence"], row["label_p_cat"]) == (
        "unlabelled",
        "",
        "",
    )
