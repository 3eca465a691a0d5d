"""The other tools, each given its best shot. `compare.py` runs this in their own environments.

Reads a JSON job on standard input, and prints the seconds it took after start-up, with any answers.
"""

import importlib.util
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def trdg(job):
    from trdg.generators import GeneratorFromStrings

    texts = job["texts"]
    samples = GeneratorFromStrings(
        texts,
        size=32,
        skewing_angle=8,
        random_skew=True,
        blur=1,
        random_blur=True,
        distorsion_type=3,
    )
    return lambda: [next(samples)[1] for _ in texts]


def ppocr(job):
    """The recogniser alone: no detector, no padding, a whitelist and a forced answer."""
    import cv2
    import numpy as np
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a crop on each core is faster than each crop on all cores
    models = Path(importlib.util.find_spec("rapidocr").origin).with_name("models")
    session = onnxruntime.InferenceSession(models / "PP-OCRv6_rec_small.onnx", options)
    known = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines()]
    columns = [0, *map(known.index, job["allow"])]
    chars = ["", *job["allow"]]

    def read(path):
        image = cv2.imread(path)
        width = max(16, round(48 * image.shape[1] / image.shape[0]))
        planes = cv2.resize(image, (width, 48)).transpose(2, 0, 1)[None] / np.float32(127.5) - 1
        frames = session.run(None, {session.get_inputs()[0].name: planes})[0][0][:, columns]
        if not job["words"]:
            return chars[1 + frames[:, 1:].max(axis=0).argmax()]
        best = frames.argmax(axis=1)
        return "".join(chars[i] for i in best[np.diff(best, prepend=0) != 0])

    read(job["paths"][0])
    return lambda: list(ThreadPoolExecutor(job["cores"]).map(read, job["paths"]))


def tesseract(job):
    from PIL import Image, ImageOps
    from tesserocr import PSM, PyTessBaseAPI

    def make():
        api = PyTessBaseAPI(psm=PSM.SINGLE_WORD if job["words"] else PSM.SINGLE_CHAR)
        api.SetVariable("tessedit_char_whitelist", job["allow"])
        return api

    def read(api, path):
        image = Image.open(path).convert("L")
        image = image.resize((max(1, round(32 * image.width / image.height)), 32))
        api.SetImage(ImageOps.expand(image, 4, image.getpixel((0, 0))))
        return api.GetUTF8Text().strip()[: None if job["words"] else 1]

    return on_threads(make, read, job)


def tesseract_lines(job):
    """In one language, at the crop's own size or at 48 pixels if that is more.

    As a raw line: its analysis of single lines gives up on a quarter of the Arabic ones.
    """
    from PIL import Image, ImageOps, ImageStat
    from tesserocr import PSM, PyTessBaseAPI

    def read(api, path):
        image = Image.open(path).convert("L")
        image = ImageOps.scale(image, max(1, 48 / image.height))
        api.SetImage(ImageOps.expand(image, 8, ImageStat.Stat(image).median[0]))
        return api.GetUTF8Text().strip()

    return on_threads(lambda: PyTessBaseAPI(lang=job["language"], psm=PSM.RAW_LINE), read, job)


def on_threads(make, read, job):
    """An engine for each core, which is faster than each picture on all of them."""
    own = threading.local()

    def with_engine(path):
        if not hasattr(own, "engine"):
            own.engine = make()
        return read(own.engine, path)

    threads = ThreadPoolExecutor(job["cores"])
    list(threads.map(with_engine, job["paths"][: 2 * job["cores"]]))
    return lambda: list(threads.map(with_engine, job["paths"]))


def rapidocr(job):
    """Whole pictures, with its defaults. An answer is a list of polygons, each with its text."""
    from rapidocr import RapidOCR

    options = {"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}

    def read(engine, path):
        found = engine(path)
        return list(zip(found.boxes.tolist(), found.txts, strict=True)) if found.txts else []

    return on_threads(lambda: RapidOCR(params=options), read, job)


def tesseract_scenes(job):
    """As sparse text, and only the words that it is fairly sure of."""
    from tesserocr import PSM, RIL, PyTessBaseAPI, iterate_level

    def read(api, path):
        api.SetImageFile(path)
        api.Recognize()
        found = []
        for word in iterate_level(api.GetIterator(), RIL.WORD):
            if word.Confidence(RIL.WORD) > 60 and (box := word.BoundingBox(RIL.WORD)):
                corners = [(box[x], box[y]) for x, y in ((0, 1), (2, 1), (2, 3), (0, 3))]
                found.append((corners, word.GetUTF8Text(RIL.WORD)))
        return found

    return on_threads(lambda: PyTessBaseAPI(psm=PSM.SPARSE_TEXT), read, job)


if __name__ == "__main__":
    tools = trdg, ppocr, tesseract, tesseract_lines, rapidocr, tesseract_scenes
    work = {tool.__name__: tool for tool in tools}[sys.argv[1]](json.load(sys.stdin))
    started = time.perf_counter()
    answers = work()
    json.dump({"seconds": time.perf_counter() - started, "answers": answers}, sys.stdout)
