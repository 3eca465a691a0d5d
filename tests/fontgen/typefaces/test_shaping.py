import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from helpers import ARABIC, DEVANAGARI, HEBREW, SANS, THAI, font_file, run_json
from PIL import Image, ImageDraw, ImageFont, features

from scenetext.core.directions import runs_from_right
from scenetext.fontgen.captions import caption
from scenetext.fontgen.generator import Generator
from scenetext.fontgen.settings import Effects, Generation
from scenetext.fontgen.typefaces.atlas import BLANK, EDGE, EM
from scenetext.fontgen.typefaces.pool import build_pool
from scenetext.fontgen.typefaces.shaping import SHAPED

TAMIL = font_file("catamaran", "Catamaran[wght].ttf")
LIGATED = font_file("lato", "Lato-Regular.ttf")
ALIKE = 0.9

needs_raqm = pytest.mark.skipif(
    not features.check("raqm") and os.environ.get("SCENETEXT_TEST_TOOLS") != "required",
    reason="Pillow shapes text only where FriBiDi is installed",
)


def by_pillow(text, file, engine=ImageFont.Layout.RAQM):
    font, image = (
        ImageFont.FreeTypeFont(file, 120, layout_engine=engine),
        Image.new("L", (2400, 360)),
    )
    if file == TAMIL:
        font.set_variation_by_axes([400])
    is_shaped = engine == ImageFont.Layout.RAQM
    direction = ("rtl" if runs_from_right(text) else "ltr") if is_shaped else None
    ImageDraw.Draw(image).text((100, 240), text, 255, font, "ls", direction=direction)
    return np.asarray(image)


def by_the_atlas(text, file):
    atlas = build_pool(Generation(fonts=(str(file),), words=True, chars=text)).atlas
    canvas, pen = np.zeros((120, 800), np.uint8), 40
    for glyph, _, advance, x, y in np.frombuffer(atlas.shaped(0, text), SHAPED).tolist():
        offset, left, top, width, height = atlas.glyphs[glyph].tolist()[:5]
        patch = canvas[round(80 + y + top) :, round(pen + x + left) :][:height, :width]
        np.maximum(patch, atlas.field(offset, height, width), out=patch)
        pen += (
            ImageFont.FreeTypeFont(file, 10 * EM).getlength(" ") / 10 if glyph == BLANK else advance
        )
    return ((canvas - EDGE) * 10 + 128).clip(0, 255).astype(np.uint8)


def likeness(first, second):
    def inked(picture):
        x, y, width, height = cv2.boundingRect(np.uint8(picture > picture.max() / 2))
        small = cv2.resize(
            picture[y : y + height, x : x + width], (192, 32), None, 0, 0, cv2.INTER_AREA
        )
        return cv2.GaussianBlur(small.astype(float), (0, 0), 1).ravel()

    return np.corrcoef(inked(first), inked(second))[0, 1]


@needs_raqm
@pytest.mark.parametrize(
    ("text", "file"),
    [
        pytest.param("السَّلامُ عليكم", ARABIC, id="arabic: joining, a ligature and stacked marks"),
        pytest.param("غرفة (25) Spa", ARABIC, id="arabic: a number, brackets and a Latin word"),
        pytest.param("שָׁלוֹם 2024 לכם", HEBREW, id="hebrew: points and a number"),
        pytest.param("क्षत्रिय किर्ति", DEVANAGARI, id="devanagari: conjuncts and reordering"),
        pytest.param("கொக்கு கோழி", TAMIL, id="tamil: split vowels"),
        pytest.param("น้ำที่ป่าญี่ปุ่น", THAI, id="thai: stacked marks"),
        pytest.param("ГАТА Тут", SANS, id="cyrillic: kerning"),
        pytest.param("ΑΥΤΑ Τώρα", LIGATED, id="greek: kerning"),
        pytest.param("AVATAR office", LIGATED, id="latin: kerning and a ligature"),
    ],
)
def test_our_shaping_agrees_with_raqms(text, file):
    ours = by_the_atlas(text, file)
    agreement = likeness(ours, by_pillow(text, file))
    assert agreement > ALIKE
    assert agreement > likeness(ours, by_pillow(text, file, ImageFont.Layout.BASIC))


@needs_raqm
@pytest.mark.parametrize(("word", "file"), [("مستشفى", ARABIC), ("शक्ति", DEVANAGARI)])
def test_samples_and_captions_are_shaped_and_never_spaced_out(word, file):
    Path("list.txt").write_text(word, encoding="utf-8")
    plain = Effects(**dict.fromkeys(Effects.__struct_fields__, 0.0))
    settings = Generation(
        fonts=(str(file),), words=True, wordlist="list.txt", chars=word, effects=plain,
        non_characters=0, chunk=32,
    )  # fmt: skip
    drawn, right = Generator(settings).render(0, channels=1), by_pillow(word, file)
    assert {sample.label for sample in drawn} == {word}
    assert min(likeness(sample.crop, right) for sample in drawn) > 0.8
    written = caption(word, 60, "white", "black", file.read_bytes()).convert("L")
    assert likeness(np.asarray(written), right) > ALIKE


def test_a_caption_finds_a_font_for_each_script():
    """Boxes for missing glyphs would make all words of one length alike."""
    for words in ("بيت نور", "בית אור", "घरम नयन", "மரம பலக", "กบน มดง", "дом сад"):
        first, second = (caption(word, 20, "black", "white") for word in words.split())
        assert first.tobytes() != second.tobytes()


def test_a_programmers_font_makes_no_arrow_of_a_hyphen():
    file = font_file("jetbrains_mono", "JetBrainsMono[wght].ttf")
    atlas = build_pool(Generation(fonts=(str(file),), words=True, chars="->")).atlas
    assert np.frombuffer(atlas.shaped(0, "->"), SHAPED)["glyph"].tolist() == [*atlas.nominal[0, :2]]


@pytest.mark.parametrize(
    ("language", "file", "letter"), [("ar", ARABIC, "ب"), ("hi", DEVANAGARI, "क")]
)
def test_the_audit_rejects_a_face_that_maps_a_script_but_cannot_shape_it(language, file, letter):
    font = TTFont(file)
    del font["GSUB"]
    font.save("mapped.ttf")
    mapped, whole = run_json("fonts", "mapped.ttf", file, "--language", language)
    assert letter in whole["usable"]
    assert letter not in mapped["usable"] and "joining forms" in mapped["reason"]
