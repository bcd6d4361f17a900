#!/usr/bin/env python3
"""Writes the plugin's ZIP, for Plugins > Install from ZIP in QGIS, and prints its path."""

from __future__ import annotations

import argparse
import platform
import re
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def contents(version: str, library: Path | None) -> dict[str, bytes]:
    """The files of the plugin's folder, by their paths in it."""
    own = (ROOT / "qgis_plugin/arpent_qgis").iterdir()
    files = {path.name: path.read_bytes() for path in own if path.is_file()}
    files["metadata.txt"] = files["metadata.txt"].replace(b"@VERSION@", version.encode())
    for path in [*(ROOT / "python/arpent").glob("*.py"), *ROOT.glob("LICENSE*")]:
        files[f"arpent/{path.name}"] = path.read_bytes()
    if library:
        files["arpent/libarpent.so"] = library.read_bytes()
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "library",
        nargs="?",
        type=Path,
        help="the libarpent.so to carry; without it, the plugin uses an installed one",
    )
    parser.add_argument("--into", type=Path, default=ROOT / "dist", help="default: dist")
    args = parser.parse_args()
    if args.library and not args.library.is_file():
        parser.error(f"{args.library} does not exist; build it with: cargo build --release")

    version = re.findall(r'^version = "(.+)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[0]
    system = f"{platform.system().lower()}-{platform.machine()}" if args.library else "any"
    target = args.into / f"arpent-qgis-{version}-{system}.zip"
    args.into.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(contents(version, args.library).items()):
            # With ZipInfo's fixed date, the same files give the same ZIP.
            entry = zipfile.ZipInfo(f"arpent_qgis/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    print(target)


if __name__ == "__main__":
    main()
