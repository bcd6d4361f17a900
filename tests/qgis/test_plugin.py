"""Installs one ZIP in each QGIS, and reports on the checks in `inside/`, which run there.

QGIS has a Python of its own and is slow to start, so each runs all the checks in one process.
"""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

INSIDE = Path(__file__).with_name("inside")
ROOT = INSIDE.parents[2]
BUILD = Path(os.environ.get("ARPENT_BUILD", ROOT / "target/release")).resolve()
LANDSAT = ROOT / "examples/data/landsat.tif"
CHECKS = [
    f"{path.stem}.{name}"
    for path in sorted(INSIDE.glob("check_*.py"))
    for name in re.findall(r"^def ([a-z]\w+)", path.read_text(), re.MULTILINE)
]


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    script, into = ROOT / "qgis_plugin/package.py", tmp_path_factory.mktemp("dist")
    words = [sys.executable, script, BUILD / "libarpent.so", "--into", into]
    return Path(subprocess.check_output(words, text=True).strip())


def install(archive, home, prefix):
    """The environment of a QGIS whose new profile has the plugin switched on."""
    profile = home / "profiles/default"
    with zipfile.ZipFile(archive) as files:
        files.extractall(profile / "python/plugins")
    (profile / "QGIS").mkdir()
    (profile / "QGIS/QGIS3.ini").write_text("[PythonPlugins]\narpent_qgis=true\n")
    folders = ["share/qgis/python", "share/qgis/python/plugins"]
    paths = [profile / "python/plugins", *(prefix / folder for folder in folders)]
    return {
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "HOME": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        "PROJ_DATA": str(prefix / "share/proj"),
        "GDAL_DATA": str(prefix / "share/gdal"),
        "QGIS_PREFIX_PATH": str(prefix),
        "QGIS_CUSTOM_CONFIG_PATH": str(home),
        "QT_QPA_PLATFORM": "offscreen",
        "ARPENT_BUILD": str(BUILD),
    }


def prefix_of(qgis):
    if qgis == "system":
        return Path("/usr")
    if not os.environ.get("ARPENT_CONDA_QGIS"):
        pytest.skip("ARPENT_CONDA_QGIS does not name a conda-forge environment with QGIS")
    return Path(os.environ["ARPENT_CONDA_QGIS"])


@pytest.fixture(scope="session", params=["system", "conda"])
def failures(request, archive, tmp_path_factory):
    """The traceback of each check in one QGIS, or "" where it passed."""
    prefix, home = prefix_of(request.param), tmp_path_factory.mktemp(request.param)
    words = [prefix / "bin/python3", "-X", "faulthandler", INSIDE / "main.py", *CHECKS]
    subprocess.run(words, env=install(archive, home, prefix), cwd=home, check=True, timeout=900)
    return json.loads((home / "failures.json").read_text())


@pytest.mark.parametrize("check", CHECKS)
def test_in_pyqgis(failures, check):
    if failures[check]:
        pytest.fail(failures[check], pytrace=False)


def test_qgis_process_gives_the_command_lines_result(archive, tmp_path):
    prefix, objects = prefix_of("conda"), tmp_path / "objects.gpkg"
    words = [prefix / "bin/qgis_process", "--json", "run", "arpent:segment", "--"]
    words += [f"INPUT={LANDSAT}", f"INPUT={LANDSAT}", "SCALE=30,80", "MIN_SIZE=5", "RAW=true"]
    words += ["INDEX=ndvi", "BANDS=red=3,nir=4", f"POLYGONS={objects}"]
    output = subprocess.check_output(words, env=install(archive, tmp_path, prefix), timeout=300)
    results = json.loads(output)["results"]

    words = [BUILD / "arpent", "segment", LANDSAT, LANDSAT, "--scale=30,80", "--min-size=5"]
    words += ["--raw", "--index=ndvi", "--bands=red=3,nir=4", "-o", tmp_path / "a.tif", "--json"]
    expected = json.loads(subprocess.check_output(words))
    assert json.loads(results["SUMMARY"])["levels"] == expected["levels"]
    assert results["POLYGONS"] == f"{objects}|layername=objects"
    listing = subprocess.check_output(["ogrinfo", "-so", objects, "objects"], text=True)
    assert f"Feature Count: {expected['objects']}\n" in listing


def test_the_zip_has_one_folder_and_the_crates_version(archive):
    version = subprocess.check_output([BUILD / "arpent", "--version"], text=True).split()[-1]
    assert archive.name.startswith(f"arpent-qgis-{version}-linux-")
    with zipfile.ZipFile(archive) as files:
        assert {name.split("/")[0] for name in files.namelist()} == {"arpent_qgis"}
        assert f"\nversion={version}\n" in files.read("arpent_qgis/metadata.txt").decode()
        assert b"GNU GENERAL PUBLIC LICENSE" in files.read("arpent_qgis/LICENSE")
