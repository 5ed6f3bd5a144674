"""What Writer logs is what tailboard reads back."""

import os
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import recorded
import tailboard
from tailboard import LoggingWarning, Writer


def test_scalars_keep_their_steps_times_and_nonfinite_values(tmp_path):
    values = [0.25, 3, True, np.float16(1.5), np.array([[2.0]]), Decimal("0.5"), 1e300]
    with Writer(tmp_path) as writer:
        for step, value in enumerate([*values, float("nan"), -np.inf]):
            writer.add_scalar("x", value, np.int64(step), walltime=1000.5 + step)
        writer.add_scalar("far", 1, global_step=2**63 - 1)

    expected = [0.25, 3, 1, 1.5, 2, 0.5, 1e300, "NaN", "-Infinity"]
    assert recorded.scalars(tmp_path, "x") == list(enumerate(expected))
    assert recorded.scalars(tmp_path, "far") == [(2**63 - 1, 1)]
    (series,) = recorded.get(tmp_path, "scalars", tag="x")["series"]
    assert series["points"]["time"] == [1000.5 + step for step in range(9)]


def test_without_a_step_a_point_follows_its_own_tag(tmp_path):
    with Writer(log_dir=tmp_path) as writer:
        writer.add_scalar("a", 1, 10)
        writer.add_scalars("b", {"c": 2})
        writer.add_scalar("a", 3)

    assert recorded.scalars(tmp_path, "a") == [(10, 1), (11, 3)]
    assert recorded.scalars(tmp_path, "b/c") == [(0, 2)]


def test_any_string_is_a_tag(tmp_path):
    names = ["step", "_time", 'a "b"\nc', "损失/🙂"]
    with Writer(tmp_path) as writer:
        for name in [*names, "file\udcff"]:
            writer.add_scalar(name, 1)

    assert recorded.tags(tmp_path) == {*names, "file\\udcff"}


