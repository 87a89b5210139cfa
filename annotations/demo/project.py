"""The demo project, which comes in through the same imports as anyone's data."""

import time

from django.conf import settings
from django.core.files.base import ContentFile

from annotations.database import writing
from annotations.imports.actions import start_import
from annotations.models import Run
from annotations.projects.actions import create_project
from annotations.runs.actions import aggregate_all

INSTRUCTIONS = """\
Choose the digit that the image shows. If you cannot tell, skip it or flag it.

The images are the UCI handwritten digits (E. Alpaydin and C. Kaynak, CC BY 4.0), as they ship \
with scikit-learn; the gold labels are that data set's own. The annotators are simulated, \
as their names say. The classifiers are real, and each was trained on 60 other images."""
QUESTION = {"key": "label", "prompt": "Which digit is this?", "classes": list("0123456789")}


def add_demo() -> Run | None:
    """Once for each data folder, so that a deleted demo stays deleted."""
    marker = settings.DATA_DIR / "demo-added"
    if marker.exists():
        return None
    from annotations.demo import digits

    files = digits.files()
    with writing():
        project = create_project(
            by=None,
            name="Demo: handwritten digits",
            instructions=INSTRUCTIONS,
            questions=[QUESTION],
            votes_per_item=digits.VOTES_PER_ITEM,
        )
        for kind, name, data in files:
            start_import(project=project, by=None, kind=kind, uploads=[ContentFile(data, name)])
        (run,) = aggregate_all(project)
    marker.touch()
    return run


def wait_for(run: Run, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while run.unfinished and time.monotonic() < deadline:
        time.sleep(0.2)
        run.refresh_from_db()
