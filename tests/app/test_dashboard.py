import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.dashboard import api
from annotations.models import Annotator, Block, Item, LabelClass, Run
from annotations.models.votes import Vote
from annotations.projects.deleting import delete_class
from annotations.runs import blocks, task
from annotations.votes.questions import add_classes
from tests.app.cast import VOTES

CLUSTERS = "item,clustering,cluster\na,k,x\nb,k,y\nc,k,y\nd,k,x\n"
DEGENERATE = {
    "one vote": "a,w1,cat",
    "one class": "a,w1,cat\na,w2,cat\nb,w1,cat\nb,w2,cat",
    "no overlap": "a,w1,cat\nb,w2,dog\nc,w3,dog",
    "only a tie": "a,w1,cat\na,w2,dog",
}


def crowd(items, annotators=4):
    """The last annotator always says cat, and the others are right."""
    rows = [
        f"i{item},w{who},{'cat' if item % 2 or who == annotators - 1 else 'dog'}"
        for item in range(items)
        for who in range(annotators)
    ]
    return "\n".join(["item,worker,label", *rows])


def addresses(cast):
    shared = ["items/", "items/?said=cat", "confusion/", "runs/", "review/"]
    for model, name in ((Item, "items"), (Annotator, "annotators"), (Run, "runs")):
        if row := model.objects.filter(project=cast.project).last():
            shared.append(f"{name}/{row.pk}/")
    pages = [*shared, "overview/", "annotators/", "review/decisions/"]
    endpoints = [*shared, "agreement/", "summary/", "decisions/"]
    return [cast.pages + each for each in pages] + [cast.api + each for each in endpoints]


def assert_every_view_is_sound(cast):
    for address in addresses(cast):
        reply = cast.admin.get(address)
        assert reply.status_code == 200, address
        assert not re.search(r"\b(nan|NaN|inf|Infinity|None)\b", reply.text), address


def annotators(cast):
    return {
        row["name"]: row for row in cast.admin.get(f"{cast.api}agreement/").json()["annotators"]
    }


def keys(cast, query):
    return [row["item"] for row in cast.admin.get(f"{cast.api}items/?{query}").json()["results"]]


def chart(cast, page, name):
    text = cast.admin.get(cast.pages + page).text
    return json.loads(re.search(f'id="{name}-data"[^>]*>(.*?)</script>', text)[1])


def test_an_empty_project_and_one_without_a_run_have_helpful_pages(cast):
    assert_every_view_is_sound(cast)
    assert "Upload items to label" in cast.admin.get(f"{cast.pages}overview/").text
    cast.upload("votes", VOTES)
    assert_every_view_is_sound(cast)
    assert "The project has 3 items" in cast.admin.get(f"{cast.pages}overview/").text


