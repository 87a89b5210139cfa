"""Methods that combine classifiers with clusterings."""

from aggregator.methods.method import Method, Parameter, common

_MIN_VARIANCE = Parameter(
    "min_variance", float, 4.0, "The floor of σ², the spread of items' class scores.", 0.001, 100
)
_MAX_DRIFT = Parameter(
    "max_drift", float, 0.5, "The cap on δ², how far clusters may stray from the votes.", 0.01, 8
)
_PULL = Parameter("alpha", float, 0.5, "How hard an item's cluster mates pull on it.", 0.001, 1000)
_THRESHOLD = Parameter(
    "threshold", float, 0.7, "The overlap under which an item takes its cluster's mean.", 0, 1
)
_DIRICHLET = Parameter("alpha", float, 0.5, "The Dirichlet prior at the start.", 0.01, 1000)
_APART = Parameter("apart", float, 0.4, "Agreement up to this marks two items as apart.", 0, 1)
_TOGETHER = Parameter("together", float, 0.6, "Agreement from this marks them as together.", 0, 1)

ENSEMBLE_METHODS: tuple[Method, ...] = (
    Method(
        "bc3e",
        "BC3E",
        "A Bayesian model of classifiers and clusterings. It can also run across sites.",
        "ensembles.bc3e",
        (*common(50, 1e-4), _MIN_VARIANCE, _MAX_DRIFT),
        needs_clusterings=True,
    ),
    Method(
        "c3e",
        "C3E",
        "Smooths the vote shares over items that cluster together.",
        "ensembles.c3e",
        (*common(), _PULL),
        needs_clusterings=True,
    ),
    Method(
        "lwe",
        "Locally weighted ensemble",
        "Trusts a vote as far as it fits the item's cluster.",
        "ensembles.lwe",
        (*common(), _THRESHOLD),
        needs_clusterings=True,
    ),
    Method(
        "bce",
        "Bayesian cluster ensemble",
        "A topic model of the answers, with topics named after the votes.",
        "ensembles.bce",
        (*common(50, 1e-4), _DIRICHLET),
        uses_clusterings=True,
    ),
    Method(
        "mcla",
        "Meta-clustering",
        "Clusters the models' answers by the items that they share.",
        "ensembles.mcla",
        uses_clusterings=True,
    ),
    Method(
        "hbgf",
        "Bipartite graph cut",
        "A spectral cut of the graph of items and answers.",
        "ensembles.hbgf",
        uses_clusterings=True,
    ),
    Method(
        "snnmf",
        "Symmetric factorisation",
        "Factorises how often the models put two items together.",
        "ensembles.snnmf",
        common(100, 1e-4),
        uses_clusterings=True,
    ),
    Method(
        "ecmc",
        "Matrix completion",
        "Completes the pairs that the models dispute. At most 1,500 distinct patterns of answers.",
        "ensembles.ecmc",
        (*common(), _APART, _TOGETHER),
        uses_clusterings=True,
    ),
)
