"""What a worker process starts from."""

import os
from importlib import import_module
from typing import Any

from celery import signals

os.environ["DJANGO_SETTINGS_MODULE"] = "annotations.site.settings"
app = import_module("annotations.jobs.broker").app  # it reads the settings that were just named


@app.task(name="perform")
def run_job(job_id: int) -> None:
    from annotations.jobs import worker

    worker.run_job(job_id)


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver is what stops Celery from replacing the logging set-up."""


@signals.celeryd_after_setup.connect
def prepare_worker(instance: Any, **_: Any) -> None:
    from annotations.site import upkeep

    upkeep.start(queues=list(instance.app.amqp.queues.consume_from))
