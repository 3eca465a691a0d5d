"""Number plates, with the small print, pictures and fittings that a reader must ignore."""

import cv2
import numpy as np

from scenetext.fontgen.chance import Colour, Luck
from scenetext.fontgen.panels.board import MARGIN, Board, Box, Kit, mixed

# A plate's height in pixels, and the least and the most of its aspect and of its letters' height.
_SHAPES = {
    "europe": (44, 4.1, 5, 0.62, 0.76),
    "north": (72, 1.9, 2.2, 0.4, 0.54),
    "south": (56, 2.7, 3.2, 0.46, 0.6),
}
_TWO_ROWS = 0.1  # the share of plates that have a gap to break at


def draw_plate(text: str, region: str, kit: Kit) -> Board:
    luck = kit.luck
    height, narrowest, widest, least, most = _SHAPES[region]
    rows, aspect = [text], luck.uniform(narrowest, widest)
    if " " in text and region != "north" and luck.chance(_TWO_ROWS):
        gaps = [i for i, char in enumerate(text) if char == " "]
        at = min(gaps, key=lambda i: abs(i - len(text) / 2 + luck.random()))
        rows, aspect, height = [text[:at], text[at + 1 :]], luck.uniform(1.1, 1.8), 84
    board = Board(height * aspect, height, luck.colour(vivid=0.3), kit)
    board.label, board.rows = text.replace(" ", ""), len(rows)
    paper, ink = _colours(region, luck)
    _mount(board, paper, ink)

    room = board.whole.grown(-height * luck.uniform(0.05, 0.16) * (aspect > 1.8) - 3, 0)
    size, middle = height * luck.uniform(least, most), height / 2
    if len(rows) == 2:
        size = height * luck.uniform(0.29, 0.38)
        if luck.chance(0.5):
            _band(board, Box(0, 0, height * 0.17, height * 0.48))
    elif region == "europe":
        room = _european(board, room)
    elif region == "north":
        room, middle = _north_american(board, room, size, ink), height * luck.uniform(0.5, 0.56)
    else:
        middle = height * luck.uniform(0.56, 0.64)
        _south_american(board, middle - size / 2, ink)

    face, boxes = kit.face_for(text, is_plain=True), []
    for number, row in enumerate(rows):
        y = middle + (number - (len(rows) - 1) / 2) * (size + height * 0.09)
        own = room._replace(left=height * 0.2) if len(rows) == 2 and not number else room
        boxes.append(
            _emboss(board, row, face, own._replace(top=y - size / 2, bottom=y + size / 2), ink)
        )
    board.text = Box(
        min(b.left for b in boxes), boxes[0].top, max(b.right for b in boxes), boxes[-1].bottom
    )
    _wear(board)
    return board


def _colours(region: str, luck: Luck) -> tuple[Colour, Colour]:
    """The plate's and its letters'."""
    if luck.chance(0.12):
        return luck.colour(0, 90, 0.8), luck.colour(190, 255, 0.2)
    is_yellow = luck.chance(0.13)
    paper = (
        (luck.uniform(200, 255), luck.uniform(160, 215), luck.uniform(0, 70))
        if is_yellow
        else luck.colour(150, 255, 0.08)
    )
    return paper, luck.colour(0, 60, 0.7 if region == "north" else 0.1)


def _mount(board: Board, paper: Colour, ink: Colour) -> None:
    """The car behind, the frame, and the plate's own rim."""
    luck, whole = board.luck, board.whole
    board.blend(whole.grown(MARGIN, MARGIN), None, 1 - (share := luck.uniform(0, 0.6)), share)
    if luck.chance(0.5):  # the recess that it stands in
        recess = whole.grown(MARGIN, luck.uniform(3, MARGIN - 2))
        board.blend(recess, np.zeros((1, 1, 3), np.uint8), luck.uniform(0.4, 1.3), 0)
    for _ in range(luck.randint(0, 3)):
        y = luck.uniform(-MARGIN, whole.bottom + MARGIN)
        board.fill(
            Box(-MARGIN, y, whole.right + MARGIN, y + luck.uniform(1, 14)), luck.colour(vivid=0.1)
        )
    if luck.chance(0.6):
        frame = whole.grown(luck.uniform(1, 5), luck.uniform(1, 4))
        board.fill(
            frame._replace(bottom=frame.bottom + (drop := luck.chance(0.4) * 7)),
            luck.colour(0, luck.choice([50, 255]), 0.1),
        )
        if drop:
            board.print_small(
                whole.right / 2, whole.bottom + 5, 6, whole.right * 0.8, luck.colour(150, 255)
            )
    board.fill(whole, paper)
    if luck.chance(0.5):
        board.fill(whole.grown(-2, -2), mixed(paper, ink, luck.uniform(0.3, 1)), luck.randint(1, 2))


