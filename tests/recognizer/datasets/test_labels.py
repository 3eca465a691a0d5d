"""Label files as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from pathlib import Path

import pytest
from helpers import ONE_FONT, labelled_folder, picture, run, run_json
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scenetext import ScenetextError
from scenetext.recognizer.datasets import open_dataset

ROWS = [("sub/a 1.png", "0"), ("b.JPG", "007"), ("c.png", "NA"), ("d.png", "="), ("e.png", "č")]


def read(content, name="labels.tsv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [(Path(crop.name).as_posix(), crop.label) for crop in open_dataset(name).crops]


def spreadsheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


CLEAN = "".join(f"{path}\t{label}\n" for path, label in ROWS)


VARIANTS = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "backslashes": CLEAN.replace("/", "\\"),
    "header": "My crops\nfile\tlabel\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\t\n  \n"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "empty column": CLEAN.replace("\n", "\t\n"),
    "stray spaces": CLEAN.replace("\t", " \t ").replace("\n", " \n"),
    "commas": spreadsheet([("path", "label"), *ROWS]),
    "semicolons": spreadsheet([*ROWS, ("", "")], delimiter=";"),
    "quoted tabs": spreadsheet(ROWS, delimiter="\t"),
    "index column": spreadsheet(
        [("", "path", "label"), *((n, *row) for n, row in enumerate(ROWS))]
    ),
    "index and tabs": "".join(f"{n}\t{row}\n" for n, row in enumerate(CLEAN.splitlines())),
    "two files joined": "\ufeff" + CLEAN.replace("d.png", "\ufeffd.png"),
    **{
        f"labels quoted after {gap!r} with {mark}": "".join(
            path + gap + '"' + label.replace('"', mark) + '"\n' for path, label in ROWS
        )
        for gap in ("\t", " ", ", ")
        for mark in ('""', '\\"')
    },
    "all quoted": spreadsheet(ROWS, quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_every_way_of_saving_gives_the_same_labels(name):
    assert read(VARIANTS[name]) == ROWS


def test_quotation_marks_in_a_plain_tab_separated_file_are_the_labels_own():
    assert read('a.png\t"Hello"\nb.png\t"a" or "b"\n') == [
        ("a.png", '"Hello"'),
        ("b.png", '"a" or "b"'),
    ]


def test_gt_txt_with_spaces_or_in_the_competitions_form():
    assert read('a.png 7\nb.png, "two words"\n', "gt.txt") == [
        ("a.png", "7"),
        ("b.png", "two words"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.png\t1\nb.png\n", "line 2: the label is missing"),
        ("a.png\t1\nb\t2\n", "line 2: expected an image's path"),
        ("0001\t7\nb.png\t2\n", "line 1: expected an image's path"),
        ("file,label\nsub/a,7\nb.png,2\n", "line 2: expected an image's path"),
        ("a.png,1,0.98\n", "line 1: expected two columns"),
        ("label,path\n7,a.png\n", "line 2: expected the path first"),
        ("a.png\t1\nb.png\tč\n".encode("cp1250"), "line 2: the encoding is not UTF-8"),
        ("a.png\t1\n".encode("utf-16"), "line 1: the encoding is not UTF-8"),
        ("a.png\t" + "x" * 300, "limit of 256"),
    ],
)
def test_what_is_ambiguous_names_the_line_and_the_cause(content, cause):
    with pytest.raises(ScenetextError, match=cause):
        read(content)


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text("aZ09 ,;\"'=\\/č", min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from("\t,;"),
)
def test_any_label_survives_a_spreadsheet(labels, delimiter):
    rows = [(f"{number}.png", label) for number, label in enumerate(labels)]
    assert read(spreadsheet(rows, delimiter=delimiter)) == rows


def test_one_subfolder_for_each_class():
    for char in "47":
        Path("mine", char).mkdir(parents=True)
        picture(char).save(f"mine/{char}/x.PNG")
    Path("mine/.thumbnails").mkdir()
    picture("1").save("mine/.thumbnails/x.png")
    [score] = run_json("eval", "--dataset", "mine")
    assert (score["samples"], score["skipped"], score["accuracy"]) == (2, 0, 1)


def test_a_manifest_of_the_users_own_is_ignored():
    folder = labelled_folder("mine", "R4")
    (folder / "manifest.json").write_text('{"camera": 3}')
    assert run_json("eval", "--dataset", folder)[0]["accuracy"] == 1


def test_a_label_file_of_another_name_is_not_passed_over_for_the_subfolder():
    labelled_folder("mine/photos", "R4")
    Path("mine/Book1.csv").write_text("photos/0.png,R\nphotos/1.png,4\n")
    assert "Book1.csv holds the labels" in run("train", "--data", "mine", status=1).stderr
    assert run_json("eval", "--dataset", "mine/Book1.csv")[0]["accuracy"] == 1


def test_a_first_row_without_its_ending_is_not_taken_for_a_heading():
    picture("7").save("seven.png")
    with pytest.raises(ScenetextError, match="line 1: expected an image's path with its ending"):
        read("seven\t7\nb.png\t2\n")


def test_a_column_before_the_path_is_named():
    picture("7").save("a.png")
    with pytest.raises(ScenetextError, match="line 1: expected the path first"):
        read("left,a.png,7\n")


@pytest.mark.parametrize("pattern", ['"[a-c]{3}"', '"a""b"'])
def test_generated_labels_keep_their_own_quotes(pattern):
    run("gen-fonts", *ONE_FONT, "--pattern", pattern, "--count", 5, "--format", "images")
    assert all(re.fullmatch(pattern, crop.label) for crop in open_dataset("data/synthetic").crops)
