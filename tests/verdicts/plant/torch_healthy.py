"""Healthy PyTorch trainings whose curves tempt a false alarm.

usage: torch_healthy.py FOLDER [CASE...]
"""

import copy
import math

import torch
from cases import case, main
from torch import nn
from torch.nn import functional
from torch.optim import SGD, Adam
from torch_loop import (
    START_TIME,
    Log,
    Tags,
    Training,
    cosine,
    digits,
    friedman,
    language_model,
    mlp,
    text,
)

# Noise and schedules


@case
def batch_of_one(folder):
    tags = Tags("train/loss", accuracy="val/acc")
    Training(Log(folder), mlp(64, 24, 10), digits(), tags, 0.01, SGD, batch=1, val_every=1000).run(
        20_000
    )


@case
def batch_of_two_regression(folder):
    tags = Tags("loss", gradient_norm="grad_norm")
    Training(Log(folder), mlp(10, 32, 1), friedman(), tags, batch=2).run(4000)


@case
def ten_epochs(folder):
    tags = Tags("Loss|train", "Loss|val", "Accuracy|val")
    options = {"every": 45, "val_every": 45, "counts_points": True}
    Training(Log(folder), mlp(64, 32, 10), digits(), tags, 0.01, **options).run(450)


@case
def warm_restarts(folder):
    tags = Tags("train/loss", "val/loss", rate="lr")
    rate = cosine(0.03, 600)
    options = {"batch": 64, "every": 10, "val_every": 100}
    Training(
        Log(folder), language_model(), text(), tags, lambda step: rate(step % 600), **options
    ).run(2500)


@case
def cyclic_rate(folder):
    def rate(step):
        return 1e-4 + 0.06 * (1 - abs(step % 400 / 200 - 1))

    tags = Tags("Training loss", "Validation loss")
    Training(Log(folder), mlp(10, 32, 32, 1), friedman(), tags, rate, every=10).run(2200)


@case
def long_warm_up(folder):
    tags = Tags("train/ce_loss", accuracy="eval/top1", rate="train/learning_rate")
    model = mlp(64, 32, 10)
    Training(
        Log(folder), model, digits(), tags, lambda step: 2e-3 * (step / 1500) ** 3, every=2
    ).run(1500)


@case
def long_plateau_first(folder):
    x = torch.randint(2, (20_000, 14)) * 2.0 - 1
    y = (x[:, :4].prod(1) > 0).long()
    data = digits()._replace(x=x[500:], y=y[500:], val_x=x[:500], val_y=y[:500])
    tags = Tags("loss/train", "loss/test", "accuracy/test")
    Training(Log(folder), mlp(14, 48, 2), data, tags, 0.1, SGD, every=10, val_every=100).run(5000)


@case
def pauses_for_checkpoints(folder):
    def seconds(step):
        return 7200 if step == 1300 else 45 if step % 250 == 0 else 0.2

    Training(
        Log(folder), language_model(), text(), Tags("train/loss"), every=5, seconds=seconds
    ).run(1600)


@case
def mixup_on_some_batches(folder):
    def mix(x, y):
        share = torch.rand(()) / 2 if torch.rand(()) < 0.1 else 0
        targets = functional.one_hot(y, 10).float()
        return x.lerp(x.flip(0), share), targets.lerp(targets.flip(0), share)

    tags = Tags("train/loss", "val/loss", "val/acc1")
    Training(Log(folder), mlp(64, 48, 10), digits(), tags, batch=64).run(1500, mix)


@case
def converges_at_once(folder):
    tags = Tags("train_mse", "test_mse")
    options = {"every": 40, "val_every": 40, "counts_points": True}
    Training(Log(folder), mlp(10, 1), friedman(), tags, 0.03, SGD, **options).run(4000)


# Stages


@case
def batch_size_ramps_up(folder):
    training = Training(Log(folder), language_model(), text(), Tags("lm_loss"), every=5)
    for batch in (32, 40, 48):
        training.batch, training.seconds = batch, lambda step, batch=batch: batch / 100
        training.log.scalars(training.step, {"batch_size": batch})
        training.run(400)


