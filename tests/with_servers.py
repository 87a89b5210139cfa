"""Run a command with DATABASE_URL and CELERY_BROKER_URL set to throwaway servers."""

import os
import subprocess
import sys

from tests.postgres_server import postgres_server
from tests.redis_server import redis_server

if __name__ == "__main__":
    with postgres_server() as database, redis_server() as broker:
        env = os.environ | {"DATABASE_URL": database, "CELERY_BROKER_URL": broker}
        sys.exit(subprocess.run(sys.argv[1:], env=env).returncode)
