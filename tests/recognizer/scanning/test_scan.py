import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, ROOT, SERIF, files_in, picture, run, run_json, scene
from PIL import Image, ImageFont

import scenetext
from scenetext.fontgen.scenes.surfaces import draw_surface
from scenetext.recognizer.decoding.answers import Alternative
from scenetext.recognizer.scanning.readings import spelling_confidence

SIGN = (
    (60, 50, 60, "Harbour Office"),
    (60, 150, 30, "Open every day until noon"),
    (300, 400, 15, "No parking here"),
)
LABEL = (
    (40, 40, 30, "Water pump type 4400"),
    (40, 100, 26, "S/N:AB-12345, made 2019"),
    (40, 160, 26, "Ref. 123 456"),
)


def test_the_command_gives_lines_in_order_and_words_with_their_places():
    scene(*SIGN).save("a.png")
    [found] = run_json("scan", "a.png")
    assert found.keys() == {"path", "text", "words"}
    assert (
        found["text"] == run("scan", "a.png").stdout.strip() == "\n".join(line[3] for line in SIGN)
    )
    first = found["words"][0]
    assert first.keys() == {"text", "confidence", "line", "polygon"} and first["confidence"] > 0.8
    assert [word["line"] for word in found["words"]] == [0, 0, 1, 1, 1, 1, 1, 2, 2, 2]
    assert first["polygon"][0] == pytest.approx([62, 76], abs=14)
    assert np.max(first["polygon"], axis=0) == pytest.approx([265, 120], abs=14)


