from pathlib import Path

import numpy as np
import pytest
from helpers import picture, run_json
from PIL import Image

import scenetext

PLATE = r"\d[A-Z]\d ?\d{4}"


@pytest.mark.parametrize("text", ["Hotel", "EXIT", "7", "4A2-3719", "$12.75", "Coffee Shop"])
def test_words_are_read_with_confidence(words, text):
    answer = words.predict(picture(text))
    assert answer.text == text and answer.confidence > 0.5
    assert text not in [each.text for each in answer.alternatives]


def test_a_long_line_is_read_and_an_endless_one_refused(words):
    line = "Deliveries are accepted at the rear entrance between nine and five"
    assert words.predict(picture(line)).text == line
    with pytest.raises(scenetext.ScenetextError, match="60 times"):
        words.predict(np.zeros((10, 700), np.uint8))


def test_two_lines_and_blanks_get_low_confidence(words):
    for crop in (picture("Ground\nfloors"), picture("NO\nENTRY"), Image.new("L", (100, 30), 200)):
        assert words.predict(crop).confidence < 0.5


def test_constraints_steer_the_decoding_itself(words):
    plate = picture("1O5 3I19")
    for constraint, text in [
        ({"pattern": r"\d{3} \d{4}"}, "105 3119"),
        ({"allow": "0123456789"}, "1053119"),
        ({"pattern": r"\d[A-Z]\d \d[A-Z]\d\d"}, "1O5 3I19"),
    ]:
        answer = words.predict(plate, **constraint)
        assert answer.text == text and answer.confidence > 0.5

    for constraint in ({"pattern": r"[A-Z]+\d+"}, {"allow": "AB1234"}):  # neither has a space
        answer = words.predict(picture("AB  234"), **constraint)
        assert answer.text == "AB234" and answer.confidence > 0.7

    picture("H0TEL").save("sign.png")
    Path("lexicon.txt").write_text("Hostel\nHotel\nMotel\n")
    assert run_json("read", "sign.png", "--lexicon", "lexicon.txt")[0]["text"] == "Hotel"


@pytest.mark.parametrize(
    "constraint", [{"pattern": PLATE}, {"lexicon": ["Motel"]}, {"allow": "0123456789"}]
)
def test_text_that_breaks_a_constraint_gets_low_confidence(words, constraint):
    assert words.predict(picture("Pharmacy"), **constraint).confidence < 0.1
