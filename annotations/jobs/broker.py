"""The Celery application. A message carries a job's id alone: its database row is the truth."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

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


def delete_delivered_messages() -> None:
    """In the embedded broker, kombu only hides them."""
    if settings.BROKER_URL.endswith(str(settings.EMBEDDED_BROKER)):
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
