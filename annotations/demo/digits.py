"""The demo's files, made from scikit-learn's copy of the UCI handwritten digits."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import polars as pl
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

ITEMS, UNFINISHED, GOLD, TRAINING = 800, 60, 40, 60
VOTES_PER_ITEM = 4
# Each simulated annotator's accuracy, and their usual seconds for a vote.
SIMULATED = {
    "simulated careful 1": (0.94, 4.5),
    "simulated careful 2": (0.91, 4.0),
    "simulated careful 3": (0.88, 3.5),
    "simulated careless 1": (0.68, 2.5),
    "simulated careless 2": (0.62, 2.2),
    "simulated careless 3": (0.55, 2.0),
    "simulated spammer": (0.0, 0.4),
}
LOOKALIKES = np.array([6, 7, 7, 8, 9, 6, 5, 1, 3, 4])


def files() -> list[tuple[str, str, bytes]]:
    """Each import's kind, file name and bytes."""
    random = np.random.default_rng(0)
    pixels, digits = load_digits(return_X_y=True)
    order = random.permutation(len(digits))
    shown, training = order[:ITEMS], order[-TRAINING:]
    keys = pl.Series("item", [f"digit-{number:03}" for number in range(1, ITEMS + 1)])
    models = {
        "logistic regression": LogisticRegression(max_iter=500),
        "nearest neighbours": KNeighborsClassifier(3),
        "naive Bayes": GaussianNB(var_smoothing=0.01),
    }
    predictions = pl.DataFrame(
        {
            name: model.fit(pixels[training] / 16, digits[training]).predict(pixels[shown] / 16)
            for name, model in models.items()
        }
    ).with_columns(keys)
    tables = [
        ("votes", "simulated-votes.csv", simulated_votes(keys, digits[shown], random)),
        (
            "votes",
            "classifiers.csv",
            predictions.unpivot(
                index="item", variable_name="worker", value_name="label"
            ).with_columns(kind=pl.lit("classifier")),
        ),
        ("gold", "gold.csv", pl.DataFrame({"item": keys, "label": digits[shown]}).tail(GOLD)),
        ("vectors", "pixels.csv", pl.DataFrame(pixels[shown]).insert_column(0, keys)),
    ]
    images = ("items", "digits.zip", zipped_images(keys, pixels[shown]))
    return [images, *((kind, name, rows.write_csv().encode()) for kind, name, rows in tables)]


def simulated_votes(
    keys: pl.Series, digits: np.ndarray, random: np.random.Generator
) -> pl.DataFrame:
    rows = []
    for number, (key, digit) in enumerate(zip(keys, digits, strict=True)):
        count = VOTES_PER_ITEM - 1 if number < UNFINISHED else VOTES_PER_ITEM
        for name in random.choice(list(SIMULATED), count, replace=False):
            accuracy, seconds = SIMULATED[name]
            slip = LOOKALIKES[digit] if accuracy and random.random() < 0.4 else random.integers(10)
            label = digit if random.random() < accuracy else slip
            rows.append((key, str(name), int(label), round(seconds * random.lognormal(0, 0.3), 1)))
    return pl.DataFrame(rows, ["item", "worker", "label", "seconds"], orient="row")


def zipped_images(keys: pl.Series, pixels: np.ndarray) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(
            "items.csv", pl.DataFrame({"item": keys, "image": keys + ".png"}).write_csv()
        )
        for key, ink in zip(keys, pixels, strict=True):
            image = Image.fromarray((255 - ink.reshape(8, 8) * 255 / 16).astype(np.uint8))
            with archive.open(f"{key}.png", "w") as file:
                image.resize((192, 192), Image.Resampling.BICUBIC).save(file, "png")
    return buffer.getvalue()
