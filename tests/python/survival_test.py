"""The training outlives what befalls its recorder, and the log what befalls the training."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import recorded
from tailboard import LoggingWarning, Writer, _recorder

BIG = np.ones(1_000_000)  # several times the pipe's size
PREAMBLE = """
        import multiprocessing, os, signal, sys, time
        import numpy as np
        from tailboard import Writer
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        BIG = np.ones(1_000_000)
        writer = Writer(sys.argv[1])
"""


def train(script, logdir):
    return recorded.run_python(
        PREAMBLE + script, logdir, flags=["-W", "error"], start_new_session=True
    )


def process_of(writer):
    return writer._output.recorder()._process


def test_warnings_as_errors_print_and_do_not_raise(tmp_path):
    script = """
        writer.add_scalar("odd", None)
        writer.add_scalar("odd", None)
        writer.add_scalar("fine", 1)
    """
    result = train(script, tmp_path)

    assert result.returncode == 0
    assert result.stderr.count("'odd' was not logged") == 1
    assert recorded.tags(tmp_path) == {"fine"}


def test_a_killed_recorder_warns_even_where_sigpipe_is_fatal(tmp_path):
    script = """
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        writer._output.recorder()._process.kill()
        for step in range(20):
            writer.add_histogram("h", BIG)
            writer.flush()
        writer.close()
    """
    result = train(script, tmp_path)

    assert result.returncode == 0
    assert result.stderr.count("'h' was not logged: `tailboard record` was killed by signal 9") == 1


def test_a_stopped_recorder_costs_points_and_not_the_training(tmp_path, monkeypatch):
    with Writer(tmp_path) as writer:
        with monkeypatch.context() as patch:
            patch.setattr(_recorder, "STALL_S", 0.1)
            patch.setattr(_recorder, "MAX_BACKLOG_BYTES", BIG.nbytes)
            process_of(writer).send_signal(signal.SIGSTOP)
            try:
                with pytest.warns(LoggingWarning, match="no progress") as caught:
                    for step in range(10):
                        writer.add_histogram("h", BIG, step)
                    writer.flush()
            finally:
                process_of(writer).send_signal(signal.SIGCONT)

        writer.add_histogram("h", BIG, 99)
        writer.flush()
        assert list(recorded.histograms(tmp_path, "h")) == [0, 1, 99]
    assert len(caught) == 2


def test_a_full_disk_warns(tmp_path):
    limited = tmp_path / "limited"
    limited.write_text(f'#!/bin/sh\ntrap "" XFSZ\nulimit -f 8\nexec "{recorded.BINARY}" "$@"\n')
    limited.chmod(0o755)

    warns = pytest.warns(LoggingWarning, match="File too large")
    with warns as caught, Writer(tmp_path / "logs", binary=limited) as writer:
        for step in range(2000):
            writer.add_scalar("x", step, step)
        writer.flush()

    assert len(caught) == 1
    assert recorded.scalars(tmp_path / "logs", "x")[0] == (0, 0)


def test_threads_share_a_writer(tmp_path):
    def log(name):
        for step in range(50):
            writer.add_scalar(name, step, step)
            writer.add_histogram(name, np.full(20_000, step), step)
            if step % 10 == 0:
                writer.flush()

    with Writer(tmp_path) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(log, "abcd"))

    for name in "abcd":
        assert recorded.scalars(tmp_path, name) == [(step, step) for step in range(50)]
        assert [each["max"] for each in recorded.histograms(tmp_path, name).values()] == [
            *range(50)
        ]


@pytest.mark.parametrize("knows_pipe_size", [True, False])
def test_interrupts_never_tear_a_message(tmp_path, knows_pipe_size):
    script = f"""
        writer._output.recorder()._capacity *= {knows_pipe_size}

        def log_until_interrupted(step):
            signal.setitimer(signal.ITIMER_REAL, 1e-4 + 1e-5 * step)
            while signal.getitimer(signal.ITIMER_REAL)[0]:
                writer.add_histogram("h", BIG[:50_000], step)
                writer.add_scalar("x", 1, step)
            time.sleep(1)  # so that the signal cannot land after the return

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for step in range(200):
            try:
                log_until_interrupted(step)
            except KeyboardInterrupt:
                pass
        writer.add_histogram("h", BIG[:50_000])
        writer.add_scalar("x", 1)
    """
    result = train(script, tmp_path)

    assert result.returncode == 0
    assert "tailboard:" not in result.stderr
    assert recorded.tags(tmp_path) == {"h", "x"}
    (series,) = recorded.get(tmp_path, "histograms")["series"]
    assert {(each["count"], each["min"], each["max"]) for each in series["histograms"]} == {
        (50_000, 1, 1)
    }


@pytest.mark.parametrize(
    "ending",
    [
        "pass",
        "del writer",
        "raise RuntimeError",
        "os.killpg(0, signal.SIGINT); time.sleep(60)",
    ],
)
def test_everything_is_written_at_exit(tmp_path, ending):
    script = f"""
        for step in range(5):
            writer.add_histogram("h", BIG, step)
        {ending}
    """
    result = train(script, tmp_path)

    assert ("KeyboardInterrupt" in result.stderr) == ("SIGINT" in ending)
    assert "Warning" not in result.stderr
    assert list(recorded.histograms(tmp_path, "h")) == [0, 1, 2, 3, 4]


def test_scalars_survive_a_kill(tmp_path):
    script = """
        for step in range(100):
            writer.add_scalar("x", step)
        os.killpg(0, signal.SIGKILL)
    """
    assert train(script, tmp_path).returncode == -signal.SIGKILL
    assert len(recorded.scalars(tmp_path, "x")) == 100


@pytest.mark.parametrize(("size", "loss"), [(1000, "1"), (1000, "NaN"), (1_000_000, "NaN")])
@pytest.mark.parametrize("knows_pipe_size", [True, False])
def test_a_scalar_behind_a_histogram_survives_a_kill(tmp_path, size, loss, knows_pipe_size):
    script = f"""
        writer._output.recorder()._capacity *= {knows_pipe_size}
        writer.add_histogram("h", BIG[:{size}])
        writer.add_scalar("loss", float("{loss}"))
        os.killpg(0, signal.SIGKILL)
    """
    assert train(script, tmp_path).returncode == -signal.SIGKILL
    assert [str(value) for _, value in recorded.scalars(tmp_path, "loss")] == [loss]
    recorded.assert_describes(recorded.histograms(tmp_path, "h")[0], BIG[:size])


def test_threads_that_reopen_a_writer_share_one_file(tmp_path):
    with Writer(tmp_path) as writer, ThreadPoolExecutor(4) as pool:
        writer.close()
        list(pool.map(writer.add_scalar, "abcd", range(4)))

    assert recorded.tags(tmp_path) == set("abcd")
    assert len(os.listdir(tmp_path)) == 2


def test_a_forked_worker_does_not_hold_up_close(tmp_path):
    writer = Writer(tmp_path)
    process = process_of(writer)
    worker = os.fork()
    if not worker:
        signal.pause()
        os._exit(0)

    try:
        writer.close()
        assert process.returncode == 0
    finally:
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)


def test_a_forked_worker_logs_into_a_file_of_its_own(tmp_path):
    script = """
        log = lambda: writer.add_histogram("child", BIG)
        worker = multiprocessing.get_context("fork").Process(target=log)
        worker.start()
        writer.add_histogram("parent", BIG)
        worker.join()
    """
    result = train(script, tmp_path)

    assert (result.returncode, result.stderr) == (0, "")
    assert len(os.listdir(tmp_path)) == 2
    for tag in ("parent", "child"):
        recorded.assert_describes(recorded.histograms(tmp_path, tag)[0], BIG)
