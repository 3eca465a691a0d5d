import re

import numpy as np
import pytest
from helpers import SANS, scene
from PIL import Image

import scenetext
from scenetext.fontgen.generator import generator_for
from scenetext.recognizer.training.recipe import load_recipe


def generator(recipe, **changes):
    fonts = {"fonts": [str(SANS), *["plates"] * recipe.startswith("plates")]}
    return generator_for(load_recipe(recipe, {"generate": fonts | changes}).generate)


@pytest.mark.parametrize(
    ("job", "form"), [("displays", r"-?\d+([.:]\d+)*"), ("plates", r"[A-Z0-9]{3,10}")]
)
def test_a_specialist_reads_what_its_recipe_draws_and_doubts_the_rest(job, form):
    workshop = generator(job, non_characters=0.15).workshop
    crops, labels = zip(*workshop.crops(192, False, np.random.default_rng(0)), strict=True)
    answers = list(scenetext.load_model(f"pretrained:{job}").predict_many(crops))
    assert all(re.fullmatch(form, label) for label in labels if label)
    assert (
        np.mean([a.text == label for a, label in zip(answers, labels, strict=True) if label]) > 0.6
    )
    assert (
        np.mean([a.confidence < 0.5 for a, label in zip(answers, labels, strict=True) if not label])
        > 0.6
    )


def test_a_pattern_replaces_a_panels_own_forms():
    workshop = generator("plates", pattern=r"Ž[A-C] \d{3}", non_characters=0).workshop
    labels = {label for _, label in workshop.crops(64, False, np.random.default_rng(0))} - {""}
    assert len(labels) > 20 and all(re.fullmatch(r"Ž[A-C]\d{3}", label) for label in labels)


@pytest.mark.parametrize("job", ["displays", "plates"])
def test_scan_with_a_specialist_finds_its_panel_and_passes_over_words(job):
    workshop, rng, found = generator(job).workshop, np.random.default_rng(1), []
    surfaces = [np.full((64, 64, 3), 128, np.uint8)]
    for board, _ in zip(
        workshop.boards(workshop.kit(False, surfaces, rng), rng), range(8), strict=False
    ):
        photo = scene((40, 30, 40, "Car park open"), size=(480, 320), paper="#889")
        photo.paste(Image.fromarray(board.picture), (60, 150))
        words = scenetext.scan(photo, model=f"pretrained:{job}").words
        assert all(np.mean(word.polygon, axis=0)[1] > 140 for word in words)
        found.append([word.text for word in words[:1]] == [board.label])
    assert sum(found) >= 5
