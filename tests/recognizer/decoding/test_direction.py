import numpy as np
import pytest

from scenetext.core.bands import between
from scenetext.core.directions import visual
from scenetext.core.priors import prior_of
from scenetext.core.settings import Normalization
from scenetext.recognizer.decoding.lines import LineDecoder
from scenetext.recognizer.decoding.prior import WordPrior
from scenetext.recognizer.evaluation.matching import match_words
from scenetext.recognizer.models.description import Description
from scenetext.recognizer.scanning.readings import Reading
from scenetext.recognizer.scanning.search import matches_in
from scenetext.recognizer.tasks import LINES

ALPHABET = "אבגדחרלשוםעכ0125()abS,किमल "
MODEL = Description(alphabet=ALPHABET, words=True, has_blank=True, normalization=Normalization())


def frames(seen):
    """What a network that is sure of `seen` gives, from the left."""
    columns = [c for char in seen for c in (ALPHABET.index(char), -1, -1)]
    return np.eye(len(ALPHABET) + 1, dtype=np.float32)[[-1, *columns]] * 0.9997 + 1e-5


def read(probabilities, **options):
    return LineDecoder(MODEL, **options).rank(probabilities[None])[0][0]


@pytest.mark.parametrize("text", ["שלום עולם", "חדר 2005 (גג)", "אב Sab 12, גד", "ab 12"])
def test_answers_are_in_logical_order(text):
    assert read(frames(visual(text))).text == text


def test_so_are_patterns_and_lexicons():
    seen = frames(visual("חדר 205"))
    for options in ({"pattern": r"[א-ת]+ \d{3}"}, {"lexicon": ["חדר 502", "רדח 205", "חדר 205"]}):
        best = read(seen, **options)
        assert best.text == "חדר 205" and best.confidence > 0.9


@pytest.mark.parametrize(("word", "other"), [("שלום", "שלעם"), ("किमि", "किलि")])
def test_the_prior_knows_words_without_case_and_with_vowel_signs(word, other):
    doubtful = 0.4 * frames(visual(word)) + 0.6 * frames(visual(other))
    assert read(doubtful).text == other
    assert read(doubtful, prior=WordPrior(prior_of([(word, 1)]))).text == word


def test_a_search_spans_words_from_the_right_and_finds_their_place():
    words = []
    for left, text in enumerate(["205", "חדר", "שלום"]):
        corners = np.array([[0, 0], [80, 0], [80, 20], [0, 20]]) + np.array([100 * left, 0])
        words.append(Reading(between(corners[None])[0], text, 1, 1, frames(visual(text))))
    [match] = matches_in(words, LineDecoder(MODEL, pattern=r"חדר \d+"), 0.5)
    assert match.text == "חדר 205"
    assert match.band[..., 0].min() < 10 and 170 < match.band[..., 0].max() < 200


def test_scores_keep_vowel_signs():
    assert LINES.caseless("किला!") == "किला" != LINES.caseless("कोला")
    box = np.array([[0, 0], [9, 0], [9, 9], [0, 9]], float)
    found = [match_words([(box, "किला")], [(box, text)]).found for text in ("किला,", "कोला")]
    assert found == [1, 0]
