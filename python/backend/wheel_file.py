"""Writes a wheel. As a command, it packs a program that make has built, and prints the path."""

from __future__ import annotations

import argparse
import base64
import csv
import hashlib
import io
import os
import stat
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import platforms
import project

DIST_INFO = f"{project.NAME}.dist-info"
EARLIEST_ZIP_TIME_S = 315_532_800  # 1980

# pip puts the first copy on the PATH. The package runs the second, since nothing says reliably
# where the first went: `pip install --target` even drops it if the folder has a bin/ already.
COMMAND = f"{project.NAME}.data/scripts/tailboard"
OWN_PROGRAM = "tailboard.bin/tailboard"


class Program(NamedTuple):
    binary: Path
    notices: Path
    platforms: Sequence[str]


def write(folder: Path, program: Program | None, *, editable: bool = False) -> Path:
    """An editable wheel names the package's folder in place of holding its files."""
    tags = program.platforms if program else ["any"]
    files = {"tailboard.pth": os.fsencode(project.PYTHON) + b"\n"} if editable else _package()

    if program:
        files[COMMAND] = files[OWN_PROGRAM] = program.binary.read_bytes()
        files[f"{DIST_INFO}/licenses/NOTICES"] = program.notices.read_bytes()
    if project.has_program_sources():
        files[f"{DIST_INFO}/licenses/LICENSE"] = (project.ROOT / "LICENSE").read_bytes()
    files[f"{DIST_INFO}/METADATA"] = project.METADATA.encode()
    files[f"{DIST_INFO}/WHEEL"] = _describe(tags, is_pure=not program)
    files[f"{DIST_INFO}/RECORD"] = _record(files)

    path = folder / f"{project.NAME}-py3-none-{'.'.join(tags)}.whl"
    folder.mkdir(parents=True, exist_ok=True)
    _zip(path, files)
    return path


def _package() -> dict[str, bytes]:
    paths = project.files_below(project.PACKAGE)
    return {each.relative_to(project.PYTHON).as_posix(): each.read_bytes() for each in paths}


def _describe(tags: Sequence[str], *, is_pure: bool) -> bytes:
    lines = [
        "Wheel-Version: 1.0",
        f"Generator: tailboard ({project.VERSION})",
        f"Root-Is-Purelib: {'true' if is_pure else 'false'}",
        *(f"Tag: py3-none-{tag}" for tag in tags),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _record(files: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([f"{DIST_INFO}/RECORD", "", ""])
    return text.getvalue().encode()


def _zip(path: Path, files: dict[str, bytes]) -> None:
    time_s = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
    date = time.gmtime(max(time_s, EARLIEST_ZIP_TIME_S))[:6]

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, date)
            mode = 0o755 if name in (COMMAND, OWN_PROGRAM) else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("notices", type=Path, help="the licences of the code in the binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--static", choices=platforms.STATIC, help="a static binary's architecture")
    given = parser.parse_args()

    tags = platforms.STATIC[given.static] if given.static else [platforms.this_machine()]
    print(write(given.folder, Program(given.binary, given.notices, tags)))


if __name__ == "__main__":
    main()
