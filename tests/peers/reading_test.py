"""tailboard.read gives what TensorBoard's own reader does, and tailboard.check the verdict."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

import recorded
import tailboard

FIXTURES = Path(__file__).parents[1] / "fixtures"
COLUMNS = ["run", "tag", "step", "time", "value"]
ODD_TAGS = ["=1+1", "NA", "a&b=c %20+", "back\\slash", "line\nend", "loss[0]", "star*", "é", "007"]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    for run in ["a", "b", "c/d"]:
        with tailboard.Writer(folder / run) as writer:
            for tag in ["loss0", "val/acc", "val/loss", *ODD_TAGS]:
                writer.add_scalar(tag, 1.0, 0)
            writer.add_histogram("weights", [1, 2], 0)
    return folder


def names(frame):
    return sorted(set(frame.run)), sorted(set(frame.tag))


@pytest.mark.parametrize("name", ["torch-healthy", "torch-diverges"])
def test_every_point_is_that_of_the_event_accumulator(name):
    theirs = EventAccumulator(str(FIXTURES / name), {"scalars": 0, "tensors": 0}).Reload()
    rows = [
        (".", tag, each.step, each.wall_time, each.value)
        for tag in theirs.Tags()["scalars"]
        for each in theirs.Scalars(tag)
    ]
    rows += [
        (".", tag, each.step, each.wall_time, make_ndarray(each.tensor_proto).item())
        for tag in theirs.Tags()["tensors"]
        if theirs.SummaryMetadata(tag).plugin_data.plugin_name == "scalars"
        for each in theirs.Tensors(tag)
    ]
    rows.sort(key=lambda row: row[1])

    expected = pd.DataFrame(rows, columns=COLUMNS)
    pd.testing.assert_frame_equal(tailboard.read(FIXTURES / name, "."), expected, check_exact=True)


def test_a_long_text_log_keeps_its_doubles_and_large_steps(tmp_path):
    steps = np.arange(5000) + 2**52
    values = np.random.default_rng(0).normal(size=5000)
    values[[10, 20, 30]] = [np.nan, np.inf, -np.inf]
    pd.DataFrame({"step": steps, "loss": values}).to_csv(
        tmp_path / "metrics.csv", index=False, na_rep="nan"
    )

    frame = tailboard.read(tmp_path)

    np.testing.assert_array_equal(frame.step, steps)
    np.testing.assert_array_equal(frame.value, values)
    frame.loc[0, "value"] = 7
    assert frame.value[0] == 7


@pytest.mark.parametrize("tag", ODD_TAGS)
def test_a_name_comes_back_and_can_be_asked_for_as_it_is(logs, tag):
    assert tag in set(tailboard.read(logs, "a", tag).tag)


def test_runs_and_tags_are_names_patterns_or_lists(logs):
    assert names(tailboard.read(logs, tags="val/*")) == (["a", "b", "c/d"], ["val/acc", "val/loss"])
    assert names(tailboard.read(logs, ("a", "c*"), {"é"})) == (["a", "c/d"], ["é"])
    assert names(tailboard.read([logs / "a", str(logs / "b")], tags=["é"])) == (["a", "b"], ["é"])


@pytest.mark.parametrize("choice", [{"runs": []}, {"tags": "nothing*"}])
def test_an_empty_frame_has_the_usual_columns(logs, choice):
    frame = tailboard.read(logs, **choice)

    assert frame.empty
    pd.testing.assert_series_equal(frame.dtypes, tailboard.read(logs).dtypes)


def test_a_wrong_name_or_path_raises_with_its_cause(logs, tmp_path):
    with pytest.raises(ValueError, match=r'no tag is named "val/los"; the nearest .* "val/loss"'):
        tailboard.read(logs, tags="val/los")
    with pytest.raises(ValueError, match="of kind histogram, which read does not give"):
        tailboard.read(logs, tags="weights")
    for function in [tailboard.read, tailboard.check]:
        with pytest.raises(FileNotFoundError, match="missing"):
            function(tmp_path / "missing")
        with pytest.raises(OSError, match="no event files or text logs in"):
            function(tmp_path)


def test_damage_is_a_warning_at_the_caller_and_costs_no_other_point(tmp_path):
    folder = shutil.copytree(FIXTURES / "torch-healthy", tmp_path / "-run")
    whole = tailboard.read(folder)
    with open(next(folder.glob("*tfevents*")), "ab") as log:
        log.write(b"not a record, nor the start of one")

    with pytest.warns(UserWarning, match="corrupted") as caught:
        pd.testing.assert_frame_equal(tailboard.read(folder), whole)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(("name", "is_ok"), [("torch-healthy", True), ("torch-diverges", False)])
def test_check_gives_the_reply_of_the_health_route(name, is_ok):
    verdict = tailboard.check(FIXTURES / name)

    assert verdict["ok"] is is_ok
    assert verdict == recorded.get(FIXTURES / name, "health")
