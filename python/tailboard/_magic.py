"""The %tailboard magic of IPython, which shows the page in a notebook."""

from __future__ import annotations

import argparse
import contextlib
import html
import os
import secrets
import shlex
import signal
import subprocess
import tempfile
from urllib.parse import urlsplit

from ._program import find_binary

_SERVING = "tailboard: serving "

# The server has a session of its own, so that interrupting a cell leaves it running. Beside it a
# shell waits for the end of a pipe from this process, and so stops it even if the kernel is killed.
_TETHER = 'exec 3<&0; { read -r _ <&3; kill 0; } >/dev/null 2>&1 & exec "$@" 3<&-'


class Server:
    """One `tailboard` process. If it did not start to serve, `url` is None."""

    def __init__(self, arguments: list[str]) -> None:
        self.url: str | None = None
        self.output = ""

        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "sh", find_binary(None), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=said,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
            try:
                self._await_url()
            finally:
                if not self.url:
                    self.stop()
            said.seek(0)
            self.output += "" if self.url else said.read()

    def _await_url(self) -> None:
        for line in self._process.stdout or ():
            if line.startswith(_SERVING):
                self.url = line.removeprefix(_SERVING).strip()
                return
            self.output += line

    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        # Closing the pipe would not do while a forked child has a copy of it.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGTERM)
        self._process.communicate()


class Page:
    """What a cell shows."""

    def __init__(self, url: str, height: int) -> None:
        self.url = url
        self._height = height

    def __repr__(self) -> str:
        return _SERVING + self.url

    def _repr_html_(self) -> str:
        url = html.escape(self.url)
        return (
            f'<iframe src="{url}" title="tailboard" allow="clipboard-write" '
            f'style="width: 100%; height: {self._height}px; border: 0"></iframe>'
            f'<a href="{url}" target="_blank">Open {html.escape(self.url.split("?")[0])}</a>'
        )


_servers: dict[tuple[str, ...], Server] = {}


def show(line: str) -> Page | None:
    """%tailboard DIR... [--height PIXELS] [any option of `tailboard serve`]

    Shows the dashboard. Its server runs until the kernel ends, or until %unload_ext tailboard.
    """
    from IPython.core.error import UsageError

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--height", type=int, default=800)
    try:
        own, arguments = parser.parse_known_args(map(os.path.expanduser, shlex.split(line)))
    except (argparse.ArgumentError, ValueError) as error:
        raise UsageError(f"%tailboard: {error}") from None

    proxy = os.environ.get("TENSORBOARD_PROXY_URL", "")
    key = (os.getcwd(), proxy, *arguments)
    server = _servers.pop(key, None)
    if server and not server.is_running():
        server.stop()
        server = None
    server = server or (_start_for_proxy(arguments) if proxy else Server(arguments))
    if not server.url:
        print(server.output, end="")
        return None

    _servers[key] = server
    return Page(_through_proxy(server.url, proxy) if proxy else server.url, own.height)


def _start_for_proxy(arguments: list[str]) -> Server:
    """A proxy passes on a host name that is not known here, so a token guards the logs instead."""
    token = secrets.token_hex(24)

    with tempfile.NamedTemporaryFile("w") as file:
        file.write(token)
        file.flush()
        server = Server([*arguments, "--allow-host=*", f"--token-file={file.name}"])
    server.url = server.url and f"{server.url}?token={token}"
    return server


def _through_proxy(url: str, proxy: str) -> str:
    parts = urlsplit(url)
    return f"{proxy.replace('%PORT%', str(parts.port)).rstrip('/')}{parts.path}?{parts.query}"


def stop_all() -> None:
    while _servers:
        _servers.popitem()[1].stop()
