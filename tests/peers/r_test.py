"""R logs with no package at all."""

import os
from pathlib import Path

import numpy as np

import recorded


def test_an_r_script_logs_through_pipe(tmp_path):
    logdir = tmp_path / "my logs"
    script = Path(__file__).with_name("train.R")
    result = recorded.run(os.environ["RSCRIPT"], script, logdir, text=True)
    assert result.returncode == 0, result.stderr

    steps, losses = zip(*recorded.scalars(logdir, "loss"))
    assert steps == tuple(range(11))
    np.testing.assert_allclose(losses[:10], 30 * 0.625 ** (2 * np.arange(10)), rtol=1e-6)
    odd = recorded.histograms(logdir, "odd")[9]
    recorded.assert_describes(odd, [1, 2, 3, 4, np.nan, np.inf, -np.inf])
    assert recorded.nonfinite(recorded.health(logdir)) == [("odd", 9), ("loss", 10)]
