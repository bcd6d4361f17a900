"""Timing, and the inputs that the rows share."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ARPENT_BUILD", ROOT / "target/release")).resolve()
DATA = Path(os.environ.get("ARPENT_TEST_DATA", "")).resolve()
WORK = ROOT / "target/bench"
# Emptied before every timed process, so that none pays for replacing a file.
OUT = WORK / "out"

ARPENT = BUILD / "arpent"
SCENE = DATA / "landcover/dubai/tile1_image.tif"
TILE = DATA / "dem/los_angeles/dem.tif"


@dataclass
class Row:
    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    remark: str = ""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "" if self.target is None else f"{self.target:g}×"
        verdict += " MISSED" if self.target is not None and ratio < self.target else ""
        cells = [self.work, f"{self.ours:.2f} s", self.peer, f"{self.theirs:.2f} s"]
        return "| " + " | ".join([*cells, f"{ratio:.1f}×", verdict, self.remark]) + " |"


def best(work: Callable[[], object], runs: int = 5, before: Callable[[], object] = int) -> float:
    """The least of some wall times, which other load disturbs least. Slow work runs once."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 5:
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*words: object, env: dict[str, str] | None = None) -> str:
    """Runs a program in `OUT`. Text is split into words; paths are not."""
    split = [part for w in words for part in (shlex.split(w) if isinstance(w, str) else [str(w)])]
    done = subprocess.run(split, cwd=OUT, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{split}: {done.stderr}")
    return done.stdout


def empty() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def process(*words: object) -> float:
    """The time of a whole process, file to file."""
    return best(lambda: run(*words), before=empty)


def peak_megabytes(*words: object) -> float:
    empty()
    run("/usr/bin/time -f %M -o peak", *words)
    return int((OUT / "peak").read_text()) * 1024 / 1e6


@cache
def made(name: str, *words: object) -> Path:
    """A file that a program makes when given its path last."""
    (WORK / name).unlink(missing_ok=True)
    run(*words, WORK / name)
    return WORK / name


def dem() -> Path:
    return made("dem.tif", "gdalwarp -t_srs EPSG:32611 -tr 30 30 -r bilinear", TILE)


def grass(raster: Path, module: str, export: str = "") -> float:
    """The time of a GRASS module alone, on `raster` imported as `dem`."""
    empty()
    script = f"set -e; r.in.gdal input={shlex.quote(str(raster))} output=dem; g.region raster=dem\n"
    script += f"/usr/bin/time -f %e -o seconds {module}\n"
    script += f"r.out.gdal input={export} output={export}.tif\n" if export else ""
    (OUT / "job.sh").write_text(script)
    run("grass --tmp-location", raster, "--exec sh job.sh")
    return float((OUT / "seconds").read_text())
