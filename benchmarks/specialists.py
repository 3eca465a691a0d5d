"""The specialists beside the general models and RapidOCR, on two cores.

DATA holds lcd-readings, plate-crops and pump-frames, each with labels.tsv, and plate-scenes.
scenetext is scored by its first answer, and RapidOCR is right if any of its answers is.
"""

import re
import time
from pathlib import Path

import click
import numpy as np
from compare import on_cores, peer
from scenes import scanned

import scenetext
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.tasks import LINES, SCENES


def is_reading(answer, label):
    return re.sub(r"[^\d.]", "", answer) == label


def is_within_a_litre(answer, label):
    return any(abs(float(each) - float(label)) <= 1 for each in re.findall(r"\d+\.?\d*", answer))


def is_plate(answer, label, anywhere=False):
    """By letters and digits, with O as 0 and I as 1."""
    found, true = (
        re.sub(r"\W", "", t.upper()).translate({79: "0", 73: "1"}) for t in (answer, label)
    )
    return true in found if anywhere else true == found


# Each set's specialist, whether it is of whole photographs, and what is right.
SETS = {
    "lcd-readings": ("pretrained:displays", False, is_reading),
    "pump-frames": ("pretrained:displays", True, is_within_a_litre),
    "plate-crops": ("pretrained:plates", False, is_plate),
    "plate-scenes": ("pretrained:plates", True, is_plate),
}


def ours(model, paths, is_whole):
    """First answers, their confidence if they are of crops, and the seconds taken."""
    if is_whole:
        result = scanned(paths, model)
        return [each[0][1] if each else "" for each in result["answers"]], None, result["seconds"]
    reader = scenetext.load_model(model, words=True)
    reader.predict(paths[0])
    started = time.perf_counter()
    found = list(reader.predict_many(paths * 5))[: len(paths)]
    seconds = (time.perf_counter() - started) / 5
    return [each.text for each in found], np.array([each.confidence for each in found]), seconds


def theirs(python, name, paths, labels, is_right):
    if name == "lcd-readings":  # its recogniser alone does better on these
        result = peer(python, "ppocr", paths=paths, words=True, allow="0123456789.", cores=2)
        return list(map(is_right, result["answers"], labels, strict=True)), result["seconds"]
    result = peer(python, "rapidocr", paths=paths, cores=2)
    texts = [" ".join(text for _, text in each) for each in result["answers"]]
    options = {"anywhere": True} if is_right is is_plate else {}
    return [is_right(*pair, **options) for pair in zip(texts, labels, strict=True)], result[
        "seconds"
    ]


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.option("--peers-python", default=".peers/ocr/bin/python", help="Empty for no peer.")
def main(data, peers_python):
    print("| Set | right | at 0.9: right | at 0.9: kept | ms a picture |\n|---|---|---|---|---|")
    for name, (specialist, is_whole, is_right) in SETS.items():
        items = open_dataset(
            str(data / name), task=SCENES if name == "plate-scenes" else LINES
        ).crops
        paths, labels = [each.name for each in items], [each.label for each in items]
        with on_cores(2):
            for model in (specialist, "pretrained"):
                answers, confidence, seconds = ours(model, paths, is_whole)
                right, sure = np.array(list(map(is_right, answers, labels, strict=True))), " | "
                if confidence is not None and model == specialist:
                    is_sure = confidence >= 0.9
                    sure = f"{right[is_sure].mean():.1%} | {is_sure[right].mean():.1%}"
                report(f"{name}: {model}", right, sure, seconds)
            if peers_python:
                right, seconds = theirs(peers_python, name, paths, labels, is_right)
                report(f"{name}: RapidOCR", right, " | ", seconds)


def report(name, right, sure, seconds):
    print(f"| {name} | {np.mean(right):.1%} | {sure} | {1000 * seconds / len(right):.1f} |")


if __name__ == "__main__":
    main()
