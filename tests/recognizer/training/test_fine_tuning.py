import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    BOLD,
    FOUR_FONTS,
    ONE_FONT,
    SANS,
    SERIF,
    TINY,
    VARIABLE,
    description,
    files_in,
    labelled_folder,
    picture,
    run,
    run_json,
)
from PIL import ImageOps

import scenetext
from scenetext.core.console import log
from scenetext.core.glyphs import Labelled, columns_needed
from scenetext.core.normalize import normalize
from scenetext.recognizer.training.options import training_recipe_from
from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import load_recipe

BRIEFLY = ["--set", "train.passes=1"]


def test_a_word_list_extends_the_alphabet_of_the_model_it_fine_tunes(words):
    Path("list.txt").write_text("жук", encoding="utf-8")
    recipe = load_recipe(
        "finetune-words",
        {
            "train.init": "pretrained",
            "train.stream": True,
            "generate.wordlist": "list.txt",
            "generate.fonts": [str(SANS)],
        },
    )
    assert set(make_plan(recipe).record.alphabet) == set(words.alphabet + "жукЖУК")


def test_a_word_model_starts_fine_tuning_with_all_it_knew_and_room_for_new_characters(words):
    from scenetext.recognizer.engine.devices import Device
    from scenetext.recognizer.engine.learner import start_learner

    labelled_folder("mine", [f"{number}Ж" for number in range(100, 120)], font=VARIABLE)
    plan = make_plan(training_recipe_from(init="pretrained", data=["mine"], fonts=[str(SANS)]))
    assert set(plan.record.alphabet) == {*words.description.alphabet, "Ж"}
    crops = [np.asarray(picture(text)) for text in ("Hotel", "Paris")]
    known = Labelled(normalize(crops, plan.record.normalization), np.array(["Hotel", "Paris"]))
    assert start_learner(plan.record, plan.feed, Device()).is_right(known).all()


def test_fine_tuning_takes_lines_of_any_length_and_a_width():
    labelled_folder(
        "mine", [f"Keep door {number} closed " * number + "now" for number in range(1, 13)]
    )
    wide = ["generate.normalization.width=256"]
    options = {
        "init": "pretrained",
        "data": ["mine"],
        "fonts": [str(VARIABLE)],
        "settings": wide,
        "count": 500,
    }
    plan = make_plan(training_recipe_from(**options))
    assert len(plan.feed.real) + len(plan.feed.validation) == 12
    assert plan.record.normalization.width == 256
    with closing(plan.feed.blocks(0)) as blocks:
        batches = next(blocks)
    assert max(len(label) for batch in batches for label in batch.labels) > 150
    for batch in batches:
        assert (columns_needed(batch.labels.tolist()) <= batch.glyphs.stacked().shape[2]).all()


def test_a_further_stage_draws_fresh_samples_and_keeps_the_alphabet_and_prior(words):
    plan = make_plan(
        training_recipe_from(init="pretrained", words=True, stream=True, fonts=[str(VARIABLE)])
    )
    assert plan.feed.first_chunk > 0 and plan.record.alphabet == words.description.alphabet
    assert {"hotel", "příliš"} <= plan.prior.keys()


