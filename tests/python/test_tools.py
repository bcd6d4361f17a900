"""Tools as functions, against the command line."""

import inspect
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arpent


def test_files_give_the_command_lines_result(tmp_path, landsat, command, cells_of):
    theirs, ours = tmp_path / "theirs.tif", tmp_path / "nôtre carte.tif"
    words = ["--scale", "20,60", "--min-size", "4", "--index", "ndvi", "--bands", "red=3,nir=4"]
    summary = command("segment", landsat, "-o", theirs, *words, "--extent=633e3,218e3,640e3,225e3")
    result = arpent.segment(
        landsat,
        output=ours,
        scale=np.array([20, 60]),
        min_size=4,
        index="ndvi",
        bands={"red": 3, "nir": 4},
        extent=(633e3, 218e3, 640e3, 225e3),
    )
    assert result.summary == {**summary, "outputs": {"output": [str(ours)]}}
    assert np.array_equal(cells_of(ours, "uint32"), cells_of(theirs, "uint32"))
    assert np.array_equal(result.output, cells_of(theirs, "uint32"))
    assert result.output.band_names == ["scale 20", "scale 60"]
    assert [line[:8] for line in result.messages[-2:]] == ["Scale 20", "Scale 60"]


def test_an_array_gives_the_command_lines_result(tmp_path, landsat, command, cells_of):
    command("segment", landsat, "-o", tmp_path / "labels.tif")
    transform = (630534, 28.5, 0, 228114, 0, -28.5)
    image = arpent.Raster.from_array(cells_of(landsat, "uint8"), transform, "EPSG:3358", nodata=0)
    labels = arpent.segment(image).output
    expected = cells_of(tmp_path / "labels.tif", "uint32")[0]
    assert np.array_equal(labels, expected)
    assert np.array_equal(labels.read(window=(200, 100, 30, 20)), expected[100:120, 200:230])
    assert (labels.transform, labels.dtype, labels.nodata) == (transform, "uint32", 0)
    assert "North Carolina" in labels.crs


def test_kept_layers_hold_what_the_command_line_writes(tmp_path, landsat, command):
    command("segment", landsat, "--scale", "40,90", "--polygons", tmp_path / "objects.gpkg")
    fine, coarse = arpent.segment(landsat, scale=[40, 90], polygons=True).levels("polygons")
    with sqlite3.connect(tmp_path / "objects.gpkg") as file:
        rows = file.execute(f"select {', '.join(fine)} from objects").fetchall()
        shapes = [blob for (blob,) in file.execute("select geom from objects_level2")]
    assert list(zip(*dict(fine).values())) == rows
    assert set(fine["parent"]) == set(coarse["id"])
    assert len(coarse.geometries()) == len(shapes)
    assert all(blob.endswith(wkb) for blob, wkb in zip(shapes, coarse.geometries()))


def test_outputs_feed_other_tools_and_can_be_written(tmp_path, quarters, cells_of):
    first = arpent.segment(quarters, output=True, polygons=True)
    for objects in (first.output, first.polygons):
        merged = arpent.merge_similar(objects, quarters, difference=1000)
        assert merged.summary["objects"] == 1
    first.output.write(tmp_path / "labels.tif", co={"COMPRESS": "LZW"})
    assert np.array_equal(cells_of(tmp_path / "labels.tif", "uint32")[0], first.output)
    first.polygons.write(tmp_path / "objects.csv")
    assert len((tmp_path / "objects.csv").read_text().splitlines()) == 5


@pytest.mark.parametrize("tool", arpent.describe()["tools"], ids=lambda tool: tool["name"])
def test_every_tool_has_a_signature_and_a_docstring(tool):
    function = getattr(arpent, tool["name"].replace("-", "_"))
    names = [option["name"] for option in tool["options"]]
    assert set(inspect.signature(function).parameters) == {*names, "on_progress", "on_message"}
    assert all(f"\n{name} : " in function.__doc__ for name in names)
    assert function.__name__ in dir(arpent)


def test_signatures_show_typed_defaults():
    assert str(inspect.signature(arpent.segment)).startswith("(input, *, scale=30.0, shape=0.1,")


def test_failures_are_typed_and_speak_python(tmp_path, quarters):
    with pytest.raises(arpent.UsageError, match="did you mean 'scale'"):
        arpent.segment(quarters, scael=3)
    with pytest.raises(ValueError, match="^min_size must be at least 1"):
        arpent.segment(quarters, min_size=0)
    with pytest.raises(arpent.UsageError, match="NUL"):
        arpent.segment("a.tif\0b")
    with pytest.raises(TypeError, match="too many positional"):
        arpent.segment(quarters, 30)
    with pytest.raises(arpent.InputError, match="absent.tif"):
        arpent.segment(tmp_path / "absent.tif")
    (tmp_path / "old.tif").write_text("old")
    with pytest.raises(arpent.OutputError, match="pass overwrite=True"):
        arpent.segment(quarters, output=tmp_path / "old.tif")
    with pytest.raises(AttributeError, match="with True to keep it"):
        _ = arpent.segment(quarters).polygons


def test_the_library_is_found_beside_the_package_and_numpy_is_not_needed(tmp_path, landsat):
    environment = dict(os.environ, PYTHONPATH=str(tmp_path))
    built = environment.pop("ARPENT_LIBRARY")
    shutil.copytree(Path(arpent.__file__).parent, tmp_path / "arpent")
    (tmp_path / "arpent/libarpent.so").symlink_to(built)
    # Without `site`, only the standard library can be imported.
    script = f"import arpent; print(len(arpent.segment({str(landsat)!r}, polygons=True).polygons))"

    def run(**more):
        words = [sys.executable, "-S", "-c", script]
        return subprocess.run(words, env={**environment, **more}, capture_output=True, text=True)

    assert int(run().stdout) == arpent.segment(landsat).summary["objects"]
    assert "LibraryError: cannot load" in run(ARPENT_LIBRARY=str(tmp_path / "absent.so")).stderr
