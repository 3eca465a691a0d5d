import threading
from collections import Counter
from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest
from helpers import ONE_FONT

from scenetext.core.glyphs import Glyphs, Labelled
from scenetext.recognizer.training.feed import CHUNKS_IN_MEMORY, topped_up
from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import load_recipe


def numbered_chunks(permits):
    for number in count():
        permits.acquire()
        yield Labelled(Glyphs(np.zeros((1, 2, 2), np.uint8), np.ones(1)), np.array([str(number)]))


@pytest.mark.parametrize("showings", [2, 8])
def test_a_slow_generators_samples_are_shown_again_but_never_twice_in_a_block(showings):
    permits, shown = threading.Semaphore(CHUNKS_IN_MEMORY), Counter()
    least = CHUNKS_IN_MEMORY // showings
    with closing(topped_up(numbered_chunks(permits), showings, np.random.default_rng(0))) as blocks:
        for number, block in enumerate(islice(blocks, 40)):
            labels = set(block.labels.tolist())
            assert len(labels) == len(block) == CHUNKS_IN_MEMORY
            assert len(labels - set(shown)) == (least if number else CHUNKS_IN_MEMORY)
            shown.update(labels)
            permits.release(least)
        permits.release(2 * CHUNKS_IN_MEMORY)
    assert sorted(map(int, shown)) == list(range(len(shown)))


@pytest.mark.parametrize(("gpus", "size", "showings"), [(1, None, 8), (0, None, 1), (1, 10**6, 1)])
def test_only_an_endless_stream_on_a_gpu_is_shown_again(gpus, size, showings):
    recipe = load_recipe("gpu", {"generate.fonts": [str(ONE_FONT[1])], "generate.count": size})
    assert make_plan(recipe).on_device("", gpus, None).feed.showings == showings