@pytest.mark.parametrize("votes", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_votes_show_no_nan(cast, votes):
    cast.upload("votes", f"item,worker,label\n{votes}\n")
    cast.upload("items", "item,text\nunvoted,words\n")
    cast.aggregate()
    cast.aggregate(method="majority")
    assert_every_view_is_sound(cast)


def test_agreement_before_and_after_a_run(cast, monkeypatch):
    cast.upload("votes", VOTES)
    before = cast.admin.get(f"{cast.api}agreement/").json()
    assert [(row["votes"], row["agreement"]) for row in before["annotators"]] == [
        (3, None),
        (3, None),
        (2, None),
    ]
    monkeypatch.setattr(api, "MOST_VOTES_ON_THE_SPOT", 0)
    assert cast.admin.get(f"{cast.api}agreement/").json()["fleiss_kappa"] is None

    cast.aggregate()
    after = cast.admin.get(f"{cast.api}agreement/").json()
    assert after["krippendorff_alpha"] == before["krippendorff_alpha"] == pytest.approx(0.5625)
    assert {row["name"]: row["agreement"] for row in after["annotators"]} == {
        "w1": 1,
        "w2": 1,
        "w3": 0.5,
    }


def test_ordinal_alpha_follows_the_projects_order_of_classes(cast):
    add_classes(question=cast.question, names=["bird"])
    cast.upload("votes", VOTES + "d,w1,bird\nd,w2,dog\ne,w1,bird\ne,w2,bird\n")
    cast.admin.send(cast.api, "patch", ordered=True)
    cast.aggregate()
    neighbours = cast.admin.get(f"{cast.api}agreement/").json()["ordinal_alpha"]
    LabelClass.objects.filter(name="dog").update(position=3)
    cast.aggregate()
    assert neighbours > cast.admin.get(f"{cast.api}agreement/").json()["ordinal_alpha"]


def test_clusterings_times_and_gold_reach_the_report(cast):
    cast.upload("votes", VOTES)
    cast.upload("clusters", CLUSTERS)
    cast.upload("gold", "item,label\nb,dog\n")
    Vote.objects.filter(annotator__name="w1").update(seconds=2.5)
    cast.aggregate()
    assert_every_view_is_sound(cast)
    rows = {row["name"]: row for row in cast.rows("annotators.csv")}
    assert (rows["k"]["kind"], rows["k"]["votes"]) == ("clustering", "4")
    assert (rows["w1"]["median_seconds"], rows["w2"]["median_seconds"]) == ("2.5", "")
    assert [annotators(cast)[name]["gold_score"] for name in ("w1", "w3")] == [1, 0]


def test_items_are_filtered_sorted_and_paged(cast, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 2)
    cast.upload("votes", VOTES)
    cast.upload("items", "item,text\nunvoted,words\n")
    cast.aggregate(method="majority")
    cast.admin.post(f"{cast.pages}runs/{Run.objects.get().pk}/adopt/")
    w3 = annotators(cast)["w3"]["id"]
    assert keys(cast, "") == ["b", "a", "c", "unvoted"]
    assert keys(cast, "sort=-item&limit=2&offset=1") == ["c", "b"]
    assert keys(cast, "offset=9") == keys(cast, "said=bird") == keys(cast, "departs=true") == []
    assert keys(cast, "label=dog&said=cat") == keys(cast, "margin_below=0.5") == ["b"]
    assert keys(cast, f"annotator={w3}") == ["b", "a"]
    assert keys(cast, "q=UNV") == keys(cast, "status=unlabelled") == ["unvoted"]
    detail = cast.admin.get(f"{cast.api}items/{Item.objects.get(key='b').pk}/").json()
    assert [(vote["label"], vote["weight"]) for vote in detail["answers"]] == [
        ("dog", 1),
        ("dog", 1),
        ("cat", 1),
    ]
    assert detail["probabilities"] == pytest.approx({"dog": 2 / 3, "cat": 1 / 3})


@pytest.mark.parametrize(
    "query", ["sort=x", "margin_from=2", "annotator=1e99", "q=%00", "status=1"]
)
def test_a_bad_filter_is_named(cast, query):
    assert cast.admin.get(f"{cast.api}items/?{query}").status_code == 400
    assert "The filter was ignored" in cast.admin.get(f"{cast.pages}items/?{query}").text


def test_each_mark_of_a_chart_leads_to_exactly_its_items(cast):
    cast.upload("votes", crowd(9) + "\ni0,w4,cat\ni2,w4,dog\nj,w0,cat\nj,w1,dog")
    cast.aggregate()

    def found(mark):
        return cast.admin.get(mark["link"]).context["page"].paginator.count

    for name in ("margins", "balance"):
        bars = chart(cast, "overview/", name)["bars"]
        assert [found(bar) for bar in bars] == [bar["value"] for bar in bars]
        assert sum(map(found, bars)) == 10
    w3 = annotators(cast)["w3"]["id"]
    [[right, _], [wrong, _]] = chart(cast, f"annotators/{w3}/", "matrix")["cells"]
    assert (found(right), found(wrong)) == (4, 5)


def test_an_exclusion_runs_again_keeps_the_votes_and_can_be_undone(cast):
    cast.upload("votes", crowd(30))
    cast.aggregate()
    before, votes = annotators(cast), cast.votes()
    assert {name: row["flags"] for name, row in before.items() if row["flags"]} == {
        "w3": ["constant"]
    }

    cast.admin.post(f"{cast.pages}annotators/exclude/")
    cast.work()
    assert_every_view_is_sound(cast)
    assert (cast.question.current_run.vote_count, cast.votes()) == (90, votes)
    w3 = annotators(cast)["w3"]
    assert (w3["excluded"], w3["votes"], w3["agreement"]) == (True, 30, 0.5)

    assert cast.admin.send(f"{cast.api}annotators/{w3['id']}/", "put", excluded=False).json()["run"]
    cast.work()
    assert annotators(cast) == before


def test_the_overview_tells_of_news_runs_and_failures(cast):
    def overview():
        return cast.admin.get(f"{cast.pages}overview/").text

    cast.upload("votes", VOTES)
    progress = cast.admin.post(f"{cast.pages}runs/", {"method": "rcm"}).url
    assert "A run is under way" in overview()
    cast.work()
    assert cast.admin.get(progress).url == f"{cast.pages}overview/"
    assert "since this run" not in overview()
    cast.annotator.send(f"{cast.api}next/")
    cast.annotator.send(f"{cast.api}votes/", item="c", label="cat")
    assert "1 vote has arrived since this run" in overview()
    assert annotators(cast)["annotator"]["votes"] is None
    detail = cast.admin.get(f"{cast.api}items/{Item.objects.get(key='c').pk}/").json()
    assert [vote["name"] for vote in detail["answers"] if vote["weight"] is None] == ["annotator"]
    cast.aggregate(method="bc3e", trial=False, state="failed")
    assert "needs at least one clustering" in overview()


def test_a_trial_leads_to_its_comparison_and_can_be_adopted(cast):
    cast.upload("votes", crowd(30) + "\nsplit,w0,dog\nsplit,w3,cat")
    cast.aggregate()
    progress = cast.admin.post(f"{cast.pages}runs/", {"method": "majority"}).url
    cast.work()
    comparison = cast.admin.get(progress, follow=True)
    [change] = comparison.context["changes"]
    assert (change["key"], change["before"], change["label"]) == ("split", "dog", "cat")
    assert cast.labels()["split"] == "dog"
    cast.admin.post(comparison.redirect_chain[-1][0] + "adopt/")
    assert cast.labels()["split"] == "cat"


def test_the_form_passes_its_methods_parameters_and_names_a_bad_one(cast):
    form = {"method": "cm", "cm-alpha": "0.5", "cm-tol": "", "rcm-iterations": "junk"}
    cast.admin.post(f"{cast.pages}runs/", form)
    assert Run.objects.get().params["alpha"] == 0.5
    refused = cast.admin.post(f"{cast.pages}runs/", form | {"cm-alpha": "nan"})
    assert "alpha must be a number" in refused.text


def test_a_pruned_run_keeps_only_its_figures(cast, monkeypatch):
    monkeypatch.setattr(task, "KEPT_RUNS", 0)
    cast.upload("votes", VOTES)
    old, current = cast.aggregate()["id"], cast.aggregate()["id"]
    assert set(Block.objects.values_list("run", flat=True)) == {current}
    assert "no longer kept" in cast.admin.get(f"{cast.pages}runs/{old}/").text


def test_the_pages_outlive_a_class_that_the_run_knew(cast):
    cast.upload("votes", VOTES)
    run = cast.aggregate()["id"]
    delete_class(label_class=LabelClass.objects.get(name="dog"))
    cast.work()
    assert cast.admin.get(f"{cast.pages}runs/{run}/").status_code == 200
    cast.admin.post(f"{cast.pages}runs/{run}/adopt/")
    cast.work()
    assert_every_view_is_sound(cast)


def test_queries_do_not_grow_with_the_project(cast):
    def counts(votes):
        cast.upload("votes", votes)
        cast.aggregate()
        cast.aggregate()
        found = []
        for address in addresses(cast):
            cast.admin.get(address)
            with CaptureQueriesContext(connection) as queries:
                cast.admin.get(address)
            found.append(len(queries))
        return found

    assert counts(crowd(6)) == counts(crowd(120, 60))
