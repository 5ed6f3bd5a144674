"""The callback for Hugging Face's Trainer."""

import pytest
import transformers
from trainings import STEPS, digest, language_model, make_trainer, run_two_ranks, spoil

import recorded
from tailboard.transformers import WatchCallback

LAYER = "model.layers.1.mlp.up_proj"

pytestmark = pytest.mark.usefixtures("without_warnings")


def assert_all_is_logged(logdir):
    for tag in (f"activations/{LAYER}", f"weights/{LAYER}.weight", f"gradients/{LAYER}.weight"):
        assert recorded.histogram_steps(logdir, tag) == [1, 4, 8], tag
    for tag in (f"grad_norm/{LAYER}", "update_ratio/model.embed_tokens"):
        assert [step for step, _ in recorded.scalars(logdir, tag)] == [1, 4, 8], tag
    assert [step for step, _ in recorded.scalars(logdir, "train/batch_loss")] == [
        *range(1, STEPS + 1)
    ]


def checkpointing(is_reentrant):
    kind = {"use_reentrant": is_reentrant}
    return {"gradient_checkpointing": True, "gradient_checkpointing_kwargs": kind}


@pytest.mark.parametrize(
    "options",
    [
        {"eval_strategy": "steps", "eval_steps": 2},
        {"bf16": True, "gradient_accumulation_steps": 3},
        checkpointing(False),
        checkpointing(True),
    ],
    ids=str,
)
def test_weights_are_bit_equal_and_all_is_logged(tmp_path, options):
    def outcome(callbacks):
        model = language_model()
        make_trainer(model, tmp_path, callbacks, **options).train()
        return digest(model)

    assert outcome([]) == outcome([WatchCallback(every=4)])
    assert_all_is_logged(tmp_path)
    ours, its = (recorded.scalars(tmp_path, f"train/{name}") for name in ("batch_loss", "loss"))
    assert dict(ours) == pytest.approx(dict(its), rel=1e-5)


def test_settings_and_evaluations_are_logged_in_training_and_after(tmp_path):
    trainer = make_trainer(
        language_model(), tmp_path, [WatchCallback], eval_strategy="steps", eval_steps=5
    )
    trainer.train()
    results = trainer.evaluate(metric_key_prefix="test")

    assert recorded.scalars(tmp_path, "eval/loss")[0][0] == 5
    assert recorded.scalars(tmp_path, "test/loss") == [(STEPS, pytest.approx(results["test_loss"]))]
    (run,) = recorded.get(tmp_path, "runs")["runs"]
    assert run["progress"]["total_steps"] == STEPS


def test_check_names_the_first_bad_layer_and_a_resume_supersedes_it(tmp_path):
    model = language_model()
    trainer = make_trainer(model, tmp_path, [WatchCallback()], save_strategy="steps", save_steps=2)
    spoil(model.get_submodule(LAYER), lambda: trainer.state.global_step + 1 == 4)
    trainer.train()

    check = recorded.run(recorded.BINARY, "check", tmp_path, text=True)
    assert check.returncode == 1
    assert f"step 4  nonfinite in activations/{LAYER}" in check.stdout.splitlines()[1]
    assert dict(recorded.scalars(tmp_path, "train/batch_loss"))[4] == "NaN"

    make_trainer(language_model(), tmp_path, [WatchCallback()]).train(
        str(tmp_path / "checkpoint-2")
    )
    assert not recorded.nonfinite(recorded.health(tmp_path))
    assert [step for step, _ in recorded.scalars(tmp_path, "train/loss")] == [*range(1, STEPS + 1)]


def test_a_loss_that_the_model_does_not_return_is_said_to_be_missing(tmp_path):
    with recorded.warnings() as said:
        make_trainer(
            language_model(), tmp_path, [WatchCallback()], label_smoothing_factor=0.1
        ).train()

    assert [each.split("'")[1] for each in said] == ["train/batch_loss"]
    assert len(recorded.scalars(tmp_path, "train/loss")) == STEPS


def test_each_trial_of_a_search_has_a_folder(tmp_path):
    class Search(transformers.TrainerCallback):
        """Stands in for Optuna or Ray."""

        def on_train_begin(self, args, state, control, **objects):
            state.is_hyper_param_search = True

    trainer = make_trainer(language_model(), tmp_path, [Search(), WatchCallback()], max_steps=1)
    for _ in range(2):
        trainer.train()

    assert {run["name"] for run in recorded.get(tmp_path, "runs")["runs"]} == {"trial_0", "trial_1"}


def test_of_two_ranks_the_first_alone_logs_and_waits_for_no_other(tmp_path):
    for digests in run_two_ranks("transformers", tmp_path):
        assert len(set(digests)) == 1

    for logdir in (tmp_path / "1", tmp_path / "2"):
        assert_all_is_logged(logdir)
        ours, its = (recorded.scalars(logdir, f"train/{name}") for name in ("batch_loss", "loss"))
        assert dict(ours) == pytest.approx(dict(its), rel=0.05)  # its own is of both ranks
