"""A Redis server of the test's own, on a free loopback port."""

import subprocess
import tempfile
import time
from contextlib import contextmanager

import redis

from benchmarks.site import free_port
from tests.needs import program


@contextmanager
def redis_server(port=None):
    """Yields the server's URL. It keeps nothing on disk."""
    port = port or free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with tempfile.TemporaryDirectory() as folder:
        server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        try:
            _wait_for(server, port)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()
            server.wait()


def _wait_for(server, port):
    deadline = time.monotonic() + 20
    while server.poll() is None and time.monotonic() < deadline:
        try:
            with redis.Redis("127.0.0.1", port) as client:
                if client.info("server")["process_id"] == server.pid:
                    return
        except redis.ConnectionError:
            time.sleep(0.02)
    raise RuntimeError(f"redis-server did not start on port {port}")
