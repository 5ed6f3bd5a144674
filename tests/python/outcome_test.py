"""What a writer records of how its program ended, and what it leaves unsaid."""

import textwrap

import pytest

import recorded

PREAMBLE = """
import os, shutil, signal, sys
from tailboard import Writer
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
def start(name="a"):
    writer = Writer(os.path.join(sys.argv[1], name))
    writer.add_scalar("loss", 1)
    return writer
"""


def train(script, logdir, **options):
    return recorded.run_python(PREAMBLE + textwrap.dedent(script), logdir, **options)


def outcomes(logdir):
    return {each["name"]: each["outcome"] for each in recorded.get(logdir, "runs")["runs"]}


@pytest.mark.parametrize(
    ("script", "status", "kind"),
    [
        ("w = start()", 0, "finished"),
        ("start().close()", 0, "finished"),
        ("w = start(); 1 / 0", 1, "failed"),
        ("with start(): 1 / 0", 1, "failed"),
        ("w = start()\ntry: 1 / 0\nfinally: w.close()", 1, "failed"),
        ("try:\n  with start(): 1 / 0\nexcept Exception: raise OSError", 1, "failed"),
        ("sys.excepthook = lambda *_: None; w = start(); 1 / 0", 1, "failed"),
        ("with start(): signal.raise_signal(signal.SIGINT)", -2, "interrupted"),
        ("w = start(); sys.exit(1)", 1, None),
        ("with start(): sys.exit(1)", 1, None),
        ("start().close(); os._exit(0)", 0, None),
        ("start().close(); 1 / 0", 1, None),
        ("try:\n  with start(): 1 / 0\nexcept Exception: pass", 0, None),
        ("w = start(); sys.last_value = OSError(); sys.exit(0)", 0, None),
        ("import builtins; builtins.__IPYTHON__ = True; w = start()", 0, None),
        ("w = start()\nif not os.fork(): 1 / 0\nos.wait(); w.flush(); os._exit(0)", 0, None),
    ],
)
def test_an_ending(tmp_path, script, status, kind):
    result = train(script, tmp_path)

    assert result.returncode == status
    assert "tailboard" not in result.stderr
    assert (outcomes(tmp_path)["a"] or {}).get("kind") == kind
    assert recorded.tags(tmp_path) == {"loss"}


def test_the_message_is_the_exception_with_what_tensorflow_buries(tmp_path):
    script = """
        w = start()
        raise ValueError("Graph execution error:\\n\\nat x\\nNan in summary histogram for: w\\n")
    """
    train(script, tmp_path)

    expected = "ValueError: Graph execution error: Nan in summary histogram for: w"
    assert outcomes(tmp_path)["a"]["message"] == expected


def test_a_crash_is_not_that_of_an_earlier_trial(tmp_path):
    train("start('a').close()\nwith start('b'): 1 / 0", tmp_path)

    assert outcomes(tmp_path)["a"] is None
    assert outcomes(tmp_path)["b"]["message"] == "ZeroDivisionError: division by zero"


def test_a_prompt_gives_no_outcome(tmp_path):
    train("w = start(); 1 / 0", tmp_path, flags=["-i"], input="")

    assert outcomes(tmp_path) == {"a": None}


def test_a_deleted_folder_is_not_made_again(tmp_path):
    train("start().close(); shutil.rmtree(sys.argv[1] + '/a')", tmp_path)

    assert not list(tmp_path.iterdir())
