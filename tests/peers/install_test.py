"""pip installs the package, and it works from there."""

import os
import shutil
import sys
from importlib import metadata
from pathlib import Path

import recorded


def test_pip_installs_a_typed_package_that_needs_only_numpy(tmp_path):
    # pip builds in the source folder, so it gets a copy.
    source = shutil.copytree(Path(__file__).parents[2] / "python", tmp_path / "source")
    site = tmp_path / "site"
    offline = ["--no-index", "--no-build-isolation", "--no-deps"]
    result = recorded.run(sys.executable, "-m", "pip", "install", *offline, "-t", site, source)
    assert result.returncode == 0, result.stderr

    (installed,) = metadata.distributions(path=[str(site)])
    assert (installed.name, installed.requires) == ("tailboard", ["numpy"])
    assert (site / "tailboard" / "py.typed").exists()

    script = """
        import sys, tailboard
        with tailboard.Writer(sys.argv[1]) as writer:
            writer.add_scalar("x", 1)
        assert not {"torch", "keras", "tensorflow"} & set(sys.modules)
        print(tailboard.torch.watch.__code__.co_filename)
    """
    environment = {**os.environ, "PYTHONPATH": str(site)}
    result = recorded.run_python(script, tmp_path / "logs", env=environment)
    assert result.stdout.strip() == str(site / "tailboard" / "torch.py"), result.stderr
    assert recorded.scalars(tmp_path / "logs", "x") == [(0, 1)]
