import io
import json
from pathlib import Path

import lmdb
import msgspec
import numpy as np
import pytest
from helpers import FOUR_FONTS, ONE_FONT, SANS, run, stored
from PIL import Image

import scenetext
from scenetext.recognizer.datasets import open_dataset


def test_lmdb_has_the_layout_that_other_trainers_read():
    run("gen-fonts", *ONE_FONT, "--words", "--count", 20, "--format", "lmdb", "--out", "out")
    with lmdb.open("out", readonly=True, lock=False) as store, store.begin() as table:
        assert table.get(b"num-samples") == b"20"
        for number, sample in enumerate(scenetext.generate(20, fonts=SANS, words=True), 1):
            assert table.get(b"label-%09d" % number).decode() == sample.label
            assert np.array_equal(
                Image.open(io.BytesIO(table.get(b"image-%09d" % number))), sample.image
            )


def test_images_are_colour_crops_whose_labels_survive_any_disk():
    alphabet = 'aA/",=\\'
    run(
        "gen-fonts",
        *ONE_FONT,
        "--chars",
        alphabet,
        "--count",
        200,
        "--format",
        "images",
        "--height",
        48,
    )
    folder = Path("data/synthetic")
    rows = [line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines()]
    records = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    assert {label for _, label in rows} == set(alphabet)
    assert (folder / "alphabet.txt").read_bytes().decode().split("\n") == [*alphabet, ""]
    assert [crop.label for crop in open_dataset(str(folder)).crops] == [label for _, label in rows]
    assert all(Path(path).stem.isdigit() for path, _ in rows)
    assert {record["font"] for record in records} == {"PT Sans Regular"}

    samples = scenetext.generate(200, fonts=SANS, chars=alphabet, height=48)
    for (path, label), sample in zip(rows, samples, strict=True):
        assert (sample.label, sample.image.shape[::2]) == (label, (48, 3))
        assert np.array_equal(Image.open(folder / path), sample.image)
    assert Image.open(folder / "contact-sheet.png").width > 500


@pytest.mark.parametrize("method", ["aspect", "stretch", "moment"])
def test_the_manifest_records_the_normalisation(method):
    run("gen-fonts", *FOUR_FONTS, "--count", 50, "--normalize", method, "--binarize")
    manifest = msgspec.json.decode(Path("data/synthetic/manifest.json").read_bytes())
    assert manifest["settings"]["normalization"]["method"] == method
    assert manifest["samples"] == 50
    assert set(stored("data/synthetic")[0][1]) == {0, 255}
