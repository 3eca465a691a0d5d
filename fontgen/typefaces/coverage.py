"""Which fonts a run considers, and which of those write its languages."""

from collections.abc import Sequence

from scenetext.core.alphabets import script_of
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.typefaces.audit import audit
from scenetext.fontgen.typefaces.sources import FontFile, find_fonts, system_fonts
from scenetext.fontgen.typefaces.verdict import Verdict

ENOUGH_FAMILIES = 4
_NAMED = 12  # families in a message


def audit_fonts(settings: Generation, extra: str = "") -> tuple[list[FontFile], list[Verdict]]:
    """With the system's, if the defaults have few for a language."""
    alphabet, trusted = settings.alphabet + extra, find_fonts(settings.trust)
    files = find_fonts([*settings.fonts, *settings.trust], alphabet)
    verdicts = audit(files, alphabet, trusted)
    scarce = [
        letters
        for letters in _letters(settings).values()
        if len(_families(letters, verdicts)) < ENOUGH_FAMILIES
    ]
    if scarce and settings.fonts == ("default",) and system_fonts():
        files = find_fonts(["default", *settings.trust, "system"], alphabet)
        found = audit(files, alphabet, trusted)[len(verdicts) :]
        verdicts += [v for v in found if any(_writes(v, letters) for letters in scarce)]
    return files, verdicts


def for_languages(settings: Generation, verdicts: list[Verdict]) -> list[Verdict]:
    """The faces to use, which are named."""
    if not (wanted := _letters(settings)):
        return verdicts
    for code, letters in wanted.items():
        _report(code, script_of(sorted(letters)[len(letters) // 2]), _families(letters, verdicts))
    return [v for v in verdicts if any(_writes(v, letters) for letters in wanted.values())]


def _letters(settings: Generation) -> dict[str, set[str]]:
    """Of each language that was asked for, those in the alphabet."""
    hosts = (language for language in settings.languages if not language.is_guest)
    return {e.code: own for e in hosts if (own := set(e.letters).intersection(settings.alphabet))}


def _writes(verdict: Verdict, letters: set[str]) -> bool:
    """A face may have capitals only."""
    return len(letters.intersection(verdict.usable)) > 0.4 * len(letters)


def _families(letters: set[str], verdicts: Sequence[Verdict]) -> list[str]:
    return sorted({v.face.family for v in verdicts if v.face and _writes(v, letters)})


def _report(code: str, script: str, families: list[str]) -> None:
    is_eastern = script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")
    name, package = ("CJK", "cjk") if is_eastern else (script.title(), "core")
    remedy = f"such as Noto Sans {name} (fonts-noto-{package} on Debian), or give them with --fonts"
    if not families:
        raise ScenetextError(f"No font writes {code}. Install fonts {remedy}.")
    others = f" and {len(families) - _NAMED} more" * (len(families) > _NAMED)
    log.info("Fonts for %s: %s%s.", code, ", ".join(families[:_NAMED]), others)
    if len(families) < ENOUGH_FAMILIES:
        log.warning("That is few to learn from. Install more, %s.", remedy)
