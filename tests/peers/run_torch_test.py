"""`tailboard run` around torchrun."""

import os
import re
import sys
import textwrap

import pytest

import recorded

RANKS = """
    import os, sys, time
    from tailboard import Writer

    writer = Writer(sys.argv[1], binary=os.environ["TAILBOARD"])
    os.write(1, b"%d " % os.getpid())
    for step in range(6000):
        is_bad = step >= 20 and os.environ["RANK"] == "1"
        if is_bad and sys.argv[2] == "raise":
            raise RuntimeError("the batch is empty")
        writer.add_scalar("loss", float("nan") if is_bad else 1 / (step + 1), step)
        writer.flush()
        time.sleep(0.02)
"""


@pytest.mark.parametrize("fault", ["nan", "raise"])
def test_torchrun(tmp_path, fault):
    logs, script = tmp_path / "logs", tmp_path / "train.py"
    script.write_text(textwrap.dedent(RANKS))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    ended, runs = recorded.run_job(
        logs, *torchrun, script, logs, fault, options=["--stop-on", "diverged"]
    )

    assert ended.returncode == 1
    if fault == "nan":
        assert runs["."]["outcome"]["kind"] == "stopped"
    else:
        assert runs["."]["outcome"]["message"] == "RuntimeError: the batch is empty"
    workers = re.findall(r"\d+", ended.stdout)
    assert [os.path.exists(f"/proc/{pid}/fd/1") for pid in workers] == [False, False]