GRID = np.arange(24).reshape(4, 6)
ARRAYS = {
    **{dtype: GRID.astype(dtype) for dtype in ["?", "i1", "u8", ">i4", "f2", ">f8", "g"]},
    "transposed": GRID.T,
    "strided": GRID[::-2, ::3],
    "list": [[1, 2.5], [3, 4]],
    "one number": 7.0,
    "empty": np.zeros((0, 3)),
    "mixed": np.array([1, np.nan, np.inf, -np.inf, np.nan, -2], np.float32),
    "all NaN": np.full(5, np.nan),
    "larger than the pipe": np.linspace(-1, 1, 1_000_000),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_histogram_counts_equal_numpys(tmp_path, name):
    with Writer(tmp_path) as writer:
        writer.add_histogram("h", ARRAYS[name], 5)

    recorded.assert_describes(recorded.histograms(tmp_path, "h")[5], ARRAYS[name])


def test_masked_values_are_left_out(tmp_path):
    with Writer(tmp_path) as writer:
        writer.add_histogram("h", np.ma.masked_invalid([1, np.nan, 3]))

    recorded.assert_describes(recorded.histograms(tmp_path, "h")[0], [1, 3])


def test_an_array_may_change_as_soon_as_the_call_returns(tmp_path):
    values = np.ones(2_000_000)
    with Writer(tmp_path) as writer:
        writer.add_histogram("h", values)
        values[:] = np.nan

    assert recorded.histograms(tmp_path, "h")[0]["nan"] == 0


def test_text(tmp_path):
    with Writer(tmp_path) as writer:
        for text in ["# é\n`x`", b"bytes\xff", 12, "long " * 50_000]:
            writer.add_text("t", text)

    assert recorded.texts(tmp_path, "t") == ["# é\n`x`", "bytes\\xff", "12", "long " * 50_000]


PIXELS = np.arange(2 * 4 * 3, dtype=np.uint8).reshape(2, 4, 3) * 10


@pytest.mark.parametrize(
    ("dataformats", "given", "expected"),
    [
        ("HWC", PIXELS, PIXELS),
        ("CHW", PIXELS.transpose(2, 0, 1) / 255, PIXELS),
        ("WH", PIXELS[..., 0].T, PIXELS[..., :1]),
        ("HW", np.eye(2, dtype=bool), np.eye(2)[..., None] * 255),
        ("NHWC", np.stack([PIXELS, PIXELS + 1]), np.hstack([PIXELS, PIXELS + 1])),
    ],
)
def test_images_in_each_layout(tmp_path, dataformats, given, expected):
    with Writer(tmp_path) as writer:
        writer.add_image("i", given, 3, dataformats=dataformats)

    np.testing.assert_array_equal(recorded.images(tmp_path, "i")[3], expected)


def test_hparams_and_their_metrics(tmp_path):
    hparams = {"lr": np.float64(0.1), "amp": True, "name": "adam", "sizes": [8], "decay": None}
    with Writer(tmp_path) as writer:
        writer.add_hparams(hparams, {"accuracy": 0.5})
        writer.add_hparams({"lr": 1}, {}, run_name="trial")

    assert {run["name"]: run["hparams"] for run in recorded.get(tmp_path, "runs")["runs"]} == {
        ".": {"lr": 0.1, "amp": True, "name": "adam", "sizes": "[8]", "decay": "None"},
        "trial": {"lr": 1},
    }
    assert recorded.scalars(tmp_path, "accuracy") == [(0, 0.5)]


def test_purge_step_supersedes_an_earlier_writer(tmp_path):
    with Writer(tmp_path) as writer:
        for step in range(4):
            writer.add_scalar("x", step, step)
    Writer(tmp_path, purge_step=2).close()

    assert recorded.scalars(tmp_path, "x") == [(0, 0), (1, 1)]


def test_flush_puts_everything_in_the_file(tmp_path):
    with Writer(tmp_path) as writer:
        writer.add_histogram("h", np.ones(2_000_000))
        writer.add_scalar("x", 1)
        writer.flush()

        assert recorded.tags(tmp_path) == {"h", "x"}


class Hostile:
    def __array__(self, *args, **kwargs):
        raise RuntimeError("no array here")


@pytest.mark.parametrize(
    ("method", "arguments", "reason"),
    [
        ("add_scalar", [None], "got a NoneType"),
        ("add_scalar", ["0.5"], "got a str"),
        ("add_scalar", [[1, 2]], r"shape \(2,\)"),
        ("add_scalar", [1, float("nan")], "step, nan,"),
        ("add_scalar", [1, 2**63], "64-bit"),
        ("add_scalar", [1, 0, float("nan")], "walltime"),
        ("add_histogram", [np.array([1j])], "complex"),
        ("add_histogram", [[1, None]], "dtype object"),
        ("add_histogram", [Hostile()], "RuntimeError: no array here"),
        ("add_image", [np.zeros((8, 8))], "does not fit"),
        ("add_image", [np.zeros((8, 8, 3))], "8 channels"),
        ("add_audio", [np.zeros((9, 20))], "1 to 8 channels"),
        ("add_audio", [[]], "needs samples"),
        ("add_figure", [None], "figure of Matplotlib's"),
        ("add_histogram_raw", [0, 1, 2, 1, 1, [0.5, 1], [2]], "2 bucket limits for 1 counts"),
        ("add_image_with_boxes", [np.zeros((3, 8, 8)), [1, 2]], "4 numbers"),
        ("add_pr_curve", [[0, 1], [0.5]], "2 labels for 1 predictions"),
        ("add_pr_curve_raw", [[1]] * 5 + [[1, 2]], "one length"),
        ("add_scalars", [None], "AttributeError"),
        ("add_tensor", ["text"], "real numbers"),
        ("add_tensor", [np.broadcast_to(0.0, 9 << 20)], "over 64 MB"),
    ],
)
def test_what_cannot_be_logged_gets_one_warning(tmp_path, method, arguments, reason):
    with Writer(tmp_path) as writer:
        with pytest.warns(LoggingWarning, match=f"'odd' was not logged: .*{reason}") as caught:
            for _ in range(3):
                getattr(writer, method)("odd", *arguments)
        writer.add_scalar("fine", 1)

    assert [warning.filename for warning in caught] == [__file__]
    assert recorded.tags(tmp_path) == {"fine"}


@pytest.mark.parametrize("thing", ["embedding", "graph", "mesh", "onnx_graph", "video"])
def test_what_tailboard_cannot_show_gets_one_warning(tmp_path, thing):
    warns = pytest.warns(LoggingWarning, match=f"add_{thing} logs nothing")
    with warns as caught, Writer(tmp_path) as writer:
        for tag in "ab":
            getattr(writer, f"add_{thing}")(tag, np.zeros(3), global_step=1)

    assert [warning.filename for warning in caught] == [__file__]


def test_a_closed_writer_reopens_and_purges_only_once(tmp_path):
    writer = Writer(tmp_path, purge_step=0)
    for value in range(3):
        writer.add_scalar("x", value)
        writer.close()
        writer.close()
        writer.flush()

    assert recorded.scalars(tmp_path, "x") == [(0, 0), (1, 1), (2, 2)]
    assert len(os.listdir(tmp_path)) == 3


def test_a_fraction_of_a_step_is_cut_off(tmp_path):
    with Writer(tmp_path) as writer:
        for step in [0.5, np.float32(1.9), "2"]:
            writer.add_scalar("x", 1, step)

    assert recorded.scalars(tmp_path, "x") == [(0, 1), (1, 1), (2, 1)]


def test_a_batch_is_one_row(tmp_path):
    with Writer(tmp_path) as writer:
        writer.add_images("i", np.zeros((10, 1, 2, 3)))

    assert recorded.images(tmp_path, "i")[0].shape == (2, 30, 1)


def test_a_trial_that_replaces_another_warns(tmp_path):
    with pytest.warns(LoggingWarning, match="run_name=") as caught, Writer(tmp_path) as writer:
        for rate in range(3):
            writer.add_hparams({"lr": rate}, {"accuracy": rate})
        writer.add_hparams({"lr": 5}, {"accuracy": 5}, "named", 7)

    assert len(caught) == 1
    assert recorded.scalars(tmp_path, "accuracy", run=".") == [(0, 0), (1, 1), (2, 2)]
    assert recorded.scalars(tmp_path, "accuracy", run="named") == [(7, 5)]


@pytest.mark.parametrize("url", ["gs://bucket/run", "s3://bucket", Path("gs://bucket/run")])
def test_a_url_is_refused(tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OSError, match="is a URL"):
        Writer(url)

    assert not os.listdir()


def test_the_binary_comes_from_the_argument_the_variable_or_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TAILBOARD", "/no/such/program")
    Writer(tmp_path / "by-argument", binary=recorded.BINARY).close()
    with pytest.raises(FileNotFoundError, match="/no/such/program"):
        Writer(tmp_path / "never")

    monkeypatch.delenv("TAILBOARD")
    with pytest.raises(FileNotFoundError, match=r"PATH.*TAILBOARD.*binary="):
        Writer(tmp_path / "never")
    os.symlink(recorded.BINARY, tmp_path / "tailboard")
    Writer(tmp_path / "by-path").close()

    runs = recorded.get(tmp_path, "runs")["runs"]
    assert [run["name"] for run in runs] == ["by-argument", "by-path"]


def test_a_folder_or_a_program_that_cannot_record_fails_at_construction(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError):
        Writer(tmp_path / "file" / "logs")
    with pytest.raises(OSError, match=r"cannot record into .* status 1"):
        Writer(tmp_path, binary=shutil.which("false"))


def test_the_package_has_the_programs_version():
    printed = recorded.run(recorded.BINARY, "--version", text=True).stdout
    assert tailboard.__version__ in printed.split()
