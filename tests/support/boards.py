"""Runs stock TensorBoard, or tailboard in its place, on loopback."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from urllib.parse import urlencode

import recorded

URL = r"http://127\.0\.0\.1:\d+/"


class Board:
    def __init__(self, url):
        self._url = url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def request(self, path, **query):
        """The status, the content type and the body."""
        try:
            reply = self._opener.open(self._url + path + (f"?{urlencode(query)}" if query else ""))
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.headers["Content-Type"], reply.read()

    def get_bytes(self, route, **query):
        status, _, body = self.request(f"data/{route}", **query)
        assert status == 200, body
        return body

    def get(self, route, **query):
        return json.loads(self.get_bytes(route, **query))


@contextlib.contextmanager
def _serve(command, logdir, scratch, ready):
    options = [f"--logdir={logdir}", "--host=127.0.0.1", "--port=0", "--window_title=a title"]
    options += ["--samples_per_plugin=scalars=100000,histograms=100000", "--verbosity=0"]
    with open(scratch / "output", "w") as output:
        environment = {**os.environ, "TMPDIR": str(scratch)}
        server = subprocess.Popen(command + options, stdout=output, stderr=output, env=environment)

    try:
        deadline = time.monotonic() + recorded.HANG_S
        printed = ""
        while not (re.search(URL, printed) and ready in printed):
            assert server.poll() is None and time.monotonic() < deadline, printed
            time.sleep(0.1)
            printed = (scratch / "output").read_text()
        yield Board(re.search(URL, printed)[0])
    finally:
        server.terminate()
        server.wait()


def tensorboard(logdir, scratch, loader):
    """Yields once the "rust" or the "python" loader has read everything."""
    is_rust = loader == "rust"
    command = [sys.executable, "-m", "tensorboard.main", f"--load_fast={is_rust}".lower()]
    return _serve(command, logdir, scratch, "Finished load cycle" if is_rust else "done reloading")


def tailboard(logdir, scratch):
    return _serve([recorded.BINARY], logdir, scratch, "serving")
