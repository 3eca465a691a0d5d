"""Pictures as users really have them, read by the model that ships."""

import io
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import UNSEEN, picture, run, run_apart, run_json
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import scenetext
from fontgen.images import load_image
from fontgen.typefaces.meters import meter_fonts

DIGITS = "0123456789"
LOW, HIGH = 0.5, 0.8


def deep(image, dtype, low, high):
    values = low + np.asarray(image.convert("L")) / 255 * (high - low)
    return Image.fromarray(values.astype(dtype))


FORMS = {
    "a.jpg": lambda image: image,
    "a.webp": lambda image: image,
    "a.tiff": lambda image: image,
    "a.bmp": lambda image: image,
    "a.gif": lambda image: image,
    "grey.png": lambda image: image.convert("L"),
    "palette.png": lambda image: image.quantize(16),
    "1-bit.png": lambda image: image.convert("1", dither=Image.Dither.NONE),
    "cmyk.jpg": lambda image: image.convert("CMYK"),
    "16-bit.png": lambda image: deep(image, np.uint16, 9000, 60000),
    "12-bit.tiff": lambda image: deep(image, np.uint16, 300, 4000),
    "float.tiff": lambda image: deep(image, np.float32, 0, 1),
    "signed.tiff": lambda image: deep(image, np.float32, -1, 1),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_answer_of_the_plain_image(characters, name):
    for char in "R4e":
        FORMS[name](picture(char)).save(name)
        answer = characters.predict(name)
        assert answer.text == char
        assert answer.confidence == pytest.approx(
            characters.predict(picture(char)).confidence, abs=0.1
        )


def test_paths_pillow_images_and_arrays_agree(characters):
    image = picture("G")
    image.save("g.png")
    array = np.asarray(image)
    answers = list(characters.predict_many(["g.png", Path("g.png"), image, array, array / 255]))
    assert {(answer.text, answer.confidence) for answer in answers} == {
        ("G", answers[0].confidence)
    }
    assert [answer.path for answer in answers] == ["g.png", "g.png", None, None, None]
    with pytest.raises(scenetext.ScenetextError, match="shape"):
        characters.predict(array.transpose(2, 0, 1))


def test_one_image_or_a_stack_and_a_detectors_box(characters):
    image = picture("G")
    grey = np.asarray(image.convert("L"))
    for images, text in (
        (image, "G"),
        (np.asarray(image), "G"),
        (grey, "G"),
        (np.stack([grey] * 2), "GG"),
    ):
        assert [answer.text for answer in characters.predict_many(images)] == list(text)
    answer = characters.predict(image, box=np.array([0.2, 0.4, *image.size]))
    assert (answer.text, answer.box) == ("G", (0, 0, *image.size))


@pytest.mark.parametrize("ink", [0, 128, 255])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_text_on_a_transparent_background(characters, ink, mode):
    image = picture("R", mode="RGBA", ink=(ink, ink, ink, 255), paper=(ink, ink, ink, 0))
    image.convert(mode).save("a.png")
    assert characters.predict("a.png").text == "R"


@pytest.mark.parametrize(("orientation", "turn"), [(3, 180), (6, 90), (8, 270)])
def test_exif_orientation_is_followed(characters, orientation, turn):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture("R").rotate(turn, expand=True).save("a.jpg", exif=exif)
    assert characters.predict("a.jpg").text == "R"
    with Image.open("a.jpg") as opened:
        assert characters.predict(opened).text == "R"


@pytest.mark.parametrize(("ink", "paper"), [("white", "black"), ((255, 0, 0), (0, 130, 0))])
def test_any_two_colours(characters, ink, paper):
    answer = characters.predict(picture("R", ink=ink, paper=paper))
    assert answer.text == "R" and answer.confidence > HIGH


@pytest.mark.parametrize(
    "style", [{"margin": 0.5}, {"margin": 1}, {"margin": 3}, {"margin": 15}, {"size": 3300}]
)
def test_wide_margins_and_huge_crops_are_read(characters, style):
    for char in "R4e":
        answer = characters.predict(picture(char, **style))
        assert answer.text == char and answer.confidence > LOW


def scene():
    rng = np.random.default_rng(0)
    image = Image.new("RGB", (640, 480), "skyblue")
    pen = ImageDraw.Draw(image)
    for x, y, width, height in rng.integers(10, [600, 440, 200, 200], (40, 4)).tolist():
        pen.rectangle([x, y, x + width, y + height], tuple(rng.integers(0, 255, 3).tolist()))
    image.paste(picture("OPEN"), (200, 100))
    return image


def noise(blur):
    pixels = np.random.default_rng(1).integers(0, 255, (60, 45), np.uint8)
    return ImageOps.autocontrast(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(blur)))


