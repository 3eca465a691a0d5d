"""Reports and exported models."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from ai_edge_litert.interpreter import Interpreter
from helpers import picture, run
from msgspec.structs import replace

from scenetext.core.normalize import normalize
from scenetext.recognizer.models.description import ONNX
from scenetext.recognizer.models.session import open_onnx


def test_onnx_export_answers_as_the_model_does_and_records_its_alphabet(characters):
    run("export", "--format", "onnx", "--out", "reader.onnx")
    session = onnxruntime.InferenceSession("reader.onnx")
    recorded = session.get_modelmeta().custom_metadata_map
    assert recorded["alphabet"] == characters.alphabet
    assert json.loads(recorded["normalization"])["height"] == 32
    planes = normalize([np.asarray(picture("R"))], characters.description.normalization).planes()
    [[probabilities]] = session.run(["probabilities"], {"planes": planes})
    expected = characters.predict(picture("R")).confidence
    assert probabilities[characters.alphabet.index("R")] == pytest.approx(expected, abs=1e-4)
    assert "exists" in run("export", "--format", "onnx", "--out", "reader.onnx", status=1).stderr


@pytest.mark.parametrize("kind", [[], ["--words"]])
def test_litert_export_runs_and_records_its_alphabet(kind, characters, words):
    run("export", *kind, "--format", "litert", "--out", "a.tflite")
    assert not sys.modules["tensorflow"].config.experimental.tensor_float_32_execution_enabled()
    content = Path("a.tflite").read_bytes()
    model = words if kind else characters
    assert model.description.alphabet.encode() in content
    planes = normalize([np.asarray(picture("R"))], model.description.normalization).planes()
    [found] = Interpreter(model_content=content).get_signature_runner()(planes=planes).values()
    [exact] = open_onnx((model.folder / ONNX).read_bytes()).run(None, {"planes": planes})
    assert found == pytest.approx(exact, abs=1e-3)


def test_an_export_that_differs_from_the_original_is_not_written(monkeypatch):
    from scenetext.recognizer.engine import convert

    honest = convert._export
    monkeypatch.setattr(
        convert,
        "_export",
        lambda net, record, form: honest(net, replace(record, temperature=5), form),
    )
    assert "differs" in run("export", "--format", "litert", "--out", "a.tflite", status=1).stderr
    assert not list(Path().iterdir())
