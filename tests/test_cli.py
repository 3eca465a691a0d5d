"""A user's mistake gets one message and the right exit status. `run` fails on any traceback."""

import os
import shlex
from pathlib import Path

import pytest
from helpers import ONE_FONT, picture, run, run_apart


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("gen-fonts --fonts missing.ttf", 1, "missing.ttf does not exist"),
        ("gen-fonts --fonts empty", 1, "No font files in empty"),
        ("gen-fonts --backgrounds empty", 1, "No pictures in empty"),
        ("gen-fonts --wordlist missing.txt", 1, "missing.txt"),
        ("gen-fonts --out file.txt --fonts plates --chars 1", 1, "file.txt is a file"),
        ("gen-fonts --count 0", 2, "--count"),
        ("gen-fonts --charset klingon", 2, "Unknown charset"),
        ("gen-fonts --charset digits --chars ab", 2, "not both"),
        ("gen-fonts --chars A-Z0-9", 2, "no range such as A-Z"),
        ("gen-fonts --chars file.txt", 2, "cat file.txt"),
        ("read file.txt --allow 0-9", 2, "no range such as 0-9"),
        ("gen-fonts --normalize none", 2, "--format images"),
        ("gen-fonts --shard 0/2", 2, "I/N"),
        ("gen-fonts --pattern '[A-'", 2, "Cannot use the pattern"),
        ("gen-fonts --pattern '(a{60}){5}'", 2, "limit of 256 characters"),
        ("gen-fonts --language xx", 2, "ISO 639"),
        ("gen-fonts --language th", 2, "--wordlist"),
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
        ("train --unlabelled empty", 2, "Give one with --init"),
        ("train --init pretrained --unlabelled empty", 1, "No pictures in empty"),
        ("train --stream --lexicon file.txt", 2, "no effect without --unlabelled"),
        ("train --scenes --set network.mixers=1", 2, "no effect on scenes"),
        ("train --scenes --data empty", 1, "no labelled scenes"),
        ("gen-fonts --scenes --format lmdb", 2, "not as lmdb"),
        ("gen-fonts --scenes --height 100", 2, "multiples of 32"),
        ("gen-fonts --height 512", 2, "at most 256 pixels"),
        ("scan file.txt", 1, "not an image"),
        ("scan file.txt --model pretrained:cats", 2, "displays, plates"),
        ("scan file.txt --detector empty", 1, "not a model folder"),
        ("scan file.txt --draw out --crops out", 2, "a folder each"),
        ("read file.txt --labels a.png", 2, "ends in .tsv"),
        ("read file.txt --labels a.tsv --box 0,0,1,1", 2, "whole files"),
        ("label empty", 1, "No pictures in empty"),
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


def test_a_home_that_cannot_be_written_to_stops_nothing():
    Path("home").write_text("a file, as even root can make no folder in it")
    environment = {
        k: v for k, v in os.environ.items() if k not in ("SCENETEXT_CACHE", "XDG_CACHE_HOME")
    }
    environment |= {"HOME": str(Path("home").absolute()), "TMPDIR": str(Path.cwd())}
    result = run_apart("gen-fonts", *ONE_FONT, "--chars", 1, "--count", 5, env=environment)
    assert "set SCENETEXT_CACHE" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["data", "home"]
