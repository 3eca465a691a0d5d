import numpy as np
import pytest


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("BatchNormalization", {"momentum": 0.9}),
        ("DepthwiseConv2D", {"kernel_size": (1, 9), "padding": "same", "use_bias": False}),
    ],
)
def test_a_quick_layer_learns_what_keras_s_own_does(name, options):
    from scenetext.recognizer.engine import quick_layers

    import tensorflow  # isort: skip (after the engine, which quiets it)

    rng = np.random.default_rng(0)
    frames, wanted = (
        tensorflow.constant(rng.normal(1, 2, (40, 1, 25, 6)), "float32") for _ in "ab"
    )

    def after_a_step(layers):
        layer, seeded = getattr(layers, name)(**options), np.random.default_rng(1)
        layer.build(frames.shape)
        layer.set_weights([seeded.random(each.shape) for each in layer.get_weights()])
        with tensorflow.GradientTape() as tape:
            tape.watch(frames)
            loss = tensorflow.reduce_sum(layer(frames, training=True) * wanted)
        return [loss, *tape.gradient(loss, [frames, *layer.trainable_weights]), *layer.weights]

    for quick, own in zip(
        after_a_step(quick_layers), after_a_step(quick_layers.layers), strict=True
    ):
        np.testing.assert_allclose(quick, own, rtol=1e-3, atol=1e-3)
