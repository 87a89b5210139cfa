"""The table of methods. A new method is one module and one entry here."""

from dataclasses import replace

from aggregator.errors import InputError
from aggregator.methods.ensembles import ENSEMBLE_METHODS
from aggregator.methods.method import Method, Parameter, common

__all__ = ["DEFAULT_METHOD", "METHODS", "Method", "Parameter", "find_method"]

DEFAULT_METHOD = "rcm"

_ANCHOR = "How many items' worth of pull holds a group to the class that it names."
_ALPHA = Parameter("alpha", float, 2.0, _ANCHOR, 0.001, 1e6)
_PSEUDO_VOTES = "Pseudo-votes a class that hold an annotator's confusions to their prior."
_SHRINKAGE = replace(_ALPHA, default=4.0, help=_PSEUDO_VOTES)
_ETA = Parameter("eta", float, 0.1, "The first step size of class separation.", 0, 1)
_REGULARISER = Parameter(
    "regulariser",
    str,
    "A",
    "The paper's Δ_A (nearest class), Δ_F (Frobenius) or Δ_E (relative entropy).",
    choices=("A", "F", "E"),
)

_TABLE = (
    Method(
        "rcm",
        "RCM for crowds",
        "The default. Learns how far to trust each annotator, and uses clusterings.",
        "rcm",
        (*common(tol=2e-4), _SHRINKAGE, replace(_ETA, default=0.05)),
        uses_clusterings=True,
    ),
    Method("majority", "Majority vote", "Every vote counts the same.", "majority"),
    Method(
        "dawid-skene",
        "Dawid-Skene",
        "Fits a confusion matrix for each annotator. Needs many votes from each.",
        "dawid_skene",
        (
            *common(),
            Parameter("smoothing", float, 0.1, "Added to every confusion count.", 1e-12, 1e6),
        ),
    ),
    Method("one-coin", "One-coin", "Fits one accuracy for each annotator.", "one_coin"),
    Method("mace", "MACE", "Fits how often each annotator guesses, and what they guess.", "mace"),
    Method("glad", "GLAD", "Fits each annotator's ability and each item's difficulty.", "glad"),
    Method(
        "bwa",
        "Bayesian weighted average",
        "A weighted vote that stays close to the majority.",
        "bwa",
    ),
    Method(
        "ebcc",
        "EBCC",
        "Dawid-Skene with subtypes of each class, for annotators who err together.",
        "ebcc",
        (*common(200), Parameter("subtypes", int, 10, "How many subtypes a class has.", 1, 100)),
    ),
    Method(
        "rcm-paper",
        "RCM as published",
        "Algorithm 1 of Xie et al. 2014. Made for a few models; weak on crowds.",
        "rcm_paper",
        (*common(30, 1e-7), _ALPHA, _ETA, _REGULARISER),
        uses_clusterings=True,
    ),
    Method(
        "cm",
        "Consensus maximisation",
        "Averages items and groups in turn: published RCM without class separation.",
        "cm",
        (*common(30, 1e-7), _ALPHA),
        uses_clusterings=True,
    ),
    *ENSEMBLE_METHODS,
)

METHODS: dict[str, Method] = {method.name: method for method in _TABLE}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose one of {', '.join(METHODS)}.")
    return METHODS[name]
