from pathlib import Path

import msgspec
import pytest
from helpers import run

from scenetext.recognizer.models.description import PRETRAINED
from scenetext.recognizer.models.record import read_record
from scenetext.recognizer.training.options import generation_from, training_recipe_from
from scenetext.recognizer.training.recipe import Recipe, load_recipe


def test_a_recipe_saved_on_windows_builds_on_another_and_options_win():
    Path("mine.toml").write_bytes(
        b'\xef\xbb\xbfbased_on = "mnist-cnn"\r\n[train]\r\npasses = 3\r\nseed = 1\r\n'
    )
    recipe = load_recipe("mine.toml", {"train.seed": 2})
    assert (recipe.network.maps, recipe.train.passes, recipe.train.seed) == ((16, 32), 3, 2)


@pytest.mark.parametrize(
    ("options", "width"),
    [
        ({"settings": ["generate.words=true"]}, 96),
        ({"words": True, "height": 50}, 152),
        ({"words": True, "recipe": "wide.toml"}, 160),
        ({"height": 48}, 36),
    ],
)
def test_the_width_follows_the_height_and_the_kind_unless_it_is_set(options, width):
    Path("wide.toml").write_text("generate.normalization = {height = 48, width = 160}")
    assert generation_from("arrays", **options).normalization.width == width


@pytest.mark.parametrize(
    ("recipe", "method"),
    [("", "none"), ("method = 'aspect'", "aspect"), ("binarize = true", "stretch")],
)
def test_pictures_are_normalised_only_if_asked(recipe, method):
    Path("mine.toml").write_text(f"[generate.normalization]\n{recipe}")
    assert generation_from("images", recipe="mine.toml").normalization.method == method


def test_the_shipped_models_come_from_their_recipes_and_from_fonts_alone(words):
    for name in ("characters", "words", "bands"):
        record, recipe = read_record(PRETRAINED / name), load_recipe(f"pretrained-{name}")
        made = msgspec.convert(record.recipe, Recipe)
        assert (record.network, record.normalization) == (
            recipe.network,
            recipe.generate.normalization,
        )
        assert (made.generate.alphabet, made.train.batch_size) == (
            recipe.generate.alphabet,
            recipe.train.batch_size,
        )
        assert not any(source.real for source in record.trained_on)
    assert set(words.alphabet) > set(map(chr, range(32, 127))) | set("€£¥°§×²éßłőșþ")


def test_one_recipe_serves_both_commands_until_it_differs_from_the_data(digit_data):
    recipe = f"generate.count = 6000\ntrain.data = ['{digit_data}']\ntrain.minutes = 3"
    Path("mine.toml").write_text(recipe)
    assert generation_from("arrays", recipe="mine.toml").count == 6000
    assert training_recipe_from(recipe="mine.toml").train.minutes == 3
    Path("mine.toml").write_text(recipe + "\ngenerate.effects.blur = 0")
    assert "blur has no effect" in run("train", "--recipe", "mine.toml", status=2).stderr
