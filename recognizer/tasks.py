"""What a model is for. A task holds all that differs between kinds, so nothing else need ask."""

from collections.abc import Callable
from dataclasses import dataclass

from scenetext.core.settings import Normalization
from scenetext.recognizer.decoding.answers import Decoder
from scenetext.recognizer.decoding.characters import CharacterDecoder
from scenetext.recognizer.decoding.lines import LineDecoder
from scenetext.recognizer.reading import views


@dataclass(frozen=True)
class Task:
    name: str  # in messages, of its shipped model, and of its part of a named data set
    command: str
    tuning_recipe: str
    separator: str  # what its labels have beside the alphabet
    longest: Callable[[Normalization], int]  # label, in frames
    objective: str  # in `engine.objectives`: its network, targets and loss, which need Keras
    decoder: Callable[..., Decoder]
    guess: Callable[..., list[views.Guess]]  # how crops are shown to the network
    max_aspect: int | None
    caseless: Callable[[str], str]  # what the caseless score compares


CHARACTERS = Task(
    name="characters",
    command="predict",
    tuning_recipe="finetune",
    separator="",
    longest=lambda _: 1,
    objective="Characters",
    decoder=CharacterDecoder,
    guess=views.guess_characters,
    max_aspect=None,
    caseless=str.casefold,
)
LINES = Task(
    name="words",
    command="read",
    tuning_recipe="finetune-words",
    separator=" ",
    longest=lambda size: size.frames,
    objective="Lines",
    decoder=LineDecoder,
    guess=views.guess_lines,
    max_aspect=views.MAX_ASPECT,
    caseless=lambda text: "".join(filter(str.isalnum, text)).casefold(),
)


def task_for(words: bool) -> Task:
    return LINES if words else CHARACTERS
