import ast
import graphlib
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, labelled_folder, picture

from scenetext.fontgen.typefaces.sources import catalog


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "gen-fonts --count 9",
        "predict 7.png",
        "scan 7.png",
        "export --format onnx --out a.onnx",
        "eval --dataset mine --report r.html",
    ],
)
def test_only_training_imports_keras(command):
    picture("7").save("7.png")
    labelled_folder("mine", "7")
    blocked = (
        "sys.modules.update(dict.fromkeys(['keras', 'tensorflow', 'scenetext.recognizer.classic']))"
    )
    subprocess.run(
        [
            sys.executable,
            "-c",
            f"import sys; {blocked}; from scenetext import cli; cli.main()",
            *command.split(),
        ],
        check=True,
    )


def imports():
    """Each module of the source, with the modules that it imports at any depth of its code."""
    sources = [
        ROOT / "cli.py",
        *(p for n in ("core", "fontgen", "recognizer") for p in (ROOT / n).rglob("*.py")),
    ]
    trees = {
        ".".join(["scenetext", *p.relative_to(ROOT).with_suffix("").parts]): ast.parse(
            p.read_bytes()
        )
        for p in sources
    }
    found = {name: set() for name in trees}
    for name, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                found[name] |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                found[name] |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
    return found


@pytest.mark.parametrize(
    ("imported", "only_by"),
    [
        ("scenetext.fontgen", ["fontgen", "recognizer", "cli"]),
        ("scenetext.recognizer", ["recognizer", "cli"]),
        ("scenetext.recognizer.classic", ["recognizer.classic", "cli"]),
        ("keras", ["recognizer.engine"]),
        ("tensorflow", ["recognizer.engine"]),
    ],
)
def test_imports_run_one_way(imported, only_by):
    users = [name for name, used in imports().items() if any(u.startswith(imported) for u in used)]
    allowed = tuple(f"scenetext.{name}" for name in only_by)
    assert users and not [name for name in users if not name.startswith(allowed)]


def test_no_imports_run_in_a_circle():
    graphlib.TopologicalSorter(imports()).prepare()


def test_a_users_own_modules_cannot_stand_in_for_ours():
    for name in ("recognizer", "fontgen", "core", "cli", "fonts"):
        Path(f"{name}.py").write_text("raise SystemExit('mine')")
    program = "from scenetext import *; from scenetext import cli; load_model()"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_reading_group_is_part_of_the_whole_install():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert set(project["dependency-groups"]["reading"]) < set(project["project"]["dependencies"])


def test_every_package_is_installed():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "packages"
    ]
    assert {name.rpartition(".")[0] for name in imports()} <= set(packages)


def test_every_catalogue_font_is_pinned_exactly():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {each.partition("==")[0] for each in requirements if "fontpkg" in each} == set(catalog())


SPY = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":  # which never loads, so nothing can be sent
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Spy())
"""


IN_A_WORKER = (
    "import scenetext; from scenetext.core.parallel import process_map; "
    "print(*process_map(os.getenv, ['ORT_DISABLE_TELEMETRY'], 2))"
)


@pytest.mark.parametrize(
    ("program", "users", "seen"),
    [
        ("from scenetext import cli; cli.main(['predict', 'a.png'])", None, "1"),
        ("import scenetext; scenetext.load_model()", None, "1"),
        (IN_A_WORKER, None, "1"),
        ("import scenetext; scenetext.load_model()", "0", "0"),
    ],
)
def test_telemetry_is_off_before_onnx_runtime_loads(program, users, seen, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    if users:
        monkeypatch.setenv("ORT_DISABLE_TELEMETRY", users)
    assert subprocess.check_output([sys.executable, "-c", SPY + program], text=True) == f"{seen}\n"
