"""`tailboard run` around TensorFlow, and its record in TensorBoard."""

import sys
import textwrap

from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import recorded

# Retrains a final layer as TensorFlow 1's example did, and logs every tenth step. The loss takes
# the log of zero in between, so the first NaN that TensorFlow meets is in a histogram.
RETRAINING = """
    import sys
    import numpy as np
    import tensorflow.compat.v1 as tf

    tf.disable_eager_execution()
    features = np.random.default_rng(0).normal(size=(32, 4)).astype(np.float32)
    inputs = tf.placeholder(tf.float32, (32, 4))
    weights, biases = tf.Variable(tf.zeros((4, 3))), tf.Variable(tf.zeros(3))
    labels = tf.one_hot(np.arange(32) % 3, 3)
    loss = -tf.reduce_mean(labels * tf.log(tf.nn.softmax(inputs @ weights + biases)))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    tf.summary.scalar("cross_entropy", loss)
    tf.summary.histogram("final_biases", biases)
    summaries = tf.summary.merge_all()

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        writer = tf.summary.FileWriter(sys.argv[1] + "/train")
        for step in range(100):
            session.run(train, {inputs: features * (1e6 if step == 35 else 1)})
            if step % 10 == 0:
                writer.add_summary(session.run(summaries, {inputs: features}), step)
                writer.flush()
"""


def test_tensorflow_dies_before_a_nan_reaches_the_disk(tmp_path):
    logs = tmp_path / "logs"
    ended, runs = recorded.run_job(logs, sys.executable, "-c", textwrap.dedent(RETRAINING), logs)

    assert ended.returncode == 1
    assert [step for step, _ in recorded.scalars(logs, "cross_entropy")] == [0, 10, 20, 30]
    assert runs["train"]["outcome"]["kind"] == "failed"
    assert "Nan in summary histogram for: final_biases" in runs["train"]["outcome"]["message"]
    assert "seldom the cause" in ended.stderr
    assert recorded.run(recorded.BINARY, "check", logs).returncode == 1


def test_tensorboard_opens_the_record(tmp_path):
    recorded.run_job(tmp_path, "true")
    loaded = EventAccumulator(str(tmp_path)).Reload()

    assert "system/disk_free_bytes" in loaded.Tags()["tensors"]
