"""How an item's content is shown. The browser fetches media; the server never does."""

from pathlib import PurePosixPath
from typing import TypedDict
from urllib.parse import quote, urlsplit

import orjson

# Only types that cannot carry a script. SVG can, so it is left out.
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
}
EMBEDDED_IMAGES = tuple(f"data:{kind};base64," for kind in MEDIA_TYPES.values() if "image" in kind)
FIELD_WORDS = {"image": ("image", "img", "photo", "picture"), "audio": ("audio", "sound")}


class Field(TypedDict):
    name: str
    type: str  # text, image or audio
    value: str  # the text, or the address to load


def media_type(name: str) -> str | None:
    return MEDIA_TYPES.get(PurePosixPath(name).suffix.lower())


def fields_of(project_id: int, content: str) -> list[Field]:
    return [describe(project_id, name, value) for name, value in orjson.loads(content).items()]


def describe(project_id: int, name: str, value: str) -> Field:
    address = value.strip()
    if address.startswith(EMBEDDED_IMAGES):
        return Field(name=name, type="image", value=address)
    if address.startswith(("http://", "https://")) and not any(map(str.isspace, address)):
        if kind := kind_of_address(name, address):
            return Field(name=name, type=kind, value=address)
    elif (known := media_type(address)) and is_file_name(name, address):
        uploaded = f"/api/projects/{project_id}/media/?name={quote(address, safe='')}"
        return Field(name=name, type=known.partition("/")[0], value=uploaded)
    return Field(name=name, type="text", value=value)


def is_file_name(name: str, value: str) -> bool:
    """A sentence can end in .png too, so one with spaces needs a field that is named for media."""
    return len(value.split()) == 1 or bool(named_kind(name)) or "file" in name.lower()


def kind_of_address(name: str, address: str) -> str | None:
    try:
        known = media_type(urlsplit(address).path)
    except ValueError:
        return None
    return known.partition("/")[0] if known else named_kind(name)


def named_kind(name: str) -> str | None:
    named = (kind for kind, words in FIELD_WORDS.items() if any(w in name.lower() for w in words))
    return next(named, None)