def _band(board: Board, box: Box) -> None:
    """A country's: stars or a flag, over its letters."""
    luck, width, height = board.luck, box.right - box.left, box.bottom - box.top
    board.fill(
        box,
        (luck.uniform(0, 60), luck.uniform(30, 110), luck.uniform(120, 220))
        if luck.chance(0.8)
        else luck.colour(),
    )
    x = box.left + width / 2
    board.oval(
        Box.around(x, box.top + 0.3 * height, 0.6 * width, 0.6 * width),
        luck.colour(120, 220),
        luck.choice([1, 1, -1]),
    )
    board.print_small(
        x, box.top + 0.75 * height, 0.25 * height, 0.75 * width, luck.colour(200, 255, 0)
    )


def _european(board: Board, room: Box) -> Box:
    luck, whole = board.luck, board.whole
    width = whole.bottom * luck.uniform(0.33, 0.45)
    if luck.chance(0.75):
        _band(board, whole._replace(right=width))
        room = room._replace(left=width + luck.uniform(2, 8))
    if luck.chance(0.12):
        _band(board, whole._replace(left=whole.right - width))
        room = room._replace(right=whole.right - width - 3)
    return room


def _south_american(board: Board, top: float, ink: Colour) -> None:
    luck, whole = board.luck, board.whole
    if luck.chance(0.35):
        board.fill(
            whole._replace(bottom=top - 3), (20.0, luck.uniform(40, 90), luck.uniform(130, 200))
        )
        _emblem(board, Box.around(whole.right - 16, top / 2 - 1, 16, top - 7))
        ink = luck.colour(210, 255, 0)
    elif luck.chance(0.6):
        board.fill(
            Box(whole.right * 0.13, 3, whole.right * 0.87, top - 2), luck.colour(60, 200, 0), 1
        )
    board.print_small(
        whole.right / 2, top / 2, top * luck.uniform(0.35, 0.6), whole.right * 0.7, ink
    )


def _north_american(board: Board, room: Box, size: float, ink: Colour) -> Box:
    luck, (_, _, width, height) = board.luck, board.whole
    free = (height - size) / 2
    if luck.chance(0.6):  # a sky, or a landscape
        board.shade(board.whole, luck.uniform(15, 60), luck.choice([1, 1, 4]), luck.randint(2, 5))
    if luck.chance(0.4):
        x, share = luck.uniform(0, width), luck.uniform(0.15, 0.45)
        board.blend(
            Box(
                x - luck.uniform(15, 120),
                luck.uniform(0, height / 2),
                x + luck.uniform(15, 120),
                height,
            ),
            None,
            1 - share,
            share,
        )
    for y in (free * 0.6, height - free * 0.4):
        colour = ink if luck.chance(0.5) else luck.colour()
        if luck.chance(0.3):
            board.blend(Box(0, y - free * 0.6, width, y + free * 0.45), None, 0.2, 0.8)
        if luck.chance(0.9):
            board.print_small(
                width / 2,
                y,
                free * luck.uniform(0.4, 0.95),
                width * luck.uniform(0.5, 0.85),
                colour,
            )
        for x in (width * 0.11, width * 0.89):
            if luck.chance(0.35):  # a sticker
                board.fill(Box.around(x, y, width * 0.14, free * 0.75), luck.colour(vivid=1))
                board.print_small(x, y, free * 0.5, width * 0.11, luck.colour())
    if luck.chance(0.2):
        reach, is_left = width * luck.uniform(0.14, 0.28), luck.chance(0.8)
        _emblem(
            board,
            Box.around(
                room.left + reach / 2 if is_left else room.right - reach / 2,
                height / 2,
                reach,
                size * luck.uniform(0.8, 1.3),
            ),
        )
        room = (
            room._replace(left=room.left + reach + 2)
            if is_left
            else room._replace(right=room.right - reach - 2)
        )
    if luck.chance(0.08):  # small letters, one above the other, that give the plate's class
        x, count = luck.choice([room.left + 5, room.right - 5]), luck.randint(2, 3)
        for number in range(count):
            mask, _ = board.kit.lettering(luck.choice("ABCDEFHKLMNPRSTUVW"))
            y = height * 0.53 + size * ((number + 0.5) / count - 0.5)
            board.stamp(mask, Box.around(x, y, 9, 0.8 * size / count), ink)
        room = room._replace(left=x + 8) if x < width / 2 else room._replace(right=x - 8)
    return room


