"""A label must never lie: what the font audit accepts and rejects."""

import os
import shutil
import string
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTCollection, TTFont, newTable
from helpers import SANS, SERIF, VARIABLE, font_file, remapped, run, run_json, small_font
from PIL import Image

import scenetext
from scenetext.core.alphabets import CHARSETS
from scenetext.core.parallel import isolated_map
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.typefaces import atlas, audit
from scenetext.fontgen.typefaces.builder import build_font
from scenetext.fontgen.typefaces.faces import draw, instances, open_face, read_faces
from scenetext.fontgen.typefaces.meters import meter_fonts
from scenetext.fontgen.typefaces.pool import build_pool
from scenetext.fontgen.typefaces.sources import system_folders

ALNUM = CHARSETS["alnum"]
CAPITALS_AND_DIGITS = CHARSETS["upper-digits"]


def usable(path, *options):
    [verdict] = run_json("fonts", path, *options)
    return verdict["usable"]


def without(chars):
    return "".join(char for char in ALNUM if char not in chars)


def copy_glyph(font, name, to):
    for table in ("glyf", "hmtx"):
        font[table][to] = font[table][name]


def test_missing_blank_and_boxed_glyphs_cost_only_themselves():
    font = TTFont(remapped("holes.ttf", {"Q": None, "R": " "}))
    copy_glyph(font, ".notdef", to=font.getBestCmap()[ord("S")])
    font.save("holes.ttf")
    [verdict] = run_json("fonts", "holes.ttf")
    assert verdict["rejected"] == {"missing": "Q", "blank": "R", "a missing-glyph box": "S"}
    assert verdict["usable"] == without("QRS")

    samples = scenetext.generate(4000, fonts=["holes.ttf", SERIF])
    assert {s.label for s in samples if "Sans" in s.font} == set(without("QRS"))
    assert {s.label for s in samples} == set(ALNUM)


def test_ornaments_in_letter_slots_are_rejected_by_shape():
    rng = np.random.default_rng(0)

    def star():
        turns = np.linspace(0, 2 * np.pi, 2 * rng.integers(4, 12), endpoint=False)
        radii = np.resize([350, rng.integers(80, 260)], len(turns))
        points = 350 + np.column_stack([np.cos(turns), np.sin(turns)]) * radii[:, None]
        return [points.round().tolist()]

    build_font(Path("Helvetica.ttf"), "Helvetica", "Regular", {c: star() for c in ALNUM}, 750)
    assert usable("Helvetica.ttf") == ""


def test_greek_in_latin_slots_is_rejected_and_the_digits_stay():
    greek = "αβχδεφγηιθκλμνοπξρστυϊωςψζ"
    slots = dict(zip(string.ascii_letters, greek + "ΑΒΧΔΕΦΓΗΙΘΚΛΜΝΟΠΞΡΣΤΥΪΩΫΨΖ", strict=True))
    assert usable(remapped("symbol.ttf", slots, VARIABLE)) == string.digits


def test_one_symbol_among_letters_is_rejected_alone():
    assert usable(remapped("odd.ttf", {"g": "§", "K": "¶", "7": "€"})) == without("gK7")


def test_a_glyph_that_the_font_names_otherwise_is_rejected():
    font = TTFont(SANS)
    copy_glyph(font, "A", to="section")
    for table in font["cmap"].tables:
        table.cmap[ord("A")] = "section"
    font.save("named.ttf")
    assert run_json("fonts", "named.ttf")[0]["rejected"] == {"declared as other glyphs": "A"}


@pytest.mark.parametrize(
    "font", [("bebas_neue", "BebasNeue-Regular.ttf"), ("cinzel", "Cinzel[wght].ttf")]
)
def test_capitals_and_small_capitals_are_not_lower_case(font):
    assert usable(font_file(*font)) == CAPITALS_AND_DIGITS


def test_lower_case_in_the_capitals_slots_is_not_capitals():
    slots = dict(zip(string.ascii_uppercase, string.ascii_lowercase, strict=True))
    assert usable(remapped("lower.ttf", slots)) == string.digits + string.ascii_lowercase


