"""SummaryWriter's folders and rarer calls. tests/peers/drop_in_test.py has the real writers."""

import io
import json
import os
import pickle
import re
import socket
import sys
import threading
import wave

import numpy as np
import pytest

import recorded
from tailboard import LoggingWarning, SummaryWriter, Writer

pytestmark = pytest.mark.usefixtures("without_warnings")
both = pytest.mark.parametrize("kind", [Writer, SummaryWriter])


def runs(logdir):
    return {each["name"]: each for each in recorded.get(logdir, "runs")["runs"]}


def only(logdir, route, member):
    (series,) = recorded.get(logdir, route)["series"]
    (point,) = series[member]
    return point


@both
def test_the_default_folder_and_the_suffix(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("TAILBOARD", recorded.BINARY)
    monkeypatch.chdir(tmp_path)
    with kind(comment="_lr", max_queue=1, flush_secs=5, filename_suffix=".mine") as writer:
        writer.add_scalars("a", {"b": 1})
        writer.add_hparams({"lr": 1}, {"c": 2}, name="trial")

    host = re.escape(socket.gethostname())
    assert re.fullmatch(rf"runs/\w{{3}}\d\d_\d\d-\d\d-\d\d_{host}_lr", writer.logdir)
    assert writer.logdir == writer.log_dir == writer.get_logdir()
    assert {each.suffix for each in tmp_path.rglob("*tfevents*")} == {".mine"}
    assert recorded.tags(writer.logdir) >= {"c"}


def test_a_writer_that_is_off_needs_no_program_and_makes_nothing(tmp_path):
    with SummaryWriter(tmp_path / "logs", write_to_disk=False, binary="/no/such/program") as writer:
        writer.add_scalars("a", {"b": float("nan")})
        writer.add_hparams({"lr": 1}, {"c": 2})
        writer.flush()

    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("option", ["comet_config", "logdri"])
def test_an_option_with_no_effect_warns(tmp_path, option):
    with pytest.warns(LoggingWarning, match=f"{option}=? has no effect"):
        SummaryWriter(tmp_path, **{option: {"disabled": False}}).close()


def test_the_runs_of_add_scalars_are_one_trial_with_one_outcome(tmp_path):
    script = """
        import sys, tailboard
        with tailboard.SummaryWriter(sys.argv[1] + "/job") as writer:
            for step in range(3):
                writer.add_scalars("all/loss", {"train": step, "val": -step}, step)
    """
    assert recorded.run_python(script, tmp_path).stderr == ""

    found = runs(tmp_path)
    assert set(found) == {"job", "job/all_loss_train", "job/all_loss_val"}
    assert {(each["trial"], each["outcome"]["kind"]) for each in found.values()} == {
        ("job", "finished")
    }
    points = recorded.scalars(tmp_path, "all/loss", run="job/all_loss_val")
    assert points == [(0, 0), (1, -1), (2, -2)]


def test_add_scalars_takes_none_of_the_trainings_descriptors(tmp_path):
    script = """
        import resource, sys, tailboard
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 1000))
        with tailboard.SummaryWriter(sys.argv[1]) as writer:
            writer.add_scalars("recall", {key: 1 for key in range(100)})
    """
    assert recorded.run_python(script, tmp_path).stderr == ""
    assert len(runs(tmp_path)) == 101


def test_add_hparams_in_a_loop_keeps_every_trial(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        for rate in range(3):
            writer.add_hparams({"lr": rate}, {"accuracy": rate})
        writer.add_hparams({"lr": 9}, {}, run_name=".")

    found = runs(tmp_path)
    assert found.pop(".")["hparams"] == {"lr": 9}
    for name, run in found.items():
        assert recorded.scalars(tmp_path, "accuracy", run=name) == [(0, run["hparams"]["lr"])]
    assert sorted(run["hparams"]["lr"] for run in found.values()) == [0, 1, 2]


def test_use_metadata_fills_in_steps_and_times_for_an_export(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        with writer.use_metadata(global_step=5), writer.use_metadata(walltime=100):
            writer.add_scalars("a", {"b": 1})
            writer.add_scalars("a", {"b": 2}, 6, 101)
        writer.add_scalar("c", 3)
        writer.export_scalars_to_json(tmp_path / "points")

    exported = json.loads((tmp_path / "points").read_text())
    assert exported == {f"{tmp_path}/a/b": [[100, 5, 1], [101, 6, 2]]}
    assert recorded.scalars(tmp_path, "c") == [(0, 3)]


def test_a_batch_wraps_at_eight(tmp_path):
    batch = np.arange(1, 11, dtype=np.uint8).reshape(10, 1, 1, 1)
    with SummaryWriter(tmp_path) as writer:
        writer.add_images("i", batch)

    grey = [[1, 2, 3, 4, 5, 6, 7, 8], [9, 10, 0, 0, 0, 0, 0, 0]]
    np.testing.assert_array_equal(recorded.images(tmp_path, "i")[0], np.dstack([grey] * 3))


def test_chosen_bins_still_count_nans(tmp_path):
    values = [0.5, 1.5, 1.75, np.nan, -np.inf]
    with SummaryWriter(tmp_path) as writer:
        writer.add_histogram("h", values, 0, bins=[0, 1, 2])
        writer.add_histogram("h", [np.nan], 1, bins="auto")

    logged = recorded.histograms(tmp_path, "h")
    assert logged[0]["counts"] == [1, 2]
    recorded.assert_describes(logged[0], values)
    recorded.assert_describes(logged[1], [np.nan])


@both
def test_boxes_need_no_pillow_but_their_labels_do(tmp_path, monkeypatch, kind):
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    boxes = [[1, 1, 6, 6], [np.nan] * 4, [-50, -50, np.inf, np.inf]]
    with pytest.warns(LoggingWarning, match="Pillow"), kind(tmp_path) as writer:
        writer.add_image_with_boxes("i", np.zeros((1, 9, 9)), boxes, rescale=2, labels=[*"abc"])

    expected = np.zeros((18, 18, 3))
    expected[2:16, 2:16, 0] = 255
    expected[6:12, 6:12, 0] = 0
    np.testing.assert_array_equal(recorded.images(tmp_path, "i")[0], expected)


@pytest.mark.parametrize(
    ("samples", "frames"),
    [
        ([[0.5, -2, np.nan]], [[16383], [-32767], [0]]),
        ([[0, 1, 0], [1, 0, 1]], [[0, 32767], [32767, 0], [0, 32767]]),
        (np.int16([[1, 2], [3, 4], [5, 6]]), [[1, 2], [3, 4], [5, 6]]),
    ],
)
def test_audio(tmp_path, samples, frames):
    with Writer(tmp_path) as writer:
        writer.add_audio("a", samples, 3, sample_rate=8000)

    clip = only(tmp_path, "audio", "clips")
    with wave.open(io.BytesIO(recorded.get_bytes(tmp_path, "/" + clip["url"]))) as sound:
        levels = np.frombuffer(sound.readframes(9), np.int16).reshape(-1, sound.getnchannels())
        assert (clip["step"], sound.getframerate(), levels.tolist()) == (3, 8000, frames)


def test_a_precision_recall_curve(tmp_path):
    with Writer(tmp_path) as writer:
        writer.add_pr_curve("p", [1, 1, 0, 0, 1], [0.9, 0.2, 0.6, 0.1, np.nan], num_thresholds=3)

    curve = only(tmp_path, "pr_curves", "pr_curves")
    assert (curve["true_positives"], curve["true_negatives"]) == ([2, 1, 0], [0, 1, 2])
    assert (curve["precision"], curve["recall"]) == ([0.5, 0.5, 0], [1, 0.5, 0])


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "g", "i1", "u8", "?"])
def test_a_tensor(tmp_path, dtype):
    values = np.arange(6).reshape(2, 3).astype(dtype).T
    with Writer(tmp_path) as writer:
        writer.add_tensor("t", values, 2)

    recorded.assert_describes(recorded.histograms(tmp_path, "t")[2], values)


def test_a_layout(tmp_path):
    with Writer(tmp_path) as writer:
        writer.add_custom_scalars_marginchart(["mean", "low", "high"], "All", "band")
        with pytest.warns(LoggingWarning, match="needs 3 tags"):
            writer.add_custom_scalars_marginchart(["mean"])

    (category,) = only(tmp_path, "layouts", "layouts")["categories"]
    assert category["title"] == "All"
    assert category["charts"][0]["margins"] == [{"value": "mean", "lower": "low", "upper": "high"}]


@both
def test_a_subclass_may_have_a_step_and_a_time_of_its_own(tmp_path, kind):
    with kind(tmp_path) as writer:
        writer._step = writer._time = writer._given = writer._trial = writer._bin = 3
        writer.add_scalar("loss", 1, writer._step)
        writer.add_histogram("h", [1], writer._step)

    assert recorded.scalars(tmp_path, "loss") == [(3, 1)]
    assert list(recorded.histograms(tmp_path, "h")) == [3]


def test_a_subclass_of_writer_sees_each_number_of_add_scalars(tmp_path):
    class Doubling(Writer):
        def add_scalar(self, tag, value, step=None, walltime=None):
            super().add_scalar(tag, 2 * value, step, walltime)

    with Doubling(tmp_path) as writer:
        writer.add_scalars("a", {"b": 1})
        writer.add_scalars("a", {"b": 2})

    assert recorded.scalars(tmp_path, "a/b") == [(0, 2), (1, 4)]


@both
def test_a_pickled_writer_logs_in_a_file_of_its_own(tmp_path, kind):
    with kind(tmp_path) as writer:
        writer.add_scalar("loss", 1, 0)
    with pickle.loads(pickle.dumps(writer)) as copy:
        copy.add_scalar("loss", 2, 1)

    assert recorded.scalars(tmp_path, "loss") == [(0, 1), (1, 2)]


def test_closing_loses_nothing_that_another_thread_logs(tmp_path):
    writer = SummaryWriter(tmp_path)
    logger = threading.Thread(target=lambda: [writer.add_scalar("x", 1, i) for i in range(5000)])
    logger.start()
    while logger.is_alive():
        writer.close()
    writer.close()

    assert sorted(step for step, _ in recorded.scalars(tmp_path, "x")) == [*range(5000)]


def test_closing_ends_though_another_thread_goes_on_logging_arrays(tmp_path):
    writer, has_logged, is_over = SummaryWriter(tmp_path), threading.Event(), threading.Event()
    steps = []

    def log():
        while not is_over.is_set():
            writer.add_histogram("h", np.ones(1 << 18), len(steps))
            steps.append(len(steps))
            has_logged.set()

    logger = threading.Thread(target=log)
    logger.start()
    has_logged.wait()
    writer.close()
    is_over.set()
    logger.join()
    writer.close()

    assert sorted(recorded.histograms(tmp_path, "h")) == steps


def test_an_exit_handler_may_log_after_the_writer_has_closed_itself(tmp_path):
    script = """
        import atexit, sys, numpy
        atexit.register(lambda: (w.add_histogram("h", numpy.ones(4 << 20)), w.add_scalar("x", 1)))
        from tailboard import SummaryWriter
        w = SummaryWriter(sys.argv[1])
    """
    assert recorded.run_python(script, tmp_path).returncode == 0
    assert recorded.tags(tmp_path) == {"h", "x"}


def test_a_described_scalar_stays_finite(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        writer.add_scalar("loss", 1e39, 0, display_name="Loss")

    assert recorded.scalars(tmp_path, "loss") == [(0, 1e39)]


@pytest.mark.parametrize(("values", "bins"), [([0, 1, 2, 3, 1e15], "fd"), ([1e20] * 5, 10)])
def test_bins_that_do_not_suit_the_values_give_way_to_the_recorders(tmp_path, values, bins):
    with SummaryWriter(tmp_path) as writer:
        writer.add_histogram("h", [*values, np.nan], 0, bins=bins)

    recorded.assert_describes(recorded.histograms(tmp_path, "h")[0], [*values, np.nan])


def test_a_number_beside_a_step_names_the_trial(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        writer.add_hparams({"lr": 1}, {"acc": 2}, run_name=0, global_step=100)

    assert recorded.scalars(tmp_path, "acc", run="0") == [(100, 2)]
