"""Terrain, hydrology, clustering and land parcels."""

from __future__ import annotations

from collections.abc import Iterator

import numpy
import whitebox_workflows
from harness import ARPENT, DATA, OUT, TILE, WORK, Row, best, dem, empty, grass, process, run
from sklearn.cluster import KMeans

import arpent

TERRA = """
suppressMessages(library(terra))
indices <- c("slope", "aspect", "TPI", "roughness")
cat(system.time(terrain(rast(commandArgs(TRUE)), indices, filename = "indices.tif",
                        gdal = c("COMPRESS=NONE", "TILED=YES", "INTERLEAVE=BAND")))[["elapsed"]])
"""


def slope() -> Iterator[Row]:
    ours = process(ARPENT, "terrain", dem(), "--index slope -o slope.tif")
    theirs = process("gdaldem slope -co TILED=YES", dem(), "slope.tif")
    copy = process("gdal_translate -co TILED=YES", dem(), "copy.tif")
    yield Row("Slope of DEM, file", ours, "`gdaldem`", theirs, 2, f"a plain copy {copy:.2f} s")

    ours = process(ARPENT, "terrain", dem(), "--index slope,aspect,tpi,roughness -o four.tif")
    (WORK / "terra.R").write_text(TERRA)
    theirs = process("Rscript", WORK / "terra.R", dem())
    empty()
    seconds = float(run("Rscript", WORK / "terra.R", dem()).split()[-1])
    loaded = f"{seconds:.2f} s once R has loaded terra"
    yield Row("Slope, aspect, TPI, roughness, file", ours, "terra", theirs, 8, loaded)


def hydrology() -> Iterator[Row]:
    tools = whitebox_workflows.WbEnvironment()
    heights, file = tools.read_raster(str(dem())), arpent.Raster.open(dem())
    buffer = arpent.Raster.from_array(file.read(), file.transform, nodata=file.nodata)

    def whitebox() -> None:
        filled = tools.hydrology.depressions_storage.fill_depressions(dem=heights)
        pointer = tools.hydrology.flow_routing.d8_pointer(dem=filled)
        tools.hydrology.flow_routing.d8_flow_accum(
            input=pointer, out_type="cells", input_is_pointer=True
        )

    ours = best(lambda: arpent.flow(buffer, direction=True, accumulation=True))
    yield Row("Fill, D8 and accumulation, memory", ours, "Whitebox", best(whitebox), 2)

    ours = process(ARPENT, "catchments", dem(), "--half -o halves.tif")
    theirs = grass(dem(), "r.watershed elevation=dem threshold=1000 half_basin=halves")
    yield Row("Half-basins, file", ours, "`r.watershed`", theirs, 2)


def geomorphons() -> Iterator[Row]:
    # Whole metres give many ties, so this DEM is the hard case for agreement.
    small = DATA / "dem/bigtujunga/dem.tif"
    grass(small, "r.geomorphon elevation=dem forms=forms search=20 flat=1", export="forms")
    same = arpent.Raster.open(OUT / "forms.tif").read() == arpent.geomorphons(small).output.read()
    agreement = f"{same[..., 20:-20, 20:-20].mean():.3%} of a 30 m DEM's interior as GRASS"

    tools = whitebox_workflows.WbEnvironment()
    heights = tools.read_raster(str(dem()))
    theirs = best(
        lambda: tools.terrain.landform_indices.geomorphons(input=heights, search_distance=20)
    )
    ours = process(ARPENT, "geomorphons", dem(), "--search 20 -o forms.tif")
    yield Row("Geomorphons, file", ours, "Whitebox, memory", theirs, 15, agreement)


def kmeans() -> Iterator[Row]:
    indices = arpent.terrain(DATA / "dem/bigtujunga/dem.tif", index="elevation,slope,tpi,twi")
    cells = indices.output.read().reshape(4, -1).T
    sample = cells[numpy.random.default_rng(1).choice(len(cells), 1000, replace=False)]
    sample = ((sample - sample.mean(0)) / sample.std(0)).astype("float64")
    as_raster = sample.T.reshape(4, 1, 1000)
    ours = best(lambda: arpent.cluster(as_raster, classes="3..100", starts=500))
    # Every seventh k stands for the seven around it.
    fits = [KMeans(k, n_init=500, max_iter=500, random_state=1) for k in range(6, 101, 7)]
    theirs = 7 * best(lambda: [fit.fit(sample) for fit in fits], runs=1)
    yield Row("k-means, 1,000 × 4, 500 starts, k = 3..100, memory", ours, "scikit-learn", theirs, 4)


def land_parcels() -> Iterator[Row]:
    ours = process(ARPENT, "land-parcels", TILE, "-o parcels.tif --types types.tif")
    theirs = grass(TILE, "r.watershed elevation=dem threshold=1000 half_basin=halves")
    yield Row("Land parcels of the 3600² tile, to rasters", ours, "`r.watershed`", theirs, 1)
