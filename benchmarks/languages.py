"""A reader that `train --language` made beside Tesseract, on a labelled folder, on two cores.

LANGUAGE is Tesseract's name for it, such as ara. The error rate counts letters, the vowel signs
of Indic scripts, and spaces.
"""

import time
import unicodedata

import click
from compare import on_cores, peer
from rapidfuzz.distance import Levenshtein

import scenetext
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.tasks import LINES


def counted(text):
    def counts(char):
        is_sign = (
            unicodedata.category(char)[0] == "M"
            and char >= "\N{DEVANAGARI SIGN INVERTED CANDRABINDU}"
        )
        return is_sign or char.isspace() or (char.isalpha() and char != "\N{ARABIC TATWEEL}")

    return " ".join("".join(filter(counts, unicodedata.normalize("NFC", text))).split())


@click.command(help=__doc__)
@click.argument("model")
@click.argument("folder")
@click.argument("language")
@click.option("--peers-python", default=".peers/ocr/bin/python", show_default=True)
def main(model, folder, language, peers_python):
    crops = open_dataset(folder, task=LINES).crops
    paths, labels = [crop.name for crop in crops], [counted(crop.label) for crop in crops]
    with on_cores(2):
        reader = scenetext.load_model(model)
        reader.predict(paths[0])
        started = time.perf_counter()
        answers = [answer.text for answer in reader.predict_many(paths)]
        results = {"scenetext": {"answers": answers, "seconds": time.perf_counter() - started}}
        results["Tesseract"] = peer(
            peers_python, "tesseract_lines", paths=paths, language=language, cores=2
        )
    print("| Tool | character error rate | ms a crop |\n|---|---|---|")
    for tool, result in results.items():
        edits = sum(map(Levenshtein.distance, labels, map(counted, result["answers"]), strict=True))
        rate, milliseconds = edits / sum(map(len, labels)), 1000 * result["seconds"] / len(paths)
        print(f"| {tool} | {rate:.1%} | {milliseconds:.0f} |")


if __name__ == "__main__":
    main()
