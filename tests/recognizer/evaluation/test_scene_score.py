from pathlib import Path

import numpy as np
import pytest
from helpers import labelled_folder, labelled_scenes, run, run_json

from scenetext import ScenetextError
from scenetext.recognizer.datasets.scenes import read_words
from scenetext.recognizer.evaluation.matching import Tally, match_regions, match_words


def box(left, right):
    return np.array([(left, 0), (right, 0), (right, 10), (left, 10)], float)


TRUTHS = [
    (box(0, 40), "Café"),
    (box(50, 90), "OPEN!"),
    (box(100, 110), "to"),
    (box(200, 300), "###"),
]


@pytest.mark.parametrize(
    ("answers", "tally"),
    [
        ([(box(0, 110), "cafe open to")], Tally(2)),
        ([(box(0, 40), "cafe open")], Tally(1, (1,), (0,))),
        (
            [(box(0, 40), "CAFE"), (box(0, 40), "cafe"), (box(50, 90), "oven")],
            Tally(1, (1,), (1, 2)),
        ),
        ([(box(210, 250), "anything"), (box(400, 420), "an ox")], Tally(0, (0, 1))),
    ],
)
def test_end_to_end_matching_is_fair_to_whole_lines(answers, tally):
    assert match_words(TRUTHS, answers) == tally


def test_detection_is_matched_one_to_one_by_area():
    answers = [box(2, 42), box(0, 40), box(50, 65), box(210, 250)]
    tally = match_regions([each for each, _ in TRUTHS], [True, True, True, False], answers)
    assert tally == Tally(1, (1, 2), (1, 2)) and tally.f_score == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("1,2,30,2,30,9,1,9,Café", "Café"),
        ("\ufeff1, 2, 30, 2, 30, 9, 1, 9, Cafe\u0301\r\n\r\n", "Café"),
        ("1.0,2,30,2,30,9,1,9,1,500", "1,500"),
        ('1;2;30;2;30;9;1;9;"a;b"', "a;b"),
        ('1 2 30 9 "1,2,3,4,5"', "1,2,3,4,5"),
        ('1, 2, 30, 9, "\\"Hi\\""', '"Hi"'),
        ('"1","2","3.0e+01","2","30","9","1","9","###",', "###"),
        ("1\t2\t30\t9\t42", "42"),
    ],
)
def test_both_forms_of_ground_truth_as_they_are_saved(content, text):
    Path("gt_1.txt").write_bytes(content.encode())
    corners, texts = read_words(Path("gt_1.txt"))
    assert (corners.tolist(), texts) == ([[[1, 2], [30, 2], [30, 9], [1, 9]]], [text])


@pytest.mark.parametrize("line", ["1,2,30,2,30,9,1,9", "1,2,30,2,30,9,word", "word", "1,2,3,4"])
def test_a_line_in_neither_form_is_named(line):
    Path("gt_1.txt").write_text(f"1 2 30 9 fine\n{line}")
    with pytest.raises(ScenetextError, match="line 2"):
        read_words(Path("gt_1.txt"))


def test_eval_scores_a_folder_of_scenes_and_reports_their_mistakes():
    folder = labelled_scenes("mine", ["Harbour", "Station", "Market", "Bridge"])
    wrong = folder / "gt_3.txt"
    wrong.write_text(wrong.read_text().replace("Bridge", "<b>Tunnel"))
    (folder / "gt_4.txt").touch()
    [score] = run_json("eval", "--dataset", folder, "--scenes", "--report", "r.html", status=1)
    assert (score["samples"], score["precision"], score["recall"], score["f_score"]) == (
        4,
        0.75,
        0.75,
        0.75,
    )
    assert score["detection_f_score"] == 1 and "4.jpg" in score["unreadable"][0]
    page = Path("r.html").read_text()
    assert (
        page.count("data:image/jpeg") == 1 and "&lt;b&gt;Tunnel" in page and "<bdi>Bridge" in page
    )
    assert "F 75.0%" in run("eval", "--dataset", folder, status=1).stdout


def test_crops_beside_a_list_named_like_a_scenes_are_still_crops():
    (labelled_folder("mine", ["Hotel"]) / "gt_train.txt").write_text("0.png\tHotel")
    assert run_json("eval", "--dataset", "mine")[0]["accuracy"] == 1
