import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from scenetext.core.patterns import compile_pattern
from scenetext.recognizer.decoding import ctc
from scenetext.recognizer.decoding.constraints import ByPattern, Search


def targets(texts, frames):
    return ctc.padded([list(map("ab".index, text)) for text in texts], frames)


def by_brute_force(probabilities, alphabet):
    totals = {}
    for path in itertools.product(range(len(alphabet) + 1), repeat=len(probabilities)):
        text = "".join([*alphabet, ""][output] for output, _ in itertools.groupby(path))
        totals[text] = totals.get(text, 0) + probabilities[range(len(path)), path].prod()
    return totals


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.integers(0, 10**6))
def test_decoding_agrees_with_a_sum_over_every_path(seed):
    probabilities = np.random.default_rng(seed).dirichlet([0.4] * 3, size=5)
    truth = by_brute_force(probabilities, "ab")
    [texts] = ctc.likely_texts(probabilities[None], 3)
    chances = ctc.likelihoods(np.stack([1 - probabilities, probabilities]), np.ones(3, int), texts)
    for text, chance in zip(texts, chances, strict=True):
        assert chance == pytest.approx(truth["".join("ab"[i] for i in text if i >= 0)])
    found = Search(ByPattern(compile_pattern("a[ab]b?", "ab")), "ab").run(probabilities)
    assert found == pytest.approx({text: truth[text] for text in ("aa", "ab", "aab", "abb")})


def test_the_loss_agrees_with_a_sum_over_every_path(words):
    from scenetext.recognizer.engine.objectives import Lines

    objective = Lines(replace(words.description, alphabet="ab"))
    probabilities = np.random.default_rng(0).dirichlet([0.8] * 3, size=5)
    truth = by_brute_force(probabilities, "ab")
    scores = np.log(np.stack([probabilities] * len(truth), dtype=np.float32)) + 3
    losses = objective.loss(targets(truth, 5), scores)
    assert np.exp(-np.asarray(losses) * 5 / 24) == pytest.approx(list(truth.values()), rel=1e-4)


def test_the_loss_has_the_gradient_of_keras_own(words):
    import keras
    import tensorflow

    from scenetext.recognizer.engine.objectives import Lines

    objective = Lines(replace(words.description, alphabet="ab"))
    wanted = targets(["aab", "b", "abab"], 6)
    scores = tensorflow.Variable(np.random.default_rng(0).normal(size=(3, 6, 3)), dtype="float32")
    with tensorflow.GradientTape(persistent=True) as tape:
        ours = objective.loss(wanted, scores * 1) * 6 / 24
        lengths = (wanted >= 0).sum(axis=1)
        theirs = keras.ops.ctc_loss(wanted.clip(0), scores * 1, lengths, [6] * 3, mask_index=2)
    found, expected = (tape.gradient(loss, scores).numpy() for loss in (ours, theirs))
    assert found == pytest.approx(expected, abs=1e-4)
