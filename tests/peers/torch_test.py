"""Writer and watch, on PyTorch."""

import copy
import io
import itertools

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

import recorded
from tailboard import LoggingWarning, Writer, _figures, _layers
from tailboard.torch import watch

torch.set_num_threads(1)

pytestmark = pytest.mark.usefixtures("without_warnings")


class Fault(nn.Module):
    """Passes its input on, until it is told to spoil a value going one way or the other."""

    forward_value = backward_value = None

    def forward(self, x):
        x = x.clone()
        if self.forward_value is not None:
            x[0, 0] += self.forward_value
        if self.backward_value is not None:
            x.register_hook(lambda gradient: gradient * self.backward_value)
        return x


class Net(nn.Module):
    """Its layers are declared in another order than they run in."""

    def __init__(self):
        super().__init__()
        self.head = nn.Linear(8, 1)
        self.fault = Fault()
        self.drop = nn.Dropout(0.2)
        self.relu = nn.ReLU(inplace=True)
        self.norm = nn.BatchNorm1d(8)
        self.body = nn.Linear(4, 8)

    def forward(self, x):
        return self.head(self.fault(self.drop(self.relu(self.norm(self.body(x))))))


LAYERS = ["body", "norm", "head"]


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Net()


def train(model, writer, steps, before_step=lambda step: None, scaler=None):
    """The loss is logged at the earliest moment that a user could."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.5)
    is_mixed = scaler is not None
    scaler = scaler or torch.amp.GradScaler("cpu", enabled=False)
    for step in range(steps):
        before_step(step)
        x = torch.randn(16, 4)
        with torch.autocast("cpu", torch.float16, enabled=is_mixed):
            loss = (model(x).float() - x[:, :1]).square().mean()
        if writer:
            writer.add_scalar("loss", loss, step)
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()


def spoil(model, when, **values):
    def before_step(step):
        for name, value in values.items():
            setattr(model.fault, name, value if step in when else None)

    return before_step


def test_tensors_of_every_kind(tmp_path):
    values = torch.tensor([1.5, 0, -2, torch.nan, torch.inf])
    tensors = {
        "bfloat16": values.bfloat16(),
        "float16": values.half(),
        "float8": values.to(torch.float8_e5m2),
        "parameter": nn.Parameter(values) * 1,
        "sparse": values.to_sparse(),
        "list": list(nn.Parameter(values)),
    }
    with Writer(tmp_path) as writer:
        for tag, tensor in tensors.items():
            writer.add_histogram(tag, tensor, torch.tensor(3))
        writer.add_scalar("x", torch.tensor(0.5, dtype=torch.bfloat16, requires_grad=True))
        writer.add_image("image", torch.ones(3, 2, 4, dtype=torch.bfloat16))
        with pytest.warns(LoggingWarning, match="'meta' was not logged"):
            writer.add_histogram("meta", torch.ones(2, device="meta"))

    for tag in tensors:
        recorded.assert_describes(recorded.histograms(tmp_path, tag)[3], values)
    assert recorded.scalars(tmp_path, "x") == [(0, 0.5)]
    np.testing.assert_array_equal(recorded.images(tmp_path, "image")[0], np.full((2, 4, 3), 255))


def test_logs_every_n_steps_and_not_in_evaluation(tmp_path, model):
    def evaluate(step):
        model.eval()(torch.ones(2, 4))
        with torch.no_grad():
            model.train()(torch.randn(2, 4))

    with Writer(tmp_path) as writer:
        watch(model, writer, every=5)
        train(model, writer, 11, evaluate)

    parameters = [name for name, _ in model.named_parameters()]
    layers = ["input", "Net", *(name for name, _ in model.named_children())]
    expected = {f"{kind}/{name}" for kind in ("weights", "gradients") for name in parameters}
    expected |= {f"activations/{name}" for name in layers}
    figures = {f"{kind}/{name}" for kind in ("grad_norm", "update_ratio") for name in LAYERS}
    figures.add("dead_units/relu")
    assert recorded.tags(tmp_path) == expected | figures | {"loss"}
    for tag in figures:
        assert [step for step, _ in recorded.scalars(tmp_path, tag)] == [0, 5, 10]
    for tag in expected:
        assert list(recorded.histograms(tmp_path, tag)) == [0, 5, 10]
    gradient = recorded.histograms(tmp_path, "gradients/body.weight")[10]
    recorded.assert_describes(gradient, model.body.weight.grad)


@pytest.mark.parametrize("every", [1, 7])
def test_results_are_bit_equal(tmp_path, every):
    def outcome(writer):
        torch.manual_seed(0)
        model = Net()
        if writer:
            watch(model, writer, every)
        scaler = torch.amp.GradScaler("cpu", init_scale=2.0**20)
        train(model, writer, 20, scaler=scaler)
        return [*model.state_dict().values(), torch.get_rng_state()]

    with Writer(tmp_path) as writer:
        assert all(map(torch.equal, outcome(None), outcome(writer)))
    assert "weights/head.bias" in recorded.tags(tmp_path)


def test_a_bad_activation_between_logged_steps_is_listed_ahead_of_the_loss(tmp_path, model):
    with Writer(tmp_path) as writer:
        watch(model, writer, every=100)
        train(model, writer, 30, spoil(model, range(13, 30), forward_value=torch.inf))

    verdict = recorded.health(tmp_path)
    order = ["activations/fault", "activations/head", "activations/Net", "loss"]
    assert recorded.nonfinite(verdict)[:4] == [(tag, 13) for tag in order]
    assert (verdict["first"]["tag"], verdict["first"]["step"]) == ("activations/fault", 13)
    story = recorded.run(recorded.BINARY, "check", tmp_path, text=True).stdout
    assert story.index("activations/fault") < story.index("loss")

    assert list(recorded.histograms(tmp_path, "activations/fault")) == [0, 13, 14, 15, 16]
    assert recorded.histograms(tmp_path, "activations/fault")[13]["pos_inf"] == 1
    # The ReLU has since overwritten this output's negative values.
    assert recorded.histograms(tmp_path, "activations/norm")[13]["min"] < 0


@pytest.mark.parametrize("room", [0, _layers.MAX_HELD_BYTES])
def test_the_culprit_is_logged_when_the_caller_stops_at_once(tmp_path, model, monkeypatch, room):
    monkeypatch.setattr(_layers, "MAX_HELD_BYTES", room)
    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 5)
        model.fault.forward_value = torch.nan
        writer.add_scalar("loss", model(torch.randn(16, 4)).mean(), 5)

    assert recorded.nonfinite(recorded.health(tmp_path))[0] == ("activations/fault", 5)
    assert recorded.quiet_health(tmp_path)["first"]["tag"] == "activations/fault"


# Until the loss is bad too, the logs do not say whether the step was skipped.
@pytest.mark.parametrize(("steps", "state"), [(8, "warning"), (9, "diverged"), (20, "diverged")])
def test_gradients_that_spoil_the_weights_come_first(tmp_path, model, steps, state):
    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, steps, spoil(model, [7], backward_value=torch.inf))

    verdict = recorded.quiet_health(tmp_path)
    first = verdict["findings"][0]
    assert verdict["state"] == state
    assert verdict["first"] == (first if state == "diverged" else None)
    assert first["tag"].startswith("gradients/norm.")
    assert first["step"] == 7
    assert not recorded.histograms(tmp_path, "gradients/head.weight")[7]["has_nonfinite"]


def test_a_bad_weight_comes_before_its_layers_output(tmp_path, model):
    def before_step(step):
        if step == 3:
            model.head.bias.data.fill_(torch.nan)

    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 9, before_step)

    found = recorded.nonfinite(recorded.health(tmp_path))
    assert found[:2] == [("weights/head.bias", 3), ("activations/head", 3)]


def test_overflows_that_a_scaler_skips_are_no_divergence(tmp_path, model):
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**24, growth_interval=4)
    with Writer(tmp_path) as writer:
        watch(model, writer, every=10)
        train(model, writer, 60, spoil(model, [30, 31, 32, 33, 59], backward_value=1e30), scaler)

    verdict = recorded.quiet_health(tmp_path)
    assert verdict["state"] == "warning"
    assert all(tag.startswith("skipped_gradients/") for tag, _ in recorded.nonfinite(verdict))
    assert len(recorded.histograms(tmp_path, "gradients/body.weight")) >= 6


def test_a_skipped_overflow_is_not_blamed_for_a_later_divergence(tmp_path, model):
    def before_step(step):
        model.fault.backward_value = 1e30 if step == 5 else None
        model.fault.forward_value = torch.nan if step >= 12 else None

    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 20, before_step, torch.amp.GradScaler("cpu", init_scale=8.0))

    first = recorded.health(tmp_path)["first"]
    assert (first["tag"], first["step"]) == ("activations/fault", 12)


def test_an_overflow_in_one_forward_pass_is_seen_to_recover(tmp_path, model):
    scaler = torch.amp.GradScaler("cpu", init_scale=8.0)
    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 20, spoil(model, range(5, 11), forward_value=1e9), scaler)

    assert recorded.quiet_health(tmp_path)["state"] == "warning"
    assert list(recorded.histograms(tmp_path, "activations/fault")) == [0, 5, 6, 7, 8, 11]


def test_a_masked_output_does_not_hide_a_later_divergence(tmp_path, model):
    class Masked(nn.Module):
        def __init__(self):
            super().__init__()
            self.net = model

        def forward(self, x):
            return nn.functional.pad(self.net(x), (0, 1), value=-torch.inf)

    masked = Masked()
    with Writer(tmp_path) as writer:
        watch(masked, writer)
        for step in range(20):
            model.fault.forward_value = torch.nan if step >= 12 else None
            masked(torch.randn(16, 4))[:, 0].sum().backward()

    first = recorded.health(tmp_path)["first"]
    assert (first["tag"], first["step"]) == ("activations/net.fault", 12)


def test_steps_can_be_the_callers_own(tmp_path, model):
    with Writer(tmp_path) as writer:
        watch(model, writer, every=2, step=lambda: step, activations=False)
        for step, _ in itertools.product(range(10, 15), range(3)):  # noqa: B007
            model(torch.randn(4, 4)).sum().backward()

    (series,) = recorded.get(tmp_path, "histograms", tag="gradients/head.bias")["series"]
    assert [each["step"] for each in series["histograms"]] == [10, 12, 14]
    assert not any(tag.startswith("activations/") for tag in recorded.tags(tmp_path))


def test_copies_of_a_watched_model_are_not_watched(tmp_path, model):
    with Writer(tmp_path) as writer:
        watch(model, writer, every=1)
        train(model, None, 1)
        saved = io.BytesIO()
        torch.save(model, saved)
        saved.seek(0)
        for other in (copy.deepcopy(model), torch.load(saved, weights_only=False)):
            train(other, None, 2)

    assert list(recorded.histograms(tmp_path, "activations/head")) == [0]
    assert not any(module._forward_hooks for module in model.modules())


def test_transformers_keep_their_inference_results(tmp_path):
    model = nn.Sequential(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True))
    x = torch.randn(2, 5, 8)
    with torch.no_grad():
        expected = model.eval()(x)

    with Writer(tmp_path) as writer:
        watch(model, writer)
        model.train()(x).sum().backward()
        with torch.no_grad():
            assert torch.equal(model.eval()(x), expected)
    assert {"activations/0.self_attn", "weights/0.self_attn.out_proj.weight"} <= recorded.tags(
        tmp_path
    )


@pytest.mark.parametrize("use_reentrant", [False, True])
def test_checkpointed_lazy_sparse_and_repeated_layers(tmp_path, use_reentrant):
    class Odd(nn.Module):
        def __init__(self):
            super().__init__()
            self.table = nn.Embedding(5, 4, sparse=True)
            self.cell = nn.Linear(4, 4)
            self.head = nn.LazyLinear(1)

        def forward(self, words):
            x = self.cell(self.table(words))
            return self.head(checkpoint(self.cell, x, use_reentrant=use_reentrant))

    model = Odd()
    with Writer(tmp_path) as writer:
        watch(model, writer, every=1)
        for _ in range(2):
            model(torch.tensor([1, 2])).sum().backward()

    for tag in ["activations/cell:2", "gradients/table.weight", "gradients/head.weight"]:
        assert list(recorded.histograms(tmp_path, tag)) == [0, 1]


@pytest.mark.parametrize("watches_wrapper", [False, True])
def test_a_compiled_model_stays_one_graph(tmp_path, watches_wrapper):
    torch.compiler.reset()
    model = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1))
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    with Writer(tmp_path) as writer, recorded.warnings() as said:
        watch(compiled if watches_wrapper else model, writer, every=2)
        train(compiled, writer, 5)

    assert len(said) == 1
    assert "'activations' was not logged" in said[0]
    for kind in ("weights", "gradients"):
        assert list(recorded.histograms(tmp_path, f"{kind}/0.weight")) == [0, 2, 4]
    assert [step for step, _ in recorded.scalars(tmp_path, "update_ratio/0")] == [0, 2, 4]
    assert tags_in_order(tmp_path, "grad_norm") == ["0", "2"]


def flat(tensors):
    return torch.cat([each.detach().double().flatten() for each in tensors])


def figure(logdir, tag):
    ((_, value),) = recorded.scalars(logdir, tag)
    return pytest.approx(value, rel=1e-5, abs=0)


def tags_in_order(logdir, kind):
    events = b"".join(path.read_bytes() for path in logdir.iterdir())
    tags = [tag for tag in recorded.tags(logdir) if tag.startswith(f"{kind}/")]
    return [
        tag.partition("/")[2] for tag in sorted(tags, key=lambda tag: events.index(tag.encode()))
    ]


@pytest.mark.parametrize("way", ["plain", "scaled", "fused", "closure", "two optimizers"])
def test_gradient_norms_and_update_ratios_are_those_of_a_whole_update(tmp_path, model, way):
    """Two batches are accumulated, and the loss scale overflows at first."""
    x = torch.randn(16, 4)
    model.drop.p = 0
    before = copy.deepcopy(model)
    (2 * before(x).square().mean()).backward()

    parts = [model.head, nn.Sequential(model.body, model.norm)] if "two" in way else [model]
    optimizers = [torch.optim.SGD(each.parameters(), 0.1, fused=way == "fused") for each in parts]
    is_scaled = way in ("scaled", "fused")
    scaler = torch.amp.GradScaler("cpu", 2.0**11, enabled=is_scaled)

    def backward(factor=1):
        scaler.scale(factor * model(x).square().mean()).backward()

    with Writer(tmp_path) as writer:
        watch(model, writer, step=lambda: 0)
        for factor in [1e38, 1] if is_scaled else [1]:
            model.zero_grad()
            backward(factor)
            if way == "closure":
                optimizers[0].step(backward)
                continue
            backward()
            for optimizer in optimizers:
                scaler.step(optimizer)
            scaler.update()

    for name in LAYERS:
        old, new = (list(getattr(each, name).parameters()) for each in (before, model))
        norm = flat(each.grad for each in old).norm()
        ratio = (flat(new) - flat(old)).norm() / flat(old).norm()
        assert norm.item() == figure(tmp_path, f"grad_norm/{name}")
        assert ratio.item() == figure(tmp_path, f"update_ratio/{name}")


@pytest.mark.parametrize("activations", [True, False])
def test_figures_go_from_input_to_output(tmp_path, model, activations):
    with Writer(tmp_path) as writer:
        watch(model, writer, activations=activations)
        train(model, writer, 1)

    assert tags_in_order(tmp_path, "grad_norm") == tags_in_order(tmp_path, "update_ratio") == LAYERS


def test_figures_are_logged_only_where_they_are_defined(tmp_path, model):
    model.body.requires_grad_(False)
    nn.init.zeros_(model.head.weight)
    nn.init.zeros_(model.head.bias)
    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 9, spoil(model, range(3, 9), forward_value=torch.nan))

    assert recorded.scalars(tmp_path, "grad_norm/norm") == [(0, 0)]
    assert recorded.scalars(tmp_path, "update_ratio/body")[0] == (0, 0)
    assert not {"grad_norm/body", "update_ratio/head"} & recorded.tags(tmp_path)
    assert recorded.scalars(tmp_path, "dead_units/relu") == [(0, 0), (3, 0)]


def test_a_large_model_is_sampled_and_a_tiny_gradient_is_not_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(_figures, "MAX_COPIED_VALUES", 1 << 16)
    torch.manual_seed(0)
    model = nn.Linear(512, 512, bias=False)
    before = flat(model.parameters())
    x = torch.randn(64, 512)
    x[:, ::4] = 0
    with Writer(tmp_path) as writer:
        watch(model, writer)
        (1e-30 * model(x).square().sum()).backward()
        torch.optim.SGD(model.parameters(), 1e26).step()

    ((_, ratio),) = recorded.scalars(tmp_path, "update_ratio/Linear")
    exact = (flat(model.parameters()) - before).norm() / before.norm()
    assert ratio == pytest.approx(exact.item(), rel=0.03)
    assert flat([model.weight.grad]).norm().item() == figure(tmp_path, "grad_norm/Linear")


def test_only_activations_that_can_die_have_dead_units(tmp_path):
    model = nn.Sequential(nn.Linear(2, 4), nn.Sigmoid(), nn.Tanh(), nn.ReLU())
    with Writer(tmp_path) as writer:
        watch(model, writer)
        model(torch.rand(3, 2))

    assert tags_in_order(tmp_path, "dead_units") == ["3"]


def test_a_unit_is_a_channel_or_a_feature(tmp_path):
    relu = nn.ReLU(inplace=True)
    model = nn.Sequential(nn.Conv1d(2, 4, 1), relu, nn.Linear(5, 8), relu, nn.Softmax(-1))
    with torch.no_grad():
        model[0].bias.copy_(torch.tensor([-99, 9, 9, 9]))
        model[2].bias.copy_(torch.tensor([-99] * 6 + [99] * 2))
    with Writer(tmp_path) as writer:
        watch(model, writer)
        model(torch.rand(3, 2, 5))

    assert tags_in_order(tmp_path, "dead_units") == ["1", "1:2"]
    assert recorded.scalars(tmp_path, "dead_units/1") == [(0, 0.25)]
    assert recorded.scalars(tmp_path, "dead_units/1:2") == [(0, 0.75)]


def test_a_figure_that_fails_only_warns(tmp_path, model, monkeypatch):
    monkeypatch.setattr(_figures, "to_array", None)
    with Writer(tmp_path) as writer, pytest.warns(LoggingWarning, match="'grad_norm' was not"):
        watch(model, writer, every=2)
        train(model, writer, 3)

    assert list(recorded.histograms(tmp_path, "gradients/head.bias")) == [0, 2]


def test_logged_weights_can_still_be_resized(tmp_path, model):
    with Writer(tmp_path) as writer:
        watch(model, writer)
        train(model, writer, 1)

    assert model.body.weight.untyped_storage().resizable()


def test_logged_tensors_can_still_be_resized_and_freed_ones_are_not_read(tmp_path):
    tensor = torch.ones(())
    with Writer(tmp_path) as writer:
        for step, value in enumerate([tensor, [2.0, tensor], [[tensor]]]):
            writer.add_histogram("x", value, step)
        tensor.untyped_storage().resize_(0)
        with pytest.warns(LoggingWarning, match="its memory has been freed"):
            writer.add_histogram("x", tensor)

    assert [each["count"] for each in recorded.histograms(tmp_path, "x").values()] == [1, 2, 1]


def test_persistent_data_workers_do_not_hold_up_close(tmp_path):
    with Writer(tmp_path) as writer:
        loader = torch.utils.data.DataLoader(
            range(4), num_workers=1, persistent_workers=True, multiprocessing_context="fork"
        )
        for batch in loader:
            writer.add_scalar("x", batch)

    assert recorded.scalars(tmp_path, "x") == [(step, step) for step in range(4)]
