import logging
import os

import pytest
from helpers import FOUR_FONTS, run

import scenetext  # also turns ONNX Runtime's telemetry off, before any test loads it


@pytest.fixture(scope="session", autouse=True)
def _no_outside_world(tmp_path_factory):
    """No test sees the user's cache or data, and every download goes to a closed local port."""
    os.environ.setdefault("SCENETEXT_TEST_CACHE", str(tmp_path_factory.mktemp("cache")))
    os.environ["SCENETEXT_CACHE"] = os.environ["SCENETEXT_TEST_CACHE"]
    os.environ["SCENETEXT_MIRROR"] = "http://127.0.0.1:9"
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
    os.environ.pop("SCENETEXT_DATA", None)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    logging.getLogger("scenetext").handlers.clear()  # they point at a finished command's stream


@pytest.fixture(scope="session")
def characters():
    return scenetext.load_model()


@pytest.fixture(scope="session")
def words():
    return scenetext.load_model(words=True)


@pytest.fixture(scope="session")
def digit_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("digits") / "data"
    run("gen-fonts", *FOUR_FONTS, "--charset", "digits", "--count", 6000, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def digit_model(digit_data):
    folder = digit_data.with_name("model")
    run("train", "--data", digit_data, "--out", folder, "--set", "train.passes=2")
    return folder
