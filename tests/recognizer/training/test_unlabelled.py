import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import SERIF, description, files_in, labelled_folder, picture, run
from PIL import Image

from scenetext.recognizer.training.options import training_recipe_from
from scenetext.recognizer.training.unlabelled import Poll, leaning_to_usual_forms, objection

BRIEFLY = [
    "--count",
    600,
    "--set=train.passes=2",
    "--set=train.minutes=0",
    "--set=train.optimizer=sgd",
]
pytestmark = pytest.mark.usefixtures("unconverted")


def test_the_models_own_answers_are_learnt_beside_true_labels(digit_model):
    (labelled_folder("photos", "0123456789" * 3) / "labels.tsv").unlink()
    folder = labelled_folder("few", "147" * 5, font=SERIF)
    Image.new("L", (30, 40), 200).save(folder / "blank.png")
    with (folder / "labels.tsv").open("a") as labels:
        labels.write("blank.png\t<no text>\n")
    shutil.copy("few/0.png", "photos/labelled.png")
    result = run(
        "train", "--init", digit_model, "--unlabelled", "photos", "--data", "few", *BRIEFLY
    )
    assert (
        result.stderr.count("of the 30 unlabelled crops") == 5 and "from 0 of" not in result.stderr
    )
    assert "95% intervals" in result.stdout and "started from" not in result.stdout
    sources = {each["name"]: each for each in description()["trained_on"]}
    assert sources["photos, unlabelled"]["samples"] == 30 and len(sources["few"]["marks"]) == 16


def test_a_run_that_does_harm_keeps_the_starting_model(digit_model):
    labelled_folder("photos", "0123456789")
    harm = "--set=train.weight_decay=400"
    assert (
        "it started from"
        in run("train", "--init", digit_model, "--unlabelled", "photos", *BRIEFLY, harm).stdout
    )
    assert files_in("model") == files_in(digit_model)


def test_changing_sure_answers_or_growing_unsteady_speaks_against_a_model():
    texts, sure = np.array(list("0123456789" * 4)), np.ones(40)
    before = Poll(texts, sure, sure)
    assert not objection(before, before)
    assert "changes answers" in objection(
        before, Poll(np.where(texts == "3", "8", texts), sure, sure)
    )
    assert "less steady" in objection(before, Poll(texts, sure, np.linspace(0.5, 1, 40)))


def test_the_shape_of_the_crops_chooses_between_the_models_that_ship():
    for folder, text in (("words", "Hotel"), ("digits", "7")):
        Path(folder).mkdir()
        picture(text).save(f"{folder}/a.png")
        assert training_recipe_from(init="pretrained", unlabelled=[folder]).generate.words == (
            len(text) > 1
        )


def test_a_model_tuned_from_a_specialist_inherits_its_detector_and_its_panels():
    labelled_folder("mine", [f"{number}.5" for number in range(10)])
    recipe = training_recipe_from(init="pretrained:displays", data=["mine"])
    assert (recipe.train.detector, recipe.train.searches) == ("pretrained:displays", True)
    assert (recipe.generate.panel, recipe.generate.normalization.method) == ("display", "local")
    assert training_recipe_from(init="pretrained:plates", data=["mine"]).generate.fonts == (
        "default",
        "plates",
    )


def test_a_doubtful_answer_takes_the_form_of_the_others_and_a_clear_one_keeps_its_own():
    usual = [{f"{number}": 0.9} for number in range(1000, 1010)]
    odd = [{"10.99": 0.5, "1099": 0.3}, {"A7": 0.95, "47": 0.01}, {"": 0.0}]
    *same, doubtful, clear, blank = leaning_to_usual_forms(usual + odd)
    assert same == [pytest.approx(each) for each in usual] and blank == {"": 0}
    assert doubtful["1099"] > 0.55 and sum(doubtful.values()) == pytest.approx(0.8)
    assert clear["A7"] == pytest.approx(0.95)
