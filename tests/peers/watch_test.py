"""`watch` in each way of training in one process: it changes nothing, and sees all or says so."""

import contextlib
import copy
import functools
import gc
import io
import itertools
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


def parts_with_a_penalty(model, x):
    hidden = model.blocks[0](x)
    (slope,) = torch.autograd.grad(hidden.sum(), x, create_graph=True)
    return model.head(model.blocks[1](hidden)) + slope.norm()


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
    "parts with a gradient penalty": parts_with_a_penalty,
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


class Masked(Net):
    """Its mask hides a unit from its third call on."""

    def __init__(self, value):
        super().__init__()
        self.mask = nn.Identity()
        self.values = itertools.chain([0, 0], itertools.repeat(value))

    def forward(self, x):
        mask = self.mask(torch.tensor([next(self.values), *[0.0] * 7]))
        return self.head((self.blocks[0](x) + mask.nan_to_num(0, 0, -99)).softmax(-1))


@pytest.mark.parametrize("way", ["plain", "parts", "reentrant model"])
@pytest.mark.parametrize("value", [-torch.inf, torch.nan])
@pytest.mark.parametrize("every", [1, 100])
def test_a_mask_or_a_score_is_no_divergence(tmp_path, way, value, every):
    train(tmp_path, CALLS[way], build=lambda: Masked(value), every=every)

    assert not recorded.nonfinite(recorded.quiet_health(tmp_path))
    assert recorded.histogram_steps(tmp_path, "activations/head") == [*range(0, STEPS, every)]


def test_a_part_that_masks_its_scores_is_no_divergence(tmp_path):
    def call(model, x):
        return model.head(model.blocks[0](x).softmax(-1))

    def fault(model):
        model.blocks[0].forward = lambda x: x.index_fill(1, torch.tensor(0), -torch.inf)

    train(tmp_path, call, fault=fault, every=100)

    assert not recorded.nonfinite(recorded.quiet_health(tmp_path))


@pytest.mark.parametrize("every", [1, 100])
def test_a_layer_without_gradients_that_does_harm_comes_first(tmp_path, every):
    def fault(model):
        model[0].forward = lambda x: x * torch.nan

    def build():
        return nn.Sequential(nn.Identity(), Net())

    train(tmp_path, lambda model, x: model(x.detach()), build=build, fault=fault, every=every)

    first = recorded.health(tmp_path)["first"]
    assert (first["tag"], first["step"]) == ("activations/0", 3)


@pytest.mark.parametrize("has_count", [False, True])
def test_a_model_that_is_first_called_and_then_only_its_parts(tmp_path, has_count):
    def change(model):
        model(torch.ones(1, 8))

    count = iter(range(STEPS))
    step = 0

    def call(model, x):
        nonlocal step
        step = next(count)
        return model.forward(x)

    options = {"step": lambda: step} if has_count else {}
    _, said = train(tmp_path, call, change=change, fault=spoil_an_activation, every=100, **options)

    assert ["no plain call" in each for each in said] == [True]
    first = recorded.health(tmp_path)["first"]
    assert (first["tag"], first["step"]) == ("activations/blocks.1.relu", 3)


@pytest.mark.parametrize("optimize", [optimizer_after_backward, optimizers_in_backward])
@pytest.mark.parametrize("when", ["fault", "change"])
def test_steps_go_on_in_eval_mode(tmp_path, when, optimize):
    said = assert_unchanged(tmp_path, optimize=optimize, **{when: nn.Module.eval})

    assert ["eval() mode" in each for each in said] == [True]
    assert recorded.histogram_steps(tmp_path, "gradients/head.bias") == LOGGED
    assert [step for step, _ in recorded.scalars(tmp_path, "update_ratio/head")] == LOGGED


def test_a_second_backward_pass_of_one_call_is_no_new_step(tmp_path):
    def optimize(model):
        optimizer = torch.optim.SGD([model.head.bias], 0.01)

        def update(loss):
            for _ in range(2):
                loss.backward(retain_graph=True)
                optimizer.step()

        return update

    assert not assert_unchanged(tmp_path, optimize=optimize)
    assert list(recorded.histograms(tmp_path, "gradients/head.bias")) == LOGGED


def test_parts_follow_the_callers_count(tmp_path):
    """One batch is skipped, and a part is also called after each backward pass."""
    model = Net()
    with recorded.warnings() as said, Writer(tmp_path) as writer:
        watch(model, writer, every=2, step=lambda: step)
        for step in range(STEPS):
            loss = model.forward(torch.full((2, 8), float(step))).sum()
            if step != 1:
                loss.backward()
                model.head(torch.ones(2, 8))

    assert not said
    for tag in ("activations/blocks.0", "activations/head", "gradients/head.bias"):
        assert recorded.histogram_steps(tmp_path, tag) == LOGGED, tag
    inputs = recorded.histograms(tmp_path, "activations/input")
    assert [each["max"] for each in inputs.values()] == LOGGED


