"""A user's mistake gets one message and the right exit status. `run` fails on any traceback."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ONE_FONT, ROOT, labelled_folder, picture, run, run_apart

from fontgen.typefaces.sources import catalog
from recognizer.options import generation_from, training_recipe_from
from recognizer.recipe import load_recipe


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("gen-fonts --fonts missing.ttf", 1, "missing.ttf does not exist"),
        ("gen-fonts --fonts empty", 1, "No font files in empty"),
        ("gen-fonts --backgrounds empty", 1, "No pictures in empty"),
        ("gen-fonts --wordlist missing.txt", 1, "missing.txt"),
        ("gen-fonts --out file.txt --chars 1", 1, "file.txt is a file"),
        ("gen-fonts --count 0", 2, "--count"),
        ("gen-fonts --charset klingon", 2, "Unknown charset"),
        ("gen-fonts --charset digits --chars ab", 2, "not both"),
        ("gen-fonts --chars A-Z0-9", 2, "no range such as A-Z"),
        ("gen-fonts --chars file.txt", 2, "cat file.txt"),
        ("read file.txt --allow 0-9", 2, "no range such as 0-9"),
        ("gen-fonts --normalize none", 2, "--format images"),
        ("gen-fonts --shard 0/2", 2, "I/N"),
        ("gen-fonts --pattern '[A-'", 2, "Cannot use the pattern"),
        ("gen-fonts --pattern 'a{40}'", 2, "over 24 characters"),
        ("gen-fonts --words --chars אב", 2, "right to left"),
        ("gen-fonts --recipe missing.toml", 2, "Unknown recipe"),
        ("gen-fonts --recipe file.txt", 2, "not valid TOML"),
        ("gen-fonts --set generate.effects.blurr=1", 2, "unknown field `blurr`"),
        ("gen-fonts --set generate=1", 2, "Expected `object`"),
        ("gen-fonts --colour", 2, "No such option"),
        ("train", 1, "Run `scenetext gen-fonts`"),
        ("train --data empty", 1, "no labelled crops"),
        ("train --data missing", 1, "Unknown data set"),
        ("train --init empty --stream", 1, "not a model folder"),
        ("train --minutes 0", 2, "--minutes"),
        ("eval --dataset icdar2033", 1, "Unknown data set"),
        ("eval --dataset empty", 1, "no labelled crops"),
        ("eval --dataset mnist --words --root empty", 2, "no words"),
        ("eval --dataset icdar2003 --root missing", 1, "No test split"),
        ("predict missing.png", 1, "missing.png: No such file"),
        ("predict file.txt", 1, "not an image"),
        ("predict empty", 1, "holds no images"),
        ("predict file.txt --allow 0é", 2, "got é"),
        ("predict file.txt --box 1,2,3", 2, "X,Y,W,H"),
        ("read file.txt --lexicon missing.txt", 1, "missing.txt"),
        ("read file.txt --pattern '.*\\d.{24}'", 2, "too many states"),
        ("eval --dataset empty --report file.txt", 2, "ends in .html"),
        ("fonts --sheet file.txt", 2, "ends in .png"),
        ("gen-fonts --words --set generate.normalization.width=150", 2, "multiple of 4"),
        ("read file.txt --pattern '.*\\d.{9}.{9}.{9}'", 2, "too many states"),
        ("read file.txt --pattern '((a{60}){60}){60}'", 2, "too many states"),
        ("read file.txt --pattern '[A-Za-z]+(?=our)'", 2, "Cannot enforce"),
        ("read file.txt --pattern 'Ж\\d'", 2, "lacks Ж (cyrillic capital letter zhe)"),
        ("gen-fonts --pattern 'A  B'", 2, "classes and spaces"),
        ("gen-fonts --set train.minutes=1", 2, "train.minutes has no effect"),
        ("gen-fonts --set generate.other_text=0.1", 2, "no effect on single characters"),
        ("gen-fonts --pattern a --set generate.words=false", 2, "generate.pattern has no effect"),
        ("gen-fonts --format lmdb --set generate.non_characters=0.1", 2, "no effect on --format"),
        ("train --stream --set train.step_epochs=3", 2, "no effect on this schedule"),
        ("train --stream --set train.real_share=0.5", 2, "no effect unless real"),
        ("train --stream --set train.passes=2", 2, "no effect on a stream"),
        ("train --stream --init pretrained --set network.hidden=9", 2, "no effect with --init"),
        ("train --stream --init pretrained --height 40", 2, "no effect with --init"),
        ("quickstart --set train.augment=false", 2, "no effect without real crops"),
        ("reproduce mnist-cnm", 2, "Unknown experiment"),
    ],
)
def test_mistakes(command, status, message):
    Path("empty").mkdir()
    Path("file.txt").write_text("some words")
    result = run(*shlex.split(command), status=status)
    assert message in result.stderr and not result.stdout


def test_output_survives_a_pipe_that_is_not_unicode():
    picture("7").save("č.png")
    result = run_apart("predict", "č.png", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert result.stdout.startswith("\\u010d.png\t7\t")


def test_a_recipe_saved_on_windows_builds_on_another_and_options_win():
    Path("mine.toml").write_bytes(
        b'\xef\xbb\xbfbased_on = "mnist-cnn"\r\n[train]\r\npasses = 3\r\nseed = 1\r\n'
    )
    recipe = load_recipe("mine.toml", {"train.seed": 2})
    assert (recipe.network.maps, recipe.train.passes, recipe.train.seed) == ((16, 32), 3, 2)


@pytest.mark.parametrize(
    ("options", "width"),
    [
        ({"settings": ["generate.words=true"]}, 96),
        ({"words": True, "height": 50}, 152),
        ({"words": True, "recipe": "wide.toml"}, 160),
        ({"height": 48}, 36),
    ],
)
def test_the_width_follows_the_height_and_the_kind_unless_it_is_set(options, width):
    Path("wide.toml").write_text("generate.normalization = {height = 48, width = 160}")
    assert generation_from("arrays", **options).normalization.width == width


@pytest.mark.parametrize(
    ("recipe", "method"),
    [("", "none"), ("method = 'aspect'", "aspect"), ("binarize = true", "stretch")],
)
def test_pictures_are_normalised_only_if_asked(recipe, method):
    Path("mine.toml").write_text(f"[generate.normalization]\n{recipe}")
    assert generation_from("images", recipe="mine.toml").normalization.method == method


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "gen-fonts --count 9",
        "predict 7.png",
        "read 7.png",
        "eval --dataset mine --report r.html",
    ],
)
def test_only_training_imports_keras(command):
    picture("7").save("7.png")
    labelled_folder("mine", "7")
    blocked = "sys.modules.update(dict.fromkeys(['keras', 'tensorflow', 'recognizer.classic']))"
    subprocess.run(
        [sys.executable, "-c", f"import sys; {blocked}; import cli; cli.main()", *command.split()],
        check=True,
    )


def test_the_generator_imports_nothing_from_the_recogniser():
    for path in (ROOT / "fontgen").rglob("*.py"):
        assert not re.search(
            r"(from|import) (recognizer|keras)", path.read_text(encoding="utf-8")
        ), path


def test_every_catalogue_font_is_pinned_exactly():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {each.partition("==")[0] for each in requirements if "fontpkg" in each} == set(catalog())


def test_the_shipped_models_come_from_their_recipes_and_from_fonts_alone(characters, words):
    for model, name in ((characters, "pretrained-characters"), (words, "pretrained-words")):
        assert model.description.recipe == load_recipe(name)
        assert [source.real for source in model.description.trained_on] == [False]
    assert set(words.alphabet) == set(map(chr, range(32, 127)))


@pytest.mark.parametrize("text", ["pattern = '[A-C]{3}'", "wordlist = 'list.txt'"])
def test_a_recipes_text_asks_for_words_and_their_network(text):
    Path("mine.toml").write_text(f"[generate]\n{text}\n[train]\nstream = true")
    recipe = training_recipe_from(recipe="mine.toml")
    assert recipe.generate.words and recipe.network == load_recipe("words").network


def test_one_recipe_serves_both_commands_until_it_differs_from_the_data(digit_data):
    recipe = f"generate.count = 6000\ntrain.data = ['{digit_data}']\ntrain.minutes = 3"
    Path("mine.toml").write_text(recipe)
    assert generation_from("arrays", recipe="mine.toml").count == 6000
    assert training_recipe_from(recipe="mine.toml").train.minutes == 3
    Path("mine.toml").write_text(recipe + "\ngenerate.effects.blur = 0")
    assert "blur has no effect" in run("train", "--recipe", "mine.toml", status=2).stderr


SPY = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":  # which never loads, so nothing can be sent
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Spy())
"""
IN_A_WORKER = (
    "import scenetext; from fontgen.parallel import process_map; "
    "print(*process_map(os.getenv, ['ORT_DISABLE_TELEMETRY'], 2))"
)


@pytest.mark.parametrize(
    ("program", "users", "seen"),
    [
        ("import cli; cli.main(['predict', 'a.png'])", None, "1"),
        ("import scenetext; scenetext.load_model()", None, "1"),
        (IN_A_WORKER, None, "1"),
        ("import scenetext; scenetext.load_model()", "0", "0"),
    ],
)
def test_telemetry_is_off_before_onnx_runtime_loads(program, users, seen, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    if users:
        monkeypatch.setenv("ORT_DISABLE_TELEMETRY", users)
    assert subprocess.check_output([sys.executable, "-c", SPY + program], text=True) == f"{seen}\n"


def test_a_home_that_cannot_be_written_to_stops_nothing():
    Path("home").write_text("a file, as even root can make no folder in it")
    environment = {
        k: v for k, v in os.environ.items() if k not in ("SCENETEXT_CACHE", "XDG_CACHE_HOME")
    }
    environment |= {"HOME": str(Path("home").absolute()), "TMPDIR": str(Path.cwd())}
    result = run_apart("gen-fonts", *ONE_FONT, "--chars", 1, "--count", 5, env=environment)
    assert "set SCENETEXT_CACHE" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["data", "home"]
