"""Checks and times training on whatever device Keras finds. A few minutes on a GPU verify it.

It needs no data and, with KERAS_BACKEND=jax, no TensorFlow. It fails if any check does.
"""

import tempfile
import time
from pathlib import Path

import click

from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import load_recipe
from scenetext.recognizer.training.run import train

RECIPES = ("default", "gpu", "words")
MOST_DRIFT = 0.02  # in the error, between the network as trained and as stored


def stored_error(folder, recipe):
    """The validation error of the stored weights, in float32 and without XLA where that can be."""
    from scenetext.recognizer.engine.devices import Device
    from scenetext.recognizer.engine.learner import Learner
    from scenetext.recognizer.engine.store import load_network

    network, record = load_network(folder)
    learner = Learner(record, recipe.train, Device())
    learner.network.set_weights(network.get_weights())
    validation = make_plan(recipe).feed.validation
    return learner.measure(validation).error


@click.command(help=__doc__)
@click.argument("recipes", nargs=-1, metavar="[RECIPE]...")
@click.option("--minutes", default=0.5, show_default=True, help="For each recipe.")
def main(recipes, minutes):
    print("| Recipe | Device | Samples a second | Waiting | Overhead, s | Error | Checks |")
    print("|---" * 7 + "|")
    has_failed = False
    for name in recipes or RECIPES:
        with tempfile.TemporaryDirectory() as folder:
            started = time.monotonic()
            recipe = load_recipe(name, {"train.stream": True, "train.minutes": minutes})
            record = train(recipe, Path(folder)).record
            last = record.history[-1]
            overhead = time.monotonic() - started - last.seconds
            checks = {
                "learns": last.validation_error < 0.9,
                "uses its time": last.seconds > 0.99 * 60 * minutes,
                "stored as trained": abs(stored_error(Path(folder), recipe) - last.validation_error)
                < MOST_DRIFT,
            }
        failed = [check for check, passes in checks.items() if not passes]
        has_failed |= bool(failed)
        print(
            f"| {name} | {record.device} | {last.samples / last.seconds:,.0f} "
            f"| {last.waiting:.0%} | {overhead:.0f} | {last.validation_error:.1%} "
            f"| {'FAILED: ' + ', '.join(failed) if failed else 'passed'} |",
            flush=True,
        )
    raise SystemExit(has_failed)


if __name__ == "__main__":
    main()
