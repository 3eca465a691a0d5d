from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import labelled_folder, run, run_json


def test_word_accuracy_and_character_error_rate():
    folder = labelled_folder("mine", ["Hotel", "EXIT", "open", "Coffee"])
    (folder / "labels.tsv").write_text("0.png\tHotel\n1.png\tExit!\n2.png\toven\n3.png\tCoffee\n")
    [score] = run_json("eval", "--dataset", folder, "--words")
    assert (score["accuracy"], score["accuracy_caseless"]) == (0.5, 0.75)
    assert score["character_error_rate"] == pytest.approx(5 / 20)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("labels", ["R4e7", ["Hotel", "EXIT", "42", "open"]])
def test_the_report_is_one_page_in_which_users_text_stays_text(labels):
    folder = labelled_folder("<marquee>", labels)
    (folder / "3.png").rename(folder / "<svg onload=x>.png")
    rows = [
        *(folder / "labels.tsv").read_text().splitlines()[:3],
        "<svg onload=x>.png\tX",
        "0.png\t<script>č",
    ]
    (folder / "labels.tsv").write_text("\n".join(rows), encoding="utf-8")
    run("eval", "--dataset", folder, "--report", "report.html")
    page = Page("report.html")
    assert not page.tags & {"script", "marquee", "svg", "link"}
    assert "<script>č" in page.text and "<marquee>" in page.text and "60.0%" in page.text
    assert len(page.sources) >= 6  # two charts; the mistake and what the network saw, twice
    assert all(source.startswith("data:image/png") for source in page.sources)


def test_labels_outside_the_alphabet_and_missing_files_are_counted_wrong_and_named():
    labelled_folder("mine", ["R", "4", "e", "&", "&", "NA", "7"])
    Path("mine/6.png").unlink()
    result = run("eval", "--dataset", "mine", status=1)
    assert "3 outside the alphabet: '&' × 2, 'NA' × 1" in result.stdout
    assert "6.png" in result.stderr
    [score] = run_json("eval", "--dataset", "mine", status=1)
    assert (score["samples"], score["skipped"]) == (6, 1)
    assert score["accuracy"] == score["accuracy_caseless"] == 0.5


def test_a_word_that_lacks_only_an_unknown_sign_is_wrong_even_without_case():
    folder = labelled_folder("mine", ["75", "Hotel"])
    (folder / "labels.tsv").write_text("0.png\t₹75\n1.png\tHotel\n", encoding="utf-8")
    [score] = run_json("eval", "--dataset", folder)
    assert score["accuracy"] == score["accuracy_caseless"] == 0.5
