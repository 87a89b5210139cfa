from datetime import timedelta

import pytest
from django.db.models import F

from annotations.models import Job, Question, Queue, Run, State
from annotations.runs import automatic


@pytest.fixture
def voting(team, cast):
    """A project that is up to date after one run, and has rested."""
    team.add_items(range(100))
    team.label(cast.annotator, most=2)
    assert team.settle() == 1
    assert team.settle() == 0
    return team


def test_nothing_runs_without_votes(team):
    team.add_items(range(3))
    assert team.settle() == 0


def test_a_few_votes_wait_for_a_pause(voting, cast):
    voting.label(cast.annotator, most=1)
    assert voting.runs_started() == 0
    assert voting.runs_started(after=3) == 1
    run = Run.objects.last()
    assert (run.automatic, run.queue) == (True, Queue.BACKGROUND)


def test_many_votes_do_not_wait(voting, cast):
    voting.label(cast.annotator, most=automatic.FEWEST_VOTES)
    assert voting.runs_started() == 1


def test_a_larger_project_takes_more_votes_to_be_worth_a_run(voting, cast):
    voting.add_items(range(100, 1000))
    voting.settle()
    voting.label(cast.annotator, most=automatic.FEWEST_VOTES)
    assert voting.runs_started() == 0


def test_a_trickle_does_not_put_the_run_off_for_ever(voting, cast):
    voting.label(cast.annotator, most=1)
    voting.pass_time(61)
    voting.label(cast.annotator, most=1)
    assert voting.runs_started() == 1


def test_one_at_a_time_while_an_admins_run_goes_its_own_way(voting, cast):
    voting.label(cast.annotator, most=1)
    assert voting.runs_started(after=3) == 1
    voting.label(cast.annotator, most=1)
    assert voting.runs_started(after=600) == 0
    own = cast.admin.send(f"{cast.api}runs/").json()
    assert Run.objects.get(pk=own["id"]).queue == Queue.INTERACTIVE


def test_a_slow_run_earns_a_long_rest(voting, cast):
    Run.objects.update(started_at=F("started_at") - timedelta(hours=1))
    voting.label(cast.annotator, most=1)
    assert voting.runs_started(after=3600) == 0
    assert voting.runs_started(after=9 * 3600) == 1


def test_fixed_projects_run_only_if_they_ask(voting, cast):
    voting.set(adaptive=False)
    voting.label(cast.annotator, most=1)
    assert voting.settle() == 0
    voting.set(automatic_runs=True)
    assert voting.settle() == 1
    assert cast.question.current_run.vote_count == 3
    assert voting.settle() == 0


def test_a_failed_run_is_tried_again_only_after_news_and_keeps_nobody_waiting(team, cast):
    team.set(target_confidence=0.6)
    team.add_items([1])
    team.label(cast.annotator), team.label(cast.reviewer)
    Question.objects.update(method="bc3e")  # it needs clusterings
    assert team.settle() == 1
    assert Run.objects.get().state == State.FAILED
    assert team.settle() == 0
    assert team.next(cast.admin)["state"] == "finished"
    team.vote(cast.reviewer, 1, "cat")
    assert team.settle() == 1


def test_each_run_is_followed_by_a_refresh_and_their_jobs_do_not_pile_up(voting, cast):
    before = Job.objects.get(task="refresh").finished_at
    voting.label(cast.annotator, most=1)
    assert voting.settle() == 1
    assert Job.objects.get(task="refresh").finished_at > before
