"""The Celery app that sites and their coordinator share. Each site has a queue of its own."""

import argparse
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from celery.exceptions import TimeoutError as Silence
from kombu.exceptions import OperationalError
from redis import RedisError

from aggregator.errors import InputError
from aggregator.federation.messages import Message

TASK = "tallyard.site.answer"


def add_broker_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--broker",
        default=os.environ.get("CELERY_BROKER_URL", ""),
        metavar="URL",
        help="the Redis server that all parties reach (default: CELERY_BROKER_URL)",
    )


def site_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise argparse.ArgumentTypeError("use up to 64 letters, digits, dots and dashes")
    return text


def queue(site: str) -> str:
    return f"tallyard.site.{site}"


def connect(url: str) -> Celery:
    if not url.startswith(("redis://", "rediss://")):
        raise InputError("Set CELERY_BROKER_URL or --broker to a redis:// or rediss:// address.")
    app = Celery("tallyard.sites", backend=url, fixups=[], set_as_current=False)
    app.conf.update(
        # Celery lets CELERY_BROKER_URL override broker_url, but not these two.
        broker_read_url=url,
        broker_write_url=url,
        accept_content=["json"],
        result_expires=3600,
        result_backend_transport_options={"retry_policy": {"max_retries": 3}},
        redis_socket_connect_timeout=10,
        task_acks_late=True,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    with _broker_faults(), app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
    return app


def exchange(app: Celery, timeout: float, messages: dict[str, Message]) -> dict[str, Message]:
    """Send each site its message, and wait up to `timeout` seconds for all the replies."""
    replies, silent = {}, []
    with _broker_faults():
        pending = {
            site: app.send_task(TASK, [message], queue=queue(site), argsrepr=message["ask"])
            for site, message in messages.items()
        }
        deadline = time.monotonic() + timeout
        for site, result in pending.items():
            try:
                reply = result.get(max(deadline - time.monotonic(), 0.1), propagate=False)
            except Silence:
                silent.append(site)
            else:
                replies[site] = {"error": "it failed; see its log."} if result.failed() else reply
            result.forget()
    if silent:
        who = f"Site{'s' * (len(silent) > 1)} {', '.join(silent)}"
        raise InputError(f"{who} did not answer within {timeout:g} s, so the job has ended.")
    return replies


@contextmanager
def _broker_faults() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError, RuntimeError, ValueError) as error:
        # Celery raises RuntimeError when it gives up reconnecting, and ValueError for a bad URL.
        raise InputError(f"Cannot use the Redis server: {str(error).strip()}") from error