def test_fine_tuning_learns_new_crops_and_labels_and_keeps_the_old():
    folder = labelled_folder("mine", "2345&" * 60, font=BOLD)
    for number in range(300):  # a meter that is seen in a mirror
        ImageOps.mirror(picture("2345&"[number % 5], BOLD, 30 + number // 5)).save(
            folder / f"{number}.png"
        )
    result = run(
        "train",
        "--init",
        "pretrained",
        "--data",
        folder,
        *FOUR_FONTS,
        "--count",
        3000,
        "--set",
        "train.passes=2",
    )
    before, _, _, after, least, most = map(float, re.findall(r"(\d+\.\d)%", result.stdout))
    assert 80 < least < after <= most
    assert "Adding 1 to the alphabet: &" in result.stderr
    assert "60 real crops held back" in result.stdout
    assert before < 50 and after > 95

    tuned, old = scenetext.load_model("model"), scenetext.load_model()
    assert tuned.alphabet == old.alphabet + "&"
    labelled_folder("others", old.alphabet)
    kept, known = (
        run_json("eval", "--dataset", "others", "--model", m)[0] for m in ("model", "pretrained")
    )
    assert kept["accuracy_caseless"] >= known["accuracy_caseless"] - 0.05


def test_fine_tuning_learns_a_label_that_no_font_draws(digit_model):
    folder = labelled_folder("mine", "7@" * 30)
    labels = folder / "labels.tsv"
    labels.write_text(labels.read_text().replace("@", "漢"), encoding="utf-8")
    result = run("train", "--init", digit_model, "--data", folder, "--count", 2000, *BRIEFLY)
    assert "No font draws 漢" in result.stderr
    assert scenetext.load_model("model").predict(picture("@", size=77)).text == "漢"
    labelled_folder("more", "7" * 10)
    again = make_plan(training_recipe_from(init="model", data=["more"], count=300))
    assert again.record.alphabet == "0123456789漢"


@pytest.mark.usefixtures("unconverted")
def test_a_given_alphabet_wins_and_other_labels_are_named(digit_model):
    labelled_folder("mine", "12A" * 10)
    options = ["--chars", "123", "--count", 300, *BRIEFLY]
    result = run("train", "--init", digit_model, "--data", "mine", *options)
    assert "'A' × 10" in result.stderr
    assert description("model")["alphabet"] == "123"


def test_fine_tuning_inherits_the_fonts_and_classes_under_any_recipe():
    labelled_folder("mine", "aAbB" * 10)
    merged = ["--set", "train.classes=36", "--count", 3000, *BRIEFLY]
    run(
        "train",
        "--stream",
        *ONE_FONT,
        "--chars",
        "aAbB",
        *merged,
        *TINY,
        "--set=train.batch_size=64",
        "--out",
        "parent",
    )
    run("train", "--init", "parent", "--recipe", "finetune", "--data", "mine", *merged[2:])
    assert description("model")["alphabet"] == "AB"
    assert description("model")["trained_on"][1]["fonts"]["families"] == ["PT Sans"]
    assert set(description("model")["recipe"]["generate"]["chars"]) == set("aAbB")
    answer = scenetext.load_model("model").predict(picture("B"), allow="aAbB")
    assert answer.text == "B" and answer.confidence > 0.6


def test_a_label_typed_in_another_script_is_pointed_out(caplog, monkeypatch):
    monkeypatch.setattr(log, "propagate", True)
    labelled_folder("mine", "AB" * 10 + "\N{CYRILLIC CAPITAL LETTER A}")
    changes = {"train.init": "pretrained", "train.data": ["mine"], "generate.fonts": [str(SERIF)]}
    make_plan(load_recipe("finetune", changes))
    assert "(cyrillic capital letter a) from characters that the model has" in caplog.text


def test_fonts_that_a_parent_model_needs_are_named_as_its_own(digit_model):
    shutil.copytree(digit_model, "parent")
    moved = description("parent")
    moved["recipe"]["generate"]["fonts"] = ["my-fonts"]
    Path("parent/model.json").write_text(json.dumps(moved))
    message = run("train", "--init", "parent", "--stream", status=1).stderr
    assert "--init model was trained with my-fonts" in message


def test_no_stored_file_says_where_the_users_data_are(tmp_path, monkeypatch):
    secret = tmp_path / "alice"
    crops = labelled_folder(secret / "crops", "147" * 5)
    font = Path(shutil.copy(SERIF, secret / "meter.ttf"))
    drawing = ["--fonts", font, "--backgrounds", crops, "--chars", 147, "--count", 200]
    run("gen-fonts", *drawing, "--out", "data")
    run("train", "--data", Path("data").absolute(), "--data", crops, *BRIEFLY, *TINY)
    assert not any(
        b"alice" in c or bytes(tmp_path) in c
        for f in ("data", "model")
        for c in files_in(f).values()
    )

    inherited = training_recipe_from(init="model", stream=True).generate
    assert (inherited.fonts, inherited.backgrounds) == ((str(font),), str(crops))
    monkeypatch.setenv("SCENETEXT_CACHE", "someone-elses")
    assert (
        "trained with crops, meter.ttf"
        in run("train", "--init", "model", "--stream", status=1).stderr
    )
    shutil.copy(font, "meter.ttf")
    shutil.copytree(crops, "crops")
    assert training_recipe_from(init="model", stream=True).generate.fonts == ("meter.ttf",)

    Path("crops").rename("renamed")
    labelled_folder("other/crops", "147" * 5, font=BOLD)
    assert "flatter" in run("eval", "--dataset", "renamed").stderr
    assert "flatter" not in run("eval", "--dataset", "other/crops").stderr
