"""The hooks by which pip builds the package (PEP 517 and PEP 660).

They use only the standard library, so that a build downloads no Python package, and `make wheel`
needs none installed.
"""

from __future__ import annotations

import io
import tarfile
from pathlib import Path

import project
import wheel_file
from program_build import program_for_wheel

# What `make wheel-contents` reads. Only a release's source archive has bundled/.
SOURCE_FILES = ["LICENSE", "Makefile", "pyproject.toml"]
SOURCE_FOLDERS = ["bundled", "packaging", "proto", "python", "scripts", "server", "web"]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return wheel_file.write(Path(wheel_directory), program_for_wheel()).name


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return wheel_file.write(Path(wheel_directory), program_for_wheel(), editable=True).name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    """Lets pip resolve the dependencies without waiting for a compiler."""
    folder = Path(metadata_directory, wheel_file.DIST_INFO)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_text(project.METADATA, "utf-8")
    return folder.name


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    if project.has_program_sources():
        top = project.ROOT
        files = [top / name for name in SOURCE_FILES]
        files += [each for name in SOURCE_FOLDERS for each in project.files_below(top / name)]
    else:
        top = project.PYTHON
        files = [top / "pyproject.toml"]
        files += [*project.files_below(top / "backend"), *project.files_below(project.PACKAGE)]

    metadata = project.METADATA.encode()
    entry = tarfile.TarInfo(f"{project.NAME}/PKG-INFO")
    entry.size = len(metadata)

    path = Path(sdist_directory, f"{project.NAME}.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        archive.addfile(entry, io.BytesIO(metadata))
        for each in files:
            archive.add(each, f"{project.NAME}/{each.relative_to(top).as_posix()}")
    return path.name
