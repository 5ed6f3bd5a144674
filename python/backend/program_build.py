"""Builds the program for a wheel that pip asks for, or decides that the wheel can go without."""

from __future__ import annotations

import filecmp
import os
import shutil
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import platforms
import project
from wheel_file import OWN_PROGRAM, Program

WITHOUT_PROGRAM = "TAILBOARD_WITHOUT_PROGRAM"

# A make that started pip must not pass its variables on.
MAKE_VARIABLES = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"}

OTHER_WAYS = f"""\
Mend that and install again, or take one of these ways, which need no compiler:
- Install a wheel that `make dist` built on another machine.
- Put a tailboard program, such as the static binary, on PATH or name it in TAILBOARD, and
  install again.
- Set {WITHOUT_PROGRAM}=1 to install only the Python package."""


class BuildError(Exception):
    """Its text says what is missing."""


def program_for_wheel() -> Program | None:
    """None if the user wants no program, or has one and cannot build another. Else it may exit."""
    if os.environ.get(WITHOUT_PROGRAM, "") not in ("", "0"):
        return None

    try:
        return _build()
    except BuildError as error:
        failure = f"The tailboard program cannot be built: {error}"

    existing = _existing_program()
    if not existing:
        sys.exit(f"\n{failure}\n{OTHER_WAYS}")
    print(f"{failure}\nInstalling only the Python package, to use {existing}.", file=sys.stderr)
    return None


def _build() -> Program:
    if not project.has_program_sources():
        raise BuildError(f"its sources are not beside {project.PYTHON}.")
    make = shutil.which("gmake") or shutil.which("make")
    if not make:
        raise BuildError("GNU make is missing. docs/building.md lists all that a build needs.")

    # BUILD is given because conda's compilers set it, to something else.
    command = [make, "--no-print-directory", "BUILD=build", "wheel-contents"]
    environment = {name: os.environ[name] for name in os.environ.keys() - MAKE_VARIABLES}
    if subprocess.run(command, cwd=project.ROOT, env=environment).returncode != 0:
        raise BuildError("make failed, and says why above.")

    built = project.ROOT / "build/wheel"
    return Program(built / "tailboard", built / "NOTICES", [platforms.this_machine()])


def _existing_program() -> str | None:
    """Not the command of an earlier wheel, which pip is about to remove."""

    name = os.environ.get("TAILBOARD") or "tailboard"

    # pip has changed the current folder, but PWD still names the user's.
    if os.sep in name:
        name = os.path.join(os.environ.get("PWD", ""), name)
    found = shutil.which(name)
    return None if not found or _came_with_a_wheel(found) else found


def _came_with_a_wheel(program: str) -> bool:
    for scripts, packages in [
        (sysconfig.get_path("scripts"), sysconfig.get_path("platlib")),
        (os.path.join(site.getuserbase(), "bin"), site.getusersitepackages()),
    ]:
        own = Path(packages, OWN_PROGRAM)
        if own.exists() and Path(program).parent.resolve() == Path(scripts).resolve():
            return filecmp.cmp(own, program, shallow=False)
    return False
