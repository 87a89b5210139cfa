from django.contrib.auth.models import User
from django.db.models import QuerySet

from aggregator.errors import InputError
from annotations.database import writing
from annotations.models import Decision, Item, LabelClass, Project
from annotations.projects.actions import lock


def decide(
    *, project: Project, item: Item, label: str, by: User, only_if: str | None = None
) -> Decision:
    """Make this the item's final label, which later runs take as known.

    `only_if` is the `version` of the decision that the reviewer saw, so that two reviewers on the
    same item do not overrule each other unawares.
    """
    with writing():
        lock(project)
        if not (chosen := LabelClass.objects.filter(project=project, name=label).first()):
            raise InputError(f"The project has no class named “{label}”.")
        standing = Decision.objects.filter(item=item).select_related("reviewer", "label").first()
        unseen = standing and only_if not in (None, standing.version)
        if standing and unseen and standing.reviewer != by and standing.label != chosen:
            raise InputError(
                f"{standing.reviewer or 'Someone'} has just decided on “{standing.label.name}”. "
                "Choose again to overrule that."
            )
        fields = {"project": project, "label": chosen, "reviewer": by}
        decision, _ = Decision.objects.update_or_create(item=item, defaults=fields)
        project.mark_changed()
    return decision


def take_back(*, project: Project, item: Item) -> bool:
    """Whether there was a decision."""
    with writing():
        deleted, _ = Decision.objects.filter(project=project, item=item).delete()
        if deleted:
            project.mark_changed()
    return bool(deleted)


def decisions_of(project: Project) -> QuerySet[Decision]:
    """The latest first."""
    decisions = Decision.objects.filter(project=project).order_by("-decided_at", "-id")
    return decisions.select_related("item", "label", "reviewer").defer("item__content")
