"""Prints the seconds that `arpent:segment` takes in QGIS: in_qgis.py PLUGIN.zip IMAGE."""

import importlib
import os
import sys
import zipfile
from timeit import repeat

os.environ["QT_QPA_PLATFORM"] = "offscreen"
zipfile.ZipFile(sys.argv[1]).extractall("plugins")
sys.path += ["plugins", "/usr/share/qgis/python/plugins"]

importlib.import_module("qgis.testing").start_app(cleanup=False)
importlib.import_module("processing.core.Processing").Processing.initialize()
plugin = importlib.import_module("arpent_qgis").classFactory(None)
plugin.initProcessing()
processing = importlib.import_module("processing")
options = {"INPUT": sys.argv[2], "OUTPUT": os.path.abspath("from_qgis.tif")}
print(min(repeat(lambda: processing.run("arpent:segment", options), number=1)), flush=True)
# PyQGIS may crash as Python takes it apart.
os._exit(0)
