"""Methods that combine classifiers with clusterings."""

from aggregator.methods.method import Method

ENSEMBLE_METHODS: tuple[Method, ...] = ()
