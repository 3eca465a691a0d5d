"""Where font files come from: the catalogue, the operating system, or paths."""

import importlib.resources
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from scenetext.core.alphabets import script_of
from scenetext.core.console import log, printable
from scenetext.core.errors import ScenetextError
from scenetext.core.storage import package_folder, walk
from scenetext.fontgen.typefaces.dots import dot_fonts
from scenetext.fontgen.typefaces.meters import meter_fonts
from scenetext.fontgen.typefaces.plates import plate_fonts

# Bitmap formats are listed so that the audit can say why they are of no use.
SUFFIXES = (
    ".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2", ".otb", ".bdf", ".pcf", ".pcf.gz", ".fon",
)  # fmt: skip
SOURCES = ("default", "plates", "system")  # that are names, and not paths
DROP_FOLDER = Path("fonts")
METER_WEIGHT = 12  # high, because these faces have digits only
DOT_WEIGHT = 1.5


@dataclass(frozen=True)
class FontFile:
    path: Path
    weight: float = 1
    held_out: bool = False
    catalogued: bool = False


class CatalogEntry(msgspec.Struct, forbid_unknown_fields=True):
    family: str
    licence: str
    weight: float = 1
    held_out: bool = False
    script: str = ""


def catalog() -> dict[str, CatalogEntry]:
    """The default families, by package name."""
    text = (importlib.resources.files("scenetext.fonts") / "catalog.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, CatalogEntry])


def find_fonts(sources: Iterable[str], alphabet: str = "") -> list[FontFile]:
    """The font files of each source: `default`, `plates`, `system`, a folder or a file."""
    files: dict[Path, FontFile] = {}
    for source in sources:
        found = list(_expand(source, alphabet))
        if not found:
            raise ScenetextError(f"No font files in {source}. Give TTF, OTF, TTC or WOFF files.")
        for file in found:
            if re.search("[\ud800-\udfff]", str(file.path)):  # how Python holds stray bytes
                log.warning("Skipped %s: its name is not UTF-8.", printable(str(file.path)))
            else:
                files.setdefault(file.path, file)
    return list(files.values())


def catalog_fonts(scripts: Collection[str] = ()) -> Iterator[FontFile]:
    """A family that is there for one script takes part only if that is among the `scripts`."""
    for package, entry in catalog().items():
        if not entry.script or entry.script.upper() in scripts:
            for path in walk(package_folder(package.replace("-", "_")), SUFFIXES):
                yield FontFile(path, entry.weight, entry.held_out, catalogued=True)


def system_fonts() -> list[FontFile]:
    return list(_within(system_folders()))


def system_folders() -> list[Path]:
    home = Path.home()
    platform: str = sys.platform  # a variable, so that every branch is type-checked
    if platform == "win32":
        windows = Path(os.environ.get("WINDIR", "C:/Windows"))
        local = Path(os.environ.get("LOCALAPPDATA", home / "AppData/Local"))
        return [windows / "Fonts", local / "Microsoft/Windows/Fonts"]
    if platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    own = os.environ.get("XDG_DATA_HOME") or str(home / ".local/share")
    return [*(Path(base) / "fonts" for base in [*shared, own]), home / ".fonts"]


def _expand(source: str, alphabet: str) -> Iterator[FontFile]:
    path = Path(source).expanduser()
    if source == "default":
        yield from catalog_fonts(set(map(script_of, alphabet)))
        yield from (FontFile(file, METER_WEIGHT, catalogued=True) for file in meter_fonts())
        yield from (FontFile(file, DOT_WEIGHT, catalogued=True) for file in dot_fonts())
        yield from _within([DROP_FOLDER])
    elif source == "plates":
        yield from map(FontFile, plate_fonts())
    elif source == "system":
        yield from system_fonts()
    elif path.is_dir():
        yield from _within([path])
    elif path.exists():
        yield FontFile(path.absolute())
    else:
        raise ScenetextError(f"{source} does not exist. Give a font, a folder, default or system.")


def _within(folders: Iterable[Path]) -> Iterator[FontFile]:
    for folder in folders:
        yield from map(FontFile, walk(folder.absolute(), SUFFIXES, loops=True))
