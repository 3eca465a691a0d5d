import json
import shutil
from pathlib import Path

import pytest
from helpers import ONE_FONT, SANS, TINY, description, labelled_folder, picture, run, run_json

from scenetext.core.priors import decode_prior
from scenetext.recognizer.training.options import training_recipe_from
from scenetext.recognizer.training.plan import make_plan

BRIEFLY = ["--set", "train.passes=1"]


def test_train_builds_a_line_recogniser_when_its_data_are_words():
    run("gen-fonts", *ONE_FONT, "--pattern", "[0-3]{2,3}", "--chars", "0123", "--count", 2000)
    small = [
        "--set",
        "network.convolutions=[[16,5,2],[24,3,2],[32,3,2]]",
        "--set",
        "network.hidden=48",
        "--set=network.mixers=1",
    ]
    run("train", *small, "--set", "train.passes=3", "--set", "train.batch_size=16")
    labelled_folder("mine", ["012", "33", "201", "13", "300"], font=SANS)
    assert run_json("eval", "--dataset", "mine", "--words")[0]["accuracy"] >= 0.8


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
    assert "Training on CPU" in run("train", "--minutes", 0.01, *TINY, "--device", "cpu").stderr
    assert "Model: model" in run("predict", "7.png").stderr
    assert "Model: pretrained" in run("read", "7.png").stderr
    assert description("model")["history"][-1]["samples"] < 30 * 6000  # time ended it


@pytest.mark.usefixtures("unconverted")
def test_a_stream_trains_exactly_as_the_stored_shards_of_it_do():
    generator = [*ONE_FONT, "--charset", "digits", "--count", 4200]
    for shard in (1, 2):
        run("gen-fonts", *generator, "--shard", f"{shard}/2", "--out", shard)
    run(
        "train",
        "--data",
        2,
        "--data",
        1,
        "--out",
        "stored",
        *BRIEFLY,
        *TINY,
        "--set",
        "train.minutes=0",
    )
    run(
        "train",
        "--stream",
        *generator,
        "--out",
        "streamed",
        *BRIEFLY,
        *TINY,
        "--set",
        "train.minutes=0",
    )
    [stored], [streamed] = (description(name)["history"] for name in ("stored", "streamed"))
    assert stored["samples"] == 4200
    assert stored["loss"] == pytest.approx(streamed["loss"], abs=0.01)


def test_quickstart_without_icdar_scores_unseen_fonts_and_says_so(short_catalogue):
    result = run(
        "quickstart",
        "--set",
        "generate.count=6000",
        "--set=generate.chunk=1500",
        *BRIEFLY,
        *TINY,
        "--set=train.batch_size=64",
        "--json",
    )
    score = json.loads(result.stdout)
    assert "Scoring on unseen fonts" in result.stderr and "unseen fonts" in score["dataset"]
    assert score["accuracy"] > 0.25
    assert [path.name for path in Path().iterdir()] == ["quickstart"]


@pytest.mark.parametrize("option", ["--charset=upper", "--normalize=aspect", "--fonts=system"])
def test_an_option_that_stored_data_would_override_is_refused(digit_data, option):
    run("train", "--data", digit_data, option, status=2)


@pytest.mark.usefixtures("unconverted")
def test_a_few_real_crops_alone_are_enough_to_train_on():
    labelled_folder("mine", "147" * 10)
    assert "held back: 100.0%" in run("train", "--data", "mine", *BRIEFLY, *TINY).stdout


def test_a_loss_that_is_not_a_number_stops_the_run(digit_data):
    options = ["--recipe", "mnist-relu", "--set", "train.learning_rate=1e6"]
    assert "The loss became" in run("train", "--data", digit_data, *options, status=1).stderr
    assert not Path("model/model.json").exists()


def test_a_models_prior_is_its_own_words_and_a_model_of_codes_has_none():
    Path("list.txt").write_text("Oslo\nBergen\nA12")
    for name, text in (("towns", ["--wordlist", "list.txt"]), ("codes", ["--pattern", r"A\d"])):
        run("gen-fonts", *ONE_FONT, *text, "--count", 50, "--out", name)
    Path("list.txt").unlink()
    assert make_plan(training_recipe_from(data=["codes"])).prior == {}
    run("train", "--data", "towns", *BRIEFLY, *TINY, "--set=network.mixers=0")
    assert decode_prior(Path("model/prior.json").read_bytes()).keys() == {"oslo", "bergen"}
    Path("model/prior.json").write_text("[]")
    assert "prior.json is missing or damaged" in run("read", "a.png", status=1).stderr


def test_a_straightener_is_trained_by_the_same_loop_and_reads_nothing():
    small = [
        "network.convolutions=[[8,5,4],[16,3,2]]",
        "generate.charset=upper",
        "generate.strangers=0",
        "train.batch_size=128",
        "train.learning_rate=0.008",
        "train.passes=4",
        "train.minutes=0",
    ]
    run(
        "train",
        "--recipe",
        "pretrained-bands",
        *ONE_FONT,
        "--count",
        2000,
        *(f"--set={each}" for each in small),
    )
    first, *_, last = description()["history"]
    assert last["validation_loss"] < 0.9 * first["validation_loss"]
    assert "is a straightener" in run("read", "a.png", "--model", "model", status=1).stderr
