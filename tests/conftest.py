import gc
import logging
import os

import pytest
from helpers import CHUNK, FOUR_FONTS, made_once

import scenetext  # also turns ONNX Runtime's telemetry off, before any test loads it
from scenetext.fontgen import settings
from scenetext.fontgen.typefaces import atlas, audit, sources
from scenetext.fontgen.typefaces.shapes import prepare_reference


def pytest_configure():
    """The tests already run on every core, and more threads would only wait for each other."""
    for name in ("TF_NUM_INTRAOP", "OMP_NUM", "OPENBLAS_NUM"):
        os.environ.setdefault(f"{name}_THREADS", "1")
    gc.set_threshold(50_000, 20, 100)  # TensorFlow's millions of objects make collections slow


def pytest_sessionstart(session):
    """Makes what every font audit needs, on all cores, before each worker would make it alone."""
    if "PYTEST_XDIST_WORKER" not in os.environ and session.config.getoption("numprocesses"):
        folder = session.config._tmp_path_factory.getbasetemp() / "cache"
        os.environ["SCENETEXT_CACHE"] = os.environ.get("SCENETEXT_TEST_CACHE", str(folder))
        for wanted in "Aé":
            prepare_reference(wanted)


def shared_folder(factory):
    """One for all the processes of this run."""
    own = factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def _no_outside_world(tmp_path_factory):
    """No test sees the user's cache or data, and every download goes to a closed local port."""
    os.environ.setdefault("SCENETEXT_TEST_CACHE", str(shared_folder(tmp_path_factory) / "cache"))
    os.environ["SCENETEXT_CACHE"] = os.environ["SCENETEXT_TEST_CACHE"]
    os.environ["SCENETEXT_MIRROR"] = "http://127.0.0.1:9"
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
    os.environ.pop("SCENETEXT_DATA", None)


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    """However few samples a test asks for, a whole chunk is drawn."""
    monkeypatch.setattr(settings, "CHUNK", CHUNK)
    monkeypatch.setattr(settings, "SCENE_CHUNK", 32)


@pytest.fixture(autouse=True)
def _fonts_open_here(request, monkeypatch):
    """Starting processes for them would take a second of most tests."""
    if not request.node.get_closest_marker("isolated"):
        for stage in (audit, atlas):
            monkeypatch.setattr(stage, "isolated_map", lambda job, items, *_: map(job, items))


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
    folder = shared_folder(tmp_path_factory) / "data"
    return made_once(
        folder,
        "gen-fonts",
        *FOUR_FONTS,
        "--charset",
        "digits",
        "--count",
        6000,
        "--set=generate.chunk=1500",
    )


@pytest.fixture(scope="session")
def digit_model(digit_data):
    folder = digit_data.with_name("model")
    return made_once(folder, "train", "--data", digit_data, "--set", "train.passes=2")


@pytest.fixture
def unconverted(monkeypatch):
    """Saves the seconds of deriving an ONNX file, for a test that never runs its model."""
    from scenetext.recognizer.engine import store

    monkeypatch.setattr(store, "derive_onnx", store.read_record)


@pytest.fixture
def short_catalogue(monkeypatch):
    """The whole one takes half a minute to audit and rasterise."""
    kept = ("pt_sans", "pt_serif", "titillium_web", "sanchez", "arvo")
    files = [
        f for f in sources.catalog_fonts() if f.path.parts[-3].removeprefix("fontpkg_") in kept
    ]
    monkeypatch.setattr(sources, "catalog_fonts", lambda alphabet: files)
