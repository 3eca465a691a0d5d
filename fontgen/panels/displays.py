"""Displays: liquid crystals, lamps and counter wheels, behind glass."""

from functools import cache

import cv2
import numpy as np

from scenetext.core.arrays import Floats
from scenetext.fontgen.chance import Colour
from scenetext.fontgen.panels.board import MARGIN, Board, Box, Kit, mixed
from scenetext.fontgen.panels.digits import set_number

BLACK = (0.0, 0.0, 0.0)
_WHEELS = 0.14  # the share of displays


def draw_display(text: str, kit: Kit) -> Board:
    is_count = text.replace(".", "", 1).isdigit() and len(text) > 3
    return _wheels(text, kit) if is_count and kit.luck.chance(_WHEELS) else _screen(text, kit)


def _screen(text: str, kit: Kit) -> Board:
    luck = kit.luck
    size, spare = luck.uniform(30, 40), luck.choice([0, 0, 0, 1, 2, 3]) * (len(text) < 7)
    number = set_number(text, spare, luck)
    above, below = (size * luck.log_uniform(0.08, 0.55) for _ in range(2))
    before, after = size * luck.log_uniform(0.1, 1.2), size * luck.log_uniform(0.15, 1.5)
    width = size * number.width
    board = Board(before + width + after, above + size + below, luck.colour(vivid=0.2), kit)
    board.label = text
    board.text = Box(
        before + size * float(number.lit[..., 0].min()), above, before + width, above + size
    )

    if luck.chance(0.8):  # dark on light
        paper = luck.colour(35, 235, 0.55)
        ink = mixed(paper, luck.colour(0, 0.25 * sum(paper) / 3, 0.1), luck.uniform(0.5, 1) ** 1.6)
    else:
        paper, ink = luck.colour(0, 60, 0.3), luck.colour(140, 255, 0.8)
    contrast = max(max(abs(a - b) for a, b in zip(paper, ink, strict=True)), 10)
    _bezel(board, paper)

    def show(shapes: Floats, colour: Colour, x: float = 0, y: float = 0) -> None:
        points = 8 * (shapes * size + (before + MARGIN + x, above + MARGIN + y))
        for shape in points.astype(np.int32):
            cv2.fillConvexPoly(board.picture, shape, colour, shift=3)

    if luck.chance(0.3):
        show(number.unlit, mixed(paper, ink, luck.uniform(0.04, 0.3)))
    if luck.chance(0.25):  # on the reflector behind
        show(
            number.lit,
            mixed(paper, ink, luck.uniform(0.15, 0.5)),
            luck.gauss(0, 2),
            luck.gauss(1, 1.5),
        )
    show(number.lit, ink)
    _legends(board, before, ink)
    last = number.unlit[-1].mean(axis=0)[0], number.unlit[-7:, :, 1].min()
    if last[1] > 0.4 and luck.chance(0.5):  # above a small last digit
        x = before + size * last[0]
        board.stamp(
            luck.choice(kit.units), Box(x - 6, above, x + 18, above + size * (last[1] - 0.08)), ink
        )
    if sum(ink) > sum(paper) and luck.chance(0.6):
        glow = cv2.blur(board.region(board.whole), (7, 7))
        board.blend(board.whole, glow, 1, gain := luck.uniform(0.3, 1.2), -gain * sum(paper) / 3)
    _glass(board, contrast)
    return board


def _bezel(board: Board, paper: Colour) -> None:
    luck = board.luck
    for reach in sorted((luck.uniform(1, 10) for _ in range(luck.randint(0, 2))), reverse=True):
        board.fill(board.whole.grown(reach, reach), luck.colour(0, luck.choice([60, 255]), 0.1))
    if luck.chance(0.5):
        y = luck.choice([-MARGIN / 1.2, board.whole.bottom + MARGIN / 1.2])
        board.print_small(
            luck.uniform(0, board.whole.right), y, luck.uniform(8, 20), 150, luck.colour()
        )
    board.fill(board.whole, paper)
    if luck.chance(0.5):  # its shadow
        edge = luck.choice(
            [
                {"bottom": luck.uniform(2, 9)},
                {"right": luck.uniform(2, 14)},
                {"left": board.whole.right - luck.uniform(2, 14)},
            ]
        )
        board.fill(board.whole._replace(**edge), mixed(paper, BLACK, luck.uniform(0.15, 0.8)))


