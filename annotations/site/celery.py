"""The Celery application. A message carries a job's id alone: its database row is the truth."""

import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "annotations.site.settings"

app = Celery("tallyard")
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
)
if settings.BROKER_URL.startswith("sqla"):
    from kombu.transport.sqlalchemy import Transport

    # As a transport option this would be handed to SQLAlchemy, which rejects it.
    Transport.polling_interval = 0.05
else:
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_timeout": 10}


@app.task(name="perform")
def perform(job_id: int) -> None:
    from annotations.jobs import performing

    performing.perform(job_id)


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver is what stops Celery from replacing the logging set-up."""


@signals.celeryd_after_setup.connect
def prepare_worker(instance: Any, **_: Any) -> None:
    from annotations.jobs import upkeep

    upkeep.start(queues=list(instance.app.amqp.queues.consume_from))
