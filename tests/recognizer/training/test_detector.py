import numpy as np
import onnxruntime
from helpers import ONE_FONT, description, labelled_scenes, run, scene

import scenetext
from scenetext.core.bands import straightened
from scenetext.core.settings import Normalization
from scenetext.recognizer.datasets import scenes
from scenetext.recognizer.training.windows import load_scenes

TEXTS = ["Harbour", "Station", "Market", "Bridge", "Castle"]


def test_windows_on_real_scenes_keep_their_words_in_their_bands(words):
    real = load_scenes(
        [scenes.read(labelled_scenes("mine", TEXTS))], Normalization(height=256, width=256)
    )
    shown = zip(real.data.glyphs.pixels, real.data.labels, real.data.bands, strict=True)
    whole = [(p, label, b[0]) for p, label, b in shown if label and 0 < b.min() < b.max() < 1]
    right = [words.predict(straightened(p, band, 48)).text == label for p, label, band in whole]
    assert len(right) > 5 and np.mean(right) > 0.7


def test_a_detector_learns_from_real_and_generated_scenes_and_serves_scan_and_export():
    labelled_scenes("mine", TEXTS)
    small = [
        "network.convolutions=[[8,6,4],[16,3,2]]",
        "train.passes=5",
        "train.real_share=0.6",
        "train.learning_rate=0.02",
    ]
    options = ["--data", "mine", "--stream", *ONE_FONT, "--height", 96, "--count", 128]
    assert (
        "4 real views of scenes"
        in run("train", "--scenes", *options, *(f"--set={each}" for each in small)).stdout
    )
    first, *_, last = description()["history"]
    assert last["validation_loss"] < 0.8 * first["validation_loss"]

    scene((50, 50, 24, "Harbour")).save("a.png")
    assert "Detector: model" in run("scan", "a.png").stderr
    assert "is a detector" in run("read", "a.png", "--model", "model", status=1).stderr
    run("export", "--format", "onnx", "--out", "a.onnx")
    planes = np.float32(scene((10, 20, 24, "Harbour"), size=(160, 64)))[None] - 128
    [[maps]] = onnxruntime.InferenceSession("a.onnx").run(["maps"], {"planes": planes})
    assert maps.shape == (16, 40, 4) and maps[9, 8:18, 0].mean() > 3 * maps[2, 30:, 0].mean()
    assert scenetext.Scanner(detector="model").detector.description.scenes
