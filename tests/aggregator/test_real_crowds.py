"""Accuracy on real votes, so that a change cannot lower it unseen."""

import csv

import numpy as np
import pytest

from aggregator.comparison import load_task, load_tasks, score
from tests.needs import shared

DATA = shared("data")


@pytest.fixture(scope="module")
def crowds():
    return load_tasks([DATA / "crowd"])


def baseline(tasks, column):
    with (DATA / "crowd-baselines.csv").open() as file:
        published = {row["set"]: float(row[column]) for row in csv.DictReader(file)}
    return np.array([published[task.name] for task in tasks])


@pytest.mark.parametrize("method", ["majority", "cm", "rcm-paper"])
def test_fixed_methods_match_their_baselines(crowds, method):
    ours = [100 * score(task, method).accuracy for task in crowds]
    np.testing.assert_allclose(ours, baseline(crowds, method.replace("-", "_")), atol=0.1)


def test_the_default_is_accurate_and_calibrated(crowds):
    scores = [score(task, "rcm") for task in crowds]
    accuracy = np.array([100 * each.accuracy for each in scores])
    assert accuracy.mean() >= 84.5
    assert (accuracy - baseline(crowds, "majority")).min() >= -1.5
    assert np.mean([each.calibration_error for each in scores]) <= 0.06


def test_the_default_on_reviews():
    assert score(load_task(DATA / "reviews"), "rcm").accuracy >= 0.83


def test_the_default_uses_clusterings_better_than_cm():
    tasks = load_tasks([DATA / "ensembles"])
    gains = [score(task, "rcm").accuracy - score(task, "cm").accuracy for task in tasks]
    assert np.mean(gains) >= 0.008
