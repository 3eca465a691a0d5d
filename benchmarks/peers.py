"""The other tools, each given its best shot. `compare.py` runs this in their own environments.

Reads a JSON job on standard input, and prints the seconds it took after start-up, with any answers.
"""

import importlib.util
import json
import sys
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
    import threading

    from PIL import Image, ImageOps
    from tesserocr import PSM, PyTessBaseAPI

    own = threading.local()

    def read(path):
        if not hasattr(own, "api"):
            own.api = PyTessBaseAPI(psm=PSM.SINGLE_WORD if job["words"] else PSM.SINGLE_CHAR)
            own.api.SetVariable("tessedit_char_whitelist", job["allow"])
        image = Image.open(path).convert("L")
        image = image.resize((max(1, round(32 * image.width / image.height)), 32))
        own.api.SetImage(ImageOps.expand(image, 4, image.getpixel((0, 0))))
        return own.api.GetUTF8Text().strip()[: None if job["words"] else 1]

    threads = ThreadPoolExecutor(job["cores"])
    list(threads.map(read, job["paths"][:20]))
    return lambda: list(threads.map(read, job["paths"]))


if __name__ == "__main__":
    work = {"trdg": trdg, "ppocr": ppocr, "tesseract": tesseract}[sys.argv[1]](json.load(sys.stdin))
    started = time.perf_counter()
    answers = work()
    json.dump({"seconds": time.perf_counter() - started, "answers": answers}, sys.stdout)
