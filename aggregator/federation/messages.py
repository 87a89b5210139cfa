"""Arrays as JSON values."""

import base64
from typing import Any

import numpy as np

Message = dict[str, Any]


def pack(table: np.ndarray) -> str:
    """Base64 of little-endian doubles, row by row: exact, and far quicker than lists of numbers."""
    return base64.b64encode(table.astype("<f8").tobytes()).decode()


def unpack(text: str, columns: int) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f8").reshape(-1, columns)


def plain(record: Any) -> Message:
    """A named tuple of numbers and short arrays."""
    return {name: np.asarray(value).tolist() for name, value in record._asdict().items()}
