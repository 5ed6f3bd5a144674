"""pip builds the program from the sources, or says what is missing."""

import json
import shutil
import sysconfig
import zipfile

import pytest

from stranger import path_without_node

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
NO_COMPILER = {"CC": "absent-compiler"}


@pytest.fixture
def archive(source_archive, stranger):
    return stranger.receive(source_archive)


@pytest.fixture
def sources(archive, stranger):
    stranger.must("tar", "-xf", archive)
    return stranger.home / archive.name.removesuffix(".tar.gz")


@pytest.fixture
def repository(sources, stranger):
    """Git ignores the page that the archive has ready built, so a clone must build its own."""
    for command in (["init"], ["add", "--all"], ["commit", "-m", "Test"]):
        stranger.must(*GIT, *command, cwd=sources)
    return sources


@pytest.fixture
def program(program, stranger):
    """One that the user had already."""
    return stranger.receive(program)


def assert_has_its_own_program(stranger):
    assert stranger.recorder().is_relative_to(stranger.venv)
    assert stranger.command.read_bytes().startswith(b"\x7fELF")
    scalars = json.loads(stranger.must(stranger.command, "get", "logs", "/api/scalars"))
    assert scalars["series"][0]["points"]["value"] == [1]


def test_make_wheel_builds_one_for_this_machine_only_from_a_fresh_clone(repository, stranger):
    clone = stranger.home / "clone"
    stranger.must("git", "clone", repository, clone)
    stranger.must("make", "wheel", cwd=clone)
    assert stranger.must("git", "status", "--porcelain", cwd=clone) == ""

    (wheel,) = (clone / "build/dist").iterdir()
    assert wheel.stem.endswith("-py3-none-" + sysconfig.get_platform().replace("-", "_"))
    with zipfile.ZipFile(wheel) as files:
        (notices,) = [files.read(each) for each in files.namelist() if each.endswith("/NOTICES")]
    assert all(f"==== {each}".encode() in notices for each in ("tailboard", "preact", "entities"))

    stranger.pip("install", wheel)
    shutil.rmtree(clone)
    assert_has_its_own_program(stranger)


@pytest.mark.parametrize("fragment", ["", "#subdirectory=python"])
def test_a_git_url_builds_the_program(fragment, repository, stranger):
    stranger.pip("install", f"git+{repository.as_uri()}{fragment}")
    shutil.rmtree(repository)
    assert_has_its_own_program(stranger)


def test_the_source_archive_builds_the_program_without_node(archive, stranger):
    stranger.pip("install", archive, PATH=path_without_node(stranger.home / "path"))
    assert_has_its_own_program(stranger)


def test_the_python_folder_builds_the_program_editable_or_not(sources, stranger):
    before = set(stranger.venv.rglob("*"))
    changed = sources / "python/tailboard/changed.py"

    # Conda's compilers set BUILD.
    stranger.pip("install", "--editable", "./python", cwd=sources, BUILD="x86_64-conda-linux-gnu")
    changed.write_text("print('seen')")
    assert stranger.must(stranger.python, "-m", "tailboard.changed") == "seen\n"
    assert_has_its_own_program(stranger)
    stranger.pip("uninstall", "--yes", "tailboard")
    assert set(stranger.venv.rglob("*")) - before == set()

    stranger.pip("install", "./python", cwd=sources)
    shutil.rmtree(sources)
    shutil.rmtree(stranger.home / "logs")
    assert_has_its_own_program(stranger)


def test_the_backends_own_source_distribution_builds_the_program(sources, stranger):
    script = "import backend, sys; print(backend.build_sdist(sys.argv[1]))"
    options = {"cwd": sources / "python", "PYTHONPATH": "backend"}
    name = stranger.must(stranger.python, "-c", script, stranger.home / "out", **options).strip()
    shutil.rmtree(sources)

    stranger.pip("install", stranger.home / "out" / name)
    assert_has_its_own_program(stranger)


def test_with_no_compiler_and_no_program_it_says_what_is_missing(sources, stranger):
    result = stranger.try_pip("install", sources / "python", **NO_COMPILER)

    assert result.returncode != 0
    assert "gcc" in result.stderr and "TAILBOARD_WITHOUT_PROGRAM=1" in result.stderr
    assert not list(stranger.venv.rglob("tailboard*"))


def test_with_no_make_it_says_so(sources, stranger):
    result = stranger.try_pip("install", sources, PATH=stranger.home)
    assert result.returncode != 0 and "GNU make is missing" in result.stderr


@pytest.mark.parametrize("variable", ["TAILBOARD", "PATH"])
def test_with_no_compiler_the_package_installs_beside_a_program(
    variable, program, sources, stranger
):
    places = {"TAILBOARD": f"./{program.name}", "PATH": f"{program.parent}:/usr/bin:/bin"}
    place = {variable: places[variable]}
    stranger.pip("install", sources / "python", **NO_COMPILER, **place)

    assert not stranger.command.exists()
    assert stranger.recorder(**place) == program


def test_the_command_of_the_wheel_that_is_replaced_does_not_count_as_a_program(
    release, sources, stranger
):
    for each in release.glob("*.whl"):
        stranger.receive(each)
    stranger.pip("install", "--find-links", ".", "--only-binary=:all:", "tailboard")

    activated = f"{stranger.command.parent}:/usr/bin:/bin"
    result = stranger.try_pip("install", sources / "python", PATH=activated, **NO_COMPILER)
    assert result.returncode != 0 and "cannot be built" in result.stderr
    assert_has_its_own_program(stranger)


def test_a_wheel_without_the_program_suits_any_machine(program, sources, stranger):
    stranger.pip("wheel", "--no-deps", sources / "python", TAILBOARD_WITHOUT_PROGRAM="1")
    (wheel,) = stranger.home.glob("*-py3-none-any.whl")
    assert not (sources / "build").exists()

    stranger.pip("install", wheel)
    assert stranger.recorder(TAILBOARD=program) == program