NOT_A_CHARACTER = {
    "white": lambda: Image.new("RGB", (30, 40), "white"),
    "black": lambda: Image.new("L", (64, 64)),
    "one pixel": lambda: Image.new("L", (1, 1), 90),
    "gradient": lambda: Image.linear_gradient("L").resize((30, 40)),
    "grain": lambda: noise(0),
    "mottle": lambda: noise(1.5),
    "stripes": lambda: np.tile(np.repeat(np.uint8([40, 220]), 4), (48, 5)),
    "scene": scene,
    "word": lambda: picture("Hotel"),
    "short word": lambda: picture("BAR"),
    "upright sliver": lambda: np.asarray(picture("E"))[:, 15:16],
    "flat sliver": lambda: np.asarray(picture("H"))[12:13],
}


@pytest.mark.parametrize("name", NOT_A_CHARACTER)
@pytest.mark.parametrize("allow", [None, DIGITS])
def test_what_is_not_a_character_gets_low_confidence(characters, name, allow):
    answer = characters.predict(NOT_A_CHARACTER[name](), allow=allow)
    assert answer.confidence < LOW


def test_allow_narrows_without_making_a_foreign_character_look_certain(characters):
    foreign = characters.predict(picture("K"), allow=DIGITS)
    assert foreign.text in DIGITS and foreign.confidence < 0.2
    for round_one in "0O":
        answer = characters.predict(picture(round_one), allow=DIGITS)
        assert answer.text == "0" and answer.confidence > 0.9
        assert {each.text for each in answer.alternatives} < set(DIGITS)


def wheel(digit, turned):
    """A meter's window on a drum of digits, `turned` towards the next."""
    drum = Image.new("L", (44, 4 * 50), 20)
    for place in range(4):
        glyph = picture(
            str((digit + place - 1) % 10), mode="L", ink=235, paper=20, size=54, margin=0
        )
        drum.paste(glyph, (22 - glyph.width // 2, 50 * place + 25 - glyph.height // 2))
    top = 75 - 38 + round(50 * turned)
    return drum.crop((0, top, 44, top + 76))


@pytest.mark.parametrize("digit", range(10))
def test_a_meter_wheel_is_read_unless_it_is_half_way(characters, digit):
    at_rest = characters.predict(wheel(digit, 0), allow=DIGITS)
    assert at_rest.text == str(digit) and at_rest.confidence > HIGH
    assert characters.predict(wheel(digit, 0.5), allow=DIGITS).confidence < LOW


@pytest.mark.parametrize("digit", DIGITS)
def test_an_lcd_digit_with_its_unlit_segments_showing(characters, digit):
    from PIL import ImageFont

    image, font = Image.new("L", (48, 72), 180), ImageFont.truetype(meter_fonts()[2], 76)
    for text, shade in (("8", 158), (digit, 40)):
        ImageDraw.Draw(image).text((3, 63), text, shade, font, "ls")
    assert characters.predict(image, allow=DIGITS).text == digit


def test_folders_are_read_in_order_and_stray_files_ignored():
    folder = Path("my photos/žluté")
    folder.mkdir(parents=True)
    for number, char in enumerate("R4e"):
        picture(char).save(folder / f"č {number}.JPG", "JPEG")
    for stray in (".DS_Store", "Thumbs.db", "._č 0.JPG", "notes.txt"):
        (folder / stray).write_text("?")
    answers = run_json("predict", "my photos")
    assert [answer["text"] for answer in answers] == list("R4e")
    assert answers[0]["path"] == str(folder / "č 0.JPG")
    assert set(answers[0]) == {"path", "text", "confidence", "alternatives"}


def test_one_corrupt_image_among_a_thousand():
    Path("in").mkdir()
    for number in range(3):
        picture("R4e"[number]).save(f"{number}.png")
    for number in range(1000):
        content = Path(f"{number % 3}.png").read_bytes()
        Path(f"in/{number:04}.png").write_bytes(content[:100] if number == 500 else content)
    answers = run_json("predict", "in", status=1)
    assert set(bad := answers.pop(500)) == {"path", "error"} and "0500" in bad["path"]
    assert [a["text"] for a in answers] == ["R4e"[n % 3] for n in range(1000) if n != 500]


def test_answers_stream_without_reading_all_the_input(characters):
    from itertools import count, islice

    taken, image = count(), np.asarray(picture("R"))
    answers = characters.predict_many(image for _ in taken)
    assert [answer.text for answer in islice(answers, 3)] == ["R"] * 3
    assert next(taken) < 100_000


def test_min_confidence_leaves_doubtful_crops_unanswered():
    picture("R").save("clear.png")
    picture("BAR").save("word.png")
    clear, doubted = run_json("predict", "clear.png", "word.png", "--min-confidence", 0.5)
    assert (clear["text"], doubted["text"]) == ("R", "")
    [plain] = run_json("predict", "word.png")
    best = {"text": plain["text"], "confidence": plain["confidence"]}
    assert doubted["alternatives"] == [best, *plain["alternatives"]]


def test_boxes_cut_crops_from_a_frame():
    frame, boxes = Image.new("RGB", (400, 200), "grey"), []
    for place, char in enumerate("427"):
        frame.paste(crop := picture(char, UNSEEN), (100 * place, 50))
        boxes += ["--box", f"{100 * place},50,{crop.width},{crop.height}"]
    frame.save("frame.png")
    *inside, outside = run_json("predict", "frame.png", *boxes, "--box", "390,0,20,20", status=1)
    assert [answer["text"] for answer in inside] == list("427")
    assert "not within 400×200" in outside["error"]


def test_an_oversized_image_is_refused_unread():
    Image.new("1", (20_000, 10_000)).save("vast.png")
    assert "over the limit of 80,000,000" in run("predict", "vast.png", status=1).stderr
    Image.new("1", (10_000, 9_000)).save("huge.png")
    Image.new("L", (257, 258)).save("small.jpg")
    claimed = Path("small.jpg").read_bytes().replace(b"\1\2\1\1", struct.pack(">HH", 9000, 10_000))
    Path("huge.jpg").write_bytes(claimed)
    for name in ("huge.png", "huge.jpg"):
        assert "10000×9000 is over the limit" in run("predict", name, status=1).stderr


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}])
def test_a_jpeg_has_the_same_pixels_from_a_path_as_from_pillow(mode, options):
    picture("R", ink="red", paper="green").convert(mode).save("a.jpg", **options)
    with Image.open("a.jpg") as opened:
        assert np.array_equal(load_image("a.jpg"), load_image(opened))