def test_an_accented_letter_without_its_accent_is_rejected():
    font = small_font(SANS, "čř")
    for table in font["cmap"].tables:
        table.cmap[ord("ř")] = table.cmap[ord("r")]
    font.save("bare.ttf")
    assert usable("bare.ttf", "--chars", "cčrř") == "cčr"


def test_unusual_but_right_faces_are_kept():
    assert usable(meter_fonts()[0]) == string.digits
    assert usable(font_file("great_vibes", "GreatVibes-Regular.ttf")) == ALNUM


def test_trust_overrules_shapes_but_not_absence():
    font = remapped("odd.ttf", {"g": "§", "Q": None})
    assert usable(font, "--trust", font) == without("Q")


def save_as_otf(font, path):
    glyphs, outlines = font.getGlyphSet(), {}
    for name in font.getGlyphOrder():
        pen = T2CharStringPen(glyphs[name].width, glyphs)
        glyphs[name].draw(pen)
        outlines[name] = pen.getCharString()
    builder = FontBuilder(font["head"].unitsPerEm, isTTF=False)
    builder.setupGlyphOrder(font.getGlyphOrder())
    builder.setupCharacterMap(font.getBestCmap())
    builder.setupCFF("Test", {}, outlines, {})
    builder.setupHorizontalMetrics(font["hmtx"].metrics)
    builder.setupHorizontalHeader(ascent=900, descent=-250)
    builder.setupNameTable({"familyName": "Test", "styleName": "Regular"})
    builder.setupPost()
    builder.save(path)


@pytest.mark.parametrize("name", ["A.TTF", "a.otf", "a.woff", "a.woff2"])
def test_every_font_format_loads(name):
    Path("in").mkdir()
    font = small_font()
    font.flavor = name[2:] if "woff" in name else None
    save_as_otf(font, f"in/{name}") if name.endswith("otf") else font.save(f"in/{name}")
    assert usable("in") == ALNUM
    assert len(list(scenetext.generate(10, fonts="in"))) == 10


def test_every_face_of_a_collection_is_used():
    collection = TTCollection()
    collection.fonts = [small_font(SANS), small_font(SERIF)]
    collection.save("both.ttc")
    fonts = {sample.font for sample in scenetext.generate(100, fonts="both.ttc")}
    assert fonts == {"PT Sans Regular", "PT Serif Regular"}


def test_variable_fonts_are_sampled_along_weight_width_and_slant():
    [(face, _)] = read_faces(VARIABLE)
    drawn = [draw(open_face(each, 100), "H").coverage for each in instances(face)]
    ink, widths = [glyph.mean() for glyph in drawn], [glyph.shape[1] for glyph in drawn]
    assert max(ink) > 1.8 * min(ink)
    assert max(widths) > 1.3 * min(widths)
    slanting = type(face)("", 0, "F", "R", 400, False, (type(face.axes[0])("slnt", -10, 0, 0),))
    assert {each.location for each in instances(slanting)} == {(0,), (-10,)}


def test_bad_files_are_skipped_and_counted_each_with_its_reason():
    folder = Path("in")
    folder.mkdir()
    shutil.copy(SANS, folder / "a-good.ttf")
    shutil.copy(SANS, folder / "again.ttf")
    (folder / "truncated.ttf").write_bytes(SANS.read_bytes()[:3000])
    (folder / "DejaVuSans.ttf").write_text("not a font, though the system may have one so named")
    (folder / "old.bdf").write_text("STARTFONT 2.1\n")
    (folder / "loop").symlink_to(folder.absolute())
    (folder / "self.ttf").symlink_to("self.ttf")
    bitmap = small_font()
    bitmap.recalcBBoxes = False
    del bitmap["glyf"], bitmap["loca"]
    bitmap.save(folder / "bitmap.ttf")
    emoji = small_font(SERIF)
    emoji["COLR"] = newTable("COLR")
    emoji["COLR"].version, emoji["COLR"].ColorLayers = 0, {}
    emoji.save(folder / "emoji.ttf")

    reasons = {Path(v["path"]).name: v["reason"].split(":")[0] for v in run_json("fonts", folder)}
    assert reasons == {
        "a-good.ttf": "",
        "again.ttf": "duplicate",
        "bitmap.ttf": "bitmap-only font",
        "old.bdf": "bitmap-only font",
        "emoji.ttf": "colour font",
        "truncated.ttf": "not a readable font",
        "DejaVuSans.ttf": "not a readable font",
        "loop": "link to a folder already searched",
        "self.ttf": "not a readable font",
    }
    assert "3 × not a readable font" in run("gen-fonts", "--fonts", folder, "--count", 9).stderr