def test_parts_with_no_backward_pass_take_bounded_memory(tmp_path):
    model = Net()
    with Writer(tmp_path) as writer:
        steps = watch(model, writer)._steps
        held = []
        for _ in range(30):
            model.forward(torch.ones(1, 8))
            held.append(len(steps._step.layers._outputs))

    assert held[10] == held[-1]


def test_a_model_that_calls_itself_without_gradients(tmp_path):
    class SelfConditioned(Net):
        def forward(self, x):
            if torch.is_grad_enabled():
                with torch.no_grad():
                    hint = self(x)
                x = x + hint
            return super().forward(x)

    assert not assert_unchanged(tmp_path, build=SelfConditioned)
    assert_all_is_logged(tmp_path)
    assert "activations/head:2" not in recorded.tags(tmp_path)


@pytest.mark.parametrize(
    "convert", [lambda m: m.load_state_dict(m.state_dict()), lambda m: m.double().float()]
)
def test_weights_that_are_swapped_are_followed(tmp_path, monkeypatch, convert):
    monkeypatch.setattr(torch.__future__, "_swap_module_params_on_conversion", True)

    assert not assert_unchanged(tmp_path, change=convert)
    assert_all_is_logged(tmp_path)


def small_model():
    return nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Linear(8, 1))


def saved_and_loaded(model):
    saved = io.BytesIO()
    torch.save(model, saved)
    assert b"tailboard" not in saved.getvalue()
    return torch.load(io.BytesIO(saved.getvalue()), weights_only=False)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, saved_and_loaded])
def test_a_copy_can_be_compiled_and_scripted(tmp_path, duplicate):
    torch.compiler.reset()
    model, x = small_model(), torch.ones(2, 8)
    with Writer(tmp_path) as writer:
        watch(model, writer)
        copies = [duplicate(model)]
        model(x).sum().backward()
        copies.append(duplicate(model))

    for each in copies:
        assert not each._forward_pre_hooks_with_kwargs
        assert torch.equal(torch.compile(each, backend="eager", fullgraph=True)(x), model(x))
        with recorded.warnings():  # TorchScript is deprecated
            assert torch.equal(torch.jit.script(each)(x), model(x))


def test_a_copy_keeps_the_callers_hooks(tmp_path):
    model = small_model()
    model.register_forward_hook(lambda module, args, kwargs, output: "hooked", with_kwargs=True)
    with Writer(tmp_path) as writer:
        watch(model, writer)
        model(torch.ones(2, 8))
        assert copy.deepcopy(model)(torch.ones(2, 8)) == "hooked"

    assert not vars(model._forward_hooks)


def test_a_compiled_sequential_has_its_output_logged(tmp_path):
    train(tmp_path, build=lambda: torch.compile(small_model(), backend="eager"))

    assert recorded.histogram_steps(tmp_path, "activations/Sequential") == LOGGED


def test_a_wholly_compiled_step_is_said_to_be_unseen(tmp_path):
    model = small_model()
    update = optimizer_after_backward(model)
    step = torch.compile(lambda x: update(model(x).sum()), backend="eager")
    with recorded.warnings() as said, Writer(tmp_path) as writer, watch(model, writer):
        step(torch.ones(2, 8))

    assert ["whole training step is compiled" in each for each in said] == [True]


@pytest.mark.parametrize("steps", [1, 2])
def test_a_dropped_model_is_freed_and_its_last_update_is_logged(tmp_path, steps):
    def train_and_drop(writer):
        model = Net()
        watch(model, writer)
        update = optimizer_after_backward(model)
        for _ in range(steps):
            update(model(torch.ones(2, 8)).sum())
        return id(model.head.weight)

    def is_alive(key):
        gc.collect()
        return any(id(each) == key and type(each) is nn.Parameter for each in gc.get_objects())

    with Writer(tmp_path) as writer:
        weight = train_and_drop(writer)
        assert is_alive(weight) == (steps == 1)  # only the first step's update is logged
    assert not is_alive(weight)

    assert [step for step, _ in recorded.scalars(tmp_path, "update_ratio/head")] == [0]


def test_a_folder_in_place_of_a_writer_is_explained():
    with pytest.raises(TypeError, match="needs tailboard's SummaryWriter or Writer"):
        watch(torch.nn.Linear(1, 1), "logs")
