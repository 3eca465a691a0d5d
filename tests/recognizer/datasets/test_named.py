"""The named data sets, in their official layouts, and downloads from a local server."""

import gzip
import shutil
import socketserver
import tarfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from helpers import icdar_zip, picture, run, run_json
from PIL import Image

from scenetext import ScenetextError
from scenetext.core import console
from scenetext.recognizer.datasets import download, named, open_dataset
from scenetext.recognizer.tasks import LINES


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENETEXT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def server(tmp_path, monkeypatch, empty_cache):
    """A mirror of ./served. Yields the paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")
    ) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        monkeypatch.setenv("SCENETEXT_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
        yield asked
        httpd.shutdown()


@pytest.mark.parametrize(
    "root", ["zipped", "zipped/TrialTest/char.zip", "unpacked", "unpacked/TrialTest"]
)
def test_icdar2003_is_scored_from_its_official_layout(root):
    icdar_zip("zipped/TrialTest/char.zip", 'R4eeH&£"', shown="R4eEN&£e", inner="deep/")
    icdar_zip("zipped/TrialTrain/char.zip", "AB")
    for split in ("TrialTest", "TrialTrain"):
        shutil.unpack_archive(f"zipped/{split}/char.zip", f"unpacked/{split}")
    [score] = run_json("eval", "--dataset", "icdar2003", "--root", root)
    assert (score["samples"], score["accuracy"], score["accuracy_caseless"]) == (5, 0.6, 0.8)
    assert score["outside_alphabet"] == {"&": 1, "£": 1, '"': 1} and score["skipped"] == 3
    assert score["accuracy_interval"] == pytest.approx([0.2307, 0.8824], abs=1e-4)
    assert {(c["label"], c["answer"]) for c in score["confusions"]} == {("e", "E"), ("H", "N")}
    assert "Not the official split" in score["note"]


def test_one_split_is_never_taken_for_the_other(monkeypatch, empty_cache):
    icdar_zip("data/icdar2003/TrialTrain/char.zip", "AB")
    monkeypatch.setenv("SCENETEXT_DATA", "data")
    assert run_json("eval", "--dataset", "icdar2003", "--split", "train")[0]["samples"] == 2
    message = run("eval", "--dataset", "icdar2003", status=1).stderr
    assert "TrialTest/char.zip" in message and str(Path("data/icdar2003")) in message


def test_a_missing_set_is_downloaded_once(server):
    icdar_zip("served/icdar2003/TrialTest/char.zip", "R4e" * 1810)
    for _ in range(2):
        assert len(open_dataset("icdar2003").crops) == 5430
    assert server == ["/icdar2003/TrialTest/char.zip"]


def test_root_is_the_only_place_looked_in(server, tmp_path):
    assert "No test split" in run("eval", "--dataset", "icdar2003", "--root", ".", status=1).stderr
    assert not server


@pytest.mark.parametrize(
    ("damage", "cause"), [("short", "not 5,430"), ("html", "damaged"), ("gone", "404")]
)
def test_a_bad_download_is_named_and_not_kept(server, damage, cause):
    icdar_zip(path := Path("served/icdar2003/TrialTest/char.zip"), "AB")
    if damage != "short":
        path.write_text("<html>") if damage == "html" else path.unlink()
    assert cause in run("eval", "--dataset", "icdar2003", status=1).stderr
    assert not list(Path("cache/datasets").rglob("*.zip"))


def test_a_download_with_the_wrong_checksum_is_refused(server):
    Path("served/chars74k").mkdir(parents=True)
    Path("served/chars74k/EnglishImg.tgz").write_text("something else")
    assert "does not match" in run("eval", "--dataset", "chars74k", status=1).stderr


def test_archives_cannot_write_outside_or_expand_without_limit(empty_cache, monkeypatch):
    with tarfile.open("evil.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../../../escaped"))
    with pytest.raises(ScenetextError, match="damaged"):
        open_dataset("chars74k", root=Path("evil.tgz"))
    assert not list(Path().rglob("escaped"))
    monkeypatch.setattr(named, "MAX_UNPACKED_BYTES", 100)
    icdar_zip("big.zip", "AB")
    with pytest.raises(ScenetextError, match="unpacks to over"):
        open_dataset("icdar2003", root=Path("big.zip"))


def test_xml_entities_are_refused():
    Path("char.xml").write_text('<!DOCTYPE a [<!ENTITY b "c">]><imagelist>&b;</imagelist>')
    with pytest.raises(ScenetextError, match="damaged"):
        open_dataset("icdar2003", root=Path())


def test_iiit5k_characters_and_words():
    Path("IIIT5K/test").mkdir(parents=True)
    word, boxes = Image.new("RGB", (150, 60), "white"), []
    for place, char in enumerate("R4e"):
        word.paste(glyph := picture(char), (38 * place, 50 - glyph.height))
        boxes.append([38 * place + 1, 51 - glyph.height, glyph.width - 1, glyph.height - 1])
    word.save("IIIT5K/test/1.png")
    rows = [("test/1.png", "R4e", np.uint8(boxes)), ("test/1.png", "R", np.uint8(boxes[:1]))]
    table = np.array(rows, [("ImgName", "O"), ("chars", "O"), ("charBB", "O")])
    scipy.io.savemat("IIIT5K/testCharBound.mat", {"testCharBound": table})
    [score] = run_json("eval", "--dataset", "iiit5k", "--root", ".")
    assert (score["samples"], score["accuracy"]) == (4, 1)
    assert np.array_equal(open_dataset("iiit5k", root=Path()).crops[0].load(), picture("R"))
    assert [c.label for c in open_dataset("iiit5k", root=Path(), task=LINES).crops] == ["R4e", "R"]


def test_chars74k_splits_are_disjoint_and_only_of_the_good_pictures():
    for folder in ("GoodImg/Bmp/Sample005", "BadImag/Bmp/Sample041", "GoodImg/Msk/Sample005"):
        Path("English/Img", folder).mkdir(parents=True)
        for number in range(5):
            picture("4").save(f"English/Img/{folder}/{number}.png")
    whole, train, test = (
        open_dataset("chars74k", s, Path()).crops for s in (None, "train", "test")
    )
    assert sorted(crop.label for crop in whole) == list("44444")
    poor = open_dataset("chars74k", root=Path("English/Img/BadImag"))
    assert [crop.label for crop in poor.crops] == list("eeeee") and "GoodImg" in poor.note
    assert sorted(crop.name for crop in train + test) == sorted(crop.name for crop in whole)
    assert len(test) == 1


def test_mnist():
    images = np.arange(2 * 28 * 28).astype(np.uint8).reshape(2, 28, 28)
    header = np.array([0x803, 2, 28, 28], ">u4").tobytes()
    Path("t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + images.tobytes()))
    Path("t10k-labels-idx1-ubyte").write_bytes(np.array([0x801, 2], ">u4").tobytes() + b"\x07\x00")
    crops = open_dataset("mnist", root=Path()).crops
    assert [crop.label for crop in crops] == ["7", "0"]
    assert np.array_equal(crops[1].load(), images[1])


@pytest.mark.parametrize("separator", [" ", ",", ", "])
def test_icdar2011_characters_are_cut_and_matched_to_the_transcription(separator):
    scene, lines = Image.new("RGB", (400, 300), "white"), []
    words = [
        ("Radii", "Radii", {}),
        ("HE4", "HE4", {"ink": "white", "paper": "navy"}),
        ("AB", "ABCD", {}),
    ]
    for row, (shown, text, colours) in enumerate(words):
        scene.paste(word := picture(shown, **colours), (10, 80 * row))
        box = (10, 80 * row, 9 + word.width, 80 * row + word.height - 1)
        lines.append(separator.join([*map(str, box), f'"{text}"']))
    scene.save("100.jpg", quality=95)
    Path("gt_100.txt").write_text("\n".join(lines))
    [score] = run_json("eval", "--dataset", "icdar2011", "--root", ".")
    assert (score["samples"], score["unmatched"], score["accuracy"]) == (8, 4, 1)
    assert "8 of 12" in score["note"] and "reconstruction" in score["note"]


def test_a_server_that_drips_bytes_is_given_up(monkeypatch, empty_cache):
    class Drip(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
                for _ in range(40):
                    self.request.sendall(b"x")
                    time.sleep(0.05)

    monkeypatch.setattr(download, "GRACE", 0.5)
    with socketserver.TCPServer(("127.0.0.1", 0), Drip) as drip:
        threading.Thread(target=drip.handle_request, daemon=True).start()
        monkeypatch.setenv("SCENETEXT_MIRROR", f"http://127.0.0.1:{drip.server_address[1]}")
        assert "under 20 kB a second" in run("eval", "--dataset", "icdar2003", status=1).stderr
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]


def test_a_tar_archive_gives_its_files_and_never_its_links(empty_cache):
    Path("Bmp/Sample005").mkdir(parents=True)
    picture("4").save("Bmp/Sample005/a.png")
    Path("Bmp/Sample005/b.png").symlink_to(Path("Bmp/Sample005/a.png").absolute())
    with tarfile.open("set.tgz", "w:gz") as archive:
        archive.add("Bmp")
    [crop] = open_dataset("chars74k", root=Path("set.tgz")).crops
    assert np.array_equal(crop.load(), picture("4"))


def test_a_slow_download_shows_its_progress(monkeypatch, empty_cache):
    class Halves(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(4096)
            self.request.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 262144\r\n\r\n")
            self.request.sendall(bytes(131072))
            time.sleep(0.7)
            self.request.sendall(bytes(131072))

    monkeypatch.setattr(console, "SECONDS_BETWEEN_LINES", 0)
    with socketserver.TCPServer(("127.0.0.1", 0), Halves) as slow:
        threading.Thread(target=slow.handle_request, daemon=True).start()
        monkeypatch.setenv("SCENETEXT_MIRROR", f"http://127.0.0.1:{slow.server_address[1]}")
        assert "Downloading: 50%" in run("eval", "--dataset", "icdar2003", status=1).stderr
