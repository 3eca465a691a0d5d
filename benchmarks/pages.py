"""`scan` beside RapidOCR and Tesseract, on small print: the lines of TEXT, drawn in each FONT."""

import tempfile
import textwrap
from itertools import product
from pathlib import Path

import click
from compare import peer
from PIL import Image, ImageDraw, ImageFont
from scenes import scanned

SIZES, ROWS, COLUMNS = (12, 15, 20), 8, 52


@click.command(help=__doc__)
@click.argument("text", type=click.File(encoding="utf-8"))
@click.argument("fonts", nargs=-1, required=True, metavar="FONT...")
@click.option("--peers-python", default=".peers/ocr/bin/python", show_default=True)
def main(text, fonts, peers_python):
    lines = textwrap.wrap(" ".join(text.read().split()), COLUMNS, break_on_hyphens=False)
    with tempfile.TemporaryDirectory() as folder:
        pages = {}
        for number, (font, size) in enumerate(product(fonts, SIZES)):
            page, own = Image.new("RGB", (1280, 720), "white"), lines[ROWS * number :][:ROWS]
            for row, line in enumerate(own):
                place = 30, 30 + 1.35 * size * row
                ImageDraw.Draw(page).text(place, line, "black", ImageFont.truetype(font, size))
            page.save(path := str(Path(folder, f"{number}.png")))
            pages[path] = own
        results = {"scenetext": scanned(list(pages))}
        for tool in ("rapidocr", "tesseract_scenes"):
            results[tool] = peer(peers_python, tool, paths=list(pages), cores=2)
    for tool, result in results.items():
        read = [" ".join(["", *(text for _, text in words), ""]) for words in result["answers"]]
        exact = [
            f" {line} " in whole
            for whole, own in zip(read, pages.values(), strict=True)
            for line in own
        ]
        print(f"{tool}: {sum(exact)} of {len(exact)} lines are exact")


if __name__ == "__main__":
    main()
