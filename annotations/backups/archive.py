"""The whole site as one zip: manifest.json, tables/ and the stored files/."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson
from django.apps.registry import Apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from aggregator.errors import InputError
from annotations.backups import tables
from annotations.database import writing
from annotations.migrating import migrate
from annotations.models import State
from annotations.queue.counts import forget_deleted_ids
from annotations.votes.rules import Where, visible


def back_up(target: Path) -> None:
    """The site as it is, in whichever version's schema. The file appears only once it is whole."""
    with TemporaryDirectory(dir=target.parent) as folder, one_moment():
        if not (migration := applied_migration()):
            raise InputError("There is no site here to back up. Check TALLYARD_DATA_DIR.")
        apps, manifest = models_at(migration), {"migration": migration}
        draft = Path(folder) / target.name
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("manifest.json", orjson.dumps(manifest))
            for path, needed in stored_files(apps).items():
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


def applied_migration() -> str | None:
    applied = [
        name
        for app, name in MigrationRecorder(connection).applied_migrations()
        if app == "annotations"
    ]
    return max(applied, default=None)


def models_at(migration: str) -> Apps:
    loader = MigrationLoader(None)
    if ("annotations", migration) not in loader.graph.nodes:
        raise InputError("This was stored by a later version of Tallyard. Upgrade first.")
    return loader.project_state([("annotations", migration), *loader.graph.leaf_nodes("auth")]).apps


def stored_files(apps: Apps) -> dict[str, bool]:
    """Each path, and whether the site is incomplete without it."""
    imports, media = (
        apps.get_model("annotations", name).objects for name in ("Import", "MediaFile")
    )
    pending = imports.exclude(state=State.DONE).values_list("files", flat=True)
    uploads = {file["path"]: False for files in pending for file in files}
    shown = media.filter(Where(visible), project__deleted=False)
    return uploads | dict.fromkeys(shown.values_list("path", flat=True), True)


def restore(source: Path) -> None:
    """Load the rows into the schema that they were saved from, then migrate them."""
    if migration := applied_migration():
        apps = models_at(migration)
        if any(
            apps.get_model(name).objects.exists() for name in ("auth.User", "annotations.Project")
        ):
            raise InputError(
                "This site has accounts or projects already. Restore into an empty one."
            )
    migrate()
    try:
        with ZipFile(source) as archive:
            load(archive, orjson.loads(archive.read("manifest.json"))["migration"])
    except (BadZipFile, KeyError, orjson.JSONDecodeError) as error:
        raise InputError(f"{source} is not a whole Tallyard backup.") from error
    finally:
        migrate()
    forget_deleted_ids()


def load(archive: ZipFile, migration: str) -> None:
    models = tables.saved_models(models_at(migration))
    call_command("migrate", "annotations", migration, verbosity=0, skip_checks=True)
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
