import subprocess
import sys

from tests.needs import ROOT

IMPORT_EVERYTHING = """
import importlib, pkgutil, sys, aggregator
for module in pkgutil.walk_packages(aggregator.__path__, "aggregator."):
    importlib.import_module(module.name)
print(*{name.partition(".")[0] for name in sys.modules})
"""


def test_the_library_loads_nothing_of_the_application():
    loaded = subprocess.check_output([sys.executable, "-c", IMPORT_EVERYTHING], cwd=ROOT, text=True)
    assert {"aggregator", "annotations", "django", "celery"} & set(loaded.split()) == {"aggregator"}
