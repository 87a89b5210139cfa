from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.imports.actions import discard_abandoned_previews
from annotations.jobs import progress, recovery
from annotations.jobs.worker import claim, run_job
from annotations.models import Block, Import, Job
from annotations.models.votes import Vote
from annotations.runs.actions import aggregate_all
from tests.app.cast import VOTES


def fall_silent():
    Job.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    recovery.recover_jobs()


def test_an_import_does_not_run_in_the_request(cast):
    assert cast.admin.get(cast.start_upload("votes", VOTES)).json()["state"] == "queued"
    assert not Vote.objects.exists()


def test_a_message_delivered_twice_does_no_harm(cast):
    jobs = cast.upload("votes", VOTES), cast.aggregate()
    for job in jobs:
        run_job(job["id"])
    assert (Vote.objects.count(), Block.objects.filter(table="labels").count()) == (8, 1)
    assert set(Job.objects.values_list("attempts", flat=True)) == {1}


def test_a_run_waits_for_the_imports_before_it(cast):
    cast.start_upload("votes", VOTES)
    run = aggregate_all(cast.project)[0]
    assert claim(run.pk) is None
    cast.work()
    assert cast.question.current_run.vote_count == 8


def test_an_attempt_given_up_for_dead_can_write_no_more(cast):
    first = claim(aggregate_all(cast.project)[0].pk)
    fall_silent()
    assert claim(first.pk).attempts == 2
    with pytest.raises(progress.ReplacedError):
        progress.finish(first)


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(cast):
    run = aggregate_all(cast.project)[0]
    for _ in range(recovery.MOST_ATTEMPTS):
        assert claim(run.pk)
        fall_silent()
    run.refresh_from_db()
    assert (run.state, "stopped 3 times" in run.error) == ("failed", True)


@pytest.mark.parametrize("step", ["imports.writing.write_annotators", "votes.slots.recount"])
def test_an_import_cut_short_resumes_without_doubling(cast, monkeypatch, step):
    def die(*_):
        raise SystemExit

    job = cast.start_upload("votes", VOTES)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(f"annotations.{step}", die)
        cast.work()
    fall_silent()
    cast.outcome(job)
    assert Vote.objects.count() == len(cast.votes()) == 8


def test_abandoned_previews_go_with_their_files(cast, settings):
    cast.upload("votes", VOTES, state="previewed", preview=True)
    file = settings.MEDIA_ROOT / Import.objects.get().files[0]["path"]
    Job.objects.update(finished_at=timezone.now() - timedelta(days=3))
    assert file.exists()
    discard_abandoned_previews()
    assert not file.exists() and not Import.objects.exists()
