"""The platform tags of a wheel, by which pip knows where its program runs."""

from __future__ import annotations

import platform
import re
import sys
import sysconfig

# A static binary uses no C library of the system, so it suits both glibc and musl. pip before 20.3
# knows only the name manylinux2014. No manylinux is defined for ARMv6.
STATIC = {
    "amd64": ["manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"],
    "arm64": ["manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"],
    "armv6": [
        "linux_armv6l",
        "manylinux2014_armv7l",
        "manylinux_2_17_armv7l",
        "musllinux_1_1_armv7l",
    ],
}

# The kernel names its own architecture, even to a system of 32-bit programs.
ON_32_BITS = {"linux_x86_64": "linux_i686", "linux_aarch64": "linux_armv7l"}


def this_machine() -> str:
    """For an ordinary build, which needs this machine's libraries and so promises no more."""
    if platform.system() == "Darwin":
        # Python's own tag may name older systems, or two processors.
        major, minor = platform.mac_ver()[0].split(".")[:2]
        return f"macosx_{major}_{minor if major == '10' else 0}_{platform.machine()}"

    tag = re.sub(r"[-. ]", "_", sysconfig.get_platform()).lower()
    return tag if sys.maxsize > 2**32 else ON_32_BITS.get(tag, tag)
