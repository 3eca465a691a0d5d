"""Label files, as programs, people and spreadsheets write them."""

import csv
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from scenetext.core.alphabets import compose
from scenetext.core.errors import ScenetextError
from scenetext.core.glyphs import NOTHING
from scenetext.core.images import SUFFIXES
from scenetext.core.labels import NO_TEXT, label_row
from scenetext.core.storage import read_text

MAX_LABEL_LENGTH = 256

_SUFFIX = "|".join(map(re.escape, SUFFIXES))
_MENTIONS_IMAGE = re.compile(rf"(?:{_SUFFIX})\b", re.IGNORECASE)
# A path ends at its suffix, so whatever follows that is the delimiter, and labels need no escapes.
_ROW = re.compile(rf'\s*("?)(.+?(?:{_SUFFIX}))\1(?: *([\t;,])| |$)(.*)', re.IGNORECASE)
_INDEX = re.compile(r'\s*"?\d+"? *[\t;,]')
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_ESCAPED = re.compile(r'"(?:[^"\\]|\\.)*"')  # as the ICDAR competitions quote
_PADDING = " \t\xa0"


def read_labels(index: Path, pictures: Path) -> list[tuple[Path, str]]:
    """Each row's image and label. Paths start from the folder `pictures`."""
    lines = enumerate(read_text(index).split("\n"), 1)
    rows = {number: line for number, line in lines if line.strip(_PADDING + ';,"')}
    for number, line in list(rows.items()):
        if not _is_heading(line, pictures):
            break
        del rows[number]
    if rows and all(_has_index(line, pictures) for line in rows.values()):
        rows = {number: _INDEX.sub("", line, count=1) for number, line in rows.items()}

    # One label in quotes may say so itself. If all are, a program put them there, unless we did.
    is_generated = index.name == "labels.tsv" and index.with_name("samples.jsonl").exists()
    all_quoted = not is_generated and all(map(_has_quoted_label, rows.values()))
    found = []
    for number, line in rows.items():
        try:
            name, label = _parse(line, all_quoted, is_generated)
            found.append((_resolve(pictures, name), label))
        except (ValueError, csv.Error) as error:
            raise ScenetextError(f"{index}, line {number}: {error}: {line[:100]!r}.") from None
    return found


def can_be_listed(name: str) -> bool:
    """Whether a label file can name this path."""
    with suppress(ValueError, csv.Error, UnicodeError):
        row = label_row(name, "A").encode().decode()
        return (
            "\\" not in name
            and len(row.splitlines()) == 1
            and _parse(row[:-1], False, False) == (name, "A")
        )
    return False


def unquoted(cell: str) -> str:
    """`cell` without the quotes round it, whether those within are doubled or escaped."""
    if _QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return re.sub(r'\\(["\\])', r"\1", cell[1:-1]) if _ESCAPED.fullmatch(cell) else cell


def _is_heading(line: str, pictures: Path) -> bool:
    """Not if it starts as a file's name does: that is a row whose path lacks its ending."""
    if _MENTIONS_IMAGE.search(line) or len(line) > 1000:
        return False
    first, *others = (cell.strip(' "') for cell in re.split("[\t;,]", line))
    is_numbered = re.fullmatch(r"(?i)(?!column|0$)\S*[\d/\\]\S*", first) and any(others)
    paths = (pictures / name.replace("\\", "/") for name in (first, first.partition(" ")[0]))
    endings = ("", *SUFFIXES, *map(str.upper, SUFFIXES))
    return not is_numbered and not any(
        _is_file(f"{path}{end}") for path in paths for end in endings
    )


def _has_index(line: str, pictures: Path) -> bool:
    """Whether a number comes before the path and the label, as pandas and R write."""
    index = _INDEX.match(line)
    whole, rest = _split(line), index and _split(line[index.end() :])
    return bool(whole and rest and rest[4] and not _is_file(pictures / whole[2]))


def _split(line: str) -> re.Match[str] | None:
    return _ROW.fullmatch(line) if len(line) < 10_000 else None


def _has_quoted_label(line: str) -> bool:
    cell = match[4].strip(_PADDING) if (match := _split(line)) else ""
    return unquoted(cell) != cell


def _parse(line: str, all_quoted: bool, is_generated: bool) -> tuple[str, str]:
    if not (match := _split(line)):
        raise ValueError("expected an image's path with its ending, then a tab and its label")
    quote, name, delimiter, rest = match.groups()
    rest = rest.strip(" \xa0")
    cell = rest.rstrip(_PADDING + (delimiter or ""))
    is_csv = bool(quote) or delimiter in (",", ";")
    # Between tabs, a spreadsheet quotes only a label that has quotes of its own.
    is_doubled = not is_generated and '""' in cell[1:-1] and _QUOTED.fullmatch(cell)
    if (is_csv or all_quoted or is_doubled) and unquoted(cell) != cell:
        cells = [unquoted(cell)]
    elif is_csv and rest != '"':
        cells = next(csv.reader([rest], delimiter=delimiter or "\t"), [])
    else:
        cells = rest.split(delimiter or "\t")
    label, *extra = [cell.strip() for cell in cells] or [""]
    if "\t" in name or (not label and re.search("[;,]", name)):
        raise ValueError("expected the path first, and then its label")
    if not label:
        raise ValueError(
            f"the label is missing (write {NO_TEXT} if there is none, and put a label that is a "
            "separator in quotation marks)"
        )
    if any(extra):
        raise ValueError("expected two columns, the path and the label")
    if len(label) > MAX_LABEL_LENGTH:
        raise ValueError(f"the label is over the limit of {MAX_LABEL_LENGTH} characters")
    label = NOTHING if label.casefold() == NO_TEXT else compose(label)
    return name.replace('""', '"') if quote else name, label


def _resolve(folder: Path, name: str) -> Path:
    """Accents in a file's name may be stored joined or apart, whatever the label file has."""
    name = name.replace("\\", "/")
    last = re.split("[;,]", name)[-1].strip(' "')
    if last != name and not _is_file(folder / name) and _is_file(folder / last):
        raise ValueError("expected the path first, and then its label")
    if name.isascii():
        return folder / name
    spellings = [folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
    return next(filter(_is_file, spellings), folder / name)


def _is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (Path.is_file raises on a name that is too long)
