"""The release that RELEASE names, and sources made from it."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from stranger import HANG_S, Stranger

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


@pytest.fixture(scope="session")
def arch(must):
    """This machine's, as a release names it."""
    return must("dpkg", "--print-architecture").strip().replace("armhf", "armv6")


@pytest.fixture(scope="session")
def program(release, arch):
    """The static binary for this machine."""
    (binary,) = release.glob(f"*-linux-{arch}/bin/tailboard")
    return binary


@pytest.fixture(scope="session")
def source_archive(release):
    (archive,) = [each for each in release.glob("*.tar.gz") if "-linux-" not in each.name]
    return archive


@pytest.fixture
def source(must, source_archive, tmp_path):
    """The source archive, unpacked."""
    must("tar", "-xf", source_archive, "-C", tmp_path)
    return tmp_path / source_archive.name.removesuffix(".tar.gz")


@pytest.fixture
def stranger():
    # Only its owner can enter pytest's own temporary folder.
    with tempfile.TemporaryDirectory(prefix="tailboard-") as home:
        yield Stranger(Path(home).resolve())


@pytest.fixture
def git_url(must, source):
    """A repository of the files as they are now, committed here or not."""
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    must("git", "init", source)
    must("git", "add", "--all", cwd=source)
    must("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=source)
    return source.as_uri()
