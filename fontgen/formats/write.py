"""`gen-fonts`: a generator's samples, written to a folder on every core."""

from functools import partial
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from scenetext.core.console import log, progress
from scenetext.core.errors import UsageError
from scenetext.core.output import output_folder, require_unused
from scenetext.core.parallel import cores, process_map
from scenetext.core.storage import write_json
from scenetext.fontgen.formats import chunks, database, pictures
from scenetext.fontgen.formats.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    VALIDATION,
    Format,
    Manifest,
)
from scenetext.fontgen.formats.sheet import SHEET, SHEET_SAMPLES, draw_sheet
from scenetext.fontgen.generator import CHUNK, Generator, for_other_tools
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
    count = settings.count or (
        settings.default_count if form == "arrays" else DEFAULT_PICTURE_COUNT
    )
    settings = replace(settings, count=count)
    writer = _FORMATS[form]
    require_unused(out, force or resume)
    generator = Generator(settings)

    size = count // shard[1] * writer.bytes_per_sample(settings.normalization)
    run = {
        "generate": settings,
        "format": form,
        "shard": shard,
        "fonts": generator.pool.atlas.folder.name,
    }
    with output_folder(
        out, [MANIFEST, SHEET, *writer.ENTRIES], run, force, resume, size
    ) as staging:
        starts = range((shard[0] - 1) * CHUNK, count, shard[1] * CHUNK)
        sizes = {start // CHUNK: min(CHUNK, count - start) for start in starts}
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


def _write_chunk(form: Format, generator: Generator, folder: Path, job: tuple[int, int]) -> None:
    _FORMATS[form].write_chunk(generator, folder, *job)


def _write_sheet(generator: Generator, form: Format, first: tuple[int, int], folder: Path) -> None:
    path = folder / SHEET
    number, shown = first[0], min(first[1], SHEET_SAMPLES)
    if form == "arrays":
        chunk = chunks.load(chunks.chunk_path(folder, number) if shown else folder / VALIDATION)[
            :shown
        ]
        draw_sheet(path, generator.pool, list(chunk.glyphs.pixels), chunk.labels.tolist())
    else:
        samples = generator.samples(number)[:shown]
        draw_sheet(path, generator.pool, [s.image for s in samples], [s.label for s in samples])
