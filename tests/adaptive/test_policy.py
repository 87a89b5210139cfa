import numpy as np
import pytest

from aggregator.adaptive import (
    STRANGER,
    Rules,
    believe,
    learn,
    priority,
    retired,
    sure,
    votes_needed,
    worth,
)
from aggregator.adaptive.policy import expected_help
from benchmarks.replay import Market, Replay
from tests.adaptive.crowds import beliefs_from, simulated, votes_of

SKILLS = [0.97, 0.8, 0.7, 0.6, 0.5, 0.0]
EXPERT, GOOD, FAIR, SPAMMER = 0, 1, 2, 5


@pytest.fixture(scope="module")
def learnt():
    return learn(simulated(SKILLS, items=1500)[0])


def test_skills_are_recovered(learnt):
    assert learnt.skill[:-1] == pytest.approx(SKILLS, abs=0.06)
    assert learnt.known.tolist() == [True] * 6 + [False]


def test_always_giving_one_answer_carries_no_weight():
    votes, _ = simulated([0.8, 0.8, 0.8, 0.8])
    votes.label[votes.annotator == 3] = 0
    honest, stuck = learn(votes).weights(np.array([0, 3]), np.array([0, 0]))
    assert stuck < 0.1 < 2 < honest


def test_votes_that_stand_alone_teach_nothing_unless_the_item_is_gold():
    rows = [(item, 0, item % 2) for item in range(100)]
    alone = learn(votes_of(rows, 100, 1, 2))
    assert not alone.known[0]
    assert alone.skill[0] == pytest.approx(alone.skill[STRANGER])
    right, wrong = (learn(votes_of(rows, 100, 1, 2, (np.arange(100) + n) % 2)) for n in (0, 1))
    assert right.known[0]
    assert wrong.skill[0] < 0.05 < 0.9 < right.skill[0]


def test_models_cannot_vouch_for_each_other():
    votes, _ = simulated([1, 1, 1, 0.9])
    only_models = learn(votes, np.array([False] * 4))
    unanimous = [(model, 0) for model in range(3)]
    assert not sure(beliefs_from(only_models, unanimous), Rules(0.6))[0]
    checked = learn(votes, np.array([False, False, False, True]))
    beliefs = beliefs_from(checked, unanimous)
    assert retired(beliefs, Rules(0.9, fewest=0))[0]
    assert not retired(beliefs, Rules(0.9, fewest=1))[0]


