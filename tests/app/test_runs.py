import pytest

import aggregator
from annotations.jobs.worker import run_job
from annotations.models import Block
from annotations.runs import task
from annotations.runs.actions import aggregate_all
from annotations.runs.freshness import freshness
from tests.app.cast import VOTES

CLUSTERS = "item,clustering,cluster\na,k,x\nb,k,y\nc,k,y\nd,k,x\n"


@pytest.fixture(autouse=True)
def votes(cast):
    cast.upload("votes", VOTES)


@pytest.mark.parametrize("method", aggregator.METHODS)
def test_the_export_equals_the_librarys_result(cast, method, tmp_path):
    cast.upload("clusters", CLUSTERS)
    cast.upload("gold", "item,label\nc,cat\n")
    run = cast.aggregate(method=method)
    cast.admin.post(f"{cast.api}runs/{run['id']}/adopt/")

    (tmp_path / "votes.csv").write_text(VOTES)
    (tmp_path / "clusters.csv").write_text(CLUSTERS)
    result = aggregator.aggregate(
        tmp_path / "votes.csv", method, tmp_path / "clusters.csv", gold={"c": "cat"}
    )
    expected = result.to_frame(probabilities=True).sort("item").to_dicts()
    for row, wanted in zip(cast.rows("probabilities.csv"), expected, strict=True):
        assert {name: type(wanted[name])(cell) for name, cell in row.items()} == pytest.approx(
            wanted
        )


def test_another_method_is_a_trial_until_adopted(cast):
    first, trial = cast.aggregate(), cast.aggregate(method="majority")
    assert cast.question.current_run_id == first["id"]
    cast.admin.post(f"{cast.api}runs/{trial['id']}/adopt/")
    assert cast.aggregate()["method"] == "majority"


def test_an_older_run_that_ends_later_does_not_become_current(cast):
    older, newer = (aggregate_all(cast.project)[0] for _ in range(2))
    run_job(newer.pk)
    run_job(older.pk)
    cast.project.refresh_from_db()
    assert cast.question.current_run_id == newer.pk


def test_a_failure_gives_its_reason_and_keeps_the_labels(cast):
    cast.aggregate()
    before = cast.rows()
    assert "clustering" in cast.aggregate(method="bc3e", state="failed")["error"]
    assert cast.rows() == before


@pytest.mark.parametrize("params", [{"iterations": -1}, {"colour": 1}, {"tol": [1]}])
def test_bad_parameters_are_refused_at_once(cast, params):
    assert cast.admin.send(f"{cast.api}runs/", params=params).status_code == 400


def test_old_results_are_pruned_but_never_the_current_ones(cast, monkeypatch):
    monkeypatch.setattr(task, "KEPT_RUNS", 1)
    current = cast.aggregate()["id"]
    old, last = (cast.aggregate(method="majority")["id"] for _ in range(2))
    assert set(Block.objects.values_list("run", flat=True)) == {current, last}
    assert cast.admin.post(f"{cast.api}runs/{old}/adopt/").status_code == 400


def test_a_run_knows_what_came_after_it(cast):
    cast.aggregate()
    assert not freshness(cast.question).out_of_date
    cast.annotator.send(f"{cast.api}next/")
    cast.annotator.send(f"{cast.api}votes/", item="c", label="dog")
    cast.upload("votes", "item,worker,label\nz,w1,cat\n")
    news = freshness(cast.question)
    assert (news.out_of_date, news.new_votes) == (True, 1)
    assert cast.rows()[-1]["status"] == "unlabelled"


def test_neither_a_failed_trial_nor_an_undo_leaves_a_failure_over_the_results(cast):
    job = cast.upload("votes", VOTES)
    cast.aggregate()
    cast.aggregate(method="lwe", state="failed")
    assert "last run" not in cast.page("overview/")
    cast.undo(job)
    assert "last run" not in cast.page("overview/")


def test_only_methods_that_can_run_are_offered(cast):
    cast.upload("votes", VOTES)
    assert 'value="lwe"' not in cast.page("runs/")
    cast.upload("clusters", "item,clustering,cluster\na,k,1\nb,k,2\nc,k,2\n")
    assert 'value="lwe"' in cast.page("runs/")
