"""The /data routes, held against stock TensorBoard on the real writers' logs and on odd numbers.

Each difference that is allowed for here is in docs/from-tensorboard.md.
"""

import json
import shutil
from pathlib import Path

import boards
import numpy as np
import pytest

import recorded
from tailboard import Writer

FIXTURES = Path(__file__).parents[1] / "fixtures"
CONCURRENT = ("two-writers", "loss")
HISTOGRAM_SAMPLES = 51  # the most that TensorBoard's route gives, whatever its flags say
ODD_TAG = "é \"&'=+/%\\"


def odd_numbers():
    powers = np.float32(10) ** np.arange(-45, 39, dtype=np.float32)
    any_bits = np.random.default_rng(0).integers(2**32, size=2000, dtype=np.uint32)
    special = np.float32([0, -0.0, np.nan, np.inf, -np.inf, 2**24, 2**53, 2**54, 0.5**13, 0.5**14])
    return np.concatenate([special, powers, -powers, any_bits.view(np.float32)])


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    folder = shutil.copytree(FIXTURES, tmp_path_factory.mktemp("logs") / "all")
    with Writer(folder / "odd") as writer:
        for index, value in enumerate(odd_numbers()):
            writer.add_scalar(ODD_TAG, value, (index - 9) * 2**51, walltime=1.7e9 + index / 3)
        for step, values in enumerate([[], [np.nan], [7, 7], [-1e300, 1e-300, 1e16]]):
            writer.add_histogram("h", values, step)

    (folder / "empty").mkdir()
    (folder / "empty/events.out.tfevents.1").touch()
    return folder


@pytest.fixture(scope="module")
def ours(logdir, tmp_path_factory):
    with boards.tailboard(logdir, tmp_path_factory.mktemp("tailboard")) as board:
        yield board


@pytest.fixture(scope="module")
def theirs(logdir, tmp_path_factory):
    with boards.tensorboard(logdir, tmp_path_factory.mktemp("rust"), "rust") as board:
        yield board


def all_series(board, plugin):
    runs = board.get(f"plugin/{plugin}/tags")
    return [{"run": run, "tag": tag} for run, tags in runs.items() for tag in tags]


def test_the_runs_and_their_order(ours, theirs):
    runs = theirs.get("runs")

    assert ours.get("runs") == runs
    logs = {path.stem for path in FIXTURES.glob("*.json")}
    assert {run.split("/")[0] for run in runs} == logs | {"odd"}


@pytest.mark.parametrize("route", ["logdir", "plugin/scalars/tags", "plugin/histograms/tags"])
def test_the_same_json(ours, theirs, route):
    assert ours.get(route) == theirs.get(route) != {}


def test_the_environment(ours, theirs):
    mine = ours.get("environment")
    expected = {**theirs.get("environment"), "version": mine["version"]}

    del expected["debug"]
    assert mine == expected


def test_the_plugins(ours, theirs):
    plugins = theirs.get("plugins_listing")
    expected = {name: {"enabled": plugins[name]["enabled"]} for name in ["scalars", "histograms"]}

    assert ours.get("plugins_listing") == expected


@pytest.mark.parametrize("form", ["json", "csv"])
def test_scalars_are_the_same_to_the_byte(ours, theirs, form):
    compared = [each for each in all_series(theirs, "scalars") if (*each.values(),) != CONCURRENT]

    assert len(compared) > 150
    for series in compared:
        mine, expected = (
            board.request("data/plugin/scalars/scalars", **series, format=form)
            for board in [ours, theirs]
        )
        assert mine == expected, series


def test_concurrent_writers_keep_the_points_that_tensorboard_drops(ours, theirs):
    run, tag = CONCURRENT
    mine, fewer = (
        board.get("plugin/scalars/scalars", run=run, tag=tag) for board in [ours, theirs]
    )

    assert (len(mine), len(fewer)) == (71, 15)
    assert all(point in mine for point in fewer)


