from pathlib import Path

import numpy as np
from helpers import ONE_FONT, SANS, run, run_json
from PIL import Image

from scenetext.fontgen.formats import chunks
from scenetext.fontgen.scenes.compose import SceneGenerator
from scenetext.recognizer.training.recipe import load_recipe


def test_written_scenes_say_what_their_labels_say_and_where():
    run(
        "gen-fonts",
        "--scenes",
        *ONE_FONT,
        "--format",
        "images",
        "--height",
        256,
        "--count",
        25,
        "--out",
        "s",
    )
    assert Image.open("s/scenes/0000024.jpg").size == (256, 256)
    assert any("###" in path.read_text() for path in Path("s/scenes").glob("gt_*.txt"))
    [score] = run_json("eval", "--dataset", "s")
    assert score["samples"] == 25 and score["found"] > 30 and score["recall"] > 0.4


def test_stored_scenes_are_the_generators_and_stand_on_the_users_photographs():
    Path("photos").mkdir()
    Image.new("RGB", (400, 300), (0, 255, 0)).save("photos/lawn.png")
    changes = {"fonts": [str(SANS)], "backgrounds": "photos", "normalization": {"height": 64}}
    run(
        "gen-fonts",
        "--scenes",
        *ONE_FONT,
        "--backgrounds",
        "photos",
        "--height",
        64,
        "--count",
        30,
    )
    stored = chunks.load(Path("data/synthetic/chunks/000000.npz"))
    drawn = SceneGenerator(load_recipe("scenes", {"generate": changes}).generate).labelled(0)[:30]
    assert np.array_equal(stored.glyphs.pixels, drawn.glyphs.pixels)
    assert all(map(np.array_equal, stored.bands, drawn.bands, strict=True))
    assert [len(label.splitlines()) for label in stored.labels] == list(map(len, stored.bands))
    red, green, _ = np.moveaxis(np.int16(stored.glyphs.pixels), 3, 0)
    assert (green - red > 150).mean() > 0.04
