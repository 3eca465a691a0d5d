from collections import Counter
from pathlib import Path

import numpy as np
from helpers import SERIF, font_file, small_font

import scenetext
from scenetext.fontgen.generator import Generator
from scenetext.fontgen.settings import CHUNK, Generation


def test_a_family_with_many_styles_does_not_drown_out_the_rest():
    many = font_file("poppins", "")
    samples = scenetext.generate(CHUNK, fonts=[many, SERIF], charset="digits")
    families = Counter(sample.font.split()[0] for sample in samples)
    assert len({sample.font for sample in samples}) == 19
    assert 0.45 < families["PT"] / CHUNK < 0.55


def test_validation_uses_only_families_that_training_never_sees(short_catalogue):
    source = Generator(Generation())

    def families(validation):
        drawn = source.render(0, channels=1, validation=validation)
        return {source.pool.faces[each.face].family for each in drawn if each.label}

    assert {"Sanchez", "Titillium Web"} <= families(True)
    assert {"PT Sans", "PT Serif", "Arvo"} <= families(False)
    assert not families(True) & families(False)


def test_a_font_dropped_in_the_fonts_folder_draws_a_quarter_of_the_samples(short_catalogue):
    Path("fonts").mkdir()
    font = small_font(font_file("lato", "Lato-Regular.ttf"))
    for name in (1, 4, 16):
        font["name"].setName("Mine", name, 3, 1, 0x409)
    font.save("fonts/mine.ttf")
    samples = scenetext.generate(CHUNK, chars="2")
    assert 0.22 < np.mean([sample.font.startswith("Mine") for sample in samples]) < 0.28
