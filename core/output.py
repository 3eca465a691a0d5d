"""An output folder: claimed by one run, filled out of sight, then published."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from scenetext.core.errors import ScenetextError, describe
from scenetext.core.settings import flat
from scenetext.core.storage import digest, is_hidden, remove, write_json

LOCK = ".scenetext-lock"
UNFINISHED = ".scenetext-unfinished"
SETTINGS = ".settings.json"
PUBLISHING = ".publishing"  # the old files are gone, and some new ones may have moved in
SEAL = ".scenetext-seal-"
INVENTORY = ".scenetext-files"


@contextmanager
def output_folder(
    folder: Path,
    names: list[str],
    settings: object,
    force: bool = False,
    resume: bool = False,
    size: int = 0,
) -> Iterator[Path]:
    """Yield a staging folder whose files move into `folder` if the block succeeds.

    `names` are the entries that the block may write, about `size` bytes in all. Readers know
    finished output by the first, which leaves first and arrives last. If the block fails, what it
    staged stays for a later run with `resume` and the same `settings`.
    """
    if folder.exists() and not folder.is_dir():
        raise ScenetextError(f"{folder} is a file. Give a folder for the output.")
    for name in (LOCK, UNFINISHED, INVENTORY):
        if (folder / name).is_symlink():
            raise ScenetextError(f"{folder / name} is a link, which is not ours. Remove it.")
    import filelock  # not needed for reading

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / LOCK, blocking=False).acquire()
    except filelock.Timeout:
        raise ScenetextError(f"Another run is writing to {folder}. Choose another --out.") from None
    staging = folder / UNFINISHED
    with lock:
        if resume:
            _check_resumable(folder, settings)
        _check_replaceable(folder, names, force or resume)
        if not resume:
            remove(staging)
            _check_room(folder, size)
            write_json(staging / SETTINGS, settings)
        try:
            yield staging
        except BrokenPipeError:
            raise
        except OSError as error:
            raise ScenetextError(
                f"Could not finish {folder}: {describe(error)}. If the disk is full, make room. "
                "Then repeat the command with --resume."
            ) from None
        if not (staging / PUBLISHING).exists():
            _withdraw(folder)
            (staging / PUBLISHING).touch()
        _publish(staging, folder, names[0])
        remove(staging)


class NewFiles:
    """Files whose names are not known beforehand. None takes another's name, or a user's."""

    def __init__(self, folder: Path, staging: Path, index: str) -> None:
        self._folder, self._staging, self._index = folder, staging, index
        self.earlier = {folder.resolve() / name for name in _inventory(folder)}
        self._taken: set[str] = set()
        self.append("")

    def write(self, stem: str, suffix: str, content: bytes) -> str:
        """Returns the name that it got: one that a label file can hold, on any system."""
        stem = re.sub(r"[^\w/ ()+-]", "_", stem).encode()[:200].decode(errors="ignore")
        for number in count(1):
            name = stem + f"-{number}" * (number > 1) + suffix
            path = self._folder.resolve() / name
            if name.casefold() not in self._taken and (path in self.earlier or not path.exists()):
                break
        self._taken.add(name.casefold())
        (self._staging / name).parent.mkdir(exist_ok=True)
        (self._staging / name).write_bytes(content)
        return name

    def append(self, text: str) -> None:
        """To the index."""
        with (self._staging / self._index).open("a", encoding="utf-8") as file:
            file.write(text)


@contextmanager
def new_files(folder: Path, force: bool, index: str = ".scenetext-done") -> Iterator[NewFiles]:
    """An output folder that cannot be resumed, so an interrupted run leaves nothing.

    An `index` that was edited since is somebody's work, and is never replaced.
    """
    if force and (folder / index).is_file() and not (folder / _seal(folder / index)).exists():
        raise ScenetextError(
            f"{folder / index} is not as scenetext wrote it, so it is not replaced. Move it, or "
            "choose another folder."
        )
    with output_folder(folder, [index], {}, force) as staging:
        try:
            yield NewFiles(folder, staging, index)
        except BaseException as error:
            remove(staging)
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                raise ScenetextError(f"Could not write {folder}: {describe(error)}.") from None
            raise
    for old in folder.glob(f"{SEAL}*"):
        old.unlink()
    (folder / _seal(folder / index)).touch()


def _seal(index: Path) -> str:
    return SEAL + digest(index.read_bytes())


def require_unused(folder: Path, force: bool) -> None:
    """Also called before slow preparations, so that the refusal comes at once."""
    if force or not folder.is_dir():
        return
    if any(entry.name != SETTINGS for entry in folder.glob(f"{UNFINISHED}/*")):
        raise ScenetextError(
            f"{folder} holds an unfinished run. Continue it with --resume, or discard it "
            "with --force."
        )
    if any(not is_hidden(entry.name) for entry in folder.iterdir()):
        raise ScenetextError(
            f"{folder} is not empty. Choose another folder, or add --force to replace what "
            "scenetext wrote there."
        )


def refuse_unfinished(folder: Path) -> None:
    """For a folder that lacks what was looked for in it."""
    if (folder / UNFINISHED).is_dir():
        raise ScenetextError(
            f"{folder} holds an unfinished run. Repeat the command that wrote it, with --resume."
        )


def _check_room(folder: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        from tqdm import tqdm

        needed, left = (tqdm.format_sizeof(each, "B") for each in (size, free))
        raise ScenetextError(
            f"The output needs about {needed}, and the disk of {folder} has "
            f"{left} free. Lower --count, or use `train --stream`."
        )


def _check_resumable(folder: Path, settings: object) -> None:
    record = folder / UNFINISHED / SETTINGS
    if not record.exists():
        raise ScenetextError(f"{folder} holds no unfinished run. Leave out --resume.")
    before = flat(msgspec.json.decode(record.read_bytes()))
    now = flat(msgspec.json.decode(msgspec.json.encode(settings)))
    for key in before | now:
        if before.get(key) != now.get(key):
            raise ScenetextError(
                f"Cannot resume: {key} was {before.get(key)!r} and is now {now.get(key)!r}. "
                "Repeat the first command, with --resume added."
            )


def _check_replaceable(folder: Path, names: list[str], force: bool) -> None:
    require_unused(folder, force)
    ours = {name.partition("/")[0] for name in _inventory(folder)}
    if foreign := [name for name in names if (folder / name).exists() and name not in ours]:
        raise ScenetextError(
            f"{folder / foreign[0]} was not written by scenetext, so it is not replaced. "
            "Move it, or choose another --out."
        )


def _inventory(folder: Path) -> Iterator[str]:
    """The files that the last run wrote, as relative paths, its marker first."""
    with suppress(FileNotFoundError), (folder / INVENTORY).open(encoding="utf-8") as lines:
        yield from (line.rstrip("\n") for line in lines)


def _withdraw(folder: Path) -> None:
    root = folder.resolve()
    parents: dict[Path, bool] = {}
    for name in _inventory(folder):
        path = folder / name
        if path.parent not in parents:  # an inventory from elsewhere must not reach outside
            parents[path.parent] = path.parent.resolve().is_relative_to(root)
        if parents[path.parent]:
            path.unlink(missing_ok=True)
    for parent in sorted(parents, reverse=True):
        if parents[parent] and parent != folder:
            with suppress(OSError):  # it holds a user's files too
                parent.rmdir()
    remove(folder / INVENTORY)


def _publish(staging: Path, folder: Path, marker: str) -> None:
    with (folder / INVENTORY).open("a", encoding="utf-8") as inventory:
        print(marker, file=inventory)
        for parent, folders, files in os.walk(staging):
            folders[:] = [name for name in folders if not is_hidden(name)]
            place = Path(parent).relative_to(staging)
            (folder / place).mkdir(exist_ok=True)
            names = [(place / file).as_posix() for file in files if not is_hidden(file)]
            names = [name for name in names if name != marker]
            inventory.writelines(f"{name}\n" for name in names)
            inventory.flush()  # listed before it arrives, so that a killed run leaves no strangers
            for name in names:
                (staging / name).replace(folder / name)
    (staging / marker).replace(folder / marker)
