"""Data sets and models that a release wrote: `released/1.zip` is from commit 57ba49a."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import SANS, picture, run, run_json

import scenetext
from scenetext.recognizer.datasets import open_dataset

RELEASED = Path(__file__).with_name("released")
# Each model with its data, a text, and the accuracy that the release measured.
MODELS = [
    ("characters-model", "characters-data", "7", 0.8482),
    ("classic-model", "characters-data", "1", 0.7530),
    ("words-model", "words-data", "70", 0.6427),
]


@pytest.fixture(autouse=True)
def _unpacked(_own_folder):
    shutil.unpack_archive(RELEASED / "1.zip")
    shutil.copy(SANS, "sans.ttf")


@pytest.mark.parametrize(("model", "data", "text", "accuracy"), MODELS)
def test_they_read_evaluate_fine_tune_and_export(model, data, text, accuracy):
    assert scenetext.load_model(model).predict(picture(text, SANS)).text == text
    [score] = run_json("eval", "--model", model, "--dataset", data, "--report", "report.html")
    assert score["accuracy"] == pytest.approx(accuracy, abs=0.001)
    run("export", "--model", model, "--format", "onnx", "--out", "a.onnx")
    assert Path("a.onnx").read_bytes() == Path(model, "model.onnx").read_bytes()
    run("train", "--init", model, "--data", data, "--set", "train.passes=1")
    assert run_json("eval", "--dataset", data)[0]["accuracy"] > accuracy - 0.02


def test_generated_pictures_keep_their_labels():
    records = map(json.loads, Path("images-data/samples.jsonl").read_text().splitlines())
    crops = open_dataset("images-data").crops
    assert [crop.label for crop in crops] == [record["label"] for record in records]
    assert {len(crop.load()) for crop in crops} == {16}


@pytest.mark.usefixtures("unconverted")
def test_a_setting_that_is_no_more_breaks_nothing():
    for path in map(Path, ("characters-model/model.json", "characters-data/manifest.json")):
        path.write_text(path.read_text().replace('"seed":', '"gone": {"too": 1}, "seed":'))
    assert scenetext.load_model("characters-model").predict(picture("7", SANS)).text == "7"
    run("train", "--init", "characters-model", "--data", "characters-data", "--minutes", 0.001)
    run("train", "--init", "characters-model", "--stream", "--minutes", 0.001, "--force")
