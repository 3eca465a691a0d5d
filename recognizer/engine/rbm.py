"""Greedy layer-wise pre-training with restricted Boltzmann machines."""

from contextlib import closing

import keras
import numpy as np
from scipy.special import expit

from scenetext.core.arrays import Floats
from scenetext.core.console import log
from scenetext.core.glyphs import Labelled
from scenetext.recognizer.training.feed import Feed

_BATCH, _RATE, _MOMENTUM = 100, 0.1, 0.5


def pretrain(network: keras.Model, feed: Feed) -> None:
    """Fit each hidden layer of a sigmoid perceptron to the one below it, without the labels."""
    settings = feed.settings
    rng = np.random.default_rng(settings.seed)
    with closing(feed.blocks(0)) as blocks:
        pixels = Labelled.join(next(blocks)).glyphs.pixels
    visible = pixels.reshape(len(pixels), -1) / np.float32(255)
    *hidden_layers, _ = (each for each in network.layers if isinstance(each, keras.layers.Dense))
    for number, layer in enumerate(hidden_layers, 1):
        weights, bias, error = fit_rbm(visible, layer.units, settings.pretrain_epochs, rng)
        log.info("Pre-trained layer %d: reconstruction error %.4f", number, error)
        layer.set_weights([weights, bias])
        visible = expit(visible @ weights + bias)


def fit_rbm(
    data: Floats, units: int, epochs: int, rng: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """One-step contrastive divergence. Returns weights, hidden biases and reconstruction error."""
    weights = rng.normal(0, 0.01, (data.shape[1], units)).astype(np.float32)
    visible_bias, hidden_bias = np.zeros(data.shape[1], np.float32), np.zeros(units, np.float32)
    velocity = np.zeros_like(weights)
    for _ in range(epochs):
        for rows in np.array_split(rng.permutation(len(data)), len(data) // _BATCH + 1):
            visible = data[rows]
            hidden = expit(visible @ weights + hidden_bias)
            fired = (rng.random(hidden.shape) < hidden).astype(np.float32)
            dreamt = expit(fired @ weights.T + visible_bias)
            echo = expit(dreamt @ weights + hidden_bias)
            velocity = _MOMENTUM * velocity + (visible.T @ hidden - dreamt.T @ echo) / len(rows)
            weights += _RATE * velocity
            visible_bias += _RATE * (visible - dreamt).mean(axis=0)
            hidden_bias += _RATE * (hidden - echo).mean(axis=0)
    rebuilt = expit(expit(data @ weights + hidden_bias) @ weights.T + visible_bias)
    return weights, hidden_bias, float(np.square(rebuilt - data).mean())
