"""A made-up tool with every kind of option, from its dialog to the library's door."""

from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import processing
from common import DEM, LANDSAT, here, squares
from osgeo import ogr
from processing.gui.AlgorithmDialog import AlgorithmDialog
from qgis.core import QgsApplication, QgsProcessingFeatureSourceDefinition, QgsProcessingOutputHtml

from arpent_qgis import arpent
from arpent_qgis.algorithm import Algorithm


def _tool():
    blank = {**arpent.describe("segment")["options"][-1], "default": None, "advanced": False}
    options = {
        "input": {"kind": "raster", "required": True, "positional": "DEM"},
        "layers": {"kind": "raster", "many": True},
        "points": {"kind": "layer"},
        "samples": {"kind": "table"},
        "labels": {"kind": "raster_or_layer"},
        "maps": {"kind": "raster_or_layer", "many": True},
        "field": {"kind": "field", "of": "labels"},
        "columns": {"kind": "field", "of": "samples", "many": True},
        "load_model": {"kind": "file", "extension": "model"},
        "method": {"kind": "choice", "choices": ["objects", "pixels"], "default": "pixels"},
        "model": {"kind": "choice", "choices": ["forest", "svm"]},
        "index": {"kind": "choice", "choices": ["a", "b", "c"], "many": True, "default": "a,c"},
        "set": {"kind": "choice", "choices": ["a", "b"], "many": True},
        "classes": {"kind": "text", "default": "3..100"},
        "threshold": {"kind": "integer", "many": True, "default": "500,1000"},
        "search": {"kind": "integer", "default": "0", "max": 2**32 - 1},
        "radius": {"kind": "number", "min": 0, "min_excluded": True},
        "half": {"kind": "flag"},
        "memory": {"kind": "memory"},
        "extent": {"kind": "extent"},
        "output": {"kind": "raster_output"},
        "streams": {"kind": "layer_output"},
        "table": {"kind": "table_output"},
        "report": {"kind": "file_output", "extension": "html"},
        "save_model": {"kind": "file_output", "extension": "model"},
    }
    declared = [{**blank, "name": name, **facts} for name, facts in options.items()]
    algorithm = Algorithm({**arpent.describe("segment"), "options": declared}).create()
    algorithm.setProvider(QgsApplication.processingRegistry().providerById("arpent"))
    return algorithm


def _received(values):
    """The options that reach the library when the dialog is filled with `values`."""
    dialog = AlgorithmDialog(_tool())
    dialog.setParameters(values)
    summary = {"outputs": {}, "streams": 3, "kappa": 0.5}
    with mock.patch.object(arpent, "run", return_value=SimpleNamespace(summary=summary)) as run:
        results = processing.run(_tool(), dialog.createProcessingParameters())
    assert results["KAPPA"] == 0.5 and results["STREAMS"] != 3
    return {name: value for name, value in run.call_args[0][1].items() if value != []}


def an_untouched_dialog_gives_the_defaults():
    options = _received({"INPUT": DEM})
    outputs = {name: Path(options.pop(name)).suffix for name in ("output", "table", "report")}
    assert outputs == {"output": ".tif", "table": ".gpkg", "report": ".html"}
    assert options.pop("streams").endswith(".gpkg")
    assert options == {
        "input": [DEM],
        "method": ["pixels"],
        "index": ["a", "c"],
        "classes": ["3..100"],
        "threshold": ["500,1000"],
        "search": [0],
        "half": False,
    }
    assert isinstance(_tool().outputDefinition("REPORT"), QgsProcessingOutputHtml)


def a_filled_dialog_gives_its_values():
    layer = squares()
    layer.selectByExpression("side > 10")
    Path("a.model").touch()
    Path("a.csv").write_text("x,y\n1,2\n")
    plain = {
        "layers": [LANDSAT, DEM],
        "maps": [LANDSAT],
        "samples": [here("a.csv")],
        "field": ["side"],
        "columns": ["x", "y"],
        "load_model": [here("a.model")],
        "model": ["svm"],
        "set": ["b"],
        "radius": [0.25],
        "memory": ["2G"],
    }
    lists = ("layers", "maps", "columns", "set")
    options = _received(
        {
            **{name.upper(): each if name in lists else each[0] for name, each in plain.items()},
            "INPUT": DEM,
            "LABELS": layer.id(),
            "POINTS": QgsProcessingFeatureSourceDefinition(layer.id(), True),
            "HALF": True,
            "EXTENT": "1,3,2,4 [EPSG:4326]",
            "TABLE": here("b.csv"),
            "SAVE_MODEL": here("b.model"),
        }
    )
    assert {name: options[name] for name in plain} == plain
    assert (options["half"], options["extent"]) == (True, [1, 2, 3, 4])
    assert (options["table"], options["save_model"]) == (here("b.csv"), here("b.model"))
    labels, points = ogr.Open(options["labels"][0]), ogr.Open(options["points"][0])
    assert [[row["side"] for row in file[0]] for file in (labels, points)] == [
        [10, 20, 30],
        [20, 30],
    ]
