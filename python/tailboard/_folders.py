"""Chooses the folder that a writer logs in."""

from __future__ import annotations

import os
import re
import socket
import time

# pathlib makes one slash of the two.
_URL = re.compile(r"[a-z][a-z0-9+]*://|(gs|gcs|s3|az|abfss?|hdfs|https?):/")


def choose_folder(given: str | os.PathLike[str] | None, comment: str) -> str:
    if given is None:
        started = time.strftime("%b%d_%H-%M-%S")
        return os.path.join("runs", f"{started}_{socket.gethostname()}{comment}")

    folder = os.fsdecode(given).removeprefix("file://")
    if _URL.match(folder):
        raise OSError(
            f"tailboard writes in folders, and {folder!r} is a URL. Mount the bucket, or log in a "
            "folder and sync that to the bucket"
        )
    return folder
