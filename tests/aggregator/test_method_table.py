import pytest

from aggregator import METHODS, InputError, aggregate


def test_text_is_converted_and_defaults_are_filled_in():
    checked = METHODS["cm"].check({"alpha": "0.5", "iterations": "7"})
    assert checked == {"iterations": 7, "tol": 1e-7, "seed": 0, "alpha": 0.5}
    assert type(checked["iterations"]) is int


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_defaults_pass_their_own_checks(method):
    defaults = method.check({})
    assert {"iterations", "tol", "seed"} <= set(defaults)
    assert method.check(defaults) == defaults


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"method": "best"}, "no method 'best'"),
        ({"alhpa": 1}, "no parameter 'alhpa'"),
        ({"iterations": 0}, "at least 1"),
        ({"iterations": 2.5}, "whole number"),
        ({"iterations": True}, "whole number"),
        ({"eta": 2}, "at most 1"),
        ({"alpha": "nan"}, "must be a number"),
        ({"alpha": None}, "must be a number"),
        ({"method": "rcm-paper", "regulariser": "Z"}, "one of A, F, E"),
    ],
)
def test_bad_parameters_are_refused_with_the_cause(params, cause):
    with pytest.raises(InputError, match=cause):
        aggregate([("a", "v", "x")], **params)
