"""PyTorch trainings with one fault each.

usage: torch_faults.py FOLDER [CASE...]
"""

import math
from functools import partial

import torch
from cases import case, main
from torch import nn
from torch.nn import functional
from torch.optim import SGD
from torch_loop import (
    Log,
    Tags,
    Training,
    cosine,
    diabetes,
    digits,
    friedman,
    language_model,
    mlp,
    text,
)


def shuffle_labels(x, y):
    return x, y[torch.randperm(len(y))]


# Non-finite values


@case
def nan_in_a_batch(folder):
    tags = Tags("Loss/train", "Loss/test", "Accuracy/test")
    training = Training(Log(folder), mlp(64, 32, 10), digits(), tags).run(430)
    training.run(1, lambda x, y: (x / x.std(0), y)).run(120)


@case
def log_of_zero(folder):
    def criterion(output, y):
        return -(functional.one_hot(y, 10) * output.softmax(1).log()).sum(1).mean()

    tags = Tags("xent", accuracy="top1", gradient_norm="gnorm")
    model = mlp(64, 64, 64, 10)
    Training(Log(folder), model, digits(), tags, 0.03, criterion=criterion, every=5).run(1500)


@case
def overflow_by_epoch(folder):
    tags = Tags("mse|train", "mse|valid")
    options = {"every": 10, "val_every": 10, "counts_points": True}
    model = mlp(10, 32, 1)
    Training(
        Log(folder), model, friedman(), tags, lambda step: 1e-3 * 1.04**step, SGD, **options
    ).run(150)


@case
def nan_on_one_rank(folder):
    for rank in range(3):
        log = Log(folder, filename_suffix=f".{rank}")
        training = Training(log, mlp(64, 32, 10), digits(), Tags("train_loss"), every=2).run(300)
        training.run(100, lambda x, y, rank=rank: (x * (math.inf if rank == 1 else 1), y))


# Blow-ups


@case
def rate_jumps(folder):
    tags = Tags("lm loss", "lm loss validation", rate="learning-rate", gradient_norm="grad-norm")
    training = Training(Log(folder), language_model(), text(), tags, val_every=200).run(1400)
    training.rate = 1.0
    training.run(600)


@case
def warm_up_too_high(folder):
    tags = Tags("train/nll", rate="optim/lr")
    model = mlp(64, 48, 48, 10, activation=nn.Tanh)
    Training(Log(folder), model, digits(), tags, lambda step: 1e-3 * 1.004**step, every=4).run(1800)


@case
def weights_reset(folder):
    tags = Tags("training/batch_loss", accuracy="validation/acc")
    training = Training(Log(folder), mlp(64, 48, 48, 10), digits(), tags, cosine(5e-3, 1000)).run(
        900
    )
    training.model.load_state_dict(mlp(64, 48, 48, 10).state_dict())
    training.rate = 1e-5
    training.run(400)


@case
def labels_out_of_step(folder):
    tags = Tags("Train/Loss", "Val/Loss", "Val/Acc@1")
    options = {"every": 40, "val_every": 40, "counts_points": True}
    training = Training(Log(folder), mlp(64, 32, 10), digits(), tags, **options)
    training.run(560).run(400, shuffle_labels)


@case
def slow_drift(folder):
    tags = Tags("objective/l1_loss")
    training = Training(
        Log(folder), mlp(10, 32, 1), friedman(), tags, 0.01, criterion=nn.L1Loss(), every=3
    )
    training.run(1200)
    training.run(1800, lambda x, y: (x, y + torch.randn_like(y) * (training.step - 1200) / 60))


@case
def wrong_from_the_start(folder):
    def ascend(parameters, lr):
        return torch.optim.Adam(parameters, lr, maximize=True)

    Training(Log(folder), mlp(64, 32, 10), digits(), Tags("cost"), 1e-3, ascend).run(200)


# Spikes


@case
def one_bad_batch(folder):
    tags = Tags("train/total_loss", gradient_norm="train/grad_norm")
    training = Training(Log(folder), mlp(10, 32, 1), friedman(), tags, 0.01, batch=64).run(700)
    training.run(1, lambda x, y: (x, y * 3)).run(500)


@case
def three_bad_shards(folder):
    training = Training(Log(folder), language_model(), text(), Tags("loss/ce"), batch=128).run(800)
    for _ in range(3):
        training.run(4, lambda x, y: (x, torch.randint_like(y, 128))).run(350)


@case
def rate_kicks(folder):
    def rate(step):
        return 0.15 if 1000 <= step < 1004 else 3e-3

    tags = Tags("losses/train", rate="lr", gradient_norm="total_norm")
    model = language_model()
    Training(Log(folder), model, text(), tags, rate, batch=64, every=5).run(2500)


# No learning


@case
def rate_far_too_low(folder):
    tags = Tags("loss/train", "loss/dev", "acc/dev", "lr")
    Training(Log(folder), mlp(64, 32, 10), digits(), tags, 1e-7, SGD).run(1500)


@case
def labels_shuffled(folder):
    tags = Tags("CrossEntropy|training", "CrossEntropy|validation", "Accuracy|validation")
    options = {"every": 30, "val_every": 30, "counts_points": True}
    Training(Log(folder), mlp(64, 32, 10), digits(), tags, 1e-3, **options).run(
        1200, shuffle_labels
    )


