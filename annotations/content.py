"""How an item's content is shown. The browser fetches media; the server never does."""

from pathlib import PurePosixPath
from typing import TypedDict
from urllib.parse import quote, urlsplit

import orjson

from annotations.models import Project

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


def is_hidden(project: Project, name: str) -> bool:
    return any(name.casefold() == hidden.casefold() for hidden in project.hidden_fields)


def shown_fields(project: Project, content: str) -> dict[str, str]:
    """What annotators and models may see."""
    return {n: text for n, text in orjson.loads(content).items() if not is_hidden(project, n)}


def hidden_fields(project: Project, content: str) -> dict[str, str]:
    return {n: text for n, text in orjson.loads(content).items() if is_hidden(project, n)}


def fields_of(project: Project, content: str) -> list[Field]:
    return [describe(project.pk, *field) for field in shown_fields(project, content).items()]


def describe(project_id: int, name: str, value: str) -> Field:
    address = value.strip()
    if address.startswith(EMBEDDED_IMAGES):
        return Field(name=name, type="image", value=address)
    if address.startswith(("http://", "https://")) and not any(map(str.isspace, address)):
        if kind := kind_of_address(name, address):
            return Field(name=name, type=kind, value=address)
    elif uploaded_name(name, value):
        uploaded = f"/api/projects/{project_id}/media/?name={quote(address, safe='')}"
        return Field(name=name, type=str(media_type(address)).partition("/")[0], value=uploaded)
    return Field(name=name, type="text", value=value)


def uploaded_name(name: str, value: str) -> str | None:
    """The uploaded file that this field names, if it names one."""
    address = value.strip()
    return address if media_type(address) and is_file_name(name, address) else None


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
