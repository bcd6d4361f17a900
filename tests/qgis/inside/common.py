"""What the checks share."""

import json
import os
import subprocess
from pathlib import Path

import processing
from osgeo import gdal
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)

DATA = Path(__file__).resolve().parents[3] / "examples/data"
LANDSAT, DEM = str(DATA / "landsat.tif"), str(DATA / "dem.tif")
TEMPORARY = "TEMPORARY_OUTPUT"


class Feedback(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, line):
        self.lines.append(line)

    pushWarning = pushInfo


def here(name):
    return os.path.abspath(name)


def segment(feedback=None, **parameters):
    return processing.run("arpent:segment", {"INPUT": LANDSAT, **parameters}, feedback=feedback)


def refusal(**parameters):
    try:
        segment(**parameters)
    except QgsProcessingException as error:
        return str(error)
    raise AssertionError("it ran")


def command(*words):
    """The command line's summary."""
    program = Path(os.environ["ARPENT_BUILD"]) / "arpent"
    # It loads the system's GDAL, which must not be given the data files of another.
    return json.loads(subprocess.check_output([program, *words, "--json", "--quiet"], env={}))


def cells(path):
    return gdal.Open(path).ReadAsArray()


def in_project(layer):
    assert layer.isValid()
    return QgsProject.instance().addMapLayer(layer)


def squares():
    """A memory layer with squares of 10, 20 and 30 of Landsat's cells a side, all with fid 7."""
    layer = QgsVectorLayer("Polygon?crs=EPSG:3358&field=side:int&field=fid:int", "Plots", "memory")
    for side in (10, 20, 30):
        left, top = 630534 + 28.5 * 10 * side, 228114 - 28.5 * 200
        feature = QgsFeature(layer.fields())
        box = QgsRectangle(left, top - 28.5 * side, left + 28.5 * side, top)
        feature.setGeometry(QgsGeometry.fromRect(box))
        feature.setAttributes([side, 7])
        layer.dataProvider().addFeature(feature)
    return in_project(layer)