@case
def inputs_zeroed(folder):
    training = Training(Log(folder), mlp(10, 16, 1), diabetes(), Tags("running_loss"), batch=8)
    training.run(5000, lambda x, y: (x * 0, y))


# Overfitting


@case
def memorizes_noise(folder):
    tags = Tags("train/loss", "valid/loss", "valid/accuracy")
    data = digits(400, wrong_labels=0.25)
    Training(Log(folder), mlp(64, 128, 10), data, tags, every=10, val_every=40).run(2400)


@case
def overfits_by_epoch(folder):
    tags = Tags("MSE|train", "MSE|val")
    options = {"every": 12, "val_every": 12, "counts_points": True}
    Training(Log(folder), mlp(10, 64, 64, 1), diabetes(150), tags, 6e-4, **options).run(720)


@case
def overfits_a_small_text(folder):
    data = text()
    data = data._replace(x=data.x[:2500], y=data.y[:2500])
    tags = Tags("tr_loss", "eval_loss")
    Training(Log(folder), language_model(), data, tags, every=20, val_every=200).run(2400)


# A score that collapses


@case
def running_statistics_spoilt(folder):
    model = nn.Sequential(nn.Linear(64, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 10))
    tags = Tags("train/loss", accuracy="metrics/val_top1")
    training = Training(Log(folder), model, digits(), tags, every=10, val_every=30).run(600)
    model[1].momentum = 0.0
    model[1].running_mean.normal_(std=10)
    training.run(360)


# A loss of zero


@case
def nan_replaced_by_zero(folder):
    def criterion(output, y):
        return functional.cross_entropy(output, y).nan_to_num(0.0)

    tags = Tags("train/lm_loss", rate="train/lr")
    training = Training(Log(folder), language_model(), text(), tags, criterion=criterion).run(520)
    training.model[0].weight.data[ord(" ")] = math.nan
    training.run(200)


@case
def every_label_masked(folder):
    def criterion(output, y):
        return functional.cross_entropy(output, y, reduction="sum") / len(y)

    training = Training(
        Log(folder), language_model(), text(), Tags("sft_loss"), criterion=criterion, every=10
    )
    training.run(400).run(200, lambda x, y: (x, torch.full_like(y, -100)))


# Slowdowns


@case
def throttled(folder):
    training = Training(Log(folder), language_model(), text(), Tags("loss"), every=5)
    training.run(1200).seconds = lambda step: 0.62
    training.run(800)


@case
def slows_by_epoch(folder):
    tags = Tags("epoch/train_loss", "epoch/val_loss")
    options = {"every": 25, "val_every": 25, "counts_points": True}
    training = Training(Log(folder), mlp(10, 32, 1), friedman(), tags, **options)
    training.run(550).seconds = lambda step: 1.0
    training.run(450)


@case
def slows_with_a_leak(folder):
    training = Training(Log(folder), mlp(10, 32, 1), friedman(), Tags("train/mse"), every=2)
    training.seconds = lambda step: 0.1 + step / 2000
    training.run(2000)


# Layers


@case
def left_out_of_the_optimizer(folder):
    model = mlp(64, 32, 32, 10)
    tags = Tags("loss", weights="{}", gradients="{}.grad")
    training = Training(Log(folder), model, digits(), tags, every=5)
    training.optimizer = torch.optim.Adam([*model.fc1.parameters(), *model.fc3.parameters()])
    training.run(600)


@case
def never_unfrozen(folder):
    model = language_model()
    model[0].requires_grad_(False)
    tags = Tags("train/loss", weights="params/{}")
    Training(Log(folder), model, text(), tags, every=10, histogram_every=100).run(800)


@case
def relu_dead_from_the_start(folder):
    model = mlp(64, 32, 32, 10)
    nn.init.constant_(model.fc2.bias, -5)
    tags = Tags("train/loss", outputs="activations/{}")
    Training(Log(folder), model, digits(), tags, every=5).run(500)


@case
def relu_dies(folder):
    tags = Tags("Loss", rate="LR", weights="Weights/{}", gradients="Grads/{}")
    training = Training(Log(folder), mlp(64, 16, 16, 10), digits(), tags, every=5).run(300)
    training.rate = 2.0
    training.run(10).rate = 3e-3
    training.run(500)


@case
def deep_sigmoid(folder):
    model = mlp(64, *[24] * 9, 10, activation=nn.Sigmoid)
    tags = Tags("train_loss", gradients="gradients/{}")
    Training(Log(folder), model, digits(), tags, 0.05, SGD, every=5).run(500)


@case
def deep_and_small(folder):
    model = mlp(10, *[16] * 11, 1, activation=nn.Tanh)
    for name, parameter in model.named_parameters():
        nn.init.normal_(parameter, std=0.06 if name.endswith("weight") else 0.01)
    tags = Tags("loss/mse", weights="{}/data", gradients="{}/grad")
    Training(
        Log(folder),
        model,
        diabetes(),
        tags,
        0.01,
        partial(SGD, momentum=0.9),
        every=5,
        histogram_every=80,
    ).run(480)


if __name__ == "__main__":
    main(__doc__, torch.manual_seed)
