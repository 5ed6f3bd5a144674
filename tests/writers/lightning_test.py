"""The callback for Lightning, and `watch` on a LightningModule."""

import copy
import importlib

import lightning
import pytest
import torch
import torchmetrics
from trainings import STEPS, digest, fit, lightning_module, run_two_ranks, spoil

import recorded
from tailboard import Writer
from tailboard.lightning import WatchCallback
from tailboard.torch import watch

DEFAULT_DIR = "lightning_logs/version_0_tailboard"
CALLS = ("net", "self")

pytestmark = pytest.mark.usefixtures("without_warnings")


def assert_all_is_logged(logdir, steps):
    for tag in ("activations/input", "activations/net.1", "gradients/net.0.bias"):
        assert recorded.histogram_steps(logdir, tag) == steps, tag
    for tag in ("grad_norm/net.0", "update_ratio/net.3", "dead_units/net.1"):
        assert [step for step, _ in recorded.scalars(logdir, tag)] == steps, tag


@pytest.mark.parametrize(
    ("name", "calls", "options"),
    [
        ("lightning", "net", {}),
        ("lightning", "self", {"accumulate_grad_batches": 2, "gradient_clip_val": 0.1}),
        ("pytorch_lightning", "net", {"precision": "bf16-mixed", "accumulate_grad_batches": 2}),
    ],
)
def test_weights_are_bit_equal_and_all_is_logged(tmp_path, name, calls, options):
    package = importlib.import_module(name)

    def outcome(folder, callbacks):
        model = lightning_module(package, calls)
        fit(package, model, folder, callbacks, **options)
        assert not any(each._forward_hooks for each in model.modules())
        return digest(model)

    assert outcome(tmp_path, WatchCallback(every=4)) == outcome(tmp_path / "plain", [])
    assert_all_is_logged(tmp_path / DEFAULT_DIR, [0, 4])
    assert [step for step, _ in recorded.scalars(tmp_path / DEFAULT_DIR, "batch_loss")] == [
        *range(STEPS)
    ]


def test_the_loss_is_lightnings_own_and_its_table_is_still_read(tmp_path):
    fit(lightning, lightning_module(lightning), tmp_path, [WatchCallback()])

    ours, its = (recorded.scalars(tmp_path, tag) for tag in ("batch_loss", "train_loss"))
    assert dict(ours) == pytest.approx(dict(its))


def test_without_a_logger_each_fit_has_a_folder_and_a_trial_run_has_none(tmp_path):
    callback = WatchCallback()
    for options in ({"logger": False}, {"fast_dev_run": True}, {"logger": False}):
        fit(lightning, lightning_module(lightning), tmp_path, [callback], **options)

    runs = {each["name"] for each in recorded.get(tmp_path, "runs")["runs"]}
    assert runs == {"lightning_logs/version_0", "lightning_logs/version_1"}


@pytest.mark.parametrize("batches", [1, 2])
def test_check_names_the_first_bad_layer(tmp_path, batches):
    model = lightning_module(lightning)
    spoil(model.net[1], lambda: model.global_step == 3)
    fit(
        lightning,
        model,
        tmp_path,
        [WatchCallback(tmp_path / "logs")],
        accumulate_grad_batches=batches,
    )

    check = recorded.run(recorded.BINARY, "check", tmp_path / "logs", text=True)
    assert check.returncode == 1
    assert "step 3  nonfinite in activations/net.1" in check.stdout.splitlines()[1]
    assert recorded.histogram_steps(tmp_path / "logs", "activations/net.1") == [0, 3, 4, 5, 6]


def test_a_metric_that_is_nan_is_no_divergence(tmp_path):
    model = lightning_module(lightning)
    model.score = torchmetrics.MeanSquaredError()

    def training_step(batch):
        output = model.net(batch)
        model.score(output, output * (torch.nan if model.global_step > 1 else 0))
        return output.square().mean()

    model.training_step = training_step
    fit(lightning, model, tmp_path, [WatchCallback(tmp_path / "logs", every=1)])

    assert not recorded.nonfinite(recorded.quiet_health(tmp_path / "logs"))
    assert "activations/score" not in recorded.tags(tmp_path / "logs")


def test_a_resume_supersedes_what_came_after_its_checkpoint(tmp_path):
    model = lightning_module(lightning)
    spoil(model.net[1], lambda: model.global_step == 5)
    saver = lightning.pytorch.callbacks.ModelCheckpoint(
        tmp_path, "{step}", every_n_train_steps=4, save_top_k=-1
    )
    callbacks = [WatchCallback(tmp_path / "logs")]
    fit(lightning, model, tmp_path, [*callbacks, saver], enable_checkpointing=True)
    assert recorded.health(tmp_path / "logs")["state"] == "diverged"

    fit(lightning, lightning_module(lightning), tmp_path, callbacks, tmp_path / "step=4.ckpt")
    assert not recorded.nonfinite(recorded.health(tmp_path / "logs"))
    assert [step for step, _ in recorded.scalars(tmp_path / "logs", "batch_loss")] == [
        *range(STEPS)
    ]


def test_manual_optimization_with_two_optimizers(tmp_path):
    def outcome(callbacks):
        model = lightning_module(lightning)
        model.automatic_optimization = False
        model.configure_optimizers = lambda: [
            torch.optim.SGD(model.net[index].parameters(), 0.1) for index in (0, 3)
        ]

        def training_step(batch):
            model.zero_grad()
            model.manual_backward(model.net(batch).square().mean())
            for each in model.optimizers():
                each.step()

        model.training_step = training_step
        fit(lightning, model, tmp_path, callbacks)
        return digest(model)

    with recorded.warnings() as said:
        assert outcome([WatchCallback(tmp_path / "logs", every=3)]) == outcome([])
    assert said == ["tailboard: 'batch_loss' was not logged: training_step does not return it"]
    assert_all_is_logged(tmp_path / "logs", [0, 4, 6])


def test_a_folder_that_cannot_be_made_only_warns(tmp_path):
    (tmp_path / "file").touch()
    with recorded.warnings() as said:
        callbacks = [WatchCallback(tmp_path / "file" / "logs")]
        assert fit(lightning, lightning_module(lightning), tmp_path, callbacks).global_step == STEPS
    assert ["NotADirectoryError" in each for each in said] == [True]


def test_it_can_be_copied_in_mid_training(tmp_path):
    callback, copies = WatchCallback(tmp_path / "logs"), []
    copier = lightning.pytorch.callbacks.LambdaCallback(
        on_train_epoch_end=lambda *arguments: copies.append(copy.deepcopy(callback))
    )
    fit(lightning, lightning_module(lightning), tmp_path, [callback, copier])
    fit(lightning, lightning_module(lightning), tmp_path, copies, max_steps=STEPS + 2)

    assert len(recorded.scalars(tmp_path / "logs", "batch_loss")) == STEPS + 2


def test_watch_alone_sees_a_training_step_that_calls_only_a_part(tmp_path):
    model = lightning_module(lightning)
    with Writer(tmp_path / "logs") as writer:
        watch(model, writer, every=4)
        fit(lightning, model, tmp_path, [])

    assert_all_is_logged(tmp_path / "logs", [0, 4])


def test_of_two_ranks_the_first_alone_logs_and_waits_for_no_other(tmp_path):
    for digests in run_two_ranks("lightning", tmp_path):
        assert len(set(digests)) == 1

    for logdir in (tmp_path / count / calls / DEFAULT_DIR for count in "12" for calls in CALLS):
        assert_all_is_logged(logdir, [0, 4])
