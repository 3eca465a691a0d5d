"""The word lists that users bring."""

from pathlib import Path

from scenetext.core.alphabets import compose
from scenetext.core.errors import ScenetextError
from scenetext.core.storage import read_text


def read_wordlist(path: str | Path) -> list[str]:
    """One entry a line. An entry may be several words."""
    lines = compose(read_text(Path(path).expanduser())).splitlines()
    for number, line in enumerate(lines, 1):
        if "\t" in line.strip():
            raise ScenetextError(f"{path}, line {number}: several columns. Keep only the words.")
    words = [word for word in dict.fromkeys(" ".join(line.split()) for line in lines) if word]
    if not words:
        raise ScenetextError(f"{path} is empty. It needs one word on each line.")
    return words
