"""Reports and exported models."""

import json
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import labelled_folder, picture, run

from fontgen.normalize import normalize


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("labels", ["R4e7", ["Hotel", "EXIT", "42", "open"]])
def test_the_report_is_one_page_in_which_users_text_stays_text(labels):
    folder = labelled_folder("<marquee>", labels)
    (folder / "3.png").rename(folder / "<svg onload=x>.png")
    rows = [
        *(folder / "labels.tsv").read_text().splitlines()[:3],
        "<svg onload=x>.png\tX",
        "0.png\t<script>č",
    ]
    (folder / "labels.tsv").write_text("\n".join(rows), encoding="utf-8")
    run("eval", "--dataset", folder, "--report", "report.html")
    page = Page("report.html")
    assert not page.tags & {"script", "marquee", "svg", "link"}
    assert "<script>č" in page.text and "<marquee>" in page.text and "60.0%" in page.text
    assert len(page.sources) >= 6  # two charts; the mistake and what the network saw, twice
    assert all(source.startswith("data:image/png") for source in page.sources)


def test_onnx_export_answers_as_the_model_does_and_records_its_alphabet(characters):
    run("export", "--format", "onnx", "--out", "reader.onnx")
    assert not sys.modules["tensorflow"].config.experimental.tensor_float_32_execution_enabled()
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
def test_litert_export_runs_and_records_its_alphabet(kind, characters):
    assert "within" in run("export", *kind, "--format", "litert", "--out", "a.tflite").stdout
    content = Path("a.tflite").read_bytes()
    assert content[4:8] == b"TFL3" and characters.alphabet.encode() in content


def test_an_export_that_differs_from_the_original_is_not_written(monkeypatch):
    from recognizer.training import convert

    honest = convert.with_probabilities
    monkeypatch.setattr(convert, "with_probabilities", lambda network, _: honest(network, 5))
    assert "differs" in run("export", "--format", "litert", "--out", "a.tflite", status=1).stderr
    assert not list(Path().iterdir())
