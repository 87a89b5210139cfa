"""The whole site as one zip: manifest.json, tables/ and the stored files/."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from aggregator.errors import InputError
from annotations.backups import tables
from annotations.database import writing
from annotations.models import Import, MediaFile, Project, State
from annotations.queue.counts import forget_deleted_ids
from annotations.site.migrating import migrate


def back_up(target: Path) -> None:
    """The file appears only once it is whole."""
    manifest = {"migration": MigrationLoader(None).graph.leaf_nodes("annotations")[0][1]}
    with TemporaryDirectory(dir=target.parent) as folder, one_moment():
        draft = Path(folder) / target.name
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("manifest.json", orjson.dumps(manifest))
            for path, needed in stored_files().items():
                if needed or default_storage.exists(path):
                    member = archive.open(f"files/{path}", "w", force_zip64=True)
                    with member, default_storage.open(path) as file:
                        copyfileobj(file, member)
            for model in tables.saved_models(apps):
                with archive.open(
                    f"tables/{model._meta.db_table}", "w", force_zip64=True
                ) as member:
                    tables.dump(model, member)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)


@contextmanager
def one_moment() -> Iterator[None]:
    """A transaction that sees one state of the database, and holds up no writer."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def stored_files() -> dict[str, bool]:
    """Each path, and whether the site is incomplete without it."""
    pending = Import.objects.exclude(state=State.DONE).values_list("files", flat=True)
    uploads = {file["path"]: False for files in pending for file in files}
    media = MediaFile.objects.visible().filter(project__deleted=False)
    return uploads | dict.fromkeys(media.values_list("path", flat=True), True)


def restore(source: Path) -> None:
    """Load the rows into the schema that they were saved from, then migrate them."""
    migrate()
    if User.objects.exists() or Project.objects.exists():
        raise InputError("This site has accounts or projects already. Restore into an empty one.")
    try:
        with ZipFile(source) as archive:
            load(archive, orjson.loads(archive.read("manifest.json"))["migration"])
    except (BadZipFile, KeyError, orjson.JSONDecodeError) as error:
        raise InputError(f"{source} is not a whole Tallyard backup.") from error
    finally:
        migrate()
    forget_deleted_ids()


def load(archive: ZipFile, migration: str) -> None:
    loader = MigrationLoader(None)
    if ("annotations", migration) not in loader.graph.nodes:
        raise InputError("This backup is from a later version of Tallyard. Upgrade first.")
    call_command("migrate", "annotations", migration, verbosity=0, skip_checks=True)
    then = loader.project_state([("annotations", migration), *loader.graph.leaf_nodes("auth")])
    models = tables.saved_models(then.apps)
    with writing(), connection.cursor() as cursor:
        for model in models:
            with archive.open(f"tables/{model._meta.db_table}") as member:
                tables.load(model, member)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        for name in archive.namelist():
            if (path := name.removeprefix("files/")) != name:
                default_storage.delete(path)
                with archive.open(name) as member:
                    default_storage.save(path, File(member))
