"""scenetext beside TRDG, PP-OCRv6 and Tesseract, and each command's time and memory.

docs/results.md says how to set the peers up. Run it on a quiet Linux machine.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from string import ascii_lowercase

import click
import psutil
from PIL import Image

import scenetext
from scenetext.core.alphabets import CHARSETS
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.tasks import CHARACTERS, LINES

ALNUM = CHARSETS["alnum"]
PRETRAINED = ("--model", "pretrained")
PARTS = ("generator", "recogniser", "commands")


@contextmanager
def on_cores(count):
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def run(*arguments, watch=False, status=0, **how):
    """A command's seconds and, if watched, the peak megabytes of all its processes."""
    command = [sys.executable, "-m", "scenetext.cli", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **how)
    while watch and process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.02)
    if process.wait() != status:
        raise click.ClickException(f"Failed: {' '.join(command)}")
    return time.perf_counter() - started, peak / 1e6


def peer(python, name, **job):
    script = Path(__file__).resolve().with_name("peers.py")
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    output = subprocess.check_output(
        [python, script, name], input=json.dumps(job).encode(), env=environment
    )
    return json.loads(output.splitlines()[-1])  # TRDG prints notices first


def generator(trdg_python, scratch):
    print("| Samples a second | TRDG, 1 core | 1 core | ratio | 2 cores |\n|---|---|---|---|---|")
    kinds = [("characters", [], 8, 56), ("words", ["--words"], 4, 12)]
    kinds += [(code, ["--language", code], 2, 7) for code in ("ar", "hi")]
    for name, options, small, large in kinds:
        command = ["gen-fonts", *options, "--out", scratch / "data", "--force", "--count"]
        run(*command, 1)  # fills the caches
        rates = []
        for cores in (1, 2):
            with on_cores(cores):
                # The difference between two runs leaves start-up out.
                (short, _), (long, _) = (run(*command, 4096 * n * cores) for n in (small, large))
                rates.append(4096 * (large - small) * cores / (long - short))
        one, two = rates
        if "--language" in options:
            print(f"| {name} | | {one:,.0f} | | {two:,.0f} |")
            continue
        texts = [s.label for s in scenetext.generate(500 if options else 2000, words=bool(options))]
        with on_cores(1):
            theirs = len(texts) / peer(trdg_python, "trdg", texts=texts)["seconds"]
        print(f"| {name} | {theirs:,.0f} | {one:,.0f} | {one / theirs:.1f} | {two:,.0f} |")


def recogniser(peers_python, split, scratch):
    print("| From files, 2 cores | exact | caseless | crops a second |\n|---|---|---|---|")
    for name, task in (
        ("icdar2003", CHARACTERS),
        ("icdar2003-words" if split == "test" else "iiit5k", LINES),
    ):
        crops = [
            c for c in open_dataset(name, split, task=task).crops if set(c.label) <= set(ALNUM)
        ]
        labels = [crop.label for crop in crops]
        race(name, [Path(crop.name).absolute() for crop in crops], labels, task, peers_python)
        if task is CHARACTERS:
            paths = [scratch / f"{number}.png" for number in range(len(crops))]
            for crop, path in zip(crops, paths, strict=True):
                Image.fromarray(crop.load()).save(path)
            race(f"{name} as PNG", paths, labels, task, peers_python)


def race(name, paths, labels, task, peers_python):
    for path in paths:  # or whichever tool goes first would pay for the disk
        path.read_bytes()
    paths, words = list(map(str, paths)), task is LINES
    with on_cores(2):
        model = scenetext.load_model(words=words)
        # Hard crops, so that what only a doubt loads is part of start-up too.
        list(model.predict_many(each.image for each in scenetext.generate(32, words=words)))
        started = time.perf_counter()
        # Words are read with default options, and then lose what the others may not answer.
        found = model.predict_many(paths, allow=None if words else ALNUM)
        answers = ["".join(filter(str.isalnum, answer.text)) for answer in found]
        results = {"scenetext": {"seconds": time.perf_counter() - started, "answers": answers}}
        for tool in ("ppocr", "tesseract"):
            results[tool] = peer(peers_python, tool, paths=paths, words=words, allow=ALNUM, cores=2)
    for tool, result in results.items():
        pairs = list(zip(result["answers"], labels, strict=True))
        exact = sum(answer == label for answer, label in pairs) / len(pairs)
        caseless = sum(answer.lower() == label.lower() for answer, label in pairs) / len(pairs)
        rate = len(pairs) / result["seconds"]
        print(f"| {name}, {len(pairs):,}: {tool} | {exact:.1%} | {caseless:.1%} | {rate:,.0f} |")


