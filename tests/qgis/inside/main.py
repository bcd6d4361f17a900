"""Starts QGIS, runs the checks named as arguments, and writes failures.json.

Each check gets an empty project, and an empty working folder.
"""

import faulthandler
import importlib
import json
import os
import sys
import tempfile
import traceback
from pathlib import Path

from qgis.core import QgsProject
from qgis.testing import start_app

start_app()
importlib.import_module("processing.core.Processing").Processing.initialize()
plugin = importlib.import_module("arpent_qgis").classFactory(None)
plugin.initGui()

home, failures = Path.cwd(), {}
for check in sys.argv[1:]:
    module, name = check.split(".")
    os.chdir(tempfile.mkdtemp(dir=home / "profiles"))
    # A message box would wait for ever.
    faulthandler.dump_traceback_later(300, exit=True)
    try:
        getattr(importlib.import_module(module), name)()
        failures[check] = ""
    except Exception as error:
        frames = error.__traceback__.tb_next
        told = traceback.TracebackException(type(error), error, frames, capture_locals=True)
        failures[check] = "".join(told.format())
    QgsProject.instance().clear()
plugin.unload()
(home / "failures.json").write_text(json.dumps(failures))
# PyQGIS may crash as Python takes it apart, whatever the plugins.
os._exit(0)
