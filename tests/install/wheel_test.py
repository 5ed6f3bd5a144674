"""The wheels of a release: what they hold, where pip takes them, and how they then work."""

import base64
import csv
import hashlib
import json
import os
import shutil
import zipfile
from email import message_from_bytes

import pytest

DIVERGING = '{"loss": 0.5}\n{"loss": 0.25}\n{"loss": NaN}\n'

EMULATORS = {
    "amd64": ["qemu-x86_64"],
    "arm64": ["qemu-aarch64", "-cpu", "cortex-a53"],
    "armv6": ["qemu-arm", "-cpu", "arm1176"],
}

# What pip calls a system, and the binary that it must get.
PLATFORMS = {
    "manylinux2014_x86_64": "amd64",
    "manylinux_2_17_x86_64": "amd64",
    "musllinux_1_1_x86_64": "amd64",
    "manylinux2014_aarch64": "arm64",
    "manylinux_2_17_aarch64": "arm64",
    "musllinux_1_1_aarch64": "arm64",
    "linux_armv6l": "armv6",
    "manylinux2014_armv7l": "armv6",
    "manylinux_2_17_armv7l": "armv6",
    "musllinux_1_1_armv7l": "armv6",
}


@pytest.fixture
def wheels(release, stranger):
    """The arguments with which pip chooses among them."""
    for each in release.glob("*.whl"):
        stranger.receive(each)
    return ["--find-links", stranger.home, "--only-binary=:all:", "tailboard"]


def test_each_wheel_lists_its_files_and_tags_and_carries_every_licence(must, release, program):
    (notices,) = {each.read_bytes() for each in release.glob("*/share/doc/tailboard/NOTICES")}
    paths = list(release.glob("*.whl"))
    assert len(paths) == len(EMULATORS)

    for path in paths:
        name, version, _, _, tags = path.stem.split("-")
        with zipfile.ZipFile(path) as archive:
            files = {each: archive.read(each) for each in archive.namelist()}
        info = f"{name}-{version}.dist-info"

        record = list(csv.reader(files.pop(f"{info}/RECORD").decode().splitlines()))
        assert record.pop() == [f"{info}/RECORD", "", ""]
        assert [row[0] for row in record] == list(files)
        for file, digest, size in record:
            wanted = base64.urlsafe_b64encode(hashlib.sha256(files[file]).digest()).decode()
            assert (digest, int(size)) == (f"sha256={wanted.rstrip('=')}", len(files[file]))

        described = message_from_bytes(files[f"{info}/WHEEL"])
        assert described.get_all("Tag") == [f"py3-none-{each}" for each in tags.split(".")]
        metadata = message_from_bytes(files[f"{info}/METADATA"])
        assert (metadata["Name"], metadata.get_all("Requires-Dist")) == ("tailboard", ["numpy"])
        assert must(program, "--version") == f"tailboard {metadata['Version']}\n"
        assert files[f"{info}/licenses/NOTICES"] == notices
        assert "tailboard/py.typed" in files
        assert path.name in (release / "SHA256SUMS").read_text()


@pytest.mark.parametrize(("system", "arch"), PLATFORMS.items())
def test_pip_gives_each_system_a_binary_that_runs_there(system, arch, release, stranger, wheels):
    options = ["--no-deps", "--target", "site", "--python-version", "3.9", "--platform", system]
    stranger.pip("install", *options, *wheels)

    program = stranger.home / "site/bin/tailboard"
    (wanted,) = release.glob(f"*-linux-{arch}/bin/tailboard")
    assert program.read_bytes() == wanted.read_bytes()
    stranger.must(*EMULATORS[arch], program, "record", "logs/a", input=DIVERGING)
    verdict = stranger.run(*EMULATORS[arch], program, "check", "logs")
    assert (verdict.returncode, verdict.stdout.split(",")[0]) == (1, "a: diverged")


@pytest.mark.parametrize("system", ["macosx_14_0_arm64", "win_amd64", "manylinux2014_i686"])
def test_pip_gives_other_systems_no_wheel(system, stranger, wheels):
    options = ["--no-deps", "--target", "site", "--platform", system]
    assert "No matching distribution" in stranger.try_pip("install", *options, *wheels).stderr


def test_the_command_is_the_binary_itself_and_uninstalling_leaves_nothing(
    program, stranger, wheels
):
    before = set(stranger.venv.rglob("*"))
    stranger.pip("install", *wheels)

    assert stranger.command.read_bytes() == program.read_bytes()
    assert stranger.recorder().is_relative_to(stranger.venv)
    activated = '. "$0/bin/activate" && tailboard get logs /api/scalars'
    scalars = json.loads(stranger.must("sh", "-c", activated, stranger.venv))
    assert scalars["series"][0]["points"]["value"] == [1]

    stranger.pip("uninstall", "--yes", "tailboard")
    assert set(stranger.venv.rglob("*")) - before == set()


def test_python_runs_the_program_with_its_input_status_and_signals(stranger, wheels):
    stranger.pip("install", *wheels)
    module = [stranger.python, "-m", "tailboard"]

    stranger.must(*module, "record", "logs/a", input=DIVERGING)
    verdict = stranger.run(*module, "check", "logs")
    assert (verdict.returncode, verdict.stdout.split(",")[0]) == (1, "a: diverged")

    ignored = ["grep", "SigIgn", "/proc/self/status"]
    assert stranger.must(*module, *ignored[1:], TAILBOARD="grep") == stranger.must(*ignored)

    absent = stranger.run(*module, TAILBOARD="absent")
    assert absent.returncode == 127
    assert absent.stderr.startswith("tailboard: cannot find the tailboard program as 'absent'")


def test_a_writer_finds_the_program_of_a_user_install(stranger, wheels):
    stranger.pip("install", "--user", *wheels)

    assert stranger.recorder().is_relative_to(stranger.home / ".local")
    command = stranger.home / ".local/bin/tailboard"
    assert '"x"' in stranger.must(command, "get", "logs", "/api/tags")


def test_a_writer_finds_the_program_in_a_target_that_had_commands_already(stranger, wheels):
    site = stranger.home / "site"
    stranger.must("mkdir", "-p", site / "bin")
    stranger.pip("install", "--no-deps", "--target", site, *wheels)

    assert stranger.recorder(PYTHONPATH=site).is_relative_to(site)


def test_the_order_is_argument_variable_own_program_and_path(program, stranger, wheels):
    stranger.pip("install", *wheels)
    on_path = stranger.receive(program)
    by_variable = shutil.copy(on_path, stranger.home / "by-variable")
    by_argument = shutil.copy(on_path, stranger.home / "by-argument")
    path = {"PATH": stranger.home}

    assert stranger.recorder(BINARY=by_argument, TAILBOARD=by_variable, **path) == by_argument
    assert stranger.recorder(TAILBOARD=by_variable, **path) == by_variable
    own = stranger.recorder(**path)
    assert own.is_relative_to(stranger.venv)
    os.remove(own)
    assert stranger.recorder(**path) == on_path
