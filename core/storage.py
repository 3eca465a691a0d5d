"""Files and folders that appear whole or not at all."""

import atexit
import hashlib
import importlib.util
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec
import platformdirs

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, not_installed


def cache_root() -> Path:
    return Path(os.environ.get("SCENETEXT_CACHE") or platformdirs.user_cache_dir("scenetext"))


def cache_folder(name: str) -> Path:
    """A folder to write in: under the cache or, if that is read-only, for this run alone."""
    folder = cache_root() / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = _passing_cache(cache_root()) / name
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _passing_cache(instead_of: Path) -> Path:
    log.warning("Cannot write to %s. To keep work between runs, set SCENETEXT_CACHE.", instead_of)
    folder = tempfile.mkdtemp(prefix="scenetext-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def package_folder(name: str) -> Path:
    """Where a package is installed, without importing it."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise not_installed(name)
    return Path(spec.origin).parent


def digest(*parts: object) -> str:
    """A short, stable name for a combination of values."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:20]


def stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:  # a broken link
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or folder, that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        remove(scratch)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


class _Versioned(msgspec.Struct):
    format_version: int


def read_versioned[Stored](
    path: Path, schema: type[Stored], newest: int, upgrade: Callable[[Stored], Stored]
) -> Stored:
    """Read a manifest or description, refusing one that a later release wrote."""
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > newest:
            raise ScenetextError(
                f"{path} has format version {version}, and this release reads up to {newest}. "
                "Upgrade scenetext."
            )
        stored = msgspec.json.decode(content, type=schema)
        return upgrade(stored) if version < newest else stored
    except msgspec.DecodeError as error:
        raise ScenetextError(f"{path} is damaged: {error}. Restore it or make it anew.") from None


def walk(folder: Path, suffixes: Iterable[str], loops: bool = False) -> Iterator[Path]:
    """The visible files under `folder` with one of `suffixes`, by name. Links are followed.

    A link to a folder already searched is passed over or, with `loops`, yielded.
    """
    endings = tuple(suffixes)
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            yield from [Path(parent)] * loops
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        base = Path(parent)
        for name in sorted(files):
            if name.lower().endswith(endings) and not is_hidden(name):
                yield base / name


def read_text(path: Path) -> str:
    """A user's file, with any line endings and byte-order marks, even where files were joined."""
    try:
        return path.read_text(encoding="utf-8").replace("\ufeff", "")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ScenetextError(
            f"{path}, line {line}: the encoding is not UTF-8. Save the file as UTF-8."
        ) from None


def is_hidden(name: str) -> bool:
    """Whether an operating system, and not the user, made this file or folder."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")
