"""Where Keras computes."""

import keras

from fontgen.parallel import cores


def describe_device() -> str:
    gpus = (
        keras.distribution.list_devices("gpu")
        if keras.backend.backend() == "jax"
        else __import__("tensorflow").config.list_physical_devices("GPU")
    )
    return f"{len(gpus)} GPU" if gpus else f"CPU ({cores()} cores)"
