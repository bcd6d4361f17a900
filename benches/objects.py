"""Segmentation and polygons."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy
from harness import (
    ARPENT,
    BUILD,
    DATA,
    ROOT,
    SCENE,
    WORK,
    Row,
    best,
    made,
    peak_megabytes,
    process,
    run,
)

import arpent

WHITEBOX = """
import sys, whitebox_workflows
tools = whitebox_workflows.WbEnvironment()
bands = [tools.read_raster(path) for path in sys.argv[1:]]
tools.write_raster(tools.image_segmentation(bands), "labels.tif")
"""


def segment() -> Iterator[Row]:
    script = WORK / "whitebox.py"
    script.write_text(WHITEBOX)
    others = [DATA / "landcover/dubai/tile2_image.tif"]
    for name, image in [("scene", SCENE), *(("second scene", other) for other in others)]:
        bands = [made(f"{name} {n}.tif", f"gdal_translate -b {n}", image) for n in (1, 2, 3)]
        call = [ARPENT, "segment", image, "-o labels.tif"]
        ours, theirs = process(*call), process(Path(sys.executable), script, *bands)
        peak = f"peak {peak_megabytes(*call):.0f} MB"
        yield Row(f"Segment {name}, file", ours, "Whitebox", theirs, 2, peak)


def uniform() -> Iterator[Row]:
    scene = arpent.Raster.open(SCENE).read()[:, :1900, :1900]
    specks = numpy.where(numpy.random.default_rng(1).random(scene.shape[1:]) < 0.02, scene, 9)

    def seconds(image: object) -> float:
        return best(lambda: arpent.segment(image, shape=0))

    ordinary = seconds(scene)
    for name, image in [("uniform", numpy.zeros_like(scene)), ("uniform with 2% specks", specks)]:
        yield Row(f"Segment {name}, shape 0, memory", seconds(image), "the scene", ordinary, 0.5)


def growth() -> Iterator[Row]:
    scene = arpent.Raster.open(SCENE).read()
    height, width = scene.shape[1:]
    large = numpy.pad(scene, [(0, 0), (0, height), (0, 4 * width)], "symmetric")
    small, big = (best(lambda: arpent.segment(image)) for image in (scene, large))  # noqa: B023
    yield Row("Segment ten scenes as one, memory", big, "one scene × 12", 12 * small, 1)


def polygonize() -> Iterator[Row]:
    labels = made("labels.tif", ARPENT, "segment --raw", SCENE, "-o")
    ours = process(ARPENT, "polygonize", labels, "--polygons objects.gpkg")
    theirs = process("gdal_polygonize.py", labels, "-f GPKG objects.gpkg")
    yield Row("Polygonize its objects, file", ours, "`gdal_polygonize`", theirs, 5)


def hosts() -> Iterator[Row]:
    """The same job through each interface, without the host's own start-up."""
    source, program = ROOT / "benches/segment_buffers.c", WORK / "segment_buffers"
    (WORK / "libarpent.so.0").unlink(missing_ok=True)
    (WORK / "libarpent.so.0").symlink_to(BUILD / "libarpent.so")
    run("cc -O2", source, "-I", ROOT / "include", BUILD / "libarpent.so", "-o", program)
    plugin = next(WORK.glob("arpent-qgis-*.zip"))
    for name, image in [("Landsat sample", ROOT / "examples/data/landsat.tif"), ("scene", SCENE)]:
        command = process(ARPENT, "segment", image, "-o labels.tif")
        output = WORK / "from_python.tif"
        times = {
            "C, memory": min(
                float(run(program, image, env={"LD_LIBRARY_PATH": str(WORK)})) for _ in range(5)
            ),
            "Python, file": best(lambda: arpent.segment(image, output=output, overwrite=True)),  # noqa: B023
            "QGIS, file": float(
                run("/usr/bin/python3", ROOT / "benches/in_qgis.py", plugin, image).split()[-1]
            ),
        }
        for host, seconds in times.items():
            yield Row(f"Segment {name} from {host}", seconds, "the command", command)
