"""Pictures as users really have them, read by the model that ships."""

import numpy as np
import pytest
from helpers import picture
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from scenetext.fontgen.typefaces.meters import meter_fonts

DIGITS = "0123456789"
LOW, HIGH = 0.5, 0.8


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
