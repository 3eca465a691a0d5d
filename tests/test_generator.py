import json
import pickle
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import FOUR_FONTS, ONE_FONT, SANS, SERIF, files_in, font_file, run, small_font
from PIL import Image

import scenetext
from fontgen.alphabets import CHARSETS
from fontgen.formats import chunks
from fontgen.generator import CHUNK, Generator
from fontgen.settings import Effects, Generation
from fontgen.stream import stream_chunks
from fontgen.typefaces.builder import build_font
from recognizer.datasets import open_dataset

NO_EFFECTS = dict.fromkeys(Effects.__struct_fields__, 0)


def generator(fonts=(SANS,), effects=None, **settings):
    effects = Effects() if effects is None else Effects(**NO_EFFECTS | effects)
    fonts = tuple(map(str, fonts))
    return Generator(Generation(fonts=fonts, effects=effects, non_characters=0, **settings))


def stored(*folders):
    paths = sorted((p for f in folders for p in Path(f).glob("chunks/*")), key=lambda p: p.name)
    parts = [chunks.load(path) for path in paths]
    return [(part.labels.tolist(), part.glyphs.pixels.tobytes()) for part in parts]


def test_a_seed_gives_the_same_samples_with_any_workers_or_shards():
    common = ["gen-fonts", *ONE_FONT, "--count", 2 * CHUNK + 5]
    run(*common, "--out", "one", "--workers", 1)
    run(*common, "--out", "three", "--workers", 3)
    run(*common, "--out", "other", "--seed", 1)
    for shard in (1, 2):
        run(*common, "--out", f"shard{shard}", "--shard", f"{shard}/2")
    assert [len(labels) for labels, _ in stored("one")] == [CHUNK, CHUNK, 5]
    assert stored("one") == stored("three") == stored("shard1", "shard2") != stored("other")


def test_a_stream_through_shared_memory_equals_one_drawn_here():
    source = generator()
    for number, chunk in enumerate(stream_chunks(source, range(7), workers=2)):
        assert np.array_equal(chunk.glyphs.pixels, source.labelled(number).glyphs.pixels)
    assert number == 6


def test_images_are_colour_crops_whose_labels_survive_any_disk():
    alphabet = 'aA/",=\\'
    run(
        "gen-fonts",
        *ONE_FONT,
        "--chars",
        alphabet,
        "--count",
        200,
        "--format",
        "images",
        "--height",
        48,
    )
    folder = Path("data/synthetic")
    rows = [line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines()]
    records = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    assert {label for _, label in rows} == set(alphabet)
    assert [crop.label for crop in open_dataset(str(folder)).crops] == [label for _, label in rows]
    assert all(Path(path).stem.isdigit() for path, _ in rows)
    assert {record["font"] for record in records} == {"PT Sans Regular"}

    samples = scenetext.generate(200, fonts=SANS, chars=alphabet, height=48)
    for (path, label), sample in zip(rows, samples, strict=True):
        assert (sample.label, sample.image.shape[::2]) == (label, (48, 3))
        assert np.array_equal(Image.open(folder / path), sample.image)
    assert Image.open(folder / "contact-sheet.png").width > 500


def test_samples_pickle_and_index_as_a_loader_needs():
    samples = scenetext.generate(CHUNK + 3, fonts=SANS, normalize="stretch")
    copy = pickle.loads(pickle.dumps(samples))
    assert len(copy) == CHUNK + 3
    assert copy[-1].image.shape == (32, 24)
    assert np.array_equal(copy[-1].image, samples[CHUNK + 2].image)
    with pytest.raises(IndexError):
        samples[CHUNK + 3]


@pytest.mark.parametrize("font", [SERIF, font_file("great_vibes", "GreatVibes-Regular.ttf")])
def test_accents_descenders_and_swashes_are_never_clipped(font):
    source = generator([font], {"rotation": 1, "shear": 1, "weight": 1}, chars="ŮďjQf")
    for sample in source.render(0, channels=1)[:500]:
        crop = sample.crop
        assert crop.max() > 100
        assert not (crop[[0, -1]] > 50).any() and not (crop[:, [0, -1]] > 50).any()
    atlas = source.pool.atlas
    for glyph in atlas.glyphs[0, :-1]:
        field = atlas.field(glyph["offset"], glyph["height"], glyph["width"])
        assert max(field[[0, -1]].max(), field[:, [0, -1]].max()) < 40


def test_text_is_always_visible_and_inside_its_crop():
    for sample in scenetext.generate(CHUNK, fonts=SANS):
        [(left, top, right, bottom)] = sample.boxes
        assert right - left >= 1 and bottom - top >= 5
        inside = sample.image[int(top) : int(bottom) + 1, int(left) : int(right) + 2]
        assert np.ptp(inside.astype(int), axis=(0, 1)).max() >= 10


def test_text_that_vanishes_into_its_background_is_not_emitted(monkeypatch):
    from fontgen.render import paint

    monkeypatch.setattr(paint, "_cover", lambda *_: None)
    with pytest.raises(scenetext.ScenetextError, match="legible"):
        generator(effects={"palette": 1}).labelled(0)


