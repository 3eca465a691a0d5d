"""A labelled folder of book lines, for a language that has no scanned ones at hand.

Lines of the prose in TEXT are drawn by Pillow in the FONTS, blurred, roughened and thresholded.
Give fonts that the catalogue lacks. Nothing here uses the generator.
"""

import random
import textwrap
from pathlib import Path

import click
import cv2
import numpy as np
from lines import drawn, turned

from scenetext.core.labels import label_row


@click.command(help=__doc__)
@click.argument("text", type=Path)
@click.argument("out", type=Path)
@click.argument("fonts", nargs=-1, required=True)
def main(text, out, fonts):
    luck, rng = random.Random(0), np.random.default_rng(0)
    lines = luck.sample(textwrap.wrap(" ".join(text.read_text("utf-8").split()), 55), 200)
    out.mkdir()
    for number, line in enumerate(lines):
        image = turned(
            drawn(line, luck.choice(fonts), luck, luck.uniform(0.8, 2)), luck.gauss(0, 0.2)
        )
        grey = np.float32(image) + rng.normal(0, 45, image.size[::-1])
        grey = cv2.GaussianBlur(grey, (0, 0), image.height / 40)
        cv2.imwrite(str(out / f"{number}.png"), np.uint8(grey > luck.uniform(135, 185)) * 255)
    rows = (label_row(f"{number}.png", line) for number, line in enumerate(lines))
    (out / "labels.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
