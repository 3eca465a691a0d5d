import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import description, picture, run, scene
from msgspec.structs import replace

import scenetext
from scenetext.core.glyphs import Glyphs
from scenetext.core.normalize import normalize
from scenetext.recognizer.models.description import EIGHT_BITS, ONNX, checksum
from scenetext.recognizer.models.session import Session, open_onnx


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.json", lambda b: b[:200], "model.json is damaged"),
        ("model.json", lambda b: b.replace(b'version": 2', b'version": 99'), "format version 99"),
        ("model.json", lambda b: b.replace(b'"0123456789"', b'"123456789"'), "does not match"),
        (
            "model.onnx",
            lambda b: b[:-900] + bytes(4) + b[-896:],
            "model.onnx is missing or damaged",
        ),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(digit_model, name, change, cause):
    shutil.copytree(digit_model, "model")
    Path("model", name).write_bytes(change(Path("model", name).read_bytes()))
    assert cause in run("predict", "x.png", status=1).stderr


def test_a_strangers_onnx_file_cannot_read_other_files(digit_model):
    import onnx

    shutil.copytree(digit_model, "model")
    onnx.save(onnx.load("model/model.onnx"), "a.onnx", save_as_external_data=True, location="mine")
    shutil.move("a.onnx", "model/model.onnx")
    forged = description("model")
    forged["checksums"]["model.onnx"] = checksum(Path("model/model.onnx").read_bytes())
    Path("model/model.json").write_text(json.dumps(forged))
    assert "model.onnx cannot be run" in run("predict", "x.png", status=1).stderr


def test_a_missing_onnx_file_is_derived_again(digit_model):
    shutil.copytree(digit_model, "model")
    Path("model/model.onnx").unlink()
    crop = np.asarray(picture("4"))
    again, first = (scenetext.load_model(folder).predict(crop) for folder in ("model", digit_model))
    assert again == first


def test_a_strangers_model_cannot_ask_for_all_the_memory(digit_model):
    shutil.copytree(digit_model, "model")
    forged = description("model")
    forged["network"]["convolutions"] = [[4096, 15, 1]] * 32
    Path("model/model.json").write_text(json.dumps(forged))
    assert "too large" in run("export", "--format", "litert", "--out", "a.tflite", status=1).stderr


@pytest.mark.parametrize("task", ["characters", "words", "bands", "scenes"])
def test_8_bit_weights_answer_nearly_as_the_exported_ones_do(task):
    model = Session("pretrained", task)
    assert EIGHT_BITS in model.description.checksums
    if task == "scenes":
        glyphs = Glyphs(np.asarray(scene((40, 60, 30, "Open daily")))[None], np.ones(1))
    else:
        texts = "R47k" if task == "characters" else ["Hotel", "EXIT 12"]
        size = replace(model.description.normalization, narrowest=0)
        glyphs = normalize([np.asarray(picture(text)) for text in texts], size)
    [exact] = open_onnx((model.folder / ONNX).read_bytes()).run(None, {"planes": glyphs.planes()})
    gaps = np.abs(model.run(glyphs.planes()) - exact)
    assert 0 < (gaps[..., 0] if task == "scenes" else gaps).max() < 0.25
