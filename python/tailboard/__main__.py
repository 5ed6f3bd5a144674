"""`python -m tailboard` runs the program, whether or not it is on the PATH."""

from __future__ import annotations

import os
import signal
import sys

from ._program import find_binary


def main() -> None:
    # Python ignores these, and the program, and any command that it runs, would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)

    try:
        program = find_binary(None)
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        print(f"tailboard: {error}", file=sys.stderr)
        sys.exit(127)  # as a shell does, since the program's own low statuses are verdicts


if __name__ == "__main__":
    main()
