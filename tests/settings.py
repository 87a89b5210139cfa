"""The site's settings, with its state in a throwaway folder."""

import atexit
import os
import shutil
import tempfile

folder = os.environ["TALLYARD_DATA_DIR"] = tempfile.mkdtemp(prefix="tallyard-test-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)

from annotations.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Tests in this process perform their own jobs; no real site's worker may hear of them.
BROKER_URL = f"sqla+sqlite:///{folder}/broker.sqlite3"
