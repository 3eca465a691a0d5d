"""The shapes that a network can have: the `[network]` part of a recipe."""

from typing import Annotated, Literal

from msgspec import Meta

from scenetext.core.settings import Settings

Amount = Annotated[float, Meta(ge=0, le=1e6)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
Units = Annotated[int, Meta(ge=1, le=4096)]
Kernel = Annotated[int, Meta(ge=1, le=15)]
Activation = Literal["sigmoid", "tanh", "scaled-tanh", "relu", "linear"]


class ConvNet(Settings, frozen=True, tag="convnet", tag_field="kind"):
    """The product's network. Each convolution is channels, kernel size and stride."""

    convolutions: Annotated[tuple[tuple[Units, Kernel, Kernel], ...], Meta(max_length=32)] = (
        (32, 5, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1),
    )  # fmt: skip
    hidden: Units = 192
    # For words: layers that look along the line, each this many frames to either side.
    context: Annotated[tuple[Kernel, ...], Meta(max_length=16)] = (1, 2, 4)
    # For words, after those: layers that mix nine frames, and then their channels.
    mixers: Annotated[int, Meta(ge=0, le=32)] = 0


class ClassicNet(Settings, frozen=True, tag="classic", tag_field="kind"):
    """The published networks: a LeNet or, with no `maps`, a perceptron."""

    maps: Annotated[tuple[Units, ...], Meta(max_length=4)] = ()
    kernels: tuple[Kernel, ...] = (5, 5)
    pooling: Literal["average", "max"] = "average"
    sparse: bool = False  # each later map sees only some of the earlier ones
    hidden: Annotated[tuple[Units, ...], Meta(max_length=8)] = (400, 400)
    activation: Activation = "tanh"  # of the hidden layers
    convolution_activation: Activation = "tanh"
    pooling_activation: Activation = "linear"
    convolution_dropout: Rate = 0.0  # after the last convolution
    dropout: Rate = 0.0  # after each hidden layer
    dropconnect: Rate = 0.0  # of the hidden layers' weights
    initializer: Literal["glorot", "lecun"] = "glorot"
    standardize: bool = False  # each input to mean 0 and variance 1, not 0..1
    l1: Amount = 0.0
    l2: Amount = 0.0


Network = ConvNet | ClassicNet
