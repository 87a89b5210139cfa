"""Clusterings built from what the items contain, to join their votes as base models.

Items are placed by the slowest modes of a random walk on their nearest-neighbour graph, and
k-means cuts that space several times, from coarse to fine. Coarse clusters carry a few votes far;
fine ones are purer. All this is fitted on a sample, and every other item joins its nearest sampled
neighbour, so time and memory grow linearly.
"""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from aggregator.errors import InputError

CLUSTERS_PER_CLASS = (1, 2, 3, 5, 8, 12)
MOST_CLUSTERS = 200
ITEMS_PER_CLUSTER = 4  # at least, on average: smaller clusters pool nothing
SAMPLE = 5_000
NEIGHBOURS = 8
DIMENSIONS = 64
WIDEST = 2  # times the median spread; wider columns are scaled down
TEXT_SAMPLE = 20_000
MOST_CHARACTERS = 2_000  # of each text
STEM = 6  # letters of a word that count: crude, but the same for every language
BATCH = 20_000

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TOKEN = rf"[{_UNSPACED}]\p{{M}}*|[\w--[{_UNSPACED}]]+|\p{{Extended_Pictographic}}"


def from_texts(
    texts: Sequence[str | None], *, classes: int, seed: int = 0
) -> dict[str, np.ndarray]:
    """Each clustering's name and cluster codes: -1 for a text that shares no word with others."""
    series = pl.Series("text", texts, pl.String).fill_null("").str.head(MOST_CHARACTERS)
    distinct = series.unique().sort()  # so that the order of the items changes nothing
    sample = distinct.gather(_sample(len(distinct), TEXT_SAMPLE, seed))
    frequencies = _terms(sample).unique().group_by("term").len()
    shared = frequencies.filter(pl.col("len") > 1)
    vocabulary = (frequencies if shared.is_empty() else shared)["term"].sort()
    if len(vocabulary) < 2:
        raise InputError("The items have too little text to cluster.")
    counts, weighting = _counts(sample, vocabulary), TfidfTransformer(sublinear_tf=True)
    with np.errstate(divide="ignore", invalid="ignore"):  # of a variance that we do not use
        topics = TruncatedSVD(min(DIMENSIONS, *counts.shape), random_state=seed)
        topics.fit(weighting.fit_transform(counts))
    batches = (distinct.slice(start, BATCH) for start in range(0, len(distinct), BATCH))
    points = np.vstack(
        [topics.transform(weighting.transform(_counts(batch, vocabulary))) for batch in batches]
    )
    usable = np.linalg.norm(points, axis=1) > 1e-6
    found = _clusterings("text", normalize(points[usable]), classes, seed)
    place = distinct.search_sorted(series).to_numpy()
    return {name: _with_gaps(codes, usable)[place] for name, codes in found.items()}


def from_vectors(vectors: ArrayLike, *, classes: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Each clustering's name and cluster codes: -1 for a row with a missing or infinite number."""
    try:
        table = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("Vectors must be rows of numbers, all of one length.") from error
    if table.ndim != 2 or not table.shape[1]:
        raise InputError("Vectors must be rows of numbers, all of one length.")
    usable = np.asarray(np.isfinite(table).all(axis=1))
    found = _clusterings("vectors", table if usable.all() else table[usable], classes, seed)
    return {name: _with_gaps(codes, usable) for name, codes in found.items()}


def _clusterings(source: str, points: np.ndarray, classes: int, seed: int) -> dict[str, np.ndarray]:
    # Rows are sampled in the order of their content, so the order of the items changes nothing.
    rows = np.ascontiguousarray(points).view(f"V{points.shape[1] * points.itemsize}").ravel()
    order = np.argsort(rows)
    sample = np.unique(points[order[_sample(len(points), SAMPLE, seed)]], axis=0)
    if len(sample) < 2:
        raise InputError(f"Clustering needs at least two items that differ in their {source}.")
    project = _projection(sample, seed)
    sample = project(sample)
    most = min(MOST_CLUSTERS, max(len(sample) // ITEMS_PER_CLUSTER, classes, 2), len(sample))
    sizes = sorted({min(max(classes, 2) * times, most) for times in CLUSTERS_PER_CLASS})
    modes = _walk_modes(sample, sizes[-1], seed)
    batches = (project(points[start : start + BATCH]) for start in range(0, len(points), BATCH))
    nearest = np.concatenate([pairwise_distances_argmin(batch, sample) for batch in batches])
    cuts = {}
    for size in sizes:
        codes = KMeans(size, n_init=3, random_state=seed).fit_predict(normalize(modes[:, :size]))
        cuts[f"{source}-{size}"] = codes[nearest]
    return cuts


def _projection(sample: np.ndarray, seed: int) -> Callable[[np.ndarray], np.ndarray]:
    """Into a few dimensions, where no column counts for much more only because of its unit."""
    centre, spread = sample.mean(axis=0), sample.std(axis=0, dtype=float)
    unit = np.maximum(spread, WIDEST * np.median(spread[spread > 0])).astype(np.float32)
    if min(sample.shape) <= DIMENSIONS:
        return lambda rows: (rows - centre) / unit
    axes = PCA(DIMENSIONS, svd_solver="randomized", random_state=seed).fit(sample / unit)
    return lambda rows: axes.transform(rows / unit)


def _walk_modes(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The leading eigenvectors of the normalised nearest-neighbour graph."""
    neighbours = min(NEIGHBOURS, max(1, len(points) // 4))
    links = sparse.csr_array(kneighbors_graph(points, neighbours))
    links = links + links.T
    scale = sparse.diags_array(links.sum(axis=1) ** -0.5)
    lazy_walk = sparse.eye_array(len(points)) + scale @ links @ scale
    return randomized_svd(lazy_walk, count, n_oversamples=20, n_iter=40, random_state=seed)[0]


def _terms(texts: pl.Series) -> pl.DataFrame:
    """(row, term): word stems, and in scripts without spaces, characters and their pairs."""
    words = texts.str.normalize("NFKC").str.to_lowercase().str.extract_all(_TOKEN)
    tokens = words.to_frame("term").with_row_index("row").explode("term").drop_nulls()
    term, row = pl.col("term"), pl.col("row")
    unspaced = term.str.contains(f"^[{_UNSPACED}]")
    in_a_run = unspaced & unspaced.shift(-1) & (row == row.shift(-1))
    pairs = tokens.select(row, pl.when(in_a_run).then(term + term.shift(-1))).drop_nulls()
    return pl.concat([tokens.select(row, term.str.head(STEM)), pairs])


def _counts(texts: pl.Series, vocabulary: pl.Series) -> sparse.csr_array:
    known = _terms(texts).join(vocabulary.to_frame().with_row_index("column"), on="term")
    cells = (known["row"].to_numpy(), known["column"].to_numpy())
    shape = (len(texts), len(vocabulary))
    return sparse.csr_array((np.ones(len(known), np.float32), cells), shape=shape)


def _sample(population: int, size: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(population)[:size])


def _with_gaps(codes: np.ndarray, usable: np.ndarray) -> np.ndarray:
    full = np.full(len(usable), -1, np.int32)
    full[usable] = codes
    return full
