"""`gen-fonts`: a generator's samples, written to a folder on every core."""

from functools import partial
from pathlib import Path
from types import ModuleType

from msgspec import to_builtins
from msgspec.structs import replace

from scenetext.core.console import log, progress
from scenetext.core.errors import UsageError
from scenetext.core.output import output_folder, require_unused
from scenetext.core.parallel import cores, process_map
from scenetext.core.storage import write_json
from scenetext.fontgen.formats import chunks, database, photographs, pictures
from scenetext.fontgen.formats.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    SHEET,
    VALIDATION,
    Format,
    Manifest,
)
from scenetext.fontgen.formats.sheet import SHEET_SAMPLES, draw_scenes, draw_sheet
from scenetext.fontgen.generator import AnyGenerator, Generator, for_other_tools, generator_for
from scenetext.fontgen.privacy import change_paths, concealed
from scenetext.fontgen.settings import DEFAULT_PICTURE_COUNT, Generation

_FORMATS = {"arrays": chunks, "images": pictures, "lmdb": database}
_CHUNKS_PER_WORKER = 3  # fewer do not repay starting a process


def write_dataset(
    settings: Generation,
    out: Path,
    form: Format = "arrays",
    workers: int | None = None,
    shard: tuple[int, int] = (1, 1),
    force: bool = False,
    resume: bool = False,
) -> Manifest:
    """Shard (i, n) is every nth chunk of the whole run, from the ith."""
    if form != "arrays":
        settings = for_other_tools(settings)
    elif settings.normalization.method == "none":
        raise UsageError(
            "Arrays hold crops of one size. With --normalize none, add --format images."
        )
    if settings.scenes and form == "lmdb":
        raise UsageError("Scenes are written as arrays or as images, and not as lmdb.")
    usual = settings.default_count if form == "arrays" or settings.scenes else DEFAULT_PICTURE_COUNT
    settings = replace(settings, count=(count := settings.count or usual))
    writer, chunk = _writer(form, settings), settings.chunk
    require_unused(out, force or resume)
    generator = generator_for(settings)

    size = count // shard[1] * writer.bytes_per_sample(settings)
    run = {
        "generate": settings,
        "format": form,
        "shard": shard,
        "fonts": generator.pool.atlas.folder.name,
    }
    with output_folder(
        out, [MANIFEST, SHEET, *writer.ENTRIES], run, force, resume, size
    ) as staging:
        starts = range((shard[0] - 1) * chunk, count, shard[1] * chunk)
        sizes = {start // chunk: min(chunk, count - start) for start in starts}
        todo = [job for job in sizes.items() if not writer.chunk_path(staging, job[0]).exists()]
        workers = min(workers or min(cores(), len(todo) // _CHUNKS_PER_WORKER), len(todo)) or 1
        with progress("Generating", len(todo)) as report:
            jobs = process_map(partial(_write_chunk, form, generator, staging), todo, workers)
            for done, _ in enumerate(jobs, 1):
                report(done)
        writer.finish(generator, staging, list(sizes))
        _write_sheet(generator, form, next(iter(sizes.items()), (0, 0)), staging)
        fonts, samples = generator.pool.summary(), sum(sizes.values())
        recorded = to_builtins(change_paths(settings, concealed))
        manifest = Manifest(
            FORMAT_VERSION, form, settings.alphabet, samples, shard, list(sizes), recorded, fonts
        )
        write_json(staging / MANIFEST, manifest)
    log.info("%s shows the first samples.", out / SHEET)
    return manifest


def _writer(form: Format, settings: Generation) -> ModuleType:
    return photographs if settings.scenes and form == "images" else _FORMATS[form]


def _write_chunk(form: Format, generator: AnyGenerator, folder: Path, job: tuple[int, int]) -> None:
    _writer(form, generator.settings).write_chunk(generator, folder, *job)


def _write_sheet(
    generator: AnyGenerator, form: Format, first: tuple[int, int], folder: Path
) -> None:
    path = folder / SHEET
    number, shown = first[0], min(first[1], SHEET_SAMPLES)
    if not isinstance(generator, Generator):
        draw_scenes(path, generator.labelled(number)[:shown])
    elif form == "arrays":
        chunk = chunks.load(chunks.chunk_path(folder, number) if shown else folder / VALIDATION)[
            :shown
        ]
        draw_sheet(path, generator.pool, list(chunk.glyphs.pixels), chunk.labels.tolist())
    else:
        samples = generator.samples(number)[:shown]
        draw_sheet(path, generator.pool, [s.image for s in samples], [s.label for s in samples])
