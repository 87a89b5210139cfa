"""How adaptive mode enters the queue."""

from annotations.models import Project


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings."""
