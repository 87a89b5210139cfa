from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.utils import timezone

from aggregator.errors import InputError
from annotations.access import require_site_admin
from annotations.database import writing
from annotations.imports.uploads import delete_files, keep_files
from annotations.jobs.dispatch import enqueue
from annotations.models import Import, Project, Queue, State

SHORT_IMPORT_BYTES = 3 * 2**20
KEEP_UNCONFIRMED = timedelta(days=2)


def start_import(
    *,
    project: Project | None,
    by: User | None,
    kind: str,
    uploads: Sequence[File],
    options: Mapping[str, Any] | None = None,
    preview: bool = False,
) -> Import:
    """Without a project, this previews the file that one will be created from."""
    if by and not project:
        require_site_admin(by)
    if not uploads and kind != Import.Kind.CONTENT:
        raise InputError("Choose a file to import.")
    source = Import(project=project, created_by=by, kind=kind, options=dict(options or {}))
    keep_files(source, uploads)
    source.arguments = {"bytes": sum(upload.size for upload in uploads)}
    with writing():
        return submit(source, preview=preview or not project)


def preview_again(
    *, source: Import, options: Mapping[str, Any], draft: Mapping[str, Any]
) -> Import:
    """`draft` is what the page is to show again of the choices that a preview does not use."""
    with writing():
        require_unconfirmed(source)
        source.arguments["draft"] = draft
        source.options, source.report = dict(options), {}
        return submit(source, preview=True)


def confirm_import(
    *, source: Import, options: Mapping[str, Any], create: Callable[[], Project] | None = None
) -> Import:
    """Carry out a previewed import. If it has no project, `create` makes one for it."""
    with writing():
        require_unconfirmed(source)
        source.options |= options
        if not source.project:
            if source.state != State.PREVIEWED or not create:
                raise InputError("A project can only be created from a file that could be read.")
            source.project = create()
        return submit(source, preview=False)


def submit(source: Import, *, preview: bool) -> Import:
    clustering = source.kind in (Import.Kind.CONTENT, Import.Kind.VECTORS)
    long = clustering or source.arguments["bytes"] > SHORT_IMPORT_BYTES
    source.task, source.exclusive = ("preview", False) if preview else ("import", True)
    source.queue = Queue.BACKGROUND if long and not preview else Queue.INTERACTIVE
    return enqueue(source)


def lock_import(source: Import) -> None:
    """So that a double click acts once."""
    source.refresh_from_db(from_queryset=Import.objects.select_for_update())


def require_unconfirmed(source: Import) -> None:
    lock_import(source)
    if not source.unconfirmed:
        raise InputError("This import is under way, or finished already.")


def undo_import(*, source: Import) -> Import:
    """What it superseded stands again. What others have used since stays."""
    with writing():
        lock_import(source)
        if source.unfinished or not source.in_effect:
            raise InputError("This import has nothing to undo, or is still under way.")
        source.task = "undo-import"
        return enqueue(source)


def discard_import(*, source: Import) -> None:
    with writing():
        require_unconfirmed(source)
        if not source.written:  # its rows need it until they are swept
            source.delete()
    delete_files(source)


def discard_abandoned_previews() -> None:
    old = Import.objects.filter(finished_at__lt=timezone.now() - KEEP_UNCONFIRMED)
    for source in old.filter(state__in=[State.PREVIEWED, State.FAILED]):
        if source.unconfirmed:
            discard_import(source=source)
