"""Loading a feature registers its tasks and connects its signal receivers."""

from importlib import import_module

from django.apps import AppConfig

MODULES = [
    "votes.slots",
    "runs.actions",
    "runs.task",
    "queue.counts",
    "queue.adaptive.refresh",
    "imports.tasks",
    "imports.removing",
    "projects.deleting",
]


class Features(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        for module in MODULES:
            import_module(f"annotations.{module}")
