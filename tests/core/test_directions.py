import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenetext.core.directions import (
    logical_order,
    reordered,
    visual,
    visual_order,
    words_from_left,
)


def logical(seen):
    return reordered(seen, logical_order(seen))


@pytest.mark.parametrize(
    ("stored", "standing"),
    [
        ("plain (text) 12", ["plain (text) 12"]),
        ("שלום עולם!", ["!", "םלוע", " ", "םולש"]),
        ("חדר 205 כאן", ["ןאכ", " 205 ", "רדח"]),
        ("מחיר 12.50", ["12.50 ", "ריחמ"]),
        ("אני (כאן)", ["(", "ןאכ", ") ", "ינא"]),
        ("קנה iPhone 15 (new)", ["iPhone 15 (new) ", "הנק"]),
        ("say שלום עולם now", ["say ", "םלוע", " ", "םולש", " now"]),
        ("سنة ١٩٨٤", ["١٩٨٤", " ", "ةنس"]),
        ("رقم 050-1234", ["1234-050 ", "مقر"]),
        ("משקל 5 kg", ["kg 5 ", "לקשמ"]),
        ("درجة 25°C", ["C°25 ", "ةجرد"]),
        ("١٢٣ ٤٥٦", ["٤٥٦", " ", "١٢٣"]),
        ("بَب", ["ب", "\u064e", "ب"]),
    ],
)
def test_numbers_brackets_and_latin_words_keep_their_own_direction(stored, standing):
    assert visual(stored) == "".join(standing)
    assert logical("".join(standing)) == stored


def test_a_word_keeps_its_order_wherever_it_stands():
    assert words_from_left("تاريخ 2024-01-05 (اليوم)") == ["(اليوم)", "2024-01-05", "تاريخ"]


def test_a_bracket_is_not_mirrored_into_one_that_the_alphabet_lacks():
    assert visual("א(", alphabet="א(") == "(א"


@settings(derandomize=True, max_examples=200)
@given(st.text("אבاب\u064eab12١ .,-()%", max_size=60))
def test_every_character_stands_once(text):
    assert sorted(place.source for place in visual_order(text)) == list(range(len(text)))


WORDS = ["שלום", "مرحبا", "كتاب،", "(قال)", "Hotel", "2024", "3.50", "١٢٣", "10:30", "-"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(WORDS), max_size=6))
def test_what_is_read_would_stand_as_it_was_seen(words):
    seen = visual(" ".join(["كلمة", *words]))
    assert visual(logical(seen)) == seen
