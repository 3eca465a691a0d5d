"""A user's own data: a folder with a label file, or with one subfolder for each class."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from fontgen.alphabets import compose
from fontgen.errors import ScenetextError
from fontgen.images import SUFFIXES, find_images
from fontgen.storage import is_hidden, read_text
from recognizer.datasets.crop import Crop, Dataset, crop_file

LABEL_FILES = ("labels.tsv", "labels.csv", "gt.txt")
MAX_LABEL_LENGTH = 256

_SUFFIX = "|".join(map(re.escape, SUFFIXES))
# A path ends at its suffix, so whatever follows that is the delimiter, and labels need no escapes.
_ROW = re.compile(rf'\s*("?)(.+?(?:{_SUFFIX}))\1(?: *([\t;,])| |$)(.*)', re.IGNORECASE)
_SPREADSHEET_QUOTED = re.compile(r'"(?=.*"".*")(?:[^"]|"")*"\s*')
_MENTIONS_IMAGE = re.compile(rf"(?:{_SUFFIX})\b", re.IGNORECASE)


def read(path: Path) -> Dataset:
    """`path` is the folder, or its label file."""
    if path.is_file():
        return Dataset(str(path), list(listed(path, path.parent)))
    entries = sorted(entry for entry in path.iterdir() if not is_hidden(entry.name))
    indexes = [entry for entry in entries if entry.name.lower() in LABEL_FILES]
    if len(indexes) > 1:
        raise ScenetextError(
            f"{path} has both {indexes[0].name} and {indexes[1].name}. Give the path of one."
        )
    if indexes:
        return Dataset(str(path), list(listed(indexes[0], path)))
    classes = filter(Path.is_dir, entries)
    crops = [crop_file(file, compose(each.name)) for each in classes for file in find_images(each)]
    tables = [entry for entry in entries if entry.suffix.lower() in (".csv", ".tsv")]
    if tables and (not crops or any(len(crop.label) > 1 for crop in crops)):  # such as images/
        raise ScenetextError(
            f"If {tables[0]} holds the labels, give its path or name it labels.csv. "
            "If the subfolders' names are the labels, move it away."
        )
    if not crops:
        raise ScenetextError(
            f"{path} holds no labelled crops. It needs labels.tsv (path, tab, label), labels.csv "
            "or gt.txt, or one subfolder of images for each class."
        )
    return Dataset(str(path), crops)


def listed(index: Path, pictures: Path) -> Iterator[Crop]:
    """The rows of a label file, whose paths start from the folder `pictures`."""
    has_begun = False
    for number, line in enumerate(read_text(index).split("\n"), 1):
        is_heading = not has_begun and not _MENTIONS_IMAGE.search(line)
        if is_heading or not line.strip(' \t\xa0;,"'):
            continue
        has_begun = True
        try:
            name, label = _parse(line)
        except (ValueError, csv.Error) as error:
            raise ScenetextError(f"{index}, line {number}: {error}: {line[:100]!r}.") from None
        yield crop_file(_resolve(pictures, name), label)


def _parse(line: str) -> tuple[str, str]:
    match = _ROW.fullmatch(line) if len(line) < 10_000 else None
    if not match or "\t" in match[2]:
        raise ValueError("expected an image's path, then a tab and its label")
    quote, name, delimiter, rest = match.groups()
    delimiter = delimiter or "\t"
    rest = rest.strip(" \xa0")
    # In a tab-separated file, quotation marks are the label's own unless a spreadsheet added them.
    follows_csv = (
        _SPREADSHEET_QUOTED.fullmatch(rest) if delimiter == "\t" and not quote else rest != '"'
    )
    cells = (
        next(csv.reader([rest], delimiter=delimiter), []) if follows_csv else rest.split(delimiter)
    )
    label, *extra = [cell.strip() for cell in cells] or [""]
    if not label and re.search("[;,]", name):
        raise ValueError("expected the path first, and then its label")
    if not label:
        raise ValueError("the label is missing (a label that is a separator needs quotation marks)")
    if any(extra):
        raise ValueError("expected two columns, the path and the label")
    if len(label) > MAX_LABEL_LENGTH:
        raise ValueError(f"the label is over the limit of {MAX_LABEL_LENGTH} characters")
    return name.replace('""', '"') if quote else name, compose(label)


def _resolve(folder: Path, name: str) -> Path:
    """Accents in a file's name may be stored joined or apart, whatever the label file has."""
    name = name.replace("\\", "/")
    if name.isascii():
        return folder / name
    spellings = [folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
    return next(filter(Path.exists, spellings), folder / name)
