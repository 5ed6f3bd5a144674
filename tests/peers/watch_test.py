"""`watch` in each way of training in one process: it changes nothing, and sees all or says so."""

import contextlib
import functools
from unittest import mock

import pytest
import torch
from torch import nn
from torch.func import functional_call
from torch.utils import checkpoint as checkpointing
from torch.utils.checkpoint import checkpoint

import recorded
from tailboard import Writer
from tailboard.torch import watch

torch.set_num_threads(1)

STEPS = 6
LOGGED = [0, 2, 4]


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(8, 8)
        self.relu = nn.ReLU()
        self.drop = nn.Dropout(0.2)

    def forward(self, x):
        x = self.drop(self.relu(self.linear(x)))
        return x * x.sum().sigmoid()


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Block(), Block()])
        self.head = nn.Linear(8, 1)

    def forward(self, x, call=lambda block, x: block(x)):
        for block in self.blocks:
            x = call(block, x)
        return self.head(x)


def keep_every_result(block, x):
    def policy(*arguments, **options):
        return checkpointing.CheckpointPolicy.MUST_SAVE

    contexts = functools.partial(checkpointing.create_selective_checkpoint_contexts, policy, True)
    return checkpoint(block, x, use_reentrant=False, context_fn=contexts)


def in_autocast(model, x):
    with torch.autocast("cpu", torch.bfloat16):
        return model(x).float()


def with_a_penalty(model, x):
    output = model(x)
    (slope,) = torch.autograd.grad(output.sum(), x, create_graph=True)
    return output + slope.norm()


CALLS = {
    "plain": lambda model, x: model(x),
    "autocast": in_autocast,
    "parts": lambda model, x: model.forward(x),
    "checkpointed blocks": lambda m, x: m(x, functools.partial(checkpoint, use_reentrant=False)),
    "reentrant blocks": lambda m, x: m(x, functools.partial(checkpoint, use_reentrant=True)),
    "reentrant parts": lambda m, x: m.forward(x, functools.partial(checkpoint, use_reentrant=True)),
    "selective blocks": lambda model, x: model(x, keep_every_result),
    "checkpointed model": functools.partial(checkpoint, use_reentrant=False),
    "reentrant model": functools.partial(checkpoint, use_reentrant=True),
    "functional": lambda m, x: functional_call(m, {n: 1 * p for n, p in m.named_parameters()}, x),
    "gradient penalty": with_a_penalty,
}


def optimizer_after_backward(model):
    optimizer = torch.optim.Adam(model.parameters(), 0.01)

    def update(loss):
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return update


def optimizers_in_backward(model):
    def step(optimizer, parameter):
        optimizer.step()
        optimizer.zero_grad()

    for each in model.parameters():
        each.register_post_accumulate_grad_hook(
            functools.partial(step, torch.optim.Adam([each], 0.01))
        )
    return torch.Tensor.backward


def train(logdir, call=CALLS["plain"], optimize=optimizer_after_backward, fault=None, **options):
    """Returns the weights and the state of the random numbers, and what `watch` said."""
    torch.manual_seed(0)
    model = options.pop("build", Net)()
    change = options.pop("change", None)
    update = None if change else optimize(model)
    with recorded.warnings() as said, Writer(logdir) if logdir else contextlib.nullcontext() as log:
        if log:
            watch(model, log, **{"every": 2, **options})
        if change:
            change(model)
            update = optimize(model)
        for step in range(STEPS):
            if fault and step == 3:
                fault(model)
            loss = call(model, torch.randn(16, 8, requires_grad=True)).square().mean()
            if log:
                log.add_scalar("loss", loss, step)
            update(loss)

    state = [*model.state_dict().values(), torch.get_rng_state()]
    return [each.numpy().tobytes() for each in state], said


def assert_unchanged(logdir, **how):
    """Returns what `watch` said."""
    state, said = train(logdir, **how)
    assert state == train(None, **how)[0]
    return said


def assert_all_is_logged(logdir):
    for layer in ("blocks.0.linear", "head"):
        for tag in (f"activations/{layer}", f"weights/{layer}.weight", f"gradients/{layer}.bias"):
            assert recorded.histogram_steps(logdir, tag) == LOGGED, tag
    for tag in ("grad_norm/blocks.0.linear", "update_ratio/head", "dead_units/blocks.1.relu"):
        assert [step for step, _ in recorded.scalars(logdir, tag)] == LOGGED, tag


def spoil_an_activation(model):
    model.blocks[1].relu.forward = lambda x: x * torch.nan


@pytest.mark.parametrize("way", CALLS)
def test_each_way_of_calling_a_model(tmp_path, way):
    assert not assert_unchanged(tmp_path / "good", call=CALLS[way])
    assert_all_is_logged(tmp_path / "good")

    train(tmp_path / "bad", CALLS[way], fault=spoil_an_activation, every=100)
    first = recorded.health(tmp_path / "bad")["first"]
    assert (first["tag"], first["step"]) == ("activations/blocks.1.relu", 3)


