"""Real dialogs, off screen."""

import os

from common import LANDSAT, here, in_project, segment
from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.tools.dataobjects import createContext
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QEventLoop
from qgis.PyQt.QtWidgets import QTextEdit
from samples import SAMPLES

from arpent_qgis import arpent


def _dialog(name):
    return AlgorithmDialog(
        QgsApplication.processingRegistry().createAlgorithmById(f"arpent:{name}")
    )


def _log(dialog):
    return dialog.findChild(QTextEdit, "txtLog").toPlainText()


def _press_run(dialog):
    loop = QEventLoop()
    dialog.algorithmFinished.connect(loop.quit)
    values = dialog.createProcessingParameters()
    assert dialog.algorithm().checkParameterValues(values, createContext()) == (True, "")
    dialog.runAlgorithm()
    loop.exec()
    assert dialog.results(), _log(dialog)
    return dialog.results()


def every_tool_has_a_dialog_with_every_option():
    in_project(QgsRasterLayer(LANDSAT, "Scene"))
    for tool in arpent.describe()["tools"]:
        dialog = _dialog(tool["name"].replace("-", ""))
        algorithm = dialog.algorithm()
        for option in tool["options"]:
            name = option["name"].upper()
            parameter = algorithm.parameterDefinition(name)
            assert dialog.mainWidget().wrappers[name].wrappedWidget()
            assert not option["unit"] or parameter.description().endswith(f"({option['unit']})")
            assert bool(parameter.help()) >= bool(option["help"])
            assert not option["default"] or parameter.checkValueIsAcceptable(
                parameter.defaultValue()
            )
        assert "--" not in algorithm.shortHelpString()


def pressing_run_shows_outlines_over_the_image():
    in_project(QgsRasterLayer(LANDSAT, "Scene"))
    results = _press_run(_dialog("segment"))
    assert results["OBJECTS"] == segment()["OBJECTS"]
    nodes = QgsProject.instance().layerTreeRoot().children()
    shown = {node.name(): node.isVisible() for node in nodes}
    assert shown == {"Polygons": True, "Label raster": False, "Scene": True}


def every_sample_runs_from_its_dialog():
    for name, sample in SAMPLES.items():
        dialog = _dialog(name)
        endings = (".tif", ".csv", ".arpent")
        files = {key: here(value) for key, value in sample.items() if str(value).endswith(endings)}
        dialog.setParameters({**sample, **files})
        results = _press_run(dialog)
        assert "not correctly generated" not in _log(dialog)
        for output in dialog.algorithm().destinationParameterDefinitions():
            if output.createByDefault():
                assert os.path.exists(results[output.name()].split("|")[0])


def the_dialog_takes_a_geopackage_layer():
    dialog, target = _dialog("segment"), here("a.gpkg") + "|layername=fields"
    dialog.setParameters({"INPUT": LANDSAT, "POLYGONS": target})
    assert _press_run(dialog)["POLYGONS"] == target
    assert QgsProject.instance().mapLayersByName("fields")
