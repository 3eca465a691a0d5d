"""The lettering of number plates: one even stroke, with rounded corners. No font package has it."""

import random
import re
from pathlib import Path

import numpy as np

from scenetext.core.storage import atomic, cache_folder, digest
from scenetext.fontgen.typefaces.builder import build_font
from scenetext.fontgen.typefaces.meters import HEIGHT, Path2D, Style, stroked

FACES = 40
# Each character, and then its forms. A form is strokes between commas, and a stroke is
# points: x from 0 to 8 and y from 0 to 8 upwards, with a ~ after a corner that is rounded.
_GLYPHS = """
0 0408~88~80~00~04 0408~88~80~00~04 0408~88~80~00~04 8580~00~08~58
1 4840 264840 264840,2060 284840,2060 155850
2 0608~88~85~0080 0708~88~86~0080 0608~88~860080 0608~88~84~03~0080 0608~88~85~01~0080
3 0608~88~84~34,3484~80~00~02 08883585~80~00~02 1888~84~34,3484~80~10
4 60680282 480282,6560 280383,6660 180282,6560
5 88080585~80~00~02 88180485~80~00~01 78080585~80~00
6 6805~00~80~85~15 7808~00~80~85~05 8688~08~00~80~85~05
7 088820 06088830 060888~86~20 088886~3230
8 4404~08~88~84~44,4404~00~80~84~44 4414~18~78~74~44,4404~00~80~84~44
9 0200~80~88~08~03~83 2083~88~08~03~73 1080~88~08~03~83
A 004880,2262 00385880,1272 0008~88~80,0383
B 000888~84~04,0484~80~00 1018,0888~84~14,1484~80~00
C 8688~08~00~80~82 8808~00~80
D 000888~80~00 1018,0888~80~00
E 88080080,0464
F 880800,0464
G 8688~08~00~80~8444 8808~00~808444
H 0008,8088,0484
I 4048 4048,2060,2868 4048,1070,1878 4048,0080,0888
J 8880~00~02 288880~00~02 7870~10
K 0008,8803,3580 0008,882480,0424
L 080080
M 0008438880 0008458880
N 00088088
O 0408~88~80~00~04
P 000888~83~03 000888~84~04
Q 0408~88~80~00~04,4380 0408~88~81~01~04,4270
R 000888~84~04,4480 000888~84~04,0484~80
S 8688~08~05~83~80~00~02 8688~08~04~84~80~00~02 7808~04~84~80~10
T 4048,0888
U 0800~80~88
V 084088 0805408588
W 0820466088 0800438088 0820446088
X 0088,0880
Y 084488,4440
Z 08880080
"""


def plate_fonts() -> list[Path]:
    paths = []
    for number in range(1, FACES + 1):
        paths.append(path := cache_folder("meters/Plates") / f"{digest(number, _GLYPHS)}.ttf")
        if not path.exists():
            luck = random.Random(number)
            style = Style(luck.randint(290, 430), luck.randint(70, 115), 0, 0)
            radius = luck.uniform(0.25, 0.6)
            glyphs = {}
            for char, *forms in map(str.split, _GLYPHS.strip().splitlines()):
                strokes = luck.choice(forms).split(",")
                glyphs[char] = stroked([_path(each, radius, style) for each in strokes], style)
            with atomic(path) as scratch:
                build_font(scratch, f"Plate {number}", "Regular", glyphs, style.width + 90)
    return paths


def _path(stroke: str, radius: float, style: Style) -> Path2D:
    """In a unit square. `radius` is a share of the width."""
    codes = re.findall(r"(\d)(\d)(~?)", stroke)
    size = np.array([1, HEIGHT / style.width])
    points = np.array([(int(x), int(y)) for x, y, _ in codes]) / 8 * size
    path = []
    for i, (point, (_, _, is_round)) in enumerate(zip(points, codes, strict=True)):
        if not is_round:
            path.append(point)
            continue
        arms = [points[j] - point for j in (i - 1, i + 1)]
        shares = [0.5 if codes[j][2] else 1 for j in (i - 1, i + 1)]
        before, after = (
            arm * min(radius / np.hypot(*arm), most) for arm, most in zip(arms, shares, strict=True)
        )
        path += [
            point + before * (1 - np.sin(t)) + after * (1 - np.cos(t))
            for t in np.linspace(0, np.pi / 2, 6)
        ]
    return [(x, y) for x, y in np.array(path) / size]
