"""However the program was installed, it does its job with its sources gone."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import recorded
from stranger import path_without_node

UNIT = "lib/systemd/system/tailboard.service"
INSTALLED = {
    "bin/tailboard",
    "share/man/man1/tailboard.1",
    "share/bash-completion/completions/tailboard",
    UNIT,
}
MAKE = ["make", f"-j{len(os.sched_getaffinity(0))}", "CFLAGS=-O0"]


def files_in(folder):
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if not each.is_dir()}


def assert_works(prefix, folder):
    """Records a run that diverges, and finds that in the terminal and through the server."""
    program = prefix / "bin/tailboard"
    options = {"cwd": folder, "env": {}, "text": True}
    lines = '{"loss": 0.5}\n{"loss": 0.25}\n{"loss": NaN}\n'

    assert recorded.run(program, "record", "logs/a", input=lines, **options).returncode == 0
    verdict = recorded.run(program, "check", "logs", **options)
    assert (verdict.returncode, verdict.stdout.split(",")[0]) == (1, "a: diverged")

    command = [program, "logs", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            url = server.stdout.readline().split()[-1]
            routes = ["", "app.js", "api/scalars"]
            fetch = build_opener(ProxyHandler({})).open
            page, script, scalars = [fetch(url + each, timeout=60).read() for each in routes]
        finally:
            server.terminate()

    assert b"app.js" in page and b"preact" in script
    assert json.loads(scalars)["series"][0]["points"]["value"] == [0.5, 0.25, "NaN"]


def test_the_source_archive_installs_without_node(must, source, tmp_path):
    environment = {**os.environ, "PATH": path_without_node(tmp_path / "path")}
    stage = tmp_path / "a stage's folder"
    places = [f"DESTDIR={stage}", "PREFIX=/opt/R&D 100%"]
    prefix = stage / "opt/R&D 100%"

    must(*MAKE, "install", *places, cwd=source, env=environment)
    shutil.rmtree(source / "build")
    shutil.rmtree(source / "bundled")
    assert files_in(prefix) == INSTALLED
    assert 'ExecStart="/opt/R&D 100%%/bin/tailboard" ' in (prefix / UNIT).read_text()
    assert_works(prefix, tmp_path)

    (prefix / "bin/other").touch()
    must("make", "uninstall", *places, cwd=source, env=environment)
    assert files_in(stage) == {"opt/R&D 100%/bin/other"}


def test_a_clone_installs(must, git_url, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"

    must("git", "clone", git_url, clone)
    assert not (clone / "bundled").exists()
    must(*MAKE, "install", f"PREFIX={prefix}", cwd=clone)
    assert must("git", "status", "--porcelain", cwd=clone) == ""
    shutil.rmtree(clone)
    assert files_in(prefix) == INSTALLED
    assert_works(prefix, tmp_path)


def test_the_debian_package_installs_enables_nothing_and_leaves_nothing(must, release, tmp_path):
    (package,) = release.glob(f"*_{must('dpkg', '--print-architecture').strip()}.deb")
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    forces = "--force-not-root,script-chrootless,bad-path"
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/dpkg.log", forces]

    must(*dpkg, "--install", package)
    assert {each.name for each in root.iterdir()} == {"usr", "var"}
    assert {each.removesuffix(".gz") for each in files_in(root / "usr")} >= INSTALLED
    assert_works(root / "usr", tmp_path)

    must(*dpkg, "--purge", "tailboard")
    assert {each.name for each in root.iterdir()} == {"var"}


def test_the_static_archive_works_and_carries_every_licence(must, release, arch, tmp_path):
    (archive,) = release.glob(f"*-linux-{arch}.tar.gz")
    prefix = tmp_path / "prefix"
    prefix.mkdir()

    must("sha256sum", "--check", "SHA256SUMS", cwd=release)
    must("tar", "-xf", archive, "-C", prefix, "--strip-components=1")
    assert files_in(prefix) == {*INSTALLED, "share/doc/tailboard/NOTICES"}
    assert_works(prefix, tmp_path)

    notices = (prefix / "share/doc/tailboard/NOTICES").read_text().split("\n==== ")[1:]
    licensed = {each.split()[0] for each in notices if "Copyright" in each}
    libraries = {"musl", "cjson", "libyaml", "protobuf-c", "zlib", "libmicrohttpd"}
    libraries |= {"preact", "markdown-it", "entities"}
    assert licensed >= {"tailboard", *libraries}


def test_systemd_accepts_the_unit_and_finds_it_well_confined(must, program, tmp_path):
    script = Path(__file__).parents[2] / "packaging/install.sh"
    must(script, "install", "", tmp_path, program, os.devnull)

    systemd = Path(os.environ["SYSTEMD"]).resolve()
    libraries = {str(each.parent) for each in systemd.rglob("lib*.so*")}
    environment = {
        "LD_LIBRARY_PATH": ":".join(libraries),
        "SYSTEMD_UNIT_PATH": f"{systemd}/lib/systemd/system:{systemd}/usr/lib/systemd/system",
    }
    analyze, unit = systemd / "usr/bin/systemd-analyze", tmp_path / UNIT

    must(analyze, "verify", "--man=no", "--recursive-errors=no", unit, env=environment)
    # Exposure runs from 0 to 100. What is left comes from listening on the network.
    must(analyze, "security", "--offline=yes", "--threshold=15", unit, env=environment)