def test_optimizers_in_the_backward_pass_give_the_same_logs(tmp_path):
    assert not assert_unchanged(tmp_path / "in", optimize=optimizers_in_backward)
    assert_all_is_logged(tmp_path / "in")

    train(tmp_path / "after")
    for tag in ("grad_norm/blocks.0.linear", "update_ratio/head"):
        assert recorded.scalars(tmp_path / "in", tag) == recorded.scalars(tmp_path / "after", tag)


def test_a_bad_gradient_that_is_used_up_at_once_comes_first(tmp_path):
    def fault(model):
        model.blocks[1].linear.bias.register_hook(lambda gradient: gradient * torch.nan)

    train(tmp_path, optimize=optimizers_in_backward, fault=fault, every=100)

    first = recorded.health(tmp_path)["first"]
    assert (first["tag"], first["step"]) == ("gradients/blocks.1.linear.bias", 3)


def test_weights_and_layers_that_are_replaced_are_followed(tmp_path):
    def change(model):
        model.load_state_dict(Net().state_dict(), assign=True)
        model.head = nn.Linear(8, 2)

    assert not assert_unchanged(tmp_path, change=change)
    assert_all_is_logged(tmp_path)


def test_a_step_that_calls_the_model_twice_has_its_gradients(tmp_path):
    assert not assert_unchanged(tmp_path, call=lambda model, x: model(x) - model(-x), every=4)

    assert recorded.histogram_steps(tmp_path, "gradients/head.bias") == [0, 4, 8]


def test_a_count_that_steps_over_the_multiples(tmp_path):
    train(tmp_path, every=4, step=iter(range(1, 99, 2)).__next__)

    assert recorded.histogram_steps(tmp_path, "gradients/head.bias") == [1, 5, 9]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_frozen_transformer_keeps_its_fused_kernel(tmp_path, monkeypatch, mode):
    kernel = mock.Mock(wraps=torch._transformer_encoder_layer_fwd)
    monkeypatch.setattr(torch, "_transformer_encoder_layer_fwd", kernel)

    class Student(Net):
        def __init__(self):
            super().__init__()
            self.teacher = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
            self.norm = nn.LayerNorm(8)

        def forward(self, x):
            with mode():
                hint = self.norm(self.teacher(x.detach()[None])[0])
            return super().forward(x + hint)

    assert not assert_unchanged(tmp_path, build=Student)
    assert kernel.call_count == 2 * STEPS
    assert_all_is_logged(tmp_path)


@pytest.mark.parametrize("is_bare", [False, True])
def test_a_transformer_layer_has_no_hook_between_training_passes(tmp_path, is_bare):
    layer = nn.TransformerEncoderLayer(8, 2, 16)
    model = layer if is_bare else nn.Sequential(layer)
    with recorded.warnings() as said, Writer(tmp_path) as writer:
        watch(model, writer, every=1)
        for _ in range(2):
            assert not any(m._forward_hooks or m._forward_pre_hooks for m in layer.modules())
            model(torch.ones(3, 8)).sum().backward()

    assert len(said) == is_bare
    tag = "gradients/norm1.bias" if is_bare else "activations/0.norm1"
    assert recorded.histogram_steps(tmp_path, tag) == [0, 1]


def update_by_hand(model):
    def update(loss):
        model.zero_grad()
        loss.backward()
        for each in model.parameters():
            each.data -= 0.1 * each.grad

    return update


def update_by_hand_in_backward(model):
    def step(parameter):
        parameter.data -= 0.1 * parameter.grad
        parameter.grad = None

    for each in model.parameters():
        each.register_post_accumulate_grad_hook(step)
    return torch.Tensor.backward


def gradients_by_hand(model):
    weights = list(model.parameters())
    optimizer = torch.optim.SGD(weights, 0.1)

    def update(loss):
        for weight, gradient in zip(weights, torch.autograd.grad(loss, weights)):
            weight.grad = gradient
        optimizer.step()

    return update


@pytest.mark.parametrize(
    ("how", "unseen"),
    [
        ({"optimize": update_by_hand}, ["grad_norm and update_ratio"]),
        ({"optimize": update_by_hand_in_backward}, ["gradients", "grad_norm and update_ratio"]),
        ({"optimize": gradients_by_hand}, ["gradients"]),
        ({"call": lambda model, x: model.blocks[0].linear(x)}, ["activations"]),
        ({"call": lambda model, x: torch.vmap(model, randomness="same")(x)}, ["activations"]),
        ({"call": lambda model, x: model.blocks[0].linear(x), "activations": False}, []),
    ],
)
def test_what_cannot_be_seen_is_said_once(tmp_path, how, unseen):
    said = assert_unchanged(tmp_path, **how)

    assert [each.split("'")[1] for each in said] == unseen
    assert recorded.histogram_steps(tmp_path, "weights/head.weight") == LOGGED


def test_a_forward_pass_that_raises_ends_its_step(tmp_path):
    model = Net()
    with Writer(tmp_path) as writer:
        watch(model, writer, every=1)
        with pytest.raises(RuntimeError, match="cannot be multiplied"):
            model(torch.ones(2, 3))
        model(torch.ones(2, 8)).sum().backward()

    assert recorded.histogram_steps(tmp_path, "gradients/head.bias") == [1]
