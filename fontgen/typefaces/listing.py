"""What `scenetext fonts` shows: a table, JSON, or a specimen sheet."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from scenetext.core.alphabets import spell
from scenetext.core.console import log, print_json, printable
from scenetext.core.parallel import cores, isolated_map
from scenetext.core.storage import atomic
from scenetext.fontgen.typefaces.faces import draw, open_face
from scenetext.fontgen.typefaces.verdict import Fault, Verdict

FEW_FACES = 3
SHEET_CHARACTERS, SHEET_FACES = 100, 2000
_ROW, _CELL, _NAME = 30, 24, 250


def print_verdicts(verdicts: Sequence[Verdict], alphabet: str, as_json: bool) -> None:
    width = min(44, max(len(verdict.name) for verdict in verdicts))
    if not as_json:
        print(f"{'Face':<{width}}  Usable  Rejected")
    for each in verdicts:
        if as_json:
            fields = ("path", "name", "usable", "reason", "rejected")
            print_json({field: getattr(each, field) for field in fields})
        else:
            print(printable(f"{each.name:<{width}}  {len(each.usable):>6}  {each.reason}".rstrip()))

    say = log.info if as_json else print
    faces = Counter(char for verdict in verdicts for char in verdict.usable)
    useful = sum(bool(verdict.usable) for verdict in verdicts)
    say(f"\n{useful:,} of {len(verdicts):,} can draw some of the {len(alphabet):,} characters.")
    if none := "".join(char for char in alphabet if not faces[char]):
        say(f"No face for: {spell(none, 200)}")
    if few := "".join(char for char in alphabet if 0 < faces[char] < min(FEW_FACES, useful)):
        say(f"Fewer than {FEW_FACES} faces for: {spell(few, 200)}")


def draw_specimens(verdicts: Sequence[Verdict], alphabet: str, path: Path) -> None:
    """One row for each face that has any of the characters. Rejected glyphs are red."""
    chars = alphabet[:SHEET_CHARACTERS]
    shown = [v for v in verdicts if not v.problem and v.rejected.get(Fault.MISSING) != alphabet]
    if len(shown) > SHEET_FACES or chars != alphabet:
        log.info("The sheet shows the first %d faces and %d characters.", SHEET_FACES, len(chars))
    shown = shown[:SHEET_FACES]
    sheet = Image.new("RGB", (_NAME + _CELL * len(chars), _ROW * (len(shown) or 1)), "white")
    for number, row in enumerate(isolated_map(partial(_row, chars), shown, cores(), 20)):
        if row:
            sheet.paste(row, (0, number * _ROW))
    with atomic(path) as scratch:
        sheet.save(scratch)
    log.info("Wrote %s", path)


def _row(chars: str, verdict: Verdict) -> Image.Image:
    assert verdict.face
    row = Image.new("RGB", (_NAME + _CELL * len(chars), _ROW), "white")
    name = printable(verdict.name)[:40]
    ImageDraw.Draw(row).text((4, _ROW / 2), name, "grey", ImageFont.load_default(12), "lm")
    font = open_face(verdict.face, 22)
    for column, char in enumerate(chars):
        if char not in verdict.rejected.get(Fault.MISSING, "") and (bitmap := draw(font, char)):
            mask = Image.fromarray(bitmap.coverage)
            mask.thumbnail((_CELL - 1, _ROW - 1))
            top = min(max(22 + bitmap.top, 0), _ROW - mask.height)
            colour = "black" if char in verdict.usable else "red"
            row.paste(colour, (_NAME + column * _CELL + (_CELL - mask.width) // 2, top), mask)
    return row
