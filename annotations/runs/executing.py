"""A run, on the worker."""

from django.utils import timezone

from aggregator import aggregate
from annotations.adaptive.refresh import refresh_items
from annotations.dashboard.scoring import prune_statistics, record_statistics
from annotations.database import writing
from annotations.jobs import progress
from annotations.models import Job, Project, ResultBlock, Run, State
from annotations.projects.actions import lock
from annotations.runs import results
from annotations.runs.actions import make_current
from annotations.runs.snapshot import take_snapshot
from annotations.stored import last_queue_vote

KEPT_RUNS = 8
KEPT_AUTOMATIC_RUNS = 3


def execute(job: Job) -> None:
    run = Run.objects.select_related("project").get(pk=job.pk)
    project = run.project
    assert project
    progress.report(run, 0.02, "Reading the votes")
    run.read_at, run.last_vote_id = timezone.now(), last_queue_vote(project)
    snapshot = take_snapshot(project)
    if not len(snapshot.votes.item):
        # This run will fail, but labels must not outlive the last of the votes behind them.
        with writing():
            Project.objects.filter(pk=project.pk, current_run__lt=run.pk).update(current_run=None)

    def on_iteration(iteration: int, most: int) -> None:
        progress.report(run, 0.3 + 0.45 * iteration / most, "Weighing the annotators")

    result = aggregate(snapshot.votes, run.method, progress=on_iteration, **run.params)
    run.item_count, run.vote_count = len(snapshot.items), len(snapshot.votes.item)
    run.classes, run.converged = snapshot.classes.rows(), result.converged
    run.trace = [step._asdict() for step in result.trace]
    progress.report(run, 0.75, "Saving the labels")
    results.store(run, snapshot, result)
    progress.report(run, 0.8, "Measuring agreement")
    record_statistics(run, snapshot, result)

    with writing():
        project = lock(project)
        progress.finish(run)
        run.save()
        if run.method == project.method and run.pk > (project.current_run_id or 0):
            make_current(project, run)
    job.state = run.state
    if project.current_run_id == run.pk:
        refresh_items(run, snapshot, result)
    prune(project)


def prune(project: Project) -> None:
    """Keep per-item results for the current run and the latest few, so they cannot pile up."""
    with writing():
        ended = Run.objects.filter(project=project, state__in=[State.DONE, State.FAILED])
        others = ended.exclude(pk=lock(project).current_run_id or 0).order_by("-pk")
        for run in others.filter(automatic=True)[KEPT_AUTOMATIC_RUNS:]:
            run.delete()
        whole = others.filter(pruned=False)
        old = whole.filter(automatic=False, state=State.DONE)[KEPT_RUNS:]
        for run in [*old, *whole.filter(state=State.FAILED)]:
            ResultBlock.objects.filter(run=run).delete()
            prune_statistics(run)
            run.pruned = True
            run.save(update_fields=["pruned"])