@pytest.mark.parametrize("degrees", [30, 90, 180, -90])
def test_a_turned_words_polygon_starts_at_its_own_top_left(degrees):
    upright = scene((110, 170, 44, "HARBOUR"), size=(400, 400))
    [word] = scenetext.scan(upright.rotate(degrees, Image.BICUBIC, fillcolor="white")).words
    corner = 200 + 200j + (-88 - 10j) * np.exp(-1j * np.radians(degrees))
    assert word.text == "HARBOUR" and abs(complex(*word.polygon[0]) - corner) < 25
    x, y = np.array(word.polygon).T
    assert (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() > 0  # clockwise


def test_an_arched_word_is_one_word():
    image = scene(size=(500, 300))
    for place, char in enumerate("BAKERY"):
        angle = (place - 2.5) * 0.24
        letter = scene((18, 2, 48, char), size=(64, 74)).rotate(
            -np.degrees(angle), Image.BICUBIC, fillcolor="white"
        )
        spot = round(218 + 135 * np.sin(angle)), round(210 - 135 * np.cos(angle))
        image.paste("black", spot, letter.convert("L").point(lambda level: 255 - level))
    [word] = scenetext.scan(image).words
    assert word.text == "BAKERY" and len(word.polygon) > 4


@pytest.mark.parametrize("size", [14, 60, 700])
@pytest.mark.parametrize("text", ["Hotel", "A", "KLM\n482"])
def test_a_picture_that_is_already_a_crop_is_read_at_any_size(text, size):
    assert scenetext.scan(picture(text, size=size, margin=0.05)).text == text


@pytest.mark.parametrize("size", [13, 17])
def test_a_screenshots_lines_of_short_words_come_out_whole(size):
    texts = [
        "It is a lot of work to do",
        "We are to be at the inn by six",
        "Total due on 3 May is 45.20 in all",
        "Press OK to go on, or Esc to end it",
    ]
    lines = [(30, 30 + 1.5 * size * row, size, text) for row, text in enumerate(texts)]
    assert scenetext.scan(scene(*lines, size=(1280, 720), font=SERIF)).text.splitlines() == texts


@pytest.mark.parametrize("size", [22, 46])  # which two sizes of the picture both answer for
def test_each_word_of_a_page_is_given_once_and_where_it_stands(size):
    texts = [
        "The ferry leaves the north pier at nine, and calls at all the islands on its way south.",
        "Tickets are sold on board by the crew, who will also tell you where to get off again.",
    ] * 3
    lines = [(60, 60 + 1.25 * size * row, size, text) for row, text in enumerate(texts)]
    found = scenetext.scan(scene(*lines, size=(50 * size, 12 * size), font=SERIF))
    assert found.text.splitlines() == texts
    font = ImageFont.truetype(SERIF, size)
    spans = [(text, at.span()) for text in texts for at in re.finditer(r"\S+", text)]
    for word, (text, span) in zip(found.words, spans, strict=True):
        middle = 60 + np.mean([font.getlength(text[:end]) for end in span])
        assert word.polygon[0][0] < middle < max(x for x, _ in word.polygon)


def test_small_words_are_found_across_the_tiles_of_a_large_picture():
    lines = (1230, 1265, 16, "between four tiles"), (1900, 1400, 16, "corner")
    assert scenetext.scan(scene(*lines, size=(2000, 1450), font=SERIF)).text.split() == [
        "between",
        "four",
        "tiles",
        "corner",
    ]


def test_a_picture_without_text_gives_none():
    rng = np.random.default_rng(7)
    pictures = [np.zeros((1, 1), np.uint8), scene(), rng.integers(0, 255, (200, 300, 3), np.uint8)]
    pictures += [draw_surface(rng) for _ in range(12)]
    counts = [len(scan.words) for scan in scenetext.Scanner().scan_many(pictures)]
    assert counts[:3] == [0, 0, 0] and sum(counts) <= 1  # a row of rings may pass for 000


@pytest.mark.parametrize(
    ("sought", "texts"),
    [
        ({"pattern": r"[A-Z]{2}-\d{5}"}, {"AB-12345"}),
        ({"pattern": r"\d{4}"}, {"4400", "2019"}),
        ({"pattern": r"\d{6}"}, {"123456"}),
        ({"pattern": r"\d{3} \d{3}"}, {"123 456"}),
        ({"pattern": r"\d{9}"}, set()),
        ({"lexicon": ["water", "Water Pump", "boiler"]}, {"Water Pump"}),
    ],
)
def test_a_pattern_or_a_lexicon_searches(sought, texts):
    words = scenetext.scan(scene(*LABEL), **sought).words
    assert sorted(word.text for word in words) == sorted(texts)
    assert words == sorted(words, key=lambda word: -word.confidence)


def test_a_phones_photograph_is_read_upright():
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif[274] = 6
    picture("EXIT 12", size=40, margin=0.6).rotate(90, expand=True).save(jpeg, "JPEG", exif=exif)
    for image in (jpeg.getvalue(), ROOT / "tests/core/pictures/turned.heic"):
        found = scenetext.scan(image)
        assert found.text == "EXIT 12" and found.words[0].polygon[0] == pytest.approx(
            [24, 24], abs=8
        )


def test_standard_input_is_an_image():
    scene(SIGN[0]).save("a.png")
    output = subprocess.check_output(
        [*COMMAND, "scan", "-", "--json"], input=Path("a.png").read_bytes()
    )
    assert json.loads(output)["text"] == "Harbour Office"


def test_one_unreadable_file_is_named_and_the_rest_are_read():
    Path("photos").mkdir()
    Path("photos/a.jpg").write_text("not a picture")
    scene(SIGN[0]).save("photos/b.png")
    scene().save("photos/c.png")
    result = run("scan", "photos", status=1)
    assert "a.jpg" in result.stderr
    assert result.stdout.splitlines() == [
        f"{Path('photos/b.png')}\tHarbour Office",
        f"{Path('photos/c.png')}\t",
    ]
    assert run_json("scan", "photos", status=1)[0].keys() == {"path", "error"}


def test_crops_are_a_data_set_and_drawings_replace_no_photograph():
    for folder in ("photos/one", "photos/two"):
        Path(folder).mkdir(parents=True)
        scene(SIGN[0], (60, 200, 40, '"Quoted"')).save(f"{folder}/a.jpg")
    run("scan", "photos", "--crops", "crops", "--draw", "drawn")
    [score] = run_json("eval", "--dataset", "crops")
    assert (score["samples"], score["accuracy_caseless"]) == (6, 1)
    assert sorted(files_in("drawn")) == ["a-2.jpg", "a.jpg"]
    red, green, _ = np.moveaxis(np.int16(Image.open("drawn/a.jpg")), 2, 0)
    assert (green - red > 100).sum() > 1000
    assert "not empty" in run("scan", "photos", "--draw", "drawn", status=1).stderr

    before = Path("photos/one/a.jpg").read_bytes()
    for _ in range(2):
        run("scan", "photos/one", "--draw", "photos/one", "--force")
    assert sorted(files_in("photos/one")) == ["a-2.jpg", "a.jpg"]
    assert Path("photos/one/a.jpg").read_bytes() == before


def test_force_never_replaces_corrected_labels_nor_good_output_with_none():
    scene(SIGN[0]).save(name := "ж" * 120 + ".png")
    for _ in range(2):
        run("scan", name, "--crops", "crops", "--force")
    written = files_in("crops")
    for nothing in ("typo.png", "crops"):
        assert (
            "No picture was read"
            in run("scan", nothing, "--crops", "crops", "--force", status=1).stderr
        )
    assert files_in("crops") == written and len(written) == 3
    Path("crops/labels.tsv").write_text("my work")
    assert "not replaced" in run("scan", name, "--crops", "crops", "--force", status=1).stderr


@pytest.mark.parametrize(
    ("texts", "confidence"),
    [
        (("Exit.", "EXIT", "Edit"), 0.7),
        (("«Exit»", "Exit»", "Edit"), 0.7),
        (("2x", "2 x", "2"), 0.7),
        (("-40", "40", "-4"), 0.4),
        (("1.50", "150", "1.5"), 0.4),
    ],
)
def test_a_word_is_not_doubted_for_its_case_or_a_full_stop_but_a_number_is(texts, confidence):
    ranked = list(map(Alternative, texts, (0.4, 0.3, 0.2), strict=True))
    assert spelling_confidence(ranked) == pytest.approx(confidence)
