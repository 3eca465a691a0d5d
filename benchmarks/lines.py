"""Clean lines of many kinds, drawn by Pillow in typefaces that the catalogue lacks.

Give font files, such as Debian's DejaVu and URW ones. Nothing here uses the generator.
"""

import random
import string

import click
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

import scenetext

PROSE = """please keep this gate shut when the boats are out and ring the bell for help
visitors must sign the book before they enter our kitchen opens at seven on market days no parking
beyond this point children under twelve go free lost property is held for one month"""
EUROPE = """café Straße Größe żółty příliš señor garçon smørrebrød Ångström Győr șosea çıkış þjóð
Łódź élève Übergang kävely ģimene žąsis Português Città Œuvre Malmö České"""


def words(rng, least, most):
    return " ".join(rng.choices(PROSE.split(), k=rng.randint(least, most)))


def word(rng):
    return rng.choice([str.upper, str.title])(rng.choice([w for w in PROSE.split() if len(w) > 3]))


def code(rng):
    return "".join(rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ23456789", k=rng.randint(5, 8)))


def price(rng):
    amount = f"{rng.randint(1, 999)}" + rng.choice(["", f".{rng.randint(0, 99):02}"])
    return rng.choice(["€{}", "£{}", "¥{}", "${}", "{} €", "{}°C", "§ {}", "{} m²"]).format(amount)


def address(rng):
    return f"{rng.randint(1, 400)} {word(rng).title()} {rng.choice(['Road', 'St.', 'Lane'])}"


def drawn(text, font, rng, gap=1.0):
    face = ImageFont.truetype(font, size := rng.randint(22, 56))
    image, x = Image.new("L", (size * (3 * len(text) + 2), 3 * size), 255), size
    for part in text.split():
        ImageDraw.Draw(image).text((x, size), part, 0, face)
        x += face.getlength(part) + gap * face.getlength(" ")
    return tight(image, size // 7)


def tight(image, margin):
    return ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), margin, 255)


def turned(image, degrees):
    return tight(image.rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255), 4)


def arched(image, rng):
    width, height = image.size
    radius = max(width / rng.uniform(0.8, 2.4), 2 * height)
    y, x = np.mgrid[-height : int(radius) + height, -width:width].astype(np.float32)
    along, up = radius * np.arctan2(x, radius - y), np.hypot(x, radius - y) - radius
    sign = rng.choice([1, -1])
    places = np.dstack([along + width / 2, height / 2 - sign * up]).astype(np.float32)
    bent = cv2.remap(np.asarray(image), places, None, cv2.INTER_LINEAR, borderValue=255)
    return tight(Image.fromarray(bent[::sign]), 4)


def slanted(image, rng):
    image, shear = ImageOps.expand(image, 40, 255), rng.choice([1, -1]) * rng.uniform(0.2, 0.45)
    matrix = (1, shear, -shear * image.height / 2, 0, 1, 0)
    return tight(image.transform(image.size, Image.AFFINE, matrix, Image.BICUBIC, fillcolor=255), 4)


def ruled(image, rng):
    boxed = ImageOps.expand(ImageOps.expand(image, rng.randint(2, 20), 255), rng.randint(1, 4), 0)
    return ImageOps.expand(boxed, rng.randint(0, 6), 255)


def padded(image, rng):
    return ImageOps.expand(image, (rng.randint(30, 600), rng.randint(0, 300)), 255)


def short_line(rng):
    return f"{word(rng)} {rng.randint(2, 99)} {words(rng, 1, 2)}"


# Each kind's text, and what is done to its picture.
KINDS = {
    "words": (word, None),
    "tilted": (word, lambda image, rng: turned(image, rng.choice([1, -1]) * rng.uniform(10, 50))),
    "curved": (word, arched),
    "slanted": (word, slanted),
    "upside down": (word, lambda image, _: turned(image, 180)),
    "sideways": (word, lambda image, rng: turned(image, rng.choice([90, 270]))),
    "wide margins": (short_line, padded),
    "ruled borders": (short_line, ruled),
    "narrow spaces": (short_line, None),
    "wide spaces": (short_line, None),
    "40 to 200 characters": (lambda rng: words(rng, 9, 40)[:200].strip().capitalize(), None),
    "runs of one digit": (
        lambda rng: rng.choice("123456789") + rng.choice("0123456789") * rng.randint(3, 9),
        None,
    ),
    "minus signs": (lambda rng: f"-{rng.randint(1, 999)}" + rng.choice(["", ".5"]), None),
    "addresses": (address, None),
    "prices and units": (price, None),
    "European words": (lambda rng: rng.choice(EUROPE.split()), None),
    "codes": (code, None),
    "random letters": (lambda rng: "".join(rng.choices(string.ascii_lowercase, k=6)), None),
}
GAPS = {"narrow spaces": 0.8, "wide spaces": 3}


def samples(kind, fonts, count):
    rng, (write, change) = random.Random(kind), KINDS[kind]
    texts = [write(rng) for _ in range(count)]
    images = [drawn(text, rng.choice(fonts), rng, GAPS.get(kind, 1)) for text in texts]
    return texts, [change(image, rng) for image in images] if change else images


@click.command(help=__doc__)
@click.argument("fonts", nargs=-1, required=True)
@click.option("--model", default="pretrained")
@click.option("--count", default=100, show_default=True, help="Lines of each kind.")
@click.option("--mistakes", default=0, help="Show this many of each kind.")
def main(fonts, model, count, mistakes):
    reader = scenetext.load_model(model, words=True)
    print("| Kind | Exact | Without the prior | Confidence 0.9 or more | Of those, right |")
    print("|---" * 5 + "|")
    for kind in KINDS:
        texts, images = samples(kind, fonts, count)
        answers, plain = (list(reader.predict_many(images, prior=p)) for p in (None, "none"))
        right, plain_right = (
            np.array([a.text for a in each]) == texts for each in (answers, plain)
        )
        sure = np.array([answer.confidence >= 0.9 for answer in answers])
        shares = (
            right.mean(),
            plain_right.mean(),
            sure.mean(),
            right[sure].sum() / (sure.sum() or 1),
        )
        print(f"| {kind} |", " | ".join(f"{100 * share:.0f}" for share in shares), "|", flush=True)
        for i in np.flatnonzero(~right)[:mistakes]:
            print(f"    {texts[i]!r} as {answers[i].text!r} at {answers[i].confidence}")


if __name__ == "__main__":
    main()
