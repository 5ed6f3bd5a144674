"""A server follows each framework's own text log while it trains.

It must never show a point that the finished log lacks, and must end with what Python reads there.
"""

import csv
import json
import threading
import time

import boards
import numpy as np
import pytest
import torch

import recorded

POLL_S = 0.005
X = np.random.default_rng(0).normal(size=(64, 4)).astype(np.float32)
Y = X[:, :1] * 2


class Follower:
    """Asks a server for all its points, over and over. A point is (tag, step, value)."""

    def __init__(self, board, logs):
        self.logs = logs
        self._board = board
        self._seen = set()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._follow)
        self._thread.start()

    def _get(self, route):
        status, _, body = self._board.request(f"api/{route}")
        assert status == 200, body
        return json.loads(body)

    def _points(self):
        return {
            (each["tag"], step, float(value))
            for each in self._get("scalars")["series"]
            for step, value in zip(each["points"]["step"], each["points"]["value"])
        }

    def _follow(self):
        while not self._ended.wait(POLL_S):
            self._seen |= self._points()

    def _wait_until(self, holds):
        deadline = time.monotonic() + recorded.HANG_S
        while not holds() and time.monotonic() < deadline:
            time.sleep(POLL_S)

    def wait_for_a_point(self):
        """Holds a training up halfway, so that the server cannot have read only the end."""
        self._wait_until(lambda: self._seen)
        assert self._seen

    def stop(self):
        self._ended.set()
        self._thread.join()

    def assert_ends_with(self, expected):
        """Returns the only run."""
        self._wait_until(lambda: self._points() == expected)
        self.stop()
        assert self._points() == expected
        assert self._seen <= expected

        (run,) = self._get("runs")["runs"]
        assert run["notices"] == run["restarts"] == []
        return run


@pytest.fixture
def follower(tmp_path):
    with boards.tailboard(tmp_path / "logs", tmp_path) as board:
        following = Follower(board, tmp_path / "logs")
        yield following
        following.stop()


def points_of(rows, step):
    return {
        (name, int(row[step]), float(value))
        for row in rows
        for name, value in row.items()
        if name != step and value not in ("", "NA")
    }


def rows_of_table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_lightning_which_rewrites_its_table_for_a_new_column(follower):
    import lightning

    class Model(lightning.LightningModule):
        def __init__(self, lr):
            super().__init__()
            self.save_hyperparameters()
            self.layer = torch.nn.Linear(4, 1)

        def loss_on(self, batch):
            return torch.nn.functional.mse_loss(self.layer(batch[0]), batch[1])

        def training_step(self, batch):
            if self.global_step == 6:
                follower.wait_for_a_point()
            loss = self.loss_on(batch)
            self.log("train_loss", loss, on_epoch=True)
            return loss

        def validation_step(self, batch):
            self.log("val_loss", self.loss_on(batch))

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), self.hparams.lr)

    batches = torch.utils.data.DataLoader(list(zip(X, Y)), batch_size=8)
    logger = lightning.pytorch.loggers.CSVLogger(follower.logs, flush_logs_every_n_steps=1)
    trainer = lightning.Trainer(
        logger=logger, max_epochs=5, log_every_n_steps=1, enable_progress_bar=False
    )
    trainer.fit(Model(lr=0.05), batches, batches)

    rows = rows_of_table(f"{logger.log_dir}/metrics.csv")
    run = follower.assert_ends_with(points_of(rows, "step"))
    assert (run["name"], run["hparams"]) == ("lightning_logs/version_0", {"lr": 0.05})


@pytest.mark.parametrize("formats", [["csv"], ["json"], ["csv", "json"]], ids="+".join)
def test_stable_baselines_which_writes_over_its_table(follower, formats):
    import stable_baselines3
    from stable_baselines3.common.logger import configure

    model = stable_baselines3.PPO("MlpPolicy", "CartPole-v1", n_steps=64, n_epochs=1, seed=0)
    model.set_logger(configure(str(follower.logs), formats))
    model.learn(128)
    follower.wait_for_a_point()
    model.learn(256, reset_num_timesteps=False)

    if "csv" in formats:
        rows = rows_of_table(follower.logs / "progress.csv")
    else:
        rows = map(json.loads, (follower.logs / "progress.json").read_text().splitlines())
    follower.assert_ends_with(points_of(rows, "time/total_timesteps"))


def test_hugging_face_whose_checkpoints_come_and_go(follower):
    import transformers

    class Model(torch.nn.Linear):
        def forward(self, x, labels):
            return {"loss": torch.nn.functional.mse_loss(super().forward(x), labels)}

    class Waiter(transformers.TrainerCallback):
        def on_save(self, *arguments, **options):
            follower.wait_for_a_point()

    samples = [{"x": x, "labels": y} for x, y in zip(X, Y)]
    options = {"logging_steps": 2, "eval_steps": 4, "save_steps": 8, "save_total_limit": 1}
    arguments = transformers.TrainingArguments(
        follower.logs, max_steps=32, eval_strategy="steps", use_cpu=True, **options
    )
    transformers.Trainer(
        Model(4, 1), arguments, train_dataset=samples, eval_dataset=samples, callbacks=[Waiter()]
    ).train()

    def tag_of(name):
        return name.replace("eval_", "eval/") if name.startswith("eval_") else f"train/{name}"

    state = json.loads((follower.logs / "checkpoint-32/trainer_state.json").read_text())
    points = points_of(state["log_history"], "step")
    run = follower.assert_ends_with({(tag_of(name), step, value) for name, step, value in points})
    assert (run["name"], run["progress"]["total_steps"]) == (".", 32)


def test_keras(follower):
    import keras

    follower.logs.mkdir()
    path = follower.logs / "training.log"
    waiter = keras.callbacks.LambdaCallback(
        on_epoch_begin=lambda epoch, logs: epoch == 3 and follower.wait_for_a_point()
    )
    model = keras.Sequential([keras.layers.Dense(1)])
    model.compile("sgd", "mse", metrics=["mae"])
    callbacks = [keras.callbacks.CSVLogger(path), waiter]
    model.fit(X, Y, epochs=6, validation_split=0.25, verbose=0, callbacks=callbacks)

    follower.assert_ends_with(points_of(rows_of_table(path), "epoch"))


def test_mlflow(follower, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow

    client = mlflow.MlflowClient((follower.logs / "mlruns").as_uri())
    run_id = client.create_run("0").info.run_id
    client.log_param(run_id, "lr", 0.05)
    tags = ["loss", "val/accuracy", "step"]
    for step in range(20):
        for tag in tags:
            client.log_metric(run_id, tag, 1 / (step + 3), step=step)
        follower.wait_for_a_point()
    client.set_terminated(run_id)

    history = [each for tag in tags for each in client.get_metric_history(run_id, tag)]
    run = follower.assert_ends_with({(each.key, each.step, each.value) for each in history})
    assert (run["name"], run["hparams"]) == (f"mlruns/0/{run_id}", {"lr": 0.05})
