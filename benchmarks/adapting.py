"""What `train --unlabelled` does to a model, on a labelled set whose labels it is not shown.

MODEL is as for --init. A named data set is taken by its training split.
"""

import tempfile
from pathlib import Path

import click
from compare import run

from scenetext.core.images import encode_png
from scenetext.recognizer.datasets import open_training_set
from scenetext.recognizer.evaluation.judge import Scorer
from scenetext.recognizer.reading.model import Model
from scenetext.recognizer.tasks import CHARACTERS, LINES


@click.command(help=__doc__)
@click.argument("model")
@click.argument("dataset")
@click.option("--words", is_flag=True, help="The shipped word model.")
@click.option("--minutes", default=5.0, show_default=True)
@click.option("--control", is_flag=True, help="Also train as long without the crops.")
def main(model, dataset, words, minutes, control):
    start = Model(model, LINES if words else CHARACTERS)
    data = open_training_set(dataset, start.task)
    before = Scorer(start).score(data)
    print("| Model | exact | caseless | calibration error | confidence in shared mistakes |")

    def report(name, score):
        shared = ~before.is_right & ~score.is_right
        then, now = (100 * each.confidences[shared].mean() for each in (before, score))
        figures = score.accuracy, score.accuracy_caseless, score.calibration_error
        cells = [f"{100 * figure:.1f}" for figure in figures] + [f"{then:.1f} → {now:.1f}"]
        print(f"| {dataset}: {name} | {' | '.join(cells)} |", flush=True)

    report("before", before)
    with tempfile.TemporaryDirectory() as scratch:
        (crops := Path(scratch, "crops")).mkdir()
        for number, crop in enumerate(data.crops):
            (crops / f"{number}.png").write_bytes(encode_png(crop.load()))
        ways = {"with the crops": ["--unlabelled", crops], "without": ["--stream"]}
        for name, options in list(ways.items())[: 1 + control]:
            out = Path(scratch, name)
            kind = ["--words"] * words
            run("train", "--init", model, *kind, *options, "--minutes", minutes, "--out", out)
            adapted = Model(out)
            is_kept = adapted.description.checksums == start.description.checksums
            report(name + ", not taken" * is_kept, Scorer(adapted).score(data))


if __name__ == "__main__":
    main()
