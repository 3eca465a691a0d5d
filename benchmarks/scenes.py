"""`scan` beside RapidOCR and Tesseract, on sets of labelled scenes, on two cores.

Each SET is a name or a folder. docs/results.md says how to set the peers up.
"""

import time

import click
import numpy as np
from compare import on_cores, peer

import scenetext
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.evaluation.matching import Tally
from scenetext.recognizer.evaluation.scenes import judge_scene
from scenetext.recognizer.tasks import SCENES


def scanned(paths, model="pretrained"):
    """As a peer answers."""
    scanner = scenetext.Scanner(model)
    list(scanner.scan_many(paths[:4]))
    started = time.perf_counter()
    answers = [[(w.polygon, w.text) for w in scan.words] for scan in scanner.scan_many(paths)]
    return {"seconds": time.perf_counter() - started, "answers": answers}


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, metavar="SET...")
@click.option("--peers-python", default=".peers/ocr/bin/python", show_default=True)
def main(sets, peers_python):
    print("| Scenes | F | precision | recall | detection F | ms a picture |")
    print("|---" * 6 + "|")
    for name in sets:
        scenes = open_dataset(name, task=SCENES).crops
        paths = [scene.name for scene in scenes]
        with on_cores(2):
            results = {"scenetext": scanned(paths)}
            for tool in ("rapidocr", "tesseract_scenes"):
                results[tool] = peer(peers_python, tool, paths=paths, cores=2)
        for tool, result in results.items():
            outcomes = [
                judge_scene(scene, [(np.array(polygon), text) for polygon, text in answers])
                for scene, answers in zip(scenes, result["answers"], strict=True)
            ]
            words, regions = (
                Tally.total(getattr(o, kind) for o in outcomes) for kind in ("words", "regions")
            )
            shares = " | ".join(
                f"{s:.1%}" for s in (words.f_score, words.precision, words.recall, regions.f_score)
            )
            print(
                f"| {name}: {tool} | {shares} | {1000 * result['seconds'] / len(paths):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
