import re
import unicodedata
from pathlib import Path

import pytest
from helpers import ARABIC, DEVANAGARI, HEBREW, ROOT, SANS, THAI, font_file, run

import scenetext
from scenetext.core.alphabets import is_mark
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text import languages
from scenetext.fontgen.text.vocabulary import listed_languages
from scenetext.fontgen.typefaces import sources


@pytest.fixture(autouse=True)
def _short_lists(monkeypatch):
    monkeypatch.setattr(languages, "WORDS", 5000)


def labels(language, *fonts, **options):
    return [
        sample.label
        for sample in scenetext.generate(512, language=language, fonts=fonts, **options)
    ]


def count(form, texts):
    return sum(bool(re.search(form, text)) for text in texts)


def test_arabic_has_its_own_digits_and_punctuation_and_quotes_english():
    texts = labels("ara", ARABIC)
    assert count("[ا-ي]{3}", texts) > 300
    assert min(count(form, texts) for form in ("[٠-٩]", "[0-9]", "،", "[ا-ي].* [A-Za-z]{2}")) > 1
    assert not count("[\u0640\u064b-\u0652]", texts)  # these are drawn, and are no part of spelling


def test_no_vowel_sign_stands_without_its_letter():
    texts = labels("hi", DEVANAGARI)
    assert count("[\u093e-\u094d]", texts) > 200
    assert all(text == unicodedata.normalize("NFC", text) for text in texts)
    assert not [word for text in texts for word in text.split() if is_mark(word[0])]


def test_two_languages_share_the_samples_and_some_lines():
    texts = labels(["he", "en"], HEBREW)
    assert 150 < count("[א-ת]", texts) < 300 and 150 < count("[A-Za-z]", texts) < 320
    assert count("[א-ת].*[A-Za-z]|[A-Za-z].*[א-ת]", texts) > 1


@pytest.mark.parametrize(
    ("code", "has", "lacks"),
    [
        ("ru", "ёЪ№", "Aі"),
        ("el", "ςΆ", "Aб"),
        ("de", "ßÄq", "ñ"),
        ("tr", "İı", "é"),
        ("fa", "یک۴", "يك٤"),
    ],
)
def test_a_language_chooses_its_alphabet(code, has, lacks):
    alphabet = set(Generation(words=True, language=(code,)).alphabet)
    assert alphabet.issuperset(has + "7.") and alphabet.isdisjoint(lacks)


def test_a_word_list_is_enough_for_a_language_without_one():
    Path("thai.txt").write_text("น้ำ\n\u200eที่นี่\nภาษา\nประเทศ\n", encoding="utf-8")
    texts = labels("th", THAI, wordlist="thai.txt")
    assert texts.count("ที่นี่") > 20 and count("[๐-๙]", texts) > 5


def test_chars_narrows_a_language():
    plates = "АВЕКМНОРСТУХ0123456789"
    assert set("".join(labels("ru", SANS, chars=plates))) <= set(plates + " ")
    assert (
        "no effect"
        in run("gen-fonts", "--language=ru", "--charset=upper", "--count=9", status=2).output
    )


def test_boxes_are_in_the_order_of_the_label():
    Path("list.txt").write_text("אבג 12", encoding="utf-8")
    for sample in scenetext.generate(20, fonts=HEBREW, wordlist="list.txt"):
        alef, bet, gimel, one, two = (left + right for left, _, right, _ in sample.boxes)
        assert one < two < gimel < bet < alef


def test_the_letters_of_a_ligature_have_a_box_each():
    font = font_file("lato", "Lato-Regular.ttf")
    for sample in scenetext.generate(20, fonts=font, pattern="fine"):
        middles = [left + right for left, _, right, _ in sample.boxes]
        assert len(set(middles)) == 4 and middles == sorted(middles)


def test_the_systems_fonts_serve_where_the_defaults_have_few(monkeypatch):
    monkeypatch.setattr(sources, "catalog_fonts", lambda alphabet: [sources.FontFile(SANS)])
    monkeypatch.setattr(sources, "system_folders", lambda: [Path("installed")])
    command = ["gen-fonts", "--language", "he", "--count", 9]
    assert "Noto Sans Hebrew" in run(*command, status=1).output
    Path("installed").mkdir()
    Path("installed/a.ttf").write_bytes(HEBREW.read_bytes())
    assert "Fonts for he: Heebo." in run(*command).output
    assert "Heebo" in run("fonts", "--language", "he").output


def test_the_docs_list_every_language_that_has_words():
    rows = re.findall(r"(?m)^\|.*", (ROOT / "docs/languages.md").read_text("utf-8"))
    assert set(re.findall(r"`([a-z]{2,3})`", "".join(rows))) >= set(listed_languages()) - {"sh"}
