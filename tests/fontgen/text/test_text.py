import codecs
import json
import re
from pathlib import Path

import pytest
from helpers import ONE_FONT, SANS, run

import scenetext
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.vocabulary import english_words

PLATE = r"\d[A-Z]\d ?\d{4}"


def test_default_text_has_words_numbers_case_punctuation_and_spaces():
    labels = [sample.label for sample in scenetext.generate(3000, fonts=SANS, words=True)]
    for form in (
        r"[a-z]{4,}",
        r"[A-Z]{4,}",
        r"[A-Z][a-z]+",
        r"\d+",
        r"\w+ \w+",
        r"\w+[.,!]",
        r"[A-Z]+\d+",
        r"[A-Z]+[- ]\d+",
        r"\d+00",
    ):
        assert sum(bool(re.fullmatch(form, label)) for label in labels) > 5, form


def test_a_word_list_brings_its_own_letters_however_it_was_saved():
    Path("list.txt").write_bytes("\ufeffžába\r\n\r\n c\u030caj \r\nžába\r\n".encode())
    labels = {sample.label for sample in scenetext.generate(300, fonts=SANS, wordlist="list.txt")}
    assert labels == {"žába", "ŽÁBA", "Žába", "čaj", "ČAJ", "Čaj"}


def test_listed_words_take_whichever_case_can_be_drawn():
    Path("list.txt").write_text("Paris\nLONDON\nrome")
    samples = scenetext.generate(100, fonts=SANS, wordlist="list.txt", charset="lower")
    assert {sample.label for sample in samples} == {"paris", "london", "rome"}
    Path("list.txt").write_text("πρωτεΐνη", encoding="utf-8")
    assert "ΐ" in Generation(words=True, wordlist="list.txt").alphabet


def test_a_pattern_is_followed_and_each_character_gets_its_box():
    run(
        "gen-fonts",
        *ONE_FONT,
        "--pattern",
        f"^{PLATE}$",
        "--count",
        200,
        "--format",
        "images",
        "--out",
        "out",
    )
    records = [json.loads(line) for line in Path("out/samples.jsonl").read_text().splitlines()]
    assert len({record["label"] for record in records}) == 200
    for record in records:
        assert re.fullmatch(PLATE, record["label"])
        middles = [left + right for left, _, right, _ in record["boxes"]]
        assert len(middles) == 7 and middles == sorted(middles)


@pytest.mark.parametrize(
    ("options", "chars"),
    [
        ({"pattern": r"\d\.\d", "charset": "digits"}, "0123456789."),
        ({"pattern": "[а-г]{3}"}, "абвг"),
        ({"pattern": r"\u20ac1"}, "€1"),
    ],
)
def test_a_pattern_brings_its_own_characters(options, chars):
    labels = [sample.label for sample in scenetext.generate(300, fonts=SANS, **options)]
    assert set("".join(labels)) == set(chars)


def test_the_default_words_have_no_slurs():
    import wordfreq

    slurs = {codecs.decode(word, "rot13") for word in ("avttre", "snttbgf", "xvxr", "genaavrf")}
    assert slurs <= set(wordfreq.top_n_list("en", 80_000))
    assert not slurs & set(english_words()) and {"class", "essex", "night"} <= set(english_words())