def test_a_crash_or_a_hang_costs_only_its_own_item():
    def job(item):
        if item == "crash":
            os.abort()
        time.sleep(600 if item == "hang" else 0)
        return item.upper()

    results = isolated_map(job, ["a", "crash", "b", "hang", "c"], workers=2, timeout=2)
    assert list(results) == ["A", None, "B", None, "C"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a file that never finishes opening")
@pytest.mark.isolated
def test_a_font_that_hangs_is_reported(monkeypatch):
    monkeypatch.setattr(audit, "SECONDS_PER_FILE", 3)
    os.mkfifo("stuck.ttf")
    reasons = [verdict["reason"] for verdict in run_json("fonts", "stuck.ttf", SANS)]
    assert reasons == ["crashed or hung the rasteriser", ""]


@pytest.mark.parametrize("stage", [audit, atlas])
def test_a_font_that_timed_out_once_is_tried_again(stage, monkeypatch):
    settings = Generation(fonts=(str(remapped("a.ttf", {})),), charset="digits")
    with monkeypatch.context() as patch:
        patch.setattr(stage, "isolated_map", lambda job, items, *_: [None] * len(items))
        with pytest.raises(scenetext.ScenetextError, match="No font can draw"):
            build_pool(settings)
    assert build_pool(settings).atlas.has[0, :-1].all()


def test_the_audit_is_cached_until_the_file_changes(monkeypatch):
    assert usable(remapped("a.ttf", {})) == ALNUM
    with monkeypatch.context() as patch:
        patch.setattr(audit, "isolated_map", None)
        assert usable("a.ttf") == ALNUM
    assert usable(remapped("a.ttf", {"Q": None})) == without("Q")


@pytest.mark.isolated
def test_a_fresh_audit_and_a_cached_one_lead_to_one_atlas():
    """Otherwise a second run rasterises again, and cannot resume the first."""
    settings = Generation(fonts=(str(remapped("a.ttf", {})),), charset="digits")
    assert build_pool(settings).atlas.folder == build_pool(settings).atlas.folder


def test_the_table_names_scarce_characters_and_the_sheet_marks_rejects():
    fonts = [remapped("a.ttf", {"g": "§", "Q": None}), remapped("b.ttf", {"Q": None}, SERIF)]
    table = run("fonts", *fonts, "--sheet", "sheet.png").stdout
    assert "No face for: Q" in table
    assert "faces for: g" in table
    sheet = np.asarray(Image.open("sheet.png")).astype(int)
    is_red = (sheet[..., 0] - sheet[..., 1] > 100).any(axis=1)
    assert is_red[:30].any()
    assert not is_red[30:].any()


@pytest.mark.parametrize(
    ("platform", "place"),
    [("linux", ".local/share/fonts"), ("darwin", "Library/Fonts"),
     ("win32", "AppData/Local/Microsoft/Windows/Fonts")],
)  # fmt: skip
def test_system_fonts_are_looked_for_where_each_system_keeps_them(platform, place, monkeypatch):
    for name in ("XDG_DATA_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert Path.home() / place in system_folders()


@pytest.mark.skipif(sys.platform != "linux", reason="sets the XDG folders")
def test_fonts_system_finds_installed_fonts(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    Path("fonts/deep").mkdir(parents=True)
    shutil.copy(SANS, "fonts/deep")
    assert "PT Sans Regular" in [verdict["name"] for verdict in run_json("fonts", "system")]
