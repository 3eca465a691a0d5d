from helpers import SERIF, labelled_folder

from scenetext.core.settings import Normalization
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.tasks import CHARACTERS, LINES
from scenetext.recognizer.training.real import load_real


def test_copies_of_a_crop_are_never_on_both_sides_of_the_split():
    folder = labelled_folder("mine", "7" * 120, font=SERIF)  # 40 sizes, three of each
    real = load_real([open_dataset(str(folder))], Normalization(), None, 62, CHARACTERS)
    kept, held = ({p.tobytes() for p in part.data.glyphs.pixels} for part in real.split(0.2, 0))
    assert (len(kept), len(held), kept & held) == (32, 8, set())


def test_real_words_keep_their_detail_for_augmenting():
    folder = labelled_folder("mine", ["Supermarket"] * 40)
    real = load_real([open_dataset(str(folder))], Normalization(width=96), None, 62, LINES)
    assert min(map(len, real.pictures)) >= 32
