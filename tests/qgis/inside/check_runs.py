"""Calls through `processing.run`."""

import json
import os
from pathlib import Path

import numpy as np
import processing
from common import LANDSAT, TEMPORARY, Feedback, cells, command, here, in_project, refusal, segment
from osgeo import gdal
from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProject,
    QgsProperty,
    QgsRasterLayer,
    QgsVectorLayer,
)


def the_result_is_the_command_lines():
    expected = command("segment", LANDSAT, "--scale=30,80", "--shape=0.3", "-o", "theirs.tif")
    results = segment(SCALE="30,80", SHAPE=0.3, OUTPUT=TEMPORARY, POLYGONS="memory:")
    assert np.array_equal(cells(results["OUTPUT"]), cells("theirs.tif"))
    assert results["OBJECTS"] == expected["objects"]
    assert json.loads(results["SUMMARY"])["levels"] == expected["levels"]
    counts = [QgsVectorLayer(path).featureCount() for path in results["POLYGONS_LEVELS"]]
    assert counts == [level["objects"] for level in expected["levels"]]


def the_library_comes_from_the_zip():
    segment(SCALE=100)
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    assert [path for path in mapped if "libarpent" in path][0].endswith("arpent/libarpent.so")
    assert len([path for path in mapped if "/libgdal.so" in path]) == 1


def images_come_as_one_or_a_list():
    bands = [here(f"é {band}.tif") for band in range(1, 7)]
    for band, path in enumerate(bands, 1):
        gdal.Translate(path, LANDSAT, bandList=[band])
    layer = in_project(QgsRasterLayer(bands[0], "Blue"))
    expected = cells(segment()["OUTPUT"])
    for given in ({"INPUT": bands}, {"INPUT": layer, "MORE_INPUT": bands[1:]}):
        assert np.array_equal(cells(segment(**given)["OUTPUT"]), expected)


def values_come_as_text_lists_or_expressions():
    scales = ["40, 90", [40, 90], QgsProperty.fromExpression("array(2 * 20, 90)")]
    roles = {"INDEX": ["ndvi", "ndwi"], "BANDS": "green=2,red=3,nir=4"}
    words = ["--scale=40,90", "--index=ndvi,ndwi", "--bands", roles["BANDS"], "-o", "theirs.tif"]
    command("segment", LANDSAT, *words)
    for scale in scales:
        path = segment(SCALE=scale, CO="COMPRESS=LZW | PREDICTOR=1", **roles)["OUTPUT"]
        assert np.array_equal(cells(path), cells("theirs.tif"))
        assert gdal.Open(path).GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") == "LZW"


def an_extent_in_any_crs_is_the_same_ground():
    path = segment(EXTENT="-78.72,-78.68,35.73,35.76 [EPSG:4326]")["OUTPUT"]
    corners = np.array(gdal.Info(path, format="json")["wgs84Extent"]["coordinates"][0])
    assert np.allclose(
        [corners.min(0), corners.max(0)], [[-78.72, 35.73], [-78.68, 35.76]], 0, 1e-3
    )


def progress_and_messages_reach_the_log():
    feedback, heard = Feedback(), []
    feedback.progressChanged.connect(heard.append)
    count = segment(feedback)["OBJECTS"]
    assert heard == sorted(heard) and heard[-1] == 100
    assert any(line.startswith(f"Scale 30: {count}") for line in map(_digits, feedback.lines))


def _digits(line):
    return line.replace(",", "")


def cancelling_leaves_nothing():
    feedback = Feedback()
    feedback.progressChanged.connect(lambda percent: percent and feedback.cancel())
    assert "Cancelled" in refusal(feedback=feedback, CELL=3, OUTPUT=here("labels.tif"))
    assert 0 < feedback.progress() < 100
    assert os.listdir() == []


def errors_name_options_as_the_dialog_does():
    message = refusal(SCALE="80,30")
    assert "“Scale” must rise" in message and "Traceback" not in message


def tools_chain_in_a_model():
    source, model = QgsProcessingModelChildParameterSource, QgsProcessingModelAlgorithm()
    first, second = map(QgsProcessingModelChildAlgorithm, ["arpent:segment", "arpent:polygonize"])
    first.setChildId("first")
    first.addParameterSources("INPUT", [source.fromStaticValue(LANDSAT)])
    second.setChildId("second")
    second.addParameterSources("INPUT", [source.fromChildOutput("first", "OUTPUT")])
    output = QgsProcessingModelOutput("Fields")
    output.setChildOutputName("POLYGONS")
    second.setModelOutputs({"Fields": output})
    model.addChildAlgorithm(first)
    model.addChildAlgorithm(second)
    model.updateDestinationParameters()
    (destination,) = model.destinationParameterDefinitions()
    processing.runAndLoadResults(model, {destination.name(): TEMPORARY})
    (layer,) = QgsProject.instance().mapLayersByName("Fields")
    assert layer.featureCount() == segment()["OBJECTS"]
