from pathlib import Path

from helpers import run

from scenetext.core.wordlists import read_wordlist


def test_a_word_list_with_counts_is_refused_by_line():
    Path("list.txt").write_text("the\t5000\nof\t3000\n")
    assert "line 1: several columns" in run("gen-fonts", "--wordlist", "list.txt", status=1).stderr


def test_a_word_list_joined_from_several_files():
    Path("list.txt").write_text("\ufeffone\n\ufefftwo\n", encoding="utf-8")
    assert read_wordlist("list.txt") == ["one", "two"]