def _legends(board: Board, before: float, ink: Colour) -> None:
    """Units and icons, wherever the number leaves room."""
    luck, text, whole = board.luck, board.text, board.whole
    size = text.bottom - text.top
    rooms = [
        (Box(text.right + 3, 2, whole.right - 1, whole.bottom - 2), 0.8),
        (Box(2, 2, before - 4, whole.bottom - 2), 0.45),
        (Box(2, 1, whole.right - 2, text.top - 2), 0.6),
        (Box(2, text.bottom + 2, whole.right - 2, whole.bottom - 1), 0.6),
    ]
    for room, share in rooms:
        height = min(room.bottom - room.top, size * luck.uniform(0.22, 0.55))
        while min(height, room.right - room.left) > 5 and luck.chance(share):
            share, mask = share / 2, luck.choice(board.kit.units)
            if luck.chance(0.2):
                mask = cv2.threshold(board.kit.view(12, 12)[..., 0], 0, 255, cv2.THRESH_OTSU)[1]
            elif luck.chance(0.2):
                mask = ~np.pad(mask, 4)
            width = min(height * mask.shape[1] / len(mask), room.right - room.left)
            x, y = (
                luck.uniform(room.left, room.right - width),
                luck.uniform(room.top, room.bottom - height),
            )
            board.stamp(mask, Box(x, y, x + width, y + height), ink)


def _glass(board: Board, contrast: float) -> None:
    """Reflections, glare and dirt, never so strong that the number is lost."""
    luck, whole = board.luck, board.whole
    if luck.chance(0.65):
        share = min(contrast * luck.log_uniform(0.15, 1.3) / 130, 0.45)
        view = cv2.blur(board.kit.view(96, 32), (luck.randint(2, 12),) * 2)
        board.blend(whole, view, 1 - 0.7 * share, share, -40 * share)
    if luck.chance(0.6):
        board.shade(whole, luck.uniform(10, 55), luck.randint(2, 7), luck.randint(1, 3))
    if luck.chance(0.3):
        x, reach = luck.uniform(0, whole.right), luck.uniform(8, 70)
        glare = Box(
            x - reach, luck.choice([0, luck.uniform(0, whole.bottom)]), x + reach, whole.bottom
        )
        spot = np.pad(
            np.full((luck.randint(1, 6), luck.randint(1, 6)), 255, np.uint8), luck.randint(0, 1)
        )
        board.stamp(spot, glare, luck.colour(170, 255), luck.uniform(0.15, 0.65))
    board.soil(whole, luck.choice([0, 0, 0, 1, 2, 5]), 7)


def _wheels(text: str, kit: Kit) -> Board:
    luck, digits = kit.luck, text.replace(".", "")
    size, whole_count = luck.uniform(26, 36), len(text.partition(".")[0])
    glyph, height = size * luck.uniform(0.45, 0.7), size * luck.uniform(1.25, 1.9)
    pitch, turn = glyph * luck.uniform(1.35, 2.3), size * luck.uniform(1.2, 1.55)
    board = Board(pitch * len(digits), height, frame := luck.colour(vivid=0.2), kit)
    board.text = board.whole.grown(-(pitch - glyph) / 2, -(height - size) / 2)
    light, dark, red = (
        luck.colour(170, 255, 0),
        luck.colour(0, 60, 0),
        (luck.uniform(150, 240), 35.0, 35.0),
    )
    whole = (light, dark) if luck.chance(0.5) else (dark, light)
    decimal = luck.choice([(red, light), (light, red), whole[::-1]])
    face, bolder, wall = (
        kit.face_for("0123456789", is_plain=True),
        luck.uniform(0, 0.015),
        luck.uniform(1, (pitch - glyph) / 2 - 1),
    )
    mask_of = cache(lambda digit: kit.lettering(str(digit), bolder=bolder, face=face)[0])

    # The last wheel turns all the time, and takes with it those that it leaves at 9.
    roll, label = luck.random() * luck.chance(0.5), list(digits)
    for place in reversed(range(len(digits))):
        paper, ink = whole if place < whole_count else decimal
        x, digit = pitch * (place + 0.5), int(digits[place])
        board.fill(Box.around(x, height / 2, pitch - 2 * wall, height), paper)
        y = height / 2 - turn * roll + luck.gauss(0, 0.04 * size)
        for step in (0, 1) if roll > 0.15 else (-1, 0, 1):
            mask = mask_of((digit + step) % 10)
            width = glyph * mask.shape[1] / mask_of(8).shape[1]
            board.stamp(mask, Box.around(x, y + step * turn, width, size), ink)
        # Between two digits, the one that it is leaving is only the likelier.
        if roll > 0.9 or (roll > 0.3 and luck.chance(0.3)):
            label[place] = str((digit + 1) % 10)
        roll *= digit == 9
    for cover in ({"bottom": 0.0}, {"top": height}):
        board.fill(board.whole.grown(MARGIN, MARGIN)._replace(**cover), frame)
    if "." in text and luck.chance(0.5):
        board.oval(Box.around(pitch * whole_count, height * 0.85, 5, 7), luck.colour())
    board.stamp(
        np.array([[255], [40], [0], [40], [200]], np.uint8),
        board.whole,
        BLACK,
        luck.uniform(0, 0.7),
    )
    board.label = "".join(label[:whole_count] + ["."] * ("." in text) + label[whole_count:])
    _glass(board, 120)
    return board
