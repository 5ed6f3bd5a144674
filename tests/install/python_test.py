"""pip installs the Python package, and it works from there."""

import os
import shutil
import sys
from importlib import metadata

import pytest

import recorded

PIP = [sys.executable, "-m", "pip", "--isolated", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-build-isolation", "--no-deps"]


@pytest.fixture
def wheel(must, source, tmp_path):
    must(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source / "python")
    (built,) = tmp_path.glob("*-py3-none-any.whl")
    return built


@pytest.fixture
def repository(git_url):
    return f"git+{git_url}#subdirectory=python"


@pytest.mark.parametrize("origin", ["wheel", "repository"])
def test_pip_installs_a_typed_package_that_needs_only_numpy(
    origin, request, must, source, tmp_path
):
    site = tmp_path / "site"
    must(*PIP, "install", *OFFLINE, "--target", site, request.getfixturevalue(origin))
    shutil.rmtree(source)

    (installed,) = metadata.distributions(path=[str(site)])
    assert (installed.name, installed.requires) == ("tailboard", ["numpy"])
    assert must(recorded.BINARY, "--version") == f"tailboard {installed.version}\n"
    assert (site / "tailboard" / "py.typed").exists()

    # It finds the program as an installed one is found: on the PATH.
    script = """
        import tailboard
        with tailboard.Writer("logs") as writer:
            writer.add_scalar("x", 1)
        print(tailboard.__file__)
    """
    environment = {"PYTHONPATH": str(site), "PATH": os.path.dirname(recorded.BINARY)}
    result = recorded.run_python(script, cwd=tmp_path, env=environment)
    assert result.stdout.strip() == str(site / "tailboard" / "__init__.py"), result.stderr
    assert recorded.scalars(tmp_path / "logs", "x") == [(0, 1)]
