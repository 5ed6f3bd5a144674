"""A user with no root and an empty home, outside the checkout."""

import os
import pwd
import subprocess
import sys
import textwrap
from pathlib import Path

HANG_S = 1800  # a whole build, on a slow machine

# How this machine reaches npm's packages, which a build from a clone fetches.
NETWORK_VARIABLES = (
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "node_extra_ca_certs",
    "npm_config_registry",
    "ssl_cert_file",
)

RECORD_A_POINT = """
    import os, tailboard
    from pathlib import Path
    with tailboard.Writer("logs", binary=os.environ.get("BINARY")) as writer:
        writer.add_scalar("x", 1)
        writer.flush()
        (recorder,) = "".join(
            each.read_text() for each in Path("/proc/self/task").glob("*/children")
        ).split()
        print(os.readlink(f"/proc/{recorder}/exe"))
"""


class Stranger:
    """Their virtual environment is never activated. It has NumPy and pip from the system."""

    def __init__(self, home):
        self.home = home
        self.venv = home / "an environment"
        self.python = self.venv / "bin/python"
        self.command = self.venv / "bin/tailboard"
        self._account = {}

        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
        options = ["--without-pip", "--system-site-packages"]
        self.must(sys.executable, "-m", "venv", *options, self.venv)

    def run(self, *command, cwd=None, input=None, **variables):
        environment = {
            **{name: os.environ[name] for name in os.environ if name.lower() in NETWORK_VARIABLES},
            "HOME": self.home,
            "PWD": cwd or self.home,
            "PATH": os.pathsep.join(reachable_folders()),
            "CFLAGS": "-O0",
            "PIP_NO_INDEX": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            **variables,
        }
        return subprocess.run(
            command,
            cwd=cwd or self.home,
            env=environment,
            input=input,
            capture_output=True,
            text=True,
            timeout=HANG_S,
            **self._account,
        )

    def must(self, *command, **options):
        result = self.run(*command, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def pip(self, *arguments, **options):
        return self.must(self.python, "-m", "pip", *arguments, **options)

    def try_pip(self, *arguments, **options):
        return self.run(self.python, "-m", "pip", *arguments, **options)

    def receive(self, file):
        """A copy of their own, since they may be unable to read the checkout."""
        copy = self.home / file.name
        copy.write_bytes(file.read_bytes())
        copy.chmod(0o755)
        return copy

    def recorder(self, **variables):
        """Logs x = 1 into logs/ with a Writer, and returns the program that the Writer started."""
        script = textwrap.dedent(RECORD_A_POINT)
        return Path(self.must(self.python, "-c", script, **variables).strip())


def reachable_folders():
    """Those of PATH that are not in the tester's home, and hold no tailboard."""
    folders = [Path(each) for each in os.get_exec_path()]
    public = [each for each in folders if not each.is_relative_to(Path.home())]
    return [str(each) for each in public if not (each / "tailboard").exists()]


def path_without_node(folder):
    """Fills a new folder with links to the other commands."""
    folder.mkdir()
    for each in [each for part in reachable_folders() for each in Path(part).glob("*")]:
        link = folder / each.name
        if each.name not in ("node", "nodejs", "npm", "npx") and not link.is_symlink():
            link.symlink_to(each)
    return str(folder)
