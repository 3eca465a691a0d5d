"""Output folders: replaced, shared, filled, and left by runs that were killed."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, ONE_FONT, TINY, files_in, made_once, run, stored

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
GENERATE = ["gen-fonts", *map(str, ONE_FONT), "--out", "out", "--count", "8000", "--workers", "2"]
GENERATE += ["--set=generate.chunk=1000"]


def test_force_replaces_only_what_scenetext_wrote():
    common = ["gen-fonts", *ONE_FONT, "--out", "out"]
    run(*common, "--count", 30, "--format", "images")
    Path("out/notes.txt").write_text("mine")
    Path("out/images/0000/mine.png").write_text("mine too")
    assert "--force" in run(*common, "--count", 5, status=1).stderr
    run(*common, "--count", 5, "--force")
    assert set(files_in("out")) == {
        "notes.txt", "images/0000/mine.png",
        "manifest.json", "contact-sheet.png", "validation.npz", "chunks/000000.npz",
    }  # fmt: skip


def test_force_refuses_to_overwrite_a_users_own_label_file():
    Path("out").mkdir()
    Path("out/labels.tsv").write_text("mine")
    result = run("gen-fonts", *ONE_FONT, "--out", "out", "--format", "images", "--force", status=1)
    assert "not written by scenetext" in result.stderr
    assert files_in("out") == {"labels.tsv": b"mine"}


EAGER = """
from scenetext import cli
from scenetext.recognizer.engine import loop
loop.SECONDS_BETWEEN_CHECKPOINTS = 0.05
cli.main()
"""


def start(command, until):
    def heed_ctrl_c():  # a background job inherits it as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c)
    while not list(Path().glob(until)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process


def published(folder):
    return {name: content for name, content in files_in(folder).items() if name[0] != "."}


def assert_all_end(processes):
    deadline = time.monotonic() + 30
    for process in processes:
        try:
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, process.cmdline()
                time.sleep(0.05)
        except psutil.NoSuchProcess:
            continue


@pytest.mark.parametrize("blow", ["SIGINT", "SIGTERM", "SIGKILL", "a worker dies"])
def test_interrupted_generation_keeps_the_old_output_and_resumes(blow, digit_data):
    run(*GENERATE, "--count", 10, "--workers", 1)
    before = files_in("out")
    process = start([*COMMAND, *GENERATE, "--force"], "out/.scenetext-unfinished/chunks/0*")
    children = psutil.Process(process.pid).children()
    if blow.startswith("SIG"):
        process.send_signal(getattr(signal, blow))
    else:
        max(children, key=lambda child: child.cpu_times().user).kill()
    message = process.communicate()[1]
    assert process.returncode and "Traceback" not in message
    assert blow == "SIGKILL" or "semaphore" not in message
    assert_all_end(children)
    assert published("out") == before

    assert "holds an unfinished run" in run(*GENERATE, status=1).stderr
    assert "generate.seed was 0" in run(*GENERATE, "--resume", "--seed", 1, status=1).stderr
    run(*GENERATE, "--resume", "--workers", 1)
    assert stored("out") == stored(
        made_once(digit_data.with_name("whole"), *GENERATE, "--workers", 1)
    )


@pytest.mark.parametrize("form", ["arrays", "images"])
def test_a_run_interrupted_while_its_files_move_in_resumes(form, monkeypatch):
    command = [*GENERATE, "--format", form, "--count", 20]
    run(*command, "--seed", 1)
    move = Path.replace

    def move_until_the_manifest(path, target):
        if target == Path("out/manifest.json"):
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", move_until_the_manifest)
        run(*command, "--force", status=1)
    assert "manifest.json" not in published("out")
    run(*command, "--resume")
    run(*command, "--out", "whole")
    assert published("out") == published("whole")


def test_a_link_in_the_output_folder_is_not_written_through():
    Path("out").mkdir()
    Path("mine.txt").write_text("mine")
    Path("out/.scenetext-files").symlink_to("../mine.txt")
    assert "is a link" in run(*GENERATE, status=1).stderr
    assert Path("mine.txt").read_text() == "mine"


def test_two_runs_cannot_share_a_folder():
    process = start([*COMMAND, *GENERATE, "--count", "900000"], "out/.scenetext-unfinished")
    try:
        assert "Another run" in run(*GENERATE, "--force", status=1).stderr
    finally:
        process.terminate()
        process.communicate()


def test_output_too_large_for_the_disk_is_refused_at_once():
    assert "needs about 7.76PB" in run(*GENERATE, "--count", 10**13, status=1).stderr


def test_small_sizes_are_not_rounded_to_nothing(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=9000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "6.21MB, and the disk of out has 9.00kB" in run(*GENERATE, status=1).stderr


@pytest.mark.parametrize("data", [[], ["--data", "data/synthetic"]])
def test_training_on_an_unfinished_data_set_says_to_resume_it(data):
    Path("data/synthetic/.scenetext-unfinished/chunks").mkdir(parents=True)
    assert "with --resume" in run("train", *data, status=1).stderr


def run_on_a_filling_disk(*arguments):
    """Writes fail once a file reaches 100 kB."""
    import resource

    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert "make room" in result.stderr


@pytest.mark.parametrize("form", ["arrays", "images", "lmdb"])
def test_generation_that_cannot_write_keeps_the_old_output(form):
    run(*GENERATE, "--format", form, "--count", 10)
    before = published("out")
    run_on_a_filling_disk(*GENERATE, "--format", form, "--count", 2000, "--force")
    assert published("out") == before


def test_training_that_cannot_write_keeps_the_old_model(digit_data, digit_model):
    shutil.copytree(digit_model, "model")
    run_on_a_filling_disk("train", "--data", digit_data, "--minutes=0.0001", *TINY, "--force")
    assert published("model") == published(digit_model)


@pytest.mark.usefixtures("unconverted")
def test_killed_training_resumes_to_the_weights_of_an_unbroken_run(digit_data):
    command = [
        "train",
        "--data",
        str(digit_data),
        "--set=train.passes=2",
        "--set=train.minutes=0",
        *TINY,
    ]
    process = start([sys.executable, "-c", EAGER, *command], "model/.*/.checkpoint.npz")
    process.kill()
    process.communicate()
    assert "unfinished run" in run("predict", "x.png", "--model", "model", status=1).stderr
    assert "--resume" in run(*command, status=1).stderr
    assert "train.seed was 0" in run(*command, "--resume", "--set=train.seed=1", status=1).stderr
    assert "Resuming after" in run(*command, "--resume").stderr
    run(*command, "--out", "whole")
    resumed, whole = (json.loads(Path(f, "model.json").read_text()) for f in ("model", "whole"))
    for key in ("samples", "loss", "validation_loss"):
        assert [e[key] for e in resumed["history"]] == pytest.approx(
            [e[key] for e in whole["history"]], abs=1e-4
        )