def _emboss(board: Board, text: str, face: int, room: Box, ink: Colour) -> Box:
    """One row, in the middle of its `room`. Returns where it stands."""
    luck, size = board.luck, room.bottom - room.top
    gap = luck.choice([luck.uniform(0.15, 0.45), luck.uniform(0.4, 0.9)])
    mask, spaces = board.kit.lettering(
        text, luck.uniform(0.05, 0.15), gap, luck.uniform(-0.004, 0.016), luck.chance(0.7), face
    )
    pitch = size * luck.uniform(0.5, 0.8)
    width = min(room.right - room.left, pitch * (len(text) + (1.8 * gap - 1) * len(spaces)))
    box = Box.around((room.left + room.right) / 2, room.top + size / 2, width, size)
    kind = luck.random()
    for start, stop in spaces:
        x, y, reach = (
            box.left + width * (start + stop) / 2,
            box.top + size / 2,
            width * (stop - start),
        )
        if gap > 0.4 and luck.chance(0.75):
            _emblem(
                board,
                Box.around(x, y, reach * luck.uniform(0.7, 1.05), size * luck.uniform(0.35, 1.15)),
            )
        elif kind < 0.5:
            board.fill(
                Box.around(x, y, reach * luck.uniform(0.35, 0.8), size * luck.uniform(0.08, 0.16)),
                ink,
            )
    if luck.chance(0.6):
        x, y = luck.gauss(0, 0.8), luck.choice([-1, 1, 1.6])
        board.stamp(
            mask,
            Box(box.left + x, box.top + y, box.right + x, box.bottom + y),
            luck.colour(vivid=0),
            luck.uniform(0.3, 0.9),
        )
    board.stamp(mask, box, ink, luck.choice([1, 1, luck.uniform(0.6, 1)]))
    return box


def _emblem(board: Board, box: Box) -> None:
    """A seal, a coat of arms, stickers or a little picture."""
    luck, kind = board.luck, board.luck.random()
    x, width, height = (box.left + box.right) / 2, box.right - box.left, box.bottom - box.top
    if kind < 0.2:
        for y in (box.top + height / 4, box.bottom - height / 4):
            board.oval(
                Box.around(x, y, min(width, height / 2), 0.42 * height), luck.colour(40, 200)
            )
    elif kind < 0.45:
        board.blend(box, None, 0.1, 0.9)
    elif kind < 0.6:
        board.oval(box, luck.colour())
        board.blend(box.grown(-width / 5, -height / 5), None, 0.2, 0.8)
    else:
        cells = np.array([luck.chance(0.7) for _ in range(20)], np.uint8).reshape(5, 4) * np.uint8(
            255
        )
        shape = cv2.resize(np.pad(cells, 1), (36, 42), interpolation=cv2.INTER_CUBIC)[4:-4, 4:-4]
        board.stamp((shape > 110) * np.uint8(255), box, luck.colour(0, 170, 0.8))
        if luck.chance(0.5):
            board.blend(box.grown(-width / 4, -height / 4), None, 0.4, 0.6)


def _wear(board: Board) -> None:
    """Bolts, shade and dirt."""
    luck, (_, _, width, height) = board.luck, board.whole
    colour, inset = luck.colour(vivid=0), width * luck.uniform(0.08, 0.3)
    for y in luck.choice([[], [0.1], [0.1, 0.9], [luck.uniform(0.15, 0.5)]]):
        for x in (inset, width - inset):
            board.oval(Box.around(x, y * height, 4.5, 4.5), colour)
    if luck.chance(0.12):  # a dealer's frame, which reaches the letters' feet
        top = board.text.bottom - height * luck.uniform(-0.03, 0.04)
        board.fill(Box(0, top, width, height), luck.colour(0, luck.choice([60, 255]), 0.1))
        board.print_small(
            width / 2, (top + height) / 2, 0.7 * (height - top), 0.9 * width, luck.colour()
        )
    if luck.chance(0.25):  # of the boot's lid
        shadow = Box(-MARGIN, -MARGIN, width + MARGIN, height * luck.uniform(0.1, 0.6))
        board.blend(shadow, np.zeros((1, 1, 3), np.uint8), luck.uniform(0.35, 0.8), 0)
    if luck.chance(0.3):
        board.blend(board.whole, None, 1 - (share := luck.uniform(0.05, 0.3)), share)
    board.soil(board.whole, luck.choice([0, 0, 0, 1, 3]), 4)
