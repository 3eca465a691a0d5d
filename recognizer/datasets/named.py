"""Finding a named data set: unpacked, in its archive, or at its public address."""

import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from scenetext.core.errors import ScenetextError
from scenetext.core.storage import (
    atomic,
    cache_folder,
    cache_root,
    digest,
    is_hidden,
    remove,
    stamp,
)
from scenetext.recognizer.datasets.crop import Dataset, Split
from scenetext.recognizer.datasets.download import Download, fetch

type Reader = Callable[[Path, Split | None], Dataset]

MAX_UNPACKED_BYTES = 10**10
MAX_UNPACKED_FILES = 500_000
_SEARCH_DEPTH = 4
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, RuntimeError)


class NotFoundError(ScenetextError):
    """A named data set is neither present nor reachable."""


@dataclass(frozen=True)
class Named:
    name: str
    find: Callable[[Path, Split], Path | None]  # what a reader needs, under a folder
    readers: dict[str, Reader]  # by task
    files: str  # what to get, for a message
    downloads: dict[Split, list[Download]] = field(default_factory=dict)
    verify: Callable[[Path, Split], None] = lambda found, split: None  # a download's content


def locate(named: Named, split: Split, root: Path | None) -> Path:
    if root:
        if found := _search(named, root.expanduser(), split):
            return found
        raise ScenetextError(f"No {split} split of {named.name} in {root}. It needs {named.files}.")

    cached = cache_root() / "datasets" / named.name
    data = os.environ.get("SCENETEXT_DATA")
    places = [Path(data).expanduser() / named.name, cached] if data else [cached]
    for place in places:
        if found := _search(named, place, split):
            return found

    downloads = named.downloads.get(split, [])
    try:
        return _download(named, split, downloads, cache_folder("datasets") / named.name)
    except (OSError, ScenetextError) as error:
        wanted = ", ".join(f"{each.url} (as {each.path})" for each in downloads) or named.files
        raise NotFoundError(
            f"The {split} split of {named.name} is not here, and could not be downloaded: {error}\n"
            f"Get {wanted}, and put that in {places[0]} or give its folder with --root."
        ) from None


def search(folder: Path, pattern: str) -> Iterator[Path]:
    """The matches in or a little below `folder`, shallowest first."""
    for depth in range(_SEARCH_DEPTH + 1):
        for path in sorted(folder.glob("*/" * depth + pattern)):
            if not any(map(is_hidden, path.relative_to(folder).parts)):
                yield path


def _search(named: Named, place: Path, split: Split) -> Path | None:
    if place.is_dir() and (found := named.find(place, split)):
        return found
    patterns = ("*.zip", "*.tgz", "*.tar.gz")
    archives = [place] if place.is_file() else [a for p in patterns for a in search(place, p)]
    expected = {Path(each.path).name for each in named.downloads.get(split, [])}
    archives.sort(key=lambda archive: archive.name not in expected)  # unpack no more than needed
    return next(filter(None, (named.find(_unpack(each), split) for each in archives)), None)


def _download(named: Named, split: Split, downloads: list[Download], folder: Path) -> Path:
    if not downloads:
        raise ScenetextError("it has no public address.")
    mirror = os.environ.get("SCENETEXT_MIRROR", "").rstrip("/")
    for download in downloads:
        url = f"{mirror}/{named.name}/{download.path}" if mirror else download.url
        fetch(url, folder / download.path, download.checksum)
    try:
        if not (found := _search(named, folder, split)):
            raise ScenetextError(f"the download lacks {named.files}.")
        named.verify(found, split)
    except ScenetextError:
        for download in downloads:
            remove(folder / download.path)
        raise
    return found


def _unpack(archive: Path) -> Path:
    """Into the cache, under its own and its folder's names, which may be all that names a split."""
    archive = archive.absolute()
    folder = cache_folder("unpacked") / digest(str(archive), stamp(archive))
    with filelock.FileLock(folder.parent / ".lock"):
        if not folder.exists():
            try:
                with atomic(folder) as scratch:
                    _extract(archive, scratch / f"{archive.parent.name}-{archive.stem}".lstrip("."))
            except _DAMAGED as error:
                cause = str(error).splitlines()[0].rstrip(":")
                raise ScenetextError(
                    f"{archive} is damaged or locked ({cause}). Get it again."
                ) from None
    return folder


def _extract(archive: Path, folder: Path) -> None:
    files = size = 0

    def admit(member_size: int) -> None:
        nonlocal files, size
        files, size = files + 1, size + member_size
        if files > MAX_UNPACKED_FILES or size > MAX_UNPACKED_BYTES:
            raise ScenetextError(
                f"{archive} unpacks to over {MAX_UNPACKED_FILES:,} files or "
                f"{MAX_UNPACKED_BYTES / 1e9:g} GB. If you trust it, unpack it yourself."
            )

    folder.mkdir(parents=True)
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                admit(entry.file_size)
            zipped.extractall(folder)  # drops `..` and absolute parts
    else:
        with tarfile.open(archive) as tarred:
            for member in tarred:
                admit(member.size)
                path = folder / member.name
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise tarfile.TarError(f"{member.name} lies outside it")
                if member.isfile() and (content := tarred.extractfile(member)):  # so never a link
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("wb") as file:
                        shutil.copyfileobj(content, file)
