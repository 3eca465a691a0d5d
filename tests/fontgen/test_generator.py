import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import CHUNK, ONE_FONT, SANS, font_file, run, stored

import scenetext
from scenetext.core.alphabets import CHARSETS
from scenetext.fontgen.generator import Generator
from scenetext.fontgen.settings import Effects, Generation
from scenetext.fontgen.stream import stream_chunks
from scenetext.fontgen.typefaces.builder import build_font

NO_EFFECTS = dict.fromkeys(Effects.__struct_fields__, 0)


def generator(fonts=(SANS,), effects=None, **settings):
    effects = Effects() if effects is None else Effects(**NO_EFFECTS | effects)
    fonts = tuple(map(str, fonts))
    return Generator(
        Generation(fonts=fonts, effects=effects, non_characters=0, **{"chunk": CHUNK} | settings)
    )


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


def test_samples_pickle_and_index_as_a_loader_needs():
    samples = scenetext.generate(CHUNK + 3, fonts=SANS, normalize="stretch")
    copy = pickle.loads(pickle.dumps(samples))
    assert len(copy) == CHUNK + 3
    assert copy[-1].image.shape == (32, 24)
    assert np.array_equal(copy[-1].image, samples[CHUNK + 2].image)
    with pytest.raises(IndexError):
        samples[CHUNK + 3]


def test_thousands_of_characters():
    alphabet = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))

    def blocks(number):
        cells = [divmod(bit, 4) for bit in range(12) if (number + 1) >> bit & 1] + [(3, 0), (3, 3)]
        square = np.array([(0, 0), (0, 150), (150, 150), (150, 0)])
        return [(square + 200 * np.array(cell)).tolist() for cell in cells]

    glyphs = {char: blocks(number) for number, char in enumerate(alphabet)}
    build_font(Path("han.ttf"), "Blocks", "Regular", glyphs, 1000)
    run("gen-fonts", "--fonts", "han.ttf", "--chars", alphabet, "--count", 12_000)
    assert len({label for labels, _ in stored("data/synthetic") for label in labels}) > 2850


@pytest.mark.parametrize("name", ["czech", "cyrillic", "greek", "ascii"])
def test_named_alphabets_are_drawn_whole(name):
    samples = scenetext.generate(3000, fonts=font_file("open_sans", ""), charset=name)
    assert {sample.label for sample in samples} == set(CHARSETS[name])


def test_an_undrawable_character_stops_the_run_before_any_work():
    assert "No font can draw 漢" in run("gen-fonts", *ONE_FONT, "--chars", "ab漢", status=1).stderr
    assert not Path("data").exists()


@pytest.mark.parametrize("chars", ["नमस्ते", "q\u0303"])
def test_a_mark_is_no_single_character(chars):
    assert "--words" in run("gen-fonts", "--chars", chars, "--count", 9, status=2).stderr


def test_a_shuffling_loader_has_few_chunks_drawn_again_and_leaves_nothing_behind(monkeypatch):
    samples = scenetext.generate(3 * CHUNK, fonts=SANS)
    in_order, folder = [sample.label for sample in samples], samples._spool.folder
    assert not list(folder.iterdir())
    drawn, draw = [], Generator.samples
    monkeypatch.setattr(Generator, "samples", lambda self, n: drawn.append(n) or draw(self, n))
    for loader in (samples, pickle.loads(pickle.dumps(samples))):
        order = np.random.default_rng(0).permutation(len(samples)).tolist()
        assert [loader[i].label for i in order] == [in_order[i] for i in order]
    assert len(drawn) <= 6
    del samples
    assert not folder.exists()
