import re

import numpy as np
import pytest

from scenetext.core.bands import between
from scenetext.recognizer.scanning.order import as_read, lines_of


def read(rows, degrees=0):
    """`rows` are typewritten, and come to `lines_of` as shuffled words."""
    words = [
        (m[0], m.start(), m.end(), y)
        for y, row in enumerate(rows)
        for m in re.finditer(r"\S+", row)
    ]
    np.random.default_rng(0).shuffle(words)
    corners = [
        np.array([a, b, b, a]) * 6 + 1j * (16 * y + np.array([0, 0, 10, 10]))
        for _, a, b, y in words
    ]
    bands = between((np.array(corners) * np.exp(1j * np.radians(degrees)))[..., None].view(float))
    texts = [text for text, *_ in words]
    lines = (as_read([texts[i] for i in line]) for line in lines_of(list(bands), texts))
    return [" ".join(text for _, text in line) for line in lines]


@pytest.mark.parametrize("degrees", [0, 8, -30, 90, 180])
def test_columns_of_prose_are_read_one_by_one_however_the_page_lies(degrees):
    page = [
        "        THE HARBOUR NEWS AT SIX",
        "",
        "a boat came in       the ferry will",
        "full of fish at      not sail on a",
        "five in the day      day of wind",
    ]
    assert read(page, degrees) == [
        "THE HARBOUR NEWS AT SIX",
        *("a boat came in", "full of fish at", "five in the day"),
        *("the ferry will", "not sail on a", "day of wind"),
    ]


def test_a_receipt_is_read_row_by_row():
    rows = [
        "Coffee              3.50",
        "Cheese roll        12.00",
        "with pickle",
        "TOTAL              15.50",
    ]
    assert read(rows) == [" ".join(row.split()) for row in rows]


def test_two_signs_side_by_side_are_not_mixed():
    assert read(["NO", "             FRESH", "ENTRY", "             FISH", "HERE"]) == [
        "NO",
        "ENTRY",
        "HERE",
        "FRESH",
        "FISH",
    ]


def test_right_to_left_text_starts_at_the_right_but_for_its_latin_words():
    """Here letters stand for words, so that an editor cannot reorder the rows."""
    hebrew = str.maketrans("abcdefghijkl", "אבגדהוזחטיכל")
    rows = ["i h g        c b a", "l k j      f N Y e d"]
    lines = read([row.translate(hebrew) for row in rows])
    assert lines == [line.translate(hebrew) for line in ("a b c", "d e N Y f", "g h i", "j k l")]


def test_a_number_that_was_read_alone_takes_the_order_that_its_line_gives_it():
    standing = ["%50", "05-01-2024", "يوم"]
    assert as_read(standing) == [(2, "يوم"), (1, "2024-01-05"), (0, "50%")]
