from pathlib import Path

from helpers import HEBREW, description, run

from scenetext.fontgen.text import languages
from scenetext.recognizer.training.options import training_recipe_from
from scenetext.recognizer.training.plan import make_plan


def test_a_language_is_all_that_training_needs(monkeypatch, unconverted):
    monkeypatch.setattr(languages, "WORDS", 5000)
    run(
        "train",
        "--language",
        "he",
        "--fonts",
        HEBREW,
        "--minutes",
        0.0001,
        "--set=generate.chunk=16",
    )
    model = description()
    assert "ש" in model["alphabet"] and "é" not in model["alphabet"]
    assert model["recipe"]["train"]["init"] == "pretrained"
    assert "שלום" in Path("model/prior.json").read_text("utf-8")

    further = make_plan(training_recipe_from(init="model", stream=True)).record
    assert (further.alphabet, further.generation.language) == (model["alphabet"], ("he",))
    assert further.normalization.squeeze == model["normalization"]["squeeze"] == 1


def test_a_network_of_ones_own_starts_from_nothing():
    assert not training_recipe_from(language=("he",), settings=["network.mixers=2"]).train.init