@case
def curriculum(folder):
    tags = Tags("train/loss", accuracy="val/accuracy")
    training = Training(Log(folder), mlp(64, 48, 10), digits(), tags, batch=64, every=5)
    for level, noise in enumerate([0, 0.2, 0.35, 0.5]):
        training.log.scalars(training.step, {"curriculum/level": level})
        training.run(400, lambda x, y, noise=noise: (x + noise * torch.randn_like(x), y))


@case
def folds_counting_on(folder):
    log = Log(folder)
    for fold in range(4):
        tags = Tags("train_loss", "val_loss", "val_acc")
        Training(log, mlp(64, 32, 10), digits(), tags, every=5, val_every=25, step=400 * fold).run(
            400
        )


@case
def folds_counting_anew(folder):
    log = Log(folder)
    options = {"every": 30, "val_every": 30, "counts_points": True}
    for _ in range(5):
        tags = Tags("Loss/train", "Loss/valid")
        Training(log, mlp(64, 32, 10), digits(), tags, **options).run(450)


@case
def pretrain_then_classify(folder):
    log, data, model = Log(folder), digits(), mlp(64, 32, 64)
    pictures = data._replace(y=data.x, val_y=data.val_x)
    Training(log, model, pictures, Tags("loss"), every=4).run(600)
    model.fc2 = nn.Linear(32, 10)
    Training(log, model, data, Tags("loss", accuracy="acc"), every=4, step=600).run(900)


@case
def unfreezes(folder):
    model = mlp(64, 32, 32, 10)
    model[:-1].requires_grad_(False)
    tags = Tags("train/loss", "val/loss", weights="weights/{}", gradients="grads/{}")
    training = Training(Log(folder), model, digits(), tags, every=5).run(400)
    model.requires_grad_(True)
    training.run(400)


@case
def fine_tunes_a_little(folder):
    model, data = language_model(), text()
    Training(Log(folder), model, data, Tags(), 0.01).run(1500)
    tags = Tags("train/loss", "eval/loss", rate="train/lr")
    options = {"batch": 64, "every": 10, "val_every": 100}
    Training(Log(folder), model, data, tags, cosine(3e-4, 1000, 50), **options).run(1000)


# Several files


@case
def four_ranks(folder):
    for rank in range(4):
        log = Log(folder, filename_suffix=f".{rank}")
        Training(log, language_model(), text(), Tags("train/loss"), batch=8, every=2).run(500)


@case
def resumes_after_nan(folder):
    tags = Tags("train/loss", "val/loss")
    first = Training(Log(folder), mlp(64, 32, 10), digits(), tags, every=2).run(300)
    checkpoint = copy.deepcopy(first.model)
    first.run(90).run(30, lambda x, y: (x * math.nan, y)).log.close()
    log = Log(folder, first.log.now + 3600, purge_step=300)
    Training(log, checkpoint, first.data, tags, every=2, step=300).run(500)


@case
def resumes_twice(folder):
    model, data, now = language_model(), text(), START_TIME
    for step in (0, 600, 1200):
        tags = Tags("loss/train", "loss/val", rate="lr")
        log = Log(folder, now)
        training = Training(log, model, data, tags, cosine(5e-3, 1900), every=5, step=step).run(600)
        model = copy.deepcopy(model)
        training.run(70).log.close()
        now = log.now + 40_000


# Odd losses


@case
def negative_likelihood(folder):
    def criterion(output, y):
        mean, log_deviation = output.split(1, 1)
        return (log_deviation + ((y / 50 - mean) / log_deviation.exp()) ** 2 / 2).mean()

    tags = Tags("train/nll", "val/nll")
    model = mlp(10, 32, 2, activation=nn.Tanh)
    Training(
        Log(folder), model, friedman(), tags, 1e-3, batch=64, criterion=criterion, every=5
    ).run(2500)


@case
def hinge_reaches_zero(folder):
    tags = Tags("hinge_loss", accuracy="test_accuracy", gradient_norm="grad_norm")
    criterion = functional.multi_margin_loss
    Training(Log(folder), mlp(64, 64, 10), digits(200), tags, criterion=criterion).run(1500)


