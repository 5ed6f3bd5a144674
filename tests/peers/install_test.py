"""An installed package loads a framework only when asked. tests/install has the ways to install."""

import os
import shutil
import sys
from pathlib import Path

import recorded


def test_the_installed_package_imports_pytorch_only_on_first_use(tmp_path):
    # Away from the program's sources nothing is compiled, and the program is that of TAILBOARD.
    source = shutil.copytree(Path(__file__).parents[2] / "python", tmp_path / "source")
    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps"]
    result = recorded.run(sys.executable, "-m", "pip", "install", *offline, "-t", site, source)
    assert result.returncode == 0, result.stderr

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
