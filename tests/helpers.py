"""Commands to run, and the fonts and pictures that tests make for themselves."""

import importlib
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import filelock
import numpy as np
from click.testing import CliRunner
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from scenetext import cli
from scenetext.fontgen.formats import chunks
from scenetext.fontgen.typefaces.meters import LIT

ROOT = Path(__file__).parent.parent
CHUNK = 512  # samples, in every test but those that run a command apart
COMMAND = [sys.executable, "-P", "-m", "scenetext.cli"]


def font_file(package, name):
    return Path(importlib.import_module(f"fontpkg_{package}").__file__).parent / "files" / name


SANS = font_file("pt_sans", "PT_Sans-Web-Regular.ttf")
BOLD = font_file("pt_sans", "PT_Sans-Web-Bold.ttf")
SERIF = font_file("pt_serif", "PT_Serif-Web-Regular.ttf")
VARIABLE = font_file("open_sans", "OpenSans[wdth,wght].ttf")
UNSEEN = font_file("titillium_web", "TitilliumWeb-SemiBold.ttf")  # held out of training
ARABIC = font_file("amiri", "Amiri-Regular.ttf")
HEBREW = font_file("heebo", "Heebo[wght].ttf")
DEVANAGARI = font_file("hind", "Hind-Regular.ttf")
THAI = font_file("sarabun", "Sarabun-Regular.ttf")
ONE_FONT = ["--fonts", SANS]
FOUR_FONTS = [part for font in (SANS, BOLD, SERIF, VARIABLE) for part in ("--fonts", font)]
# For tests in which the network need not learn much.
TINY = ["--set=network.convolutions=[[12,5,2],[16,3,2]]", "--set=network.hidden=32"]


def run(*arguments, status=0):
    """Run a command in this process. Any exception but a clean exit fails the test."""
    result = CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments, status=0):
    return [
        json.loads(line) for line in run(*arguments, "--json", status=status).stdout.splitlines()
    ]


def run_apart(*arguments, **options):
    """Run a command in a process of its own."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stderr
    return result


def picture(text, font=UNSEEN, size=48, ink="black", paper="white", mode="RGB", margin=0.12):
    """`text`, cropped as a detector would crop it."""
    face = ImageFont.truetype(font, size)
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, face)
    room = round(margin * size)
    image = Image.new(mode, (right - left + 2 * room, bottom - top + 2 * room), paper)
    ImageDraw.Draw(image).text((room - left, room - top), text, ink, face)
    return image


def labelled_folder(folder, labels, **style):
    folder = Path(folder)
    folder.mkdir(parents=True)
    for number, label in enumerate(labels):
        picture(label, size=30 + number % 40, **style).save(folder / f"{number}.png")
    rows = "".join(f"{number}.png\t{label}\n" for number, label in enumerate(labels))
    (folder / "labels.tsv").write_text(rows, encoding="utf-8")
    return folder


def small_font(source=SANS, also=""):
    """A catalogue font cut down to ASCII and `also`, with no glyph names to give it away."""
    font = TTFont(source)
    options = subset.Options(notdef_outline=True, layout_features=[], hinting=False)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(map(chr, range(32, 127))) + also)
    subsetter.subset(font)
    return font


def remapped(path, slots, source=SANS):
    """Save a font in which each character of `slots` shows another's glyph, or none if None."""
    font = small_font(source, "".join(filter(None, slots.values())))
    names = dict(font.getBestCmap())
    for table in font["cmap"].tables:
        for char, shown in slots.items():
            table.cmap.pop(ord(char), None)
            if shown:
                table.cmap[ord(char)] = names[ord(shown)]
        for shown in set(slots.values()) - set(map(chr, range(127))) - {None}:
            table.cmap.pop(ord(shown), None)
    font.save(path)
    return path


def files_in(folder):
    """The visible files under a folder, with their contents."""
    paths = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def icdar_zip(path, labels, shown=None, inner=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    jpegs = {char: io.BytesIO() for char in set(shown or labels)}
    for char, jpeg in jpegs.items():
        picture(char).save(jpeg, "JPEG")
    rows = [f'<image file="char/1/{n}.jpg" tag={quoteattr(c)} />' for n, c in enumerate(labels)]
    lines = ['<?xml version="1.0" encoding="iso-8859-1"?>', "<imagelist>", *rows, "</imagelist>"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{inner}char.xml", "\r\n".join(lines).encode("latin-1"))
        for number, char in enumerate(shown or labels):
            archive.writestr(f"{inner}char/1/{number}.jpg", jpegs[char].getvalue())


def stored(*folders):
    paths = sorted((p for f in folders for p in Path(f).glob("chunks/*")), key=lambda p: p.name)
    parts = [chunks.load(path) for path in paths]
    return [(part.labels.tolist(), part.glyphs.pixels.tobytes()) for part in parts]


def description(folder="model"):
    return json.loads(Path(folder, "model.json").read_text())


def scores_of(learner, data):
    """Of crops that have one width."""
    return np.concatenate([scores for _, _, scores in learner.scored(data)])


def made_once(folder, *command):
    with filelock.FileLock(f"{folder}.lock"):
        if not folder.exists():
            run(*command, "--out", folder)
    return folder


def scene(*lines, size=(640, 480), paper="white", ink="black", font=UNSEEN):
    """Each line is x, y, a size and a text."""
    image = Image.new("RGB", size, paper)
    for x, y, height, text in lines:
        ImageDraw.Draw(image).text((x, y), text, ink, ImageFont.truetype(font, height))
    return image


def labelled_scenes(folder, texts):
    """A word in each."""
    Path(folder).mkdir()
    for number, text in enumerate(texts):
        x, y, size = 30 + 9 * number, 40 + 7 * number, 30 + number
        scene((x, y, size, text), size=(320, 240)).save(f"{folder}/{number}.jpg")
        left, top, right, bottom = np.add(
            ImageFont.truetype(UNSEEN, size).getbbox(text), (x, y) * 2
        )
        corners = [left, top, right, top, right, bottom, left, bottom, text]
        Path(folder, f"gt_{number}.txt").write_text(",".join(map(str, corners)), encoding="utf-8")
    return Path(folder)


def display(text):
    """A meter's front, with `text` in seven segments."""
    image = scene((60, 230, 30, "Water meter"), size=(480, 320), paper="#ddd")
    pen, x = ImageDraw.Draw(image), 100
    pen.rectangle((60, 100, 400, 200), "#9ba88f", "#222", 4)
    for char in text:
        if char == ".":
            pen.rectangle((x - 14, 174, x - 7, 181), "#222")
            continue
        ends = {"a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2)}
        ends |= {"e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1)}
        for name in LIT[int(char)]:
            pen.line((np.multiply(ends[name], (36, 30) * 2) + (x, 118) * 2).tolist(), "#222", 7)
        x += 60
    return image
