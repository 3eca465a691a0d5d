"""Pictures in any common form, as upright 8-bit grey or RGB arrays."""

import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from fontgen.arrays import Pixels
from fontgen.errors import ScenetextError
from fontgen.storage import walk

ImageSource = str | os.PathLike[str] | Image.Image | NDArray[Any]

SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif",
    ".pbm", ".pgm", ".ppm",
    ".heic",  # unreadable, but a photograph to be reported and not a stray file
)  # fmt: skip
# Not EPS and the like, for which Pillow would run another program.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF")
MAX_PIXELS = 80_000_000
_SMALL_FILE = 100_000  # bytes
_METADATA_MARKER = b"\xff\xe1"  # starts EXIF and XMP, which may hold an orientation
_DECODED_AS = {"YCbCr": "RGB", "Gray": "GRAY"}

Image.preinit()  # the common formats: without them, Pillow imports every plug-in it has
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # ours is lower


def find_images(folder: Path) -> Iterator[Path]:
    return walk(folder, SUFFIXES)


def load_image(source: ImageSource) -> Pixels:
    """Decode `source`. An array is (height, width), or has 1, 3 (RGB) or 4 (RGBA) channels last."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    try:
        if isinstance(source, Image.Image):
            return _from_pillow(source.copy() if source.getexif() else source)
        if (pixels := _plain_jpeg(source)) is not None:
            return pixels
        with Image.open(source, formats=_FORMATS) as image:
            return _from_pillow(image)
    except UnidentifiedImageError:
        raise ScenetextError("not an image in a known format") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ScenetextError(getattr(error, "strerror", None) or str(error)) from None


def encode_png(pixels: Pixels) -> bytes:
    bgr = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".png", bgr)[1].tobytes()


def _plain_jpeg(path: str | os.PathLike[str]) -> Pixels | None:
    """A small, sound JPEG with nothing to convert or turn upright, as most crops are.

    Pillow gives the same pixels, but holds the GIL for longer than the network takes.
    """
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        content = file.read(_SMALL_FILE)
    if simplejpeg.is_jpeg(content) and _METADATA_MARKER not in content:
        with suppress(ValueError, KeyError):  # Pillow forgives some damage, and names the rest
            height, width, colours, _ = simplejpeg.decode_jpeg_header(content)
            if colours in _DECODED_AS and height * width <= MAX_PIXELS:
                return _from_array(simplejpeg.decode_jpeg(content, _DECODED_AS[colours]))
    return None


def _from_pillow(image: Image.Image) -> Pixels:
    if image.width * image.height > MAX_PIXELS:
        raise ScenetextError(
            f"{image.width}×{image.height} is over the limit of {MAX_PIXELS:,} pixels"
        )
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data and image.mode[0] != "I":
        image = image.convert("RGBA")
    elif image.mode not in ("L", "RGB", "F") and image.mode[0] != "I":
        image = image.convert("RGB")
    return _from_array(np.asarray(image))


def _from_array(array: NDArray[Any]) -> Pixels:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_picture or not array.size or array.dtype.kind not in "buif":
        raise ScenetextError(
            "expected numbers of shape (height, width) or (height, width, 1, 3 or 4); "
            f"got {array.dtype} of shape {array.shape}"
        )
    if array.dtype != np.uint8:
        array = _to_bytes(array)
    return _flatten(array) if array.ndim == 3 and array.shape[2] == 4 else array


def _to_bytes(array: NDArray[Any]) -> Pixels:
    """Deep pixels have no agreed range (12 bits in 16, floats to 1 or to 255), so use their own."""
    values = np.nan_to_num(array.astype(np.float32), posinf=0, neginf=0)
    values -= min(values.min(), 0)
    eight_bit: Pixels = np.rint(values * (255 / (values.max() or 1))).astype(np.uint8)
    return eight_bit


def _flatten(rgba: Pixels) -> Pixels:
    """Lay a picture on white, or on black where its own colour is light."""
    colour, opacity = rgba[..., :3], rgba[..., 3:] / np.float32(255)
    seen = colour * opacity
    is_light = seen.sum() > 128 * 3 * opacity.sum()
    flat: Pixels = np.rint(seen + (1 - opacity) * (0 if is_light else 255)).astype(np.uint8)
    return flat
