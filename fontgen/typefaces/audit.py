"""Which characters each face can truthfully draw. Cached, and safe from fonts that crash."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from scenetext.core.console import progress
from scenetext.core.parallel import cores, isolated_map
from scenetext.core.storage import atomic, cache_folder, digest, stamp
from scenetext.fontgen.typefaces.sources import FontFile
from scenetext.fontgen.typefaces.verdict import Verdict

VERSION = 3
SECONDS_PER_FILE = 20


def audit(
    files: Sequence[FontFile], alphabet: str, trusted: Iterable[FontFile] = ()
) -> list[Verdict]:
    """A verdict for each face, and for each file that has none."""
    trusted_paths = {file.path for file in trusted}
    first_seen: dict[str, Verdict] = {}
    verdicts = []
    # Trusted files go first, so that they are never the ones dropped as duplicates.
    paths = sorted((file.path for file in files), key=lambda path: path not in trusted_paths)
    for path, found in zip(paths, _examine_all(paths, alphabet), strict=True):
        for verdict in found:
            if path in trusted_paths:
                verdict = verdict.on_trust(alphabet)
            if verdict.usable:
                first = first_seen.setdefault(verdict.fingerprint, verdict)
                if first is not verdict:
                    problem = f"duplicate: the same glyphs as {first.name} in {first.path}"
                    verdict = Verdict(verdict.path, verdict.face, problem=problem)
            verdicts.append(verdict)
    return verdicts


def _examine_all(paths: list[Path], alphabet: str) -> list[list[Verdict]]:
    cache_file = cache_folder("audits") / f"{digest(VERSION, alphabet)}.msgpack"
    cache: dict[str, tuple[str, list[Verdict]]] = {}
    if cache_file.exists():
        schema = dict[str, tuple[str, list[Verdict]]]
        cache = msgspec.msgpack.decode(cache_file.read_bytes(), type=schema)
    fresh = [path for path in paths if str(path) not in cache or cache[str(path)][0] != stamp(path)]
    if fresh:
        from scenetext.fontgen.typefaces.examine import Examiner

        timeout = SECONDS_PER_FILE * (1 + len(alphabet) / 500)
        results = isolated_map(Examiner(alphabet), fresh, min(cores(), len(fresh)), timeout)
        with progress("Auditing fonts", len(fresh)) as report:
            for done, (path, found) in enumerate(zip(fresh, results, strict=True)):
                failure = Verdict(str(path), problem="crashed or hung the rasteriser")
                # A busy machine fails a sound font too, so no file has the stamp of a failure.
                cache[str(path)] = (stamp(path), found) if found else ("failed", [failure])
                report(done)
        with atomic(cache_file) as scratch:
            scratch.write_bytes(msgspec.msgpack.encode(cache))
    return [cache[str(path)][1] for path in paths]