@pytest.mark.parametrize(
    "effect",
    ["texture", "edges", "shadow", "outline", "occlusion", "uneven_light", "blur", "noise"],
)
def test_each_painted_effect_adds_shades_to_plain_lettering(effect):
    def shades(share):
        source = generator(effects={"palette": 1, effect: share}, charset="digits")
        return np.mean([len(np.unique(each.crop)) for each in source.render(0, channels=1)])

    assert shades(1) > 1.04 * shades(0)


def test_warp_gives_each_sample_a_shape_of_its_own():
    def shapes(share):
        source = generator(effects={"warp": share}, chars="H")
        return len({each.crop.tobytes() for each in source.render(0, channels=1)})

    assert shapes(1) == CHUNK > 10 * shapes(0)


def test_a_family_with_many_styles_does_not_drown_out_the_rest():
    many = font_file("poppins", "")
    samples = scenetext.generate(CHUNK, fonts=[many, SERIF], charset="digits")
    families = Counter(sample.font.split()[0] for sample in samples)
    assert len({sample.font for sample in samples}) == 19
    assert 0.45 < families["PT"] / CHUNK < 0.55


def test_validation_uses_only_families_that_training_never_sees():
    source = Generator(Generation())

    def families(validation):
        drawn = source.render(0, channels=1, validation=validation)
        return {source.pool.faces[each.face].family for each in drawn if each.label}

    assert len(families(True)) == 7
    assert len(families(False)) > 70
    assert not families(True) & families(False)


def test_a_font_dropped_in_the_fonts_folder_draws_a_quarter_of_the_samples():
    Path("fonts").mkdir()
    font = small_font()
    for name in (1, 4, 16):
        font["name"].setName("Mine", name, 3, 1, 0x409)
    font.save("fonts/mine.ttf")
    samples = scenetext.generate(CHUNK, charset="digits")
    assert 0.22 < np.mean([sample.font.startswith("Mine") for sample in samples]) < 0.28


def test_thousands_of_characters():
    alphabet = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))

    def blocks(number):
        cells = [divmod(bit, 4) for bit in range(12) if (number + 1) >> bit & 1] + [(3, 0), (3, 3)]
        square = np.array([(0, 0), (0, 150), (150, 150), (150, 0)])
        return [(square + 200 * np.array(cell)).tolist() for cell in cells]

    glyphs = {char: blocks(number) for number, char in enumerate(alphabet)}
    build_font(Path("han.ttf"), "Blocks", "Regular", glyphs, 1000)
    run("gen-fonts", "--fonts", "han.ttf", "--chars", alphabet, "--count", 3 * CHUNK)
    assert len({label for labels, _ in stored("data/synthetic") for label in labels}) > 2850


@pytest.mark.parametrize("name", ["czech", "cyrillic", "greek", "ascii"])
def test_named_alphabets_are_drawn_whole(name):
    samples = scenetext.generate(CHUNK, fonts=font_file("open_sans", ""), charset=name)
    assert {sample.label for sample in samples} == set(CHARSETS[name])


def test_an_undrawable_character_stops_the_run_before_any_work():
    assert "No font can draw 漢" in run("gen-fonts", *ONE_FONT, "--chars", "ab漢", status=1).stderr
    assert not Path("data").exists()


@pytest.mark.parametrize("chars", ["سلام", "नमस्ते", "q\u0303"])
def test_scripts_that_need_shaping_are_refused(chars):
    assert "does not shape" in run("gen-fonts", "--chars", chars, status=2).stderr


def test_backgrounds_come_from_the_users_photographs():
    Path("photos").mkdir()
    Image.new("RGB", (300, 200), (10, 190, 20)).save("photos/lawn.jpg")
    Path("photos/broken.jpg").write_text("?")
    samples = scenetext.generate(300, fonts=SANS, backgrounds="photos")
    red, green, blue = np.median([np.median(s.image, axis=(0, 1)) for s in samples], axis=0)
    assert green > 140 and max(red, blue) < 60


@pytest.mark.parametrize("method", ["aspect", "stretch", "moment"])
def test_the_manifest_records_the_normalisation(method):
    run("gen-fonts", *FOUR_FONTS, "--count", 50, "--normalize", method, "--binarize")
    manifest = msgspec.json.decode(Path("data/synthetic/manifest.json").read_bytes())
    assert manifest["settings"]["normalization"]["method"] == method
    assert manifest["samples"] == 50
    assert set(stored("data/synthetic")[0][1]) == {0, 255}


def test_force_replaces_only_what_scenetext_wrote():
    common = ["gen-fonts", *ONE_FONT, "--out", "out"]
    run(*common, "--count", 30, "--format", "images")
    Path("out/notes.txt").write_text("mine")
    Path("out/images/0000/mine.png").write_text("mine too")
    assert "--force" in run(*common, "--count", 5, status=1).stderr
    run(*common, "--count", 5, "--force")
    assert set(files_in("out")) == {
        "notes.txt", "images/0000/mine.png",
        "manifest.json", "contact-sheet.png", "validation.npz", "chunks/000000.npz",
    }  # fmt: skip


def test_force_refuses_to_overwrite_a_users_own_label_file():
    Path("out").mkdir()
    Path("out/labels.tsv").write_text("mine")
    result = run("gen-fonts", *ONE_FONT, "--out", "out", "--format", "images", "--force", status=1)
    assert "not written by scenetext" in result.stderr
    assert files_in("out") == {"labels.tsv": b"mine"}