def commands(scratch):
    print("| Command | seconds | peak MB |\n|---|---|---|")
    report("--help", "--help")
    report("fonts", "fonts")
    for count in (1000, 300_000):
        report(
            f"gen-fonts, {count:,}", "gen-fonts", "--count", count, "--out", scratch / f"{count}"
        )
    recognition(scratch, "predict", [], 100_000)
    recognition(scratch, "read", ["--words"], 10_000)
    evaluation = [
        "eval",
        "--dataset",
        scratch / "read",
        *PRETRAINED,
        "--report",
        scratch / "r.html",
    ]
    report("eval --report, 10,000 words", *evaluation)
    report(
        "label, 4,096",
        "label",
        scratch / "read/images/0000",
        *PRETRAINED,
        "--out",
        scratch / "l.html",
    )
    lexicons(scratch)
    scanning(scratch)
    for form in ("onnx", "litert"):
        report(f"export {form}", "export", *PRETRAINED, "--format", form, "--out", scratch / form)
    for count in (1, 20_000):
        report_call(f"generate, {count:,}", lambda n: sum(1 for _ in scenetext.generate(n)), count)
    samples, order = scenetext.generate(20_000), random.Random(0).sample(range(20_000), 20_000)
    report_call(
        "generate, 20,000, shuffled", lambda: sum(1 for _ in map(samples.__getitem__, order))
    )


def lexicons(scratch):
    one, rng = scratch / "read/images/0000/00000000.png", random.Random(0)
    for size in (10, 500_000):
        words = ("".join(rng.choices(ascii_lowercase, k=rng.randint(3, 12))) for _ in range(size))
        (path := scratch / "lexicon.txt").write_text("\n".join(words))
        report(f"read --lexicon of {size:,}, 1", "read", one, *PRETRAINED, "--lexicon", path)
        model = scenetext.load_model(words=True)
        model.predict(one, lexicon=path)
        report_call(f"Model.predict, lexicon of {size:,}, again", model.predict, one, lexicon=path)


def scanning(scratch):
    with Image.open(Path(__file__).parent.parent / "docs/bakery.jpg") as picture:
        for size in ((1280, 720), (4000, 3000), (8160, 6120)):
            picture.resize(size).save(path := scratch / "photograph.jpg")
            report(f"scan, {size[0]}×{size[1]}", "scan", path, *PRETRAINED)


def recognition(scratch, command, kind, count):
    folder = scratch / command
    images = ["gen-fonts", *kind, "--format", "images"]
    report(f"{' '.join(images)}, {count:,}", *images, "--count", count, "--out", folder)
    one = folder / "images/0000/00000000.png"
    for size, path in ((1, one), (4096, one.parent), (count, folder / "images")):
        report(f"{command}, {size:,}", command, path, *PRETRAINED, "--json")
    model = report_call(f"load_model, for {command}", scenetext.load_model, words=bool(kind))
    report_call(f"Model.predict, for {command}", model.predict, one)


def report(name, *arguments, **how):
    seconds, megabytes = run(*arguments, watch=True, **how)
    print(f"| {name} | {seconds:.2f} | {megabytes:,.0f} |", flush=True)


def report_call(name, call, *arguments, **options):
    started = time.perf_counter()
    result = call(*arguments, **options)
    print(f"| API: {name} | {time.perf_counter() - started:.3f} | |", flush=True)
    return result


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--trdg-python", default=".peers/trdg/bin/python", show_default=True)
@click.option("--peers-python", default=".peers/ocr/bin/python", show_default=True)
@click.option(
    "--split", type=click.Choice(["test", "train"]), default="test", help="train, while tuning."
)
def main(parts, trdg_python, peers_python, split):
    parts = parts or PARTS
    for part, python in (("generator", trdg_python), ("recogniser", peers_python)):
        if part in parts and not shutil.which(python):
            raise click.UsageError(f"{python} does not exist. docs/results.md says how to make it.")
    with tempfile.TemporaryDirectory() as scratch:
        if "generator" in parts:
            generator(trdg_python, Path(scratch))
        if "recogniser" in parts:
            recogniser(peers_python, split, Path(scratch))
        if "commands" in parts:
            commands(Path(scratch))


if __name__ == "__main__":
    main()
