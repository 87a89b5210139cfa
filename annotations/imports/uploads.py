"""Uploaded files, kept in Django's storage so that a worker on any host can read them."""

import hashlib
from collections.abc import Sequence
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats import Source
from annotations.models import Import


def keep_files(source: Import, uploads: Sequence[File]) -> None:
    if sum(upload.size for upload in uploads) > limits.MAX_FILE_BYTES:
        raise InputError(f"One upload can hold at most {limits.MAX_FILE_BYTES // 2**30} GB.")
    digest = hashlib.sha256()
    for upload in uploads:
        for chunk in upload.chunks():
            digest.update(chunk)
        path = default_storage.save(f"uploads/{uuid4().hex}", upload)
        source.files.append({"name": upload.name, "path": path})
    source.digest = digest.hexdigest()


def load_file(file: dict[str, str]) -> Source:
    if not default_storage.exists(file["path"]):
        raise InputError(f"{file['name']} is no longer on the server. Upload it again.")
    with default_storage.open(file["path"]) as opened:
        return Source(file["name"], opened.read())


def delete_files(source: Import) -> None:
    for file in source.files:
        default_storage.delete(file["path"])
