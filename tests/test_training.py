import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    BOLD,
    FOUR_FONTS,
    ONE_FONT,
    SERIF,
    files_in,
    labelled_folder,
    picture,
    run,
    run_json,
)
from PIL import ImageOps

import scenetext
from fontgen.console import log
from fontgen.settings import Normalization
from recognizer.datasets import open_dataset
from recognizer.description import checksum
from recognizer.options import training_recipe_from
from recognizer.plan import make_plan
from recognizer.real import load_real
from recognizer.recipe import load_recipe

BRIEFLY = ["--set", "train.passes=1"]


def description(folder):
    return json.loads(Path(folder, "model.json").read_text())


def test_fonts_in_and_a_model_out_that_reads_an_unseen_font(digit_model):
    labelled_folder("mine", "0123456789" * 5)
    [score] = run_json("eval", "--dataset", "mine", "--model", digit_model)
    assert score["samples"] == 50 and score["accuracy"] >= 0.9
    first, second = description(digit_model)["history"]
    assert second["loss"] < first["loss"] and second["validation_error"] < 0.2
    assert description(digit_model)["trained_on"][0]["samples"] == 6000


def test_with_no_options_the_commands_chain_and_say_which_model_they_use(digit_data):
    picture("7").save("7.png")
    assert "Model: pretrained" in run("predict", "7.png").stderr
    shutil.copytree(digit_data, "data/synthetic")
    assert "Training on CPU" in run("train", "--minutes", 0.02, "--device", "cpu").stderr
    assert "Model: model" in run("predict", "7.png").stderr
    assert "Model: pretrained" in run("read", "7.png").stderr
    assert description("model")["history"][-1]["samples"] < 30 * 6000  # time ended it


def test_a_stream_trains_exactly_as_the_stored_shards_of_it_do():
    generator = [*ONE_FONT, "--charset", "digits", "--count", 4200]
    for shard in (1, 2):
        run("gen-fonts", *generator, "--shard", f"{shard}/2", "--out", shard)
    run("train", "--data", 2, "--data", 1, "--out", "stored", *BRIEFLY, "--set", "train.minutes=0")
    run("train", "--stream", *generator, "--out", "streamed", *BRIEFLY, "--set", "train.minutes=0")
    [stored], [streamed] = (description(name)["history"] for name in ("stored", "streamed"))
    assert stored["samples"] == 4200
    assert stored["loss"] == pytest.approx(streamed["loss"], abs=0.01)


def test_quickstart_without_icdar_scores_unseen_fonts_and_says_so(monkeypatch):
    result = run("quickstart", "--set", "generate.count=6000", *BRIEFLY, "--json")
    score = json.loads(result.stdout)
    assert "Scoring on unseen fonts" in result.stderr and "unseen fonts" in score["dataset"]
    assert score["accuracy"] > 0.4
    assert [path.name for path in Path().iterdir()] == ["quickstart"]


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
    before, after = (float(word.rstrip("%")) for word in result.stdout.split() if "%" in word)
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
    run("train", "--init", "model", "--data", "more", "--count", 300, *BRIEFLY, "--out", "again")
    assert description("again")["alphabet"] == "0123456789漢"


@pytest.mark.parametrize("option", ["--charset=upper", "--normalize=aspect", "--fonts=system"])
def test_an_option_that_stored_data_would_override_is_refused(digit_data, option):
    run("train", "--data", digit_data, option, status=2)


def test_a_few_real_crops_alone_are_enough_to_train_on():
    labelled_folder("mine", "147" * 10)
    assert "held back: 100.0%" in run("train", "--data", "mine", *BRIEFLY).stdout


def test_a_given_alphabet_wins_and_other_labels_are_named(digit_model):
    labelled_folder("mine", "12A" * 10)
    options = ["--chars", "123", "--count", 300, *BRIEFLY]
    result = run("train", "--init", digit_model, "--data", "mine", *options)
    assert "'A' × 10" in result.stderr
    assert description("model")["alphabet"] == "123"


def test_copies_of_a_crop_are_never_on_both_sides_of_the_split():
    folder = labelled_folder("mine", "7" * 120, font=SERIF)  # 40 sizes, three of each
    real = load_real([open_dataset(str(folder))], Normalization(), None, 62, words=False)
    kept, held = ({p.tobytes() for p in part.data.glyphs.pixels} for part in real.split(0.2, 0))
    assert (len(kept), len(held), kept & held) == (32, 8, set())


def test_a_loss_that_is_not_a_number_stops_the_run(digit_data):
    options = ["--recipe", "mnist-relu", "--set", "train.learning_rate=1e6"]
    assert "The loss became" in run("train", "--data", digit_data, *options, status=1).stderr
    assert not Path("model/model.json").exists()


def test_calibration_makes_confidence_match_accuracy(digit_data, digit_model):
    [score] = run_json("eval", "--dataset", digit_data, "--model", digit_model)
    assert score["calibration_error"] < 0.03


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.json", lambda b: b[:200], "model.json is damaged"),
        ("model.json", lambda b: b.replace(b'version": 1', b'version": 99'), "format version 99"),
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


def test_fine_tuning_inherits_the_fonts_and_classes_under_any_recipe():
    labelled_folder("mine", "aAbB" * 10)
    merged = ["--set", "train.classes=36", "--count", 3000, *BRIEFLY]
    run("train", "--stream", *ONE_FONT, "--chars", "aAbB", *merged, "--out", "parent")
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


def test_real_words_keep_their_detail_for_augmenting():
    folder = labelled_folder("mine", ["Supermarket"] * 40)
    real = load_real([open_dataset(str(folder))], Normalization(width=96), None, 62, words=True)
    assert min(map(len, real.pictures)) >= 32


def test_a_missing_onnx_file_is_derived_again(digit_model):
    shutil.copytree(digit_model, "model")
    Path("model/model.onnx").unlink()
    crop = np.asarray(picture("4"))
    again, first = (scenetext.load_model(folder).predict(crop) for folder in ("model", digit_model))
    assert again == first


def test_no_stored_file_says_where_the_users_data_are(tmp_path, monkeypatch):
    secret = tmp_path / "alice"
    crops = labelled_folder(secret / "crops", "147" * 5)
    font = Path(shutil.copy(SERIF, secret / "meter.ttf"))
    drawing = ["--fonts", font, "--backgrounds", crops, "--chars", 147, "--count", 200]
    run("gen-fonts", *drawing, "--out", "data")
    run("train", "--data", Path("data").absolute(), "--data", crops, *BRIEFLY)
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


def test_a_strangers_model_cannot_ask_for_all_the_memory(digit_model):
    shutil.copytree(digit_model, "model")
    forged = description("model")
    forged["network"]["convolutions"] = [[4096, 15, 1]] * 32
    Path("model/model.json").write_text(json.dumps(forged))
    assert "too large" in run("export", "--format", "onnx", "--out", "a.onnx", status=1).stderr
