"""Which projects have changed since their current run."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations.models import Outlook, Project, Run, State, Vote


def behind() -> QuerySet[Project]:
    """Projects with automatic runs that need one. One query, since it is asked every second."""
    votes = Vote.objects.filter(project=OuterRef("pk"))
    new_votes = votes.filter(source=None, id__gt=OuterRef("current_run__last_vote_id"))
    refreshed = Outlook.objects.filter(
        project=OuterRef("pk"), run_number=OuterRef("current_run"), finished_at__isnull=False
    )
    return Project.objects.filter(
        Q(adaptive=True) | Q(automatic_runs=True),
        Q(current_run=None)
        | Q(changed_at__gt=F("current_run__read_at"))
        | Exists(new_votes)
        | Q(~Exists(refreshed), adaptive=True),
        Exists(votes.visible().filter(label__isnull=False)),
        deleted=False,
    )


def last_run(project: Project) -> Run | None:
    """Trials of other methods say nothing about the project's own."""
    return Run.objects.filter(project=project, method=project.method).defer("trace").last()


def awaits_run(project: Project) -> bool:
    """After a failure nobody is kept waiting, since the next run may fail as well."""
    if not behind().filter(pk=project.pk).exists():
        return False
    run = last_run(project)
    return not run or run.state != State.FAILED
