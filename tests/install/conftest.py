"""The release that RELEASE names, and sources made from it."""

import os
import subprocess
from pathlib import Path

import pytest

HANG_S = 1800  # a whole build, on a slow machine

# The make that started the tests must not pass its variables on to those that they start.
for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BUILD", "PREFIX", "DESTDIR"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def must():
    """Runs a command that has to succeed, and returns its output."""

    def run(*command, **options):
        words = [str(each) for each in command]
        result = subprocess.run(words, capture_output=True, text=True, timeout=HANG_S, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def release():
    return Path(os.environ["RELEASE"]).resolve()


@pytest.fixture
def source(must, release, tmp_path):
    """The source archive, unpacked."""
    (archive,) = [each for each in release.glob("*.tar.gz") if "-linux-" not in each.name]
    must("tar", "-xf", archive, "-C", tmp_path)
    return tmp_path / archive.name.removesuffix(".tar.gz")


@pytest.fixture
def git_url(must, source):
    """A repository of the files as they are now, committed here or not."""
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    must("git", "init", source)
    must("git", "add", "--all", cwd=source)
    must("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=source)
    return source.as_uri()