def test_a_truncated_jpeg_is_named():
    picture("R").save("a.jpg")
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:-100])
    assert "a.jpg: image file is truncated" in run("predict", "a.jpg", status=1).stderr


BLANKS = {
    "white": np.full((40, 120), 255, np.uint8),
    "coloured": np.full((40, 30, 3), (200, 30, 90), np.uint8),
    "grainy": np.random.default_rng(0).normal(150, 5, (48, 140, 3)).astype(np.uint8),
    "shaded": np.add.outer(np.arange(40), np.arange(120)).astype(np.uint8),
}


@pytest.mark.parametrize("name", BLANKS)
def test_a_blank_crop_has_no_text_whatever_is_expected(characters, words, name):
    answers = [characters.predict(BLANKS[name], allow=allow) for allow in (None, DIGITS)]
    answers += [
        words.predict(BLANKS[name], **c) for c in ({}, {"pattern": r"\d{4}"}, {"lexicon": ["a"]})
    ]
    assert {(answer.text, answer.confidence, *answer.alternatives) for answer in answers} == {
        ("", 0)
    }


def test_faint_text_is_not_blank(characters):
    assert characters.predict(picture("s", ink="#777", paper="#828282")).text in ("s", "S")


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_each_page_gets_an_answer_that_says_which(characters, name):
    first, *others = (picture(char).resize((40, 50)) for char in "R4e")
    first.save(name, save_all=True, append_images=others)
    assert [(a["page"], a["text"]) for a in run_json("predict", name)] == [*enumerate("R4e", 1)]
    assert run("predict", name).stdout.splitlines()[1].startswith(f"{name}#2\t4\t")
    with pytest.raises(scenetext.ScenetextError, match="several pages"):
        characters.predict(name)


def test_a_photograph_with_a_preview_is_one_page():
    picture("R").save("a.jpg", "MPO", save_all=True, append_images=[picture("4")])
    [answer] = run_json("predict", "a.jpg")
    assert answer["text"] == "R" and "page" not in answer


def test_a_floating_point_colour_tiff():
    pixels = np.asarray(picture("R", ink="red", paper="white"))
    cv2.imwrite("a.tif", pixels[..., ::-1] / np.float32(255), [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    assert np.array_equal(load_image("a.tif"), pixels)


@pytest.mark.parametrize("orientation", [(3, 1, b"\6\0\0\0"), (2, 2, b"6\0\0\0")])
def test_exif_tags_of_unexpected_types(characters, orientation):
    tags = struct.pack("<HHI4s", 0x0112, *orientation) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    picture("R").rotate(90, expand=True).save("a.jpg", exif=exif)
    assert characters.predict("a.jpg").text == "R"


def test_an_images_bytes_and_standard_input(characters):
    picture("R").save(file := io.BytesIO(), "PNG")
    content = file.getvalue()
    for images in (content, [content], [bytearray(content)]):
        assert [answer.text for answer in characters.predict_many(images)] == ["R"]
    assert "got int" in next(characters.predict_many([0])).error
    Path("a.png").write_bytes(content)
    with Path("a.png").open("rb") as stream:
        assert run_apart("predict", "-", stdin=stream).stdout.startswith("-\tR\t")
