import io
from pathlib import Path

import numpy as np
import pytest
from helpers import UNSEEN, picture, run, run_apart, run_json
from PIL import Image

import scenetext
from scenetext.core.parallel import AHEAD, cores
from scenetext.recognizer.reading.model import BATCH

DIGITS = "0123456789"


def test_one_image_or_a_stack_and_a_detectors_box(characters):
    image = picture("G")
    grey = np.asarray(image.convert("L"))
    for images, text in (
        (image, "G"),
        (np.asarray(image), "G"),
        (grey, "G"),
        (np.stack([grey] * 2), "GG"),
    ):
        assert [answer.text for answer in characters.predict_many(images)] == list(text)
    answer = characters.predict(image, box=np.array([0.2, 0.4, *image.size]))
    assert (answer.text, answer.box) == ("G", (0, 0, *image.size))


def test_folders_are_read_in_order_and_stray_files_ignored():
    folder = Path("my photos/žluté")
    folder.mkdir(parents=True)
    for number, char in enumerate("R4e"):
        picture(char).save(folder / f"č {number}.JPG", "JPEG")
    for stray in (".DS_Store", "Thumbs.db", "._č 0.JPG", "notes.txt"):
        (folder / stray).write_text("?")
    answers = run_json("predict", "my photos")
    assert [answer["text"] for answer in answers] == list("R4e")
    assert answers[0]["path"] == str(folder / "č 0.JPG")
    assert set(answers[0]) == {"path", "text", "confidence", "alternatives"}


def test_one_corrupt_image_among_a_thousand():
    Path("in").mkdir()
    for number in range(3):
        picture("R4e"[number]).save(f"{number}.png")
    for number in range(1000):
        content = Path(f"{number % 3}.png").read_bytes()
        Path(f"in/{number:04}.png").write_bytes(content[:100] if number == 500 else content)
    answers = run_json("predict", "in", status=1)
    assert set(bad := answers.pop(500)) == {"path", "error"} and "0500" in bad["path"]
    assert [a["text"] for a in answers] == ["R4e"[n % 3] for n in range(1000) if n != 500]


def test_answers_stream_without_reading_all_the_input(characters):
    from itertools import count, islice

    taken, image = count(), np.asarray(picture("R"))
    answers = characters.predict_many(image for _ in taken)
    assert [answer.text for answer in islice(answers, 3)] == ["R"] * 3
    assert next(taken) <= BATCH * (AHEAD * cores() + 2)


def test_min_confidence_leaves_doubtful_crops_unanswered():
    picture("R").save("clear.png")
    picture("BAR").save("word.png")
    clear, doubted = run_json("predict", "clear.png", "word.png", "--min-confidence", 0.5)
    assert (clear["text"], doubted["text"]) == ("R", "")
    [plain] = run_json("predict", "word.png")
    best = {"text": plain["text"], "confidence": plain["confidence"]}
    assert doubted["alternatives"] == [best, *plain["alternatives"]]


def test_boxes_cut_crops_from_a_frame():
    frame, boxes = Image.new("RGB", (400, 200), "grey"), []
    for place, char in enumerate("427"):
        frame.paste(crop := picture(char, UNSEEN), (100 * place, 50))
        boxes += ["--box", f"{100 * place},50,{crop.width},{crop.height}"]
    frame.save("frame.png")
    *inside, outside = run_json("predict", "frame.png", *boxes, "--box", "390,0,20,20", status=1)
    assert [answer["text"] for answer in inside] == list("427")
    assert "not within 400×200" in outside["error"]


BLANKS = {
    "white": np.full((40, 120), 255, np.uint8),
    "coloured": np.full((40, 30, 3), (200, 30, 90), np.uint8),
    "grainy": np.random.default_rng(0).normal(150, 5, (48, 140, 3)).astype(np.uint8),
    "shaded": np.add.outer(np.arange(40), np.arange(120)).astype(np.uint8),
}


@pytest.mark.parametrize("name", BLANKS)
def test_a_blank_crop_has_no_text_whatever_is_expected(characters, words, name):
    answers = [characters.predict(BLANKS[name], allow=allow) for allow in (None, DIGITS)]
    answers += [
        words.predict(BLANKS[name], **c) for c in ({}, {"pattern": r"\d{4}"}, {"lexicon": ["a"]})
    ]
    assert {(answer.text, answer.confidence, *answer.alternatives) for answer in answers} == {
        ("", 0)
    }


def test_faint_text_is_not_blank(characters):
    assert characters.predict(picture("s", ink="#777", paper="#828282")).text in ("s", "S")


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_each_page_gets_an_answer_that_says_which(characters, name):
    first, *others = (picture(char).resize((40, 50)) for char in "R4e")
    first.save(name, save_all=True, append_images=others)
    assert [(a["page"], a["text"]) for a in run_json("predict", name)] == [*enumerate("R4e", 1)]
    assert run("predict", name).stdout.splitlines()[1].startswith(f"{name}#2\t4\t")
    with pytest.raises(scenetext.ScenetextError, match="several pages"):
        characters.predict(name)


def test_an_images_bytes_and_standard_input(characters):
    picture("R").save(file := io.BytesIO(), "PNG")
    content = file.getvalue()
    for images in (content, [content], [bytearray(content)]):
        assert [answer.text for answer in characters.predict_many(images)] == ["R"]
    assert "got int" in next(characters.predict_many([0])).error
    Path("a.png").write_bytes(content)
    with Path("a.png").open("rb") as stream:
        assert run_apart("predict", "-", stdin=stream).stdout.startswith("-\tR\t")


def test_a_lexicon_is_prepared_once_until_it_changes(words):
    Path("list.txt").write_text("Hotel\nMotel")
    assert words.decoder(lexicon="list.txt") is words.decoder(lexicon="list.txt")
    Path("list.txt").write_text("Hostel")
    assert words.predict(picture("Hotel"), lexicon="list.txt").text == "Hostel"
    listed = ["Hotel"]
    assert words.decoder(lexicon=listed) is words.decoder(lexicon=iter(listed))
    listed[0] = "Motel"
    assert words.predict(picture("Hotel"), lexicon=listed).text == "Motel"
