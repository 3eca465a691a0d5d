"""The examples in the docs run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ONE_FONT, ROOT, display, icdar_zip, labelled_folder, picture, run

from scenetext.fontgen.settings import WORD_EFFECTS, Effects
from scenetext.recognizer.models.description import ONNX
from scenetext.recognizer.training.recipe import load_recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(f"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))
        )
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples(code, characters):
    picture("7").save("seven.png")
    picture("Hotel").save("hotel.png")
    labelled_folder("crops", "R4e")
    display("208.5").save("meter.png")
    shutil.copy(characters.folder / ONNX, "reader.onnx")  # which is what `export` writes
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("code", blocks("toml"))
def test_recipe_examples(code):
    Path("recipe.toml").write_text(code, encoding="utf-8")
    assert load_recipe("recipe.toml") != load_recipe()


def test_the_table_of_effects_is_current():
    rows = re.findall(
        r"\| `(\w+)` \| ([\d.]+) \| ([\d.]*) ?\|", (ROOT / "docs/generating.md").read_text("utf-8")
    )
    assert Effects(**{name: float(share) for name, share, _ in rows}) == Effects()
    assert {name for name, _, _ in rows} == set(Effects.__struct_fields__)
    assert {name: float(share) for name, _, share in rows if share} == WORD_EFFECTS


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_readmes_commands_run_in_order(monkeypatch):
    """Each as written, but on one font and for a moment."""
    picture("7").save("digit.png")
    picture("Hotel").save("sign.jpg")
    shutil.copytree(ROOT / "docs", "docs")
    labelled_folder("mine", "147" * 5)
    icdar_zip("sets/icdar2003/TrialTest/char.zip", "147")
    monkeypatch.setenv("SCENETEXT_DATA", "sets")
    briefly = {"gen-fonts": [*ONE_FONT, "--count", 300], "train": ["--minutes", 0.0001]}
    commands = re.findall(
        r"(?m)^scenetext (.*)",
        "".join(re.findall("(?s)```sh(.*?)```", PAGES[0].read_text("utf-8"))),
    )
    for name, *options in (shlex.split(command, comments=True) for command in commands):
        run(
            name,
            *options,
            *briefly.get(name, []),
            *[*ONE_FONT, "--count", 300] * ("--init" in options),
        )
    assert Path("report.html").exists()
