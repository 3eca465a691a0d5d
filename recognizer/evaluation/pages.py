"""Pages that need no other file, in which users' text stays text."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from scenetext.core.arrays import Pixels
from scenetext.core.console import log
from scenetext.core.images import encode_png
from scenetext.core.normalize import reduced
from scenetext.core.storage import atomic


def write_page(template: str, values: dict[str, Any], path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"png": _png, "percent": "{:.1%}".format, "number": "{:,}".format}
    page = environment.get_template(f"{template}.html.jinja").render(values)
    with atomic(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")
    log.info("Wrote %s", path)


def data_address(content: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64," + base64.b64encode(content).decode()


def _png(pixels: Pixels) -> str:
    return data_address(encode_png(reduced(pixels, 160)))
