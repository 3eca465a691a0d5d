"""The GPU paths, as far as a CPU can show them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ONE_FONT, ROOT, TINY, description, run, run_apart, run_json, scores_of

from scenetext.recognizer.engine.store import load_network
from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import load_recipe

BRIEFLY = ["--set", "train.passes=1", "--set", "train.minutes=0", "--device", "cpu"]


WITHOUT_TENSORFLOW = (
    "import sys; sys.modules['tensorflow'] = None; from scenetext import cli; cli.main()"
)


def test_weights_from_jax_alone_on_two_devices_score_the_same_under_tensorflow(digit_data):
    command = ["train", "--data", str(digit_data), *BRIEFLY, *TINY, "--set", "train.replicas=2"]
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    subprocess.run(
        [sys.executable, "-c", WITHOUT_TENSORFLOW, *command], env=environment, check=True
    )
    assert "× 2 with JAX" in description()["device"]
    assert not Path("model/model.onnx").exists()
    [score] = run_json("eval", "--dataset", digit_data)
    assert score["accuracy"] > 0.5
    assert score["accuracy"] == pytest.approx(
        1 - description()["history"][-1]["validation_error"], abs=0.001
    )


@pytest.mark.usefixtures("unconverted")
def test_jax_teaches_a_line_reader_what_tensorflow_does():
    run("gen-fonts", *ONE_FONT, "--pattern", "[0-3]{3}", "--chars", "0123", "--count", 256,
        "--set", "generate.normalization.narrowest=192")  # fmt: skip
    network = ["convolutions=[[8,5,4],[8,3,4]]", "hidden=16", "mixers=1"]
    run("train", *BRIEFLY, *(f"--set=network.{each}" for each in network), "--out", "start")
    command = ["train", "--init", "start", "--data", "data/synthetic", *BRIEFLY]
    command += ["--set=train.learning_rate=0.02", "--set=train.warm_up=0"]
    run(*command, "--out", "tensorflow")
    subprocess.run(
        [sys.executable, "-c", WITHOUT_TENSORFLOW, *command, "--out", "jax"],
        env=os.environ | {"KERAS_BACKEND": "jax"},
        check=True,
    )
    # Kernels only: a bias before a normalisation has no gradient, and drifts with rounding.
    networks = (load_network(Path(name))[0] for name in ("start", "tensorflow", "jax"))
    for before, theirs, ours in zip(*(each.get_weights() for each in networks), strict=True):
        if before.ndim > 1:
            assert abs(ours - theirs).mean() < 0.05 * abs(before - theirs).mean()


@pytest.mark.usefixtures("unconverted")
def test_two_tensorflow_replicas_learn_what_one_does(digit_data):
    # Without batch normalisation, splitting a batch changes nothing.
    command = [
        "train",
        "--data",
        digit_data,
        "--recipe",
        "mnist-tanh",
        *BRIEFLY,
        "--set",
        "train.learning_rate=0.01",
    ]
    run(*command, "--out", "one")
    result = run_apart(*command, "--out", "two", "--set", "train.replicas=2")
    assert result.stderr.startswith("Training on CPU") and "× 2 with TensorFlow" in result.stderr
    assert all(line.startswith(("Training", "Epoch")) for line in result.stderr.splitlines())
    [one], [two] = (description(name)["history"] for name in ("one", "two"))
    assert two["validation_loss"] == pytest.approx(one["validation_loss"], abs=0.002)
    assert two["loss"] == pytest.approx(one["loss"], abs=0.002)


@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_and_compiled_steps_give_an_ordinary_model(digit_data, precision):
    settings = [
        f"train.precision={precision}",
        "train.compiled=true",
        "train.batch_size=100",
        "network.convolutions=[[8,5,4]]",
        "network.hidden=32",
    ]
    result = run("train", "--data", digit_data, *BRIEFLY, *(f"--set={each}" for each in settings))
    assert f"{precision}, compiled" in result.stderr and "waiting for data" in result.stderr
    assert run_json("eval", "--dataset", digit_data)[0]["accuracy"] > 0.5


def test_a_gpu_gets_larger_batches_at_a_scaled_rate():
    plan = make_plan(
        load_recipe("gpu", {"generate.fonts": [str(ONE_FONT[1])], "generate.chunk": 2048})
    )
    on_cpu, on_gpu = (plan.on_device("", gpus, None).feed.settings for gpus in (0, 1))
    assert (on_cpu.batch_size, on_gpu.batch_size) == (256, 2048)
    assert on_gpu.learning_rate == pytest.approx(on_cpu.learning_rate * 8**0.5)


@pytest.mark.skipif(sys.platform == "win32", reason="fakes a tool with a shell script")
@pytest.mark.usefixtures("unconverted")
def test_a_missing_or_unusable_gpu_is_reported(digit_data, tmp_path, monkeypatch):
    from scenetext.recognizer.engine import devices

    monkeypatch.setattr(devices, "_tensorflow_gpus", lambda _: [])
    monkeypatch.setenv("PATH", str(tmp_path))
    command = ["train", "--data", digit_data, "--minutes", 0.001]
    assert "No GPU was found" in run(*command, "--device", "gpu", status=1).stderr
    Path("nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: NVIDIA T4 (UUID: GPU-0)'\n")
    Path("nvidia-smi").chmod(0o755)
    assert "NVIDIA T4 is present, but" in run(*command, "--device", "gpu", status=1).stderr
    assert "NVIDIA T4 is present, but" in run(*command).stderr


class Clock:
    """Time that passes only in steps: ten minutes to compile one, and then a second."""

    def __init__(self, monkeypatch, learner):
        self.now, self.shapes, self.step = 0, set(), learner.step
        monkeypatch.setattr("scenetext.recognizer.engine.loop.time", self)
        monkeypatch.setattr(learner, "step", self.timed_step)

    def monotonic(self):
        return self.now

    def timed_step(self, batch, rate):
        self.now += 1 if len(batch) in self.shapes else 600
        self.shapes.add(len(batch))
        return self.step(batch, rate)


@pytest.mark.parametrize(("gpu", "epochs"), [("", 11), ("any", 2)])
def test_compiling_takes_none_of_the_time_and_a_gpu_validates_seldom(
    digit_data, monkeypatch, gpu, epochs
):
    from scenetext.recognizer.engine.devices import Device
    from scenetext.recognizer.engine.learner import Learner
    from scenetext.recognizer.engine.loop import Run

    changes = {
        "train.data": [str(digit_data)],
        "train.batch_size": 4000,
        "network.convolutions": [],
    }
    plan = make_plan(load_recipe("default", changes))
    learner = Learner(plan.record, plan.feed.settings, Device(gpu))
    Clock(monkeypatch, learner)
    history = Run(learner, plan.feed, budget=20).fit()
    assert (len(history), history[-1].samples) == (epochs, 11 * 6000)


def test_the_device_makes_the_planes_that_reading_makes(digit_data):
    from scenetext.recognizer.engine.devices import Device
    from scenetext.recognizer.engine.learner import Learner

    plan = make_plan(load_recipe("default", {"train.data": [str(digit_data)]}))
    learner, data = (
        Learner(plan.record, plan.feed.settings, Device()),
        plan.feed.validation[:9],
    )
    expected = learner.network.predict_on_batch(data.glyphs.planes())
    assert scores_of(learner, data) == pytest.approx(expected, abs=1e-5)


def test_the_device_benchmark_fails_a_run_that_learns_nothing():
    generate = f"[generate]\nfonts = ['{ONE_FONT[1]}']\ncount = 512"
    train = "[train]\nlearning_rate = 1e-9\npasses = 999"
    Path("idle.toml").write_text(f"network.convolutions = []\n{generate}\n{train}")
    command = [sys.executable, ROOT / "benchmarks/device.py", "idle.toml", "--minutes", "0.01"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "| FAILED: learns" in result.stdout, result.stderr
