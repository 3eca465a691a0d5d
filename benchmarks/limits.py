"""Time and memory past each stated limit, and at ten times the usual size. For Linux.

Every command runs under a cap on memory and on processor time.
"""

import io
import os
import resource
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from compare import PRETRAINED, report
from PIL import Image, ImageDraw

import scenetext

ICDAR_CROPS, WORDS_IN_A_ROW = 5430, 32


def cap(gigabytes, seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (gigabytes * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)


def refused(name, *arguments, status=1):
    report(f"Refused: {name}", *arguments, status=status, preexec_fn=partial(cap, 1, 10))


def accepted(name, *arguments):
    report(name, *arguments, preexec_fn=partial(cap, 4, 300))


def page(rows):
    picture = Image.new("L", (60 * WORDS_IN_A_ROW, 30 * rows), 255)
    line = " ".join(["small", "print", "goes", "here"] * (WORDS_IN_A_ROW // 4))
    for row in range(rows):
        ImageDraw.Draw(picture).text((10, 30 * row), line, 0, font_size=20)
    return picture


def past_the_limits():
    Image.new("1", (30_000, 30_000)).save("huge.png")
    refused("900 million pixels", "predict", "huge.png")
    Path("labels.tsv").write_text("huge.png\t" + "x" * 10**8)
    page(400).save("page.png")
    refused("a page of 12,800 words", "scan", "page.png")
    refused("a label of 100 million characters", "eval", "--dataset", "labels.tsv")
    alphabet = "".join(map(chr, range(0x20000, 0x20000 + 30_001)))
    refused("an alphabet of 30,001", "gen-fonts", "--chars", alphabet, status=2)
    with zipfile.ZipFile("bomb.zip", "w") as bomb:
        bomb.writestr("char.xml", "")
        bomb.infolist()[0].file_size = 10**12
    refused("an archive of 1 TB", "eval", "--dataset", "icdar2003", "--root", "bomb.zip")
    refused("more samples than the disk holds", "gen-fonts", "--count", 10**12)
    refused("a pattern of 33 million states", "read", "x", "--pattern", r".*\d.{24}", status=2)


def at_ten_times():
    sample = scenetext.generate(1)[0]
    crop = Image.fromarray(sample.image)
    crop.resize((8000, 10_000)).save("large.jpg")
    accepted("predict, 80 million pixels", "predict", "large.jpg")
    crop.resize((250 * 80, 80)).save("line.jpg")
    accepted("read, a line of 20,000×80", "read", "line.jpg")

    accepted("scan, 80 million pixels", "scan", "large.jpg")
    for rows in (10, 100):
        page(rows).save("page.png")
        accepted(f"scan, a page of {rows * WORDS_IN_A_ROW:,} words", "scan", "page.png")

    crop.save(picture := io.BytesIO(), "JPEG")
    names = [f"char/{number // 100}/{number}.jpg" for number in range(10 * ICDAR_CROPS)]
    entries = "".join(f'<image file="{name}" tag="{sample.label}"/>' for name in names)
    with zipfile.ZipFile("char.zip", "w") as archive:
        archive.writestr("char.xml", f"<imagelist>{entries}</imagelist>")
        for name in names:
            archive.writestr(name, picture.getvalue())
    evaluation = ["eval", "--dataset", "icdar2003", "--root", "char.zip", *PRETRAINED]
    accepted(f"eval --report, an archive of {len(names):,}", *evaluation, "--report", "r.html")

    accepted("gen-fonts, 30,000 images", "gen-fonts", "--format=images", "--count=30000", "--out=a")
    refused("a page to label, of those", "label", "a")
    accepted("train --init, on those", "train", "--init=pretrained", "--data=a", "--minutes=0.5")


if __name__ == "__main__":
    print("| Command | seconds | peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["SCENETEXT_CACHE"] = scratch
        scenetext.generate(1)  # fills the font cache, which is not what is measured
        past_the_limits()
        at_ten_times()
