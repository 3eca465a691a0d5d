"""The fonts for a language: those that write it, and the system's too if the defaults have few."""

from collections.abc import Sequence

from scenetext.core.alphabets import script_of
from scenetext.core.console import log
from scenetext.core.errors import ScenetextError
from scenetext.fontgen.settings import Generation
from scenetext.fontgen.text.languages import Language
from scenetext.fontgen.typefaces.audit import audit
from scenetext.fontgen.typefaces.sources import FontFile, find_fonts, system_fonts
from scenetext.fontgen.typefaces.verdict import Verdict

ENOUGH_FAMILIES = 4
_NAMED = 12  # families in a message


def for_languages(
    settings: Generation, files: list[FontFile], verdicts: list[Verdict], alphabet: str
) -> tuple[list[FontFile], list[Verdict]]:
    """All the files that were considered, and the verdicts of the faces to use."""
    languages = [language for language in settings.languages if not language.is_guest]
    scarce = [each for each in languages if len(_families(each, verdicts)) < ENOUGH_FAMILIES]
    if scarce and settings.fonts == ("default",) and system_fonts():
        added = find_fonts(["system"])
        found = audit([*files, *added], alphabet, find_fonts(settings.trust))[len(verdicts) :]
        verdicts = verdicts + [v for v in found if any(_writes(v, each) for each in scarce)]
        files = list({file.path: file for file in [*added, *files]}.values())
    for language in languages:
        _report(language, _families(language, verdicts))
    return files, [v for v in verdicts if any(_writes(v, each) for each in languages)]


def _writes(verdict: Verdict, language: Language) -> bool:
    """A face may have capitals only."""
    return len(set(language.letters).intersection(verdict.usable)) > 0.4 * len(language.letters)


def _families(language: Language, verdicts: Sequence[Verdict]) -> list[str]:
    return sorted({v.face.family for v in verdicts if v.face and _writes(v, language)})


def _report(language: Language, families: list[str]) -> None:
    script = script_of(language.letters[-1])
    is_eastern = script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")
    name, package = ("CJK", "cjk") if is_eastern else (script.title(), "core")
    remedy = f"such as Noto Sans {name} (fonts-noto-{package} on Debian), or give them with --fonts"
    if not families:
        raise ScenetextError(f"No font writes {language.code}. Install fonts {remedy}.")
    others = f" and {len(families) - _NAMED} more" * (len(families) > _NAMED)
    log.info("Fonts for %s: %s%s.", language.code, ", ".join(families[:_NAMED]), others)
    if len(families) < ENOUGH_FAMILIES:
        log.warning("That is few to learn from. Install more, %s.", remedy)
