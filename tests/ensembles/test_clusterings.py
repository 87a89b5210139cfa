import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import homogeneity_score

from aggregator import InputError, aggregate, clusterings
from aggregator.clusterings import from_texts, from_vectors

pytestmark = pytest.mark.filterwarnings("error")

TOPICS = {
    "english": (" ", "Soup bread CHEESE dinner oven salt", "train ticket station rail seat delay"),
    "hindi": (" ", "रोटी दाल चावल खाना नमक मिठाई", "रेल टिकट गाड़ी यात्रा सीट देरी"),
    "chinese": ("", "米饭 面条 好吃 厨房 饺子 味道", "火车 车票 站台 旅行 座位 晚点"),
    "thai": ("", "ข้าว แกง อร่อย ครัว ผัด หวาน", "รถไฟ ตั๋ว สถานี ที่นั่ง ช้า ชานชาลา"),
    "emoji": ("", "🍕 🍔 🍟 🌭 🥐 🧀", "🚂 🚗 🚌 🚲 🛵 🚀"),
}


def texts(language, count=120):
    space, *topics = TOPICS[language]
    random, truth = np.random.default_rng(0), np.arange(count) % 2
    return [space.join(random.choice(topics[topic].split(), 6)) for topic in truth], truth


@pytest.mark.parametrize("language", TOPICS)
def test_topics_are_found_in_any_script(language):
    written, truth = texts(language)
    found = from_texts(written, classes=2)
    assert list(found) == ["text-2", "text-4", "text-6", "text-10", "text-16", "text-24"]
    assert homogeneity_score(truth, found["text-2"]) > 0.9


def test_items_without_usable_content_are_left_out():
    found = from_texts([None, "", " ?! ", "xylophone", *texts("english")[0]], classes=2)
    vectors = make_blobs(50, random_state=0)[0]
    vectors[:4, 0] = np.nan, np.inf, -np.inf, np.nan
    for codes in (*found.values(), *from_vectors(vectors, classes=3).values()):
        assert (codes[:4] == -1).all()
        assert (codes[4:] >= 0).all()


def test_items_outside_the_sample_are_placed_whatever_their_order(monkeypatch):
    for name, size in {"SAMPLE": 100, "TEXT_SAMPLE": 150, "BATCH": 70}.items():
        monkeypatch.setattr(clusterings, name, size)
    written, truth = texts("english", 400)
    vectors = np.random.default_rng(0).normal(truth[:, None], 0.5, (400, 80))
    for build, content in ((from_texts, written), (from_vectors, vectors)):
        forward, backward = build(content, classes=2), build(content[::-1], classes=2)
        for name, codes in forward.items():
            assert homogeneity_score(truth, codes) > 0.9
            np.testing.assert_array_equal(codes, backward[name][::-1])


@pytest.mark.parametrize("count", [2, 3, 5, 9, 30])
@pytest.mark.parametrize("classes", [1, 3, 50])
def test_a_few_items_are_enough(count, classes):
    written = texts("english", count)[0]
    vectors = np.arange(count)[:, None]
    for found in (from_texts(written, classes=classes), from_vectors(vectors, classes=classes)):
        assert found
        assert all(len(codes) == count and codes.max() > 0 for codes in found.values())


@pytest.mark.parametrize(
    "written", [[], [None, ""], ["one text"], ["the same"] * 5, ["a b", "b a"]]
)
def test_nothing_to_cluster_is_refused(written):
    with pytest.raises(InputError):
        from_texts(written, classes=2)


@pytest.mark.parametrize(
    "vectors", [[], [[]], [[1, 2], [3]], [["a"]], [1, 2], [[1, 2]] * 4, [[np.nan]] * 3]
)
def test_bad_vectors_are_refused(vectors):
    with pytest.raises(InputError):
        from_vectors(vectors, classes=2)


def test_a_column_in_large_units_does_not_drown_the_others():
    vectors, truth = make_blobs(300, 6, centers=3, random_state=0)
    vectors[:, 0] = np.random.default_rng(0).normal(5e6, 1e5, 300)
    assert homogeneity_score(truth, from_vectors(vectors, classes=3)["vectors-6"]) > 0.9


def test_one_vote_in_twenty_labels_the_digits():
    pixels, truth = load_digits(return_X_y=True)
    found = from_vectors(pixels, classes=10)
    clusters = [(i, name, code) for name, codes in found.items() for i, code in enumerate(codes)]
    voted = np.random.default_rng(0).permutation(len(truth))[:90]
    result = aggregate([(item, "w", truth[item]) for item in voted], clusters=clusters)
    right = np.array(result.labels) == truth[np.array(result.items, int)].astype(str)
    assert right.mean() > 0.88