@case
def kl_annealing(folder):
    log, x = Log(folder), digits().x
    encoder, decoder = mlp(64, 48, 16), mlp(8, 48, 64)
    optimizer = Adam([*encoder.parameters(), *decoder.parameters()], 3e-3)
    for step in range(2000):
        batch = x[torch.randint(len(x), (64,))]
        mean, log_variance = encoder(batch).chunk(2, 1)
        output = decoder(mean + torch.randn_like(mean) * (log_variance / 2).exp())
        error = functional.binary_cross_entropy_with_logits(output, batch, reduction="sum") / 64
        kl = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 128
        beta = min(1, max(0, step - 400) / 1200)
        descend(optimizer, error + beta * kl)
        log.tick(0.1)
        if step % 4 == 0:
            log.scalars(step, {"train/loss": error + beta * kl, "train/recon_loss": error})
            log.scalars(step, {"train/kl_loss": kl, "train/beta": beta})
    log.close()


def descend(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def adversaries(folder, tags, judge_loss, maker_loss, limit=math.inf):
    log, x = Log(folder), digits().x
    maker, judge = (
        nn.Sequential(mlp(8, 64, 64), nn.Sigmoid()),
        mlp(64, 64, 1, activation=nn.LeakyReLU),
    )
    optimizers = [Adam(each.parameters(), 1e-3, (0.5, 0.999)) for each in (judge, maker)]
    for step in range(2000):
        fake = maker(torch.randn(32, 8))
        first = judge_loss(judge(x[torch.randint(len(x), (32,))]), judge(fake.detach())).mean()
        descend(optimizers[0], first)
        for parameter in judge.parameters():
            parameter.data.clamp_(-limit, limit)
        second = maker_loss(judge(fake)).mean()
        descend(optimizers[1], second)
        log.tick(0.3)
        if step % 2 == 0:
            log.scalars(step, dict(zip(tags, (first, second))))
    log.close()


@case
def gan(folder):
    def judge_loss(real, fake):
        return functional.softplus(-real) + functional.softplus(fake)

    adversaries(folder, ("Loss/D", "Loss/G"), judge_loss, lambda fake: functional.softplus(-fake))


@case
def wasserstein_gan(folder):
    adversaries(
        folder, ("critic_loss", "gen_loss"), lambda real, fake: fake - real, torch.neg, 0.05
    )


# Gradients and layers


@case
def loss_scaler_overflows(folder):
    log, data, model = Log(folder), digits(), mlp(64, 32, 10)
    optimizer = Adam(model.parameters(), 2e-3)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**24, growth_interval=40)
    for step in range(600):
        rows = torch.randint(len(data.x), (32,))
        with torch.autocast("cpu", torch.float16):
            loss = functional.cross_entropy(model(data.x[rows]), data.y[rows])
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        norm = nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        scaler.step(optimizer)
        scaler.update()
        log.tick(0.1)
        log.scalars(
            step,
            {"train/loss": loss, "train/grad_norm": norm, "train/loss_scale": scaler.get_scale()},
        )
    log.close()


@case
def batch_norm_and_embedding(folder):
    # A bias just before a batch norm has a gradient of nothing but rounding errors.
    hidden = [nn.Linear(64, 48), nn.BatchNorm1d(48), nn.ReLU(), nn.Dropout(0.1)]
    model = nn.Sequential(nn.Embedding(5000, 8), nn.Flatten(), *hidden, nn.Linear(48, 128))
    tags = Tags("loss", weights="weights/{}", gradients="gradients/{}", outputs="activations/{}")
    Training(Log(folder), model, text(), tags, 0.1, SGD, every=5, histogram_every=80).run(800)


@case
def head_starts_at_zero(folder):
    model = mlp(64, *[32] * 4, 10, activation=nn.GELU)
    nn.init.zeros_(model.fc5.weight)
    tags = Tags("train/loss", weights="{}", gradients="{}/grad")
    Training(
        Log(folder), model, digits(), tags, cosine(5e-3, 900, 100), every=5, histogram_every=75
    ).run(900)


if __name__ == "__main__":
    main(__doc__, torch.manual_seed)