def test_reliabilities_grow_with_the_answers_given():
    many = 1000
    learnt = learn(votes_of([(n // 2, n, n // 2) for n in range(many)], many, many, many))
    assert sum(array.nbytes for array in vars(learnt).values()) < 100 * many


def test_adding_votes_one_by_one_equals_taking_them_together(learnt):
    votes = [(EXPERT, 0), (STRANGER, 1), (FAIR, 0)]
    whole, stepwise = beliefs_from(learnt, votes), beliefs_from(learnt, [])
    for vote in votes:
        stepwise += beliefs_from(learnt, [vote])
    for field in ("confidence", "probabilities", "voices", "paid", "backing"):
        assert getattr(stepwise, field) == pytest.approx(getattr(whole, field))


def test_beliefs_and_help_follow_bayes_rule_on_the_whole_confusion_matrix(learnt):
    def confusion(annotator):
        skill = learnt.skill[annotator]
        return skill * np.eye(3) + (1 - skill) * learnt.guesses(annotator, np.arange(3))

    before = learnt.prior * confusion(GOOD)[:, 0] * confusion(FAIR)[:, 2]
    before /= before.sum()
    joint = before[:, None] * confusion(EXPERT)
    gain = ((joint**2).sum(axis=0) / joint.sum(axis=0)).sum() - (before**2).sum()

    beliefs = beliefs_from(learnt, [(GOOD, 0), (FAIR, 2)])
    assert confusion(GOOD).sum(axis=1) == pytest.approx(1)
    assert beliefs.probabilities[0] == pytest.approx(before)
    assert expected_help(beliefs, learnt, np.array([EXPERT]))[0] == pytest.approx(gain)


def test_one_voice_retires_an_item_only_if_it_is_known(learnt):
    items = [], [(STRANGER, 0)], [(STRANGER, 0), (STRANGER, 0)], [(EXPERT, 0)], [(SPAMMER, 0)]
    beliefs = beliefs_from(learnt, *items)
    assert beliefs.confidence[1] > 0.5
    assert retired(beliefs, Rules(0.5)).tolist() == [False, False, True, True, False]


def test_a_spammers_vote_hardly_moves_the_confidence(learnt):
    alone = [(GOOD, 0)]
    beliefs = beliefs_from(learnt, alone, [*alone, (SPAMMER, 0)], [*alone, (SPAMMER, 1)])
    assert np.ptp(beliefs.confidence) < 0.04


def test_the_fewest_and_most_votes_bind(learnt):
    beliefs = beliefs_from(learnt, [(EXPERT, 0)], [(GOOD, 0), (FAIR, 1)])
    assert retired(beliefs, Rules(0.9)).tolist() == [True, False]
    assert retired(beliefs, Rules(0.9, fewest=2, most=2)).tolist() == [False, True]


def test_a_target_of_one_is_never_reached():
    one_class = learn(votes_of([], 1, 0, 1))
    beliefs = beliefs_from(one_class, [(STRANGER, 0), (STRANGER, 0)])
    assert sure(beliefs, Rules(0.99))[0]
    assert not sure(beliefs, Rules(1))[0]


def test_an_item_is_not_sure_while_the_run_gives_it_another_label(learnt):
    beliefs = beliefs_from(learnt, [(EXPERT, 0)], [(EXPERT, 0)])
    assert sure(beliefs, Rules(0.9), np.array([0, 1])).tolist() == [True, False]


def test_spot_checks_come_first_then_first_votes_then_doubt(learnt):
    lone, split, agreed = [(STRANGER, 0)], [(GOOD, 0), (FAIR, 1)], [(GOOD, 0), (FAIR, 0)]
    beliefs = beliefs_from(learnt, lone, [], split, lone, agreed, first=8)
    assert (np.diff(priority(beliefs, Rules())) < 0).all()
    assert (np.diff(worth(beliefs, Rules(), learnt, np.array([GOOD]))) < 0).all()


def test_a_better_annotator_is_worth_more(learnt):
    beliefs = beliefs_from(learnt, *[[(FAIR, 0)]] * 3)
    assert (np.diff(worth(beliefs, Rules(), learnt, np.array([EXPERT, GOOD, SPAMMER]))) < 0).all()


@pytest.mark.parametrize("target", [0.9, 0.95])
def test_retired_items_meet_the_target_and_the_forecast_holds(target):
    votes, truth = simulated([0.9, 0.8, 0.8, 0.7, 0.7, 0.6, 0.5, 0.4, 0], items=800)
    replay = Replay(Market(votes, seed=0), Rules(target))
    early = replay.spend(1200)
    learnt, beliefs = replay.review()
    still_open = beliefs.take(np.flatnonzero(~retired(beliefs, replay.rules)))
    forecast = votes_needed(still_open, replay.rules, learnt)

    labels = replay.finish()
    assert (labels == truth)[sure(replay.review()[1], replay.rules)].mean() >= target
    assert replay.market.bought.sum() - early == pytest.approx(forecast, rel=0.2)


def test_the_forecast_is_exact_when_only_the_limit_retires_items(learnt):
    none = np.zeros(0, int)
    unvoted = believe(learnt, np.arange(50), none, none, none)
    assert votes_needed(unvoted, Rules(1, most=100), learnt) == 5000
    assert votes_needed(unvoted.take(none), Rules(), learnt) == 0