def test_steps_that_repeat_and_a_start_before_a_tag_is_logged_again(tmp_path):
    def record(*lines):
        text = "".join(json.dumps(line) + "\n" for line in lines)
        recorded.run(recorded.BINARY, "record", tmp_path / "logs", input=text.encode(), check=True)

    def steps(board, tag):
        return [step for _, step, _ in board.get("plugin/scalars/scalars", run=".", tag=tag)]

    record(*({"step": step, "repeats": 1} for step in [0, 1, 1]), {"step": 9, "before": 1})
    record({"step": 5, "_start": True})
    with boards.tensorboard(tmp_path / "logs", tmp_path, "rust") as board:
        assert (steps(board, "repeats"), steps(board, "before")) == ([0, 1], [9])
    with boards.tailboard(tmp_path / "logs", tmp_path) as board:
        assert (steps(board, "repeats"), steps(board, "before")) == ([0, 1, 1], [])


def trimmed(buckets):
    """Without the empty end buckets, and with the same outer edges."""
    occupied = [index for index, (_, _, count) in enumerate(buckets) if count]
    if not occupied:
        return []

    kept = [list(each) for each in buckets[occupied[0] : occupied[-1] + 1]]
    kept[0][0], kept[-1][1] = buckets[0][0], buckets[-1][1]
    return kept


def is_from_tensorflow_2(run):
    """Its histograms are tensors, which nobody trims."""
    return run.startswith("keras") or run.endswith("tf2")


def test_histograms_are_the_same_to_the_byte_once_trimmed(ours, theirs):
    compared = all_series(theirs, "histograms")

    assert len(compared) > 50
    for series in compared:
        expected = theirs.get("plugin/histograms/histograms", **series)
        if not is_from_tensorflow_2(series["run"]):
            expected = [[time, step, trimmed(buckets)] for time, step, buckets in expected]

        mine = ours.get_bytes("plugin/histograms/histograms", **series).decode()
        if len(expected) < HISTOGRAM_SAMPLES:
            assert mine == json.dumps(expected), series
        else:
            assert all(json.dumps(each) in mine for each in expected), series


def test_histograms_are_trimmed_as_the_python_loader_does_it(ours, logdir, tmp_path):
    with boards.tensorboard(logdir, tmp_path, "python") as python:
        for series in all_series(ours, "histograms"):
            mine, expected = (
                {
                    time: rows
                    for time, _, rows in board.get("plugin/histograms/histograms", **series)
                }
                for board in [ours, python]
            )

            # That loader samples, keeps what a resume superseded, and rounds to float32.
            assert mine.keys() & expected.keys()
            for time in mine.keys() & expected.keys():
                with np.errstate(over="ignore"):
                    np.testing.assert_array_equal(
                        *(np.float32(np.array(each[time], np.float64)) for each in [mine, expected])
                    )


@pytest.mark.parametrize(
    "path",
    [
        "data/plugin/scalars/scalars?run=torch-resume&tag=lr&experiment=&format=other&_=1",
        "data/plugin/scalars/scalars?run=torch-resume&tag=lr&run=nobody&tag=loss/train",
        "data/plugin/scalars/scalars/?run=torch-resume&tag=lr",
        "experiment/defaultExperimentId/data/plugin/scalars/scalars?run=torch-resume&tag=lr",
    ],
)
def test_other_ways_to_ask(ours, theirs, path):
    assert ours.request(path) == theirs.request(path)
    assert ours.request(path)[0] == 200


@pytest.mark.parametrize(
    ("route", "status"),
    [
        ("nothing", 404),
        ("plugin/scalars/scalars?run=torch-resume", 400),
        ("plugin/scalars/scalars?tag=lr", 400),
        ("plugin/scalars/scalars?run=nobody&tag=lr", 404),
        ("plugin/scalars/scalars?run=torch-resume&tag=nothing&format=csv", 404),
        ("plugin/scalars/scalars?run=torch-resume&tag=head.weight", 404),
        ("plugin/scalars/scalars?run=tf2-raw-tensors/written&tag=float32/scalar", 404),
        ("plugin/histograms/histograms?run=torch-resume&tag=lr", 404),
    ],
)
def test_the_status_of_a_bad_request(ours, theirs, route, status):
    assert ours.request(f"data/{route}")[0] == theirs.request(f"data/{route}")[0] == status
