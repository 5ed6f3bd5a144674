"""`watch` under DDP, FSDP1 and FSDP2, on two ranks that talk over the loopback."""

import json
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import ranks

import recorded

each_way = pytest.mark.parametrize("way", ranks.WAYS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}

    def run(rank):
        return recorded.run(
            sys.executable, ranks.__file__, folder, rank, env=environment, text=True
        )

    with ThreadPoolExecutor() as pool:
        for ended in pool.map(run, range(2)):
            assert ended.returncode == 0, ended.stderr
    return folder


def results(folder, rank, way):
    """With none, one and both of the ranks watching."""
    return json.loads((folder / f"{rank}.json").read_text())[way]


def prefix(way):
    return "module." if way.startswith("ddp") else ""


@each_way
def test_weights_are_bit_equal_whoever_watches(folder, way):
    for rank in range(2):
        assert len({each["weights"] for each in results(folder, rank, way)}) == 1


@each_way
def test_a_shard_is_said_to_be_one_once(folder, way):
    said = results(folder, 0, way)[1]["said"]
    assert ["this rank's shard alone" in each for each in said] == [True] * ("fsdp" in way)


@each_way
def test_the_ranks_together_log_every_weight_and_gradient(folder, way):
    copies = 2 if way.startswith("ddp") else 1
    series = recorded.get(folder / way / "2", "histograms")["series"]
    for kind in ("weights", "gradients"):
        for name, weight in ranks.Net().named_parameters():
            found = [each for each in series if each["tag"] == f"{kind}/{prefix(way)}{name}"]
            assert all([h["step"] for h in each["histograms"]] == [0, 5] for each in found)
            counts = [each["histograms"][1]["count"] for each in found]
            assert sum(counts) == copies * weight.numel(), (kind, name)


@each_way
def test_one_rank_alone_logs_its_layers_and_their_norms(folder, way):
    logdir = folder / way / "1"
    for layer in ("stem", "blocks.0.linear", "blocks.1.relu", "head"):
        assert recorded.histogram_steps(logdir, f"activations/{prefix(way)}{layer}") == [0, 5]

    series = recorded.get(logdir, "scalars", tag_glob="grad_norm/*")["series"]
    norm = math.hypot(*(each["points"]["value"][1] for each in series))
    assert norm == pytest.approx(results(folder, 0, way)[1]["grad_norm"], rel=1e-5)
    ratios = recorded.scalars(logdir, f"update_ratio/{prefix(way)}stem")
    assert [(step, 0 < ratio < 0.1) for step, ratio in ratios] == [(0, True), (5, True)]


@each_way
def test_the_first_bad_layer_is_named(folder, way):
    first = recorded.health(folder / way / "bad")["first"]
    assert (first["tag"], first["step"]) == (f"activations/{prefix(way)}blocks.1.relu", 2)


def test_a_writer_gathers_no_sharded_tensor(folder):
    (said,) = results(folder, 0, "writer")
    assert "'whole' was not logged: this rank has only a part of it" in said


def test_the_model_inside_fsdp1_has_only_its_activations(folder):
    (said,) = results(folder, 0, "inside")
    assert "Give watch the FSDP wrapper" in said
    assert recorded.histogram_steps(folder / "inside" / "0", "activations/head") == [0]


def test_a_model_may_be_sharded_after_it_is_watched(folder):
    for kind in ("weights", "gradients"):
        for layer, size in [("stem", 32), ("blocks.1.linear", 64)]:
            logged = recorded.histograms(folder / "before" / "0", f"{kind}/{layer}.weight")
            assert logged[0]["count"] == size / 2
