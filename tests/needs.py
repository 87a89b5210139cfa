"""What some tests need from the machine, and what happens where it is missing."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("TALLYARD_SHARED", ROOT.parent / "shared"))


def shared(relative):
    """A path in the folder of real data and sample exports, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is missing; set TALLYARD_SHARED", allow_module_level=True)
    return SHARED / relative


def program(*names):
    """The first of these programs on PATH. Without one a test skips, but in CI it fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    reason = f"{names[0]} is not installed"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
