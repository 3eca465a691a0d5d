"""The `scenetext` command: options in, one library call, output.

Each command imports what it needs, so that `--help` and `predict` start at once.
"""

import io
import logging
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from scenetext.core.console import log
from scenetext.core.errors import ScenetextError, UsageError, describe, not_installed

type Command = Callable[..., None]
PATH = click.Path(path_type=Path)


class Numbers(click.ParamType[tuple[int, ...]]):
    """Whole numbers in a form such as X,Y,W,H or I/N."""

    def __init__(self, form: str, separator: str, holds: Callable[..., bool]) -> None:
        self.name, self.separator, self.holds = form, separator, holds

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, ...]:
        try:
            numbers = tuple(map(int, value.split(self.separator)))
            if self.holds(*numbers):
                return numbers
        except ValueError, TypeError:
            pass
        self.fail(f"expected {self.name} in range, as whole numbers; got {value!r}.")


BOX = Numbers("X,Y,W,H", ",", lambda x, y, w, h: min(x, y) >= 0 and min(w, h) > 0)
SHARD = Numbers("I/N", "/", lambda i, n: 1 <= i <= n)


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def file_option(name: str, help: str, *suffixes: str) -> Callable[[Command], Command]:
    """For an output that is replaced: a slip must not name a photograph or a font."""

    def check(ctx: Any, param: Any, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"expected a name that ends in {suffixes[0]}; got {path}.")
        return path

    return click.option(name, type=PATH, callback=check, metavar=f"FILE{suffixes[0]}", help=help)


def out_option(default: str) -> Callable[[Command], Command]:
    return options(
        click.option("--out", type=PATH, default=default, show_default=True, help="Output folder."),
        click.option("--force", is_flag=True, help="Replace what scenetext wrote there before."),
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
resume_option = click.option("--resume", is_flag=True, help="Continue an interrupted run.")
allow_option = click.option("--allow", metavar="TEXT", help="Answer only with these characters.")
model_option = click.option(
    "--model",
    metavar="DIR|NAME",
    help="A folder, pretrained, pretrained:displays or pretrained:plates. "
    "[default: ./model if there is one, else pretrained]",
)
detector_option = click.option("--detector", metavar="DIR|NAME", help="[default: the model's]")
paths_argument = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
line_options = options(
    click.option("--lexicon", type=PATH, metavar="FILE", help="Answer only with these words."),
    click.option("--pattern", metavar="REGEX", help="Answer only with text of this form."),
    click.option(
        "--prior",
        metavar="FILE|none",
        help="Settle doubts towards these words, or none. [default: the model's]",
    ),
)
crop_options = options(
    paths_argument,
    model_option,
    allow_option,
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        help="Leave more doubtful crops unanswered.",
    ),
    click.option("--box", "boxes", type=BOX, multiple=True, help="Cut this crop. Repeatable."),
    file_option("--labels", "Write the answers as a label file.", ".tsv", ".txt", ".csv"),
    click.option("--force", is_flag=True, help="Replace that file."),
    json_option,
)
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change any recipe setting."
)
alphabet_options = options(
    click.option(
        "--charset",
        metavar="NAME",
        help="digits, upper, lower, upper-digits, alnum (the default), ascii, czech, latin-ext, "
        "european, cyrillic or greek.",
    ),
    click.option("--chars", metavar="TEXT", help="Any other alphabet, every character listed."),
    click.option("--language", multiple=True, metavar="CODE", help="Such as ar or hi. Repeatable."),
    click.option("--trust", multiple=True, metavar="PATH", help="Use a font despite the audit."),
)
recipe_options = options(
    click.option("--recipe", metavar="NAME|FILE", help="Settings, which other options override."),
    click.option("--count", type=click.IntRange(1), help="Samples to generate."),
    click.option("--seed", type=click.IntRange(0), help="[default: 0]"),
    click.option("--fonts", multiple=True, metavar="PATH|default|system", help="Repeatable."),
    alphabet_options,
    click.option("--words", is_flag=True, default=None, help="Words, not single characters."),
    click.option("--scenes", is_flag=True, default=None, help="Whole pictures, for a detector."),
    click.option("--wordlist", metavar="FILE", help="Draw these words, one on each line."),
    click.option("--pattern", metavar="REGEX", help="Draw strings of this form."),
    click.option("--backgrounds", metavar="DIR", help="Draw on these photographs."),
    click.option("--normalize", type=click.Choice(["aspect", "stretch", "moment", "none"])),
    click.option("--binarize", is_flag=True, default=None, help="Threshold the samples."),
    click.option("--height", type=click.IntRange(8, 1024), help="In pixels. [default: 32]"),
    click.option("--workers", type=click.IntRange(1), help="Generator processes."),
    set_option,
)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Show a user's mistake as one message, without a traceback."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe may not carry every alphabet
            sys.stdout.reconfigure(errors="backslashreplace")
        if threading.current_thread() is threading.main_thread():  # unwind, as for Ctrl-C
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        handler = logging.StreamHandler(sys.stderr)
        log.handlers, log.propagate = [handler], False
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error)) from None
        except ScenetextError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(f"{describe(error)}.") from None
        except ModuleNotFoundError as error:
            raise click.ClickException(str(not_installed(error.name))) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Try smaller settings.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scenetext")
def main() -> None:
    """Turn fonts into a recogniser for text in photographs."""


@main.command()
@out_option("quickstart")
@set_option
@json_option
def quickstart(out: Path, force: bool, settings: tuple[str, ...], as_json: bool) -> None:
    """Generate, train and evaluate a small model, in about two minutes."""
    from scenetext.recognizer import printing
    from scenetext.recognizer.training.options import parse_settings
    from scenetext.recognizer.training.quickstart import quickstart

    printing.print_score(quickstart(out, force, parse_settings(settings)), as_json)


@main.command()
@click.argument("paths", nargs=-1, metavar="[PATH|default|system]...")
@alphabet_options
@file_option("--sheet", "Draw a specimen of every face.", ".png")
@json_option
def fonts(paths: tuple[str, ...], sheet: Path | None, as_json: bool, **given: Any) -> None:
    """Show which characters each font can truthfully draw."""
    from scenetext.fontgen.typefaces.coverage import audit_fonts
    from scenetext.fontgen.typefaces.listing import draw_specimens, print_verdicts
    from scenetext.recognizer.training.options import generation_from

    settings = generation_from("arrays", fonts=paths, **given)
    _, verdicts = audit_fonts(settings)
    print_verdicts(verdicts, settings.alphabet, as_json)
    if sheet:
        draw_specimens(verdicts, settings.alphabet, sheet)


@main.command("gen-fonts")
@out_option("data/synthetic")
@recipe_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["arrays", "images", "lmdb"]),
    default="arrays",
    help="arrays (the default) for `train`; images or lmdb for other tools.",
)
@click.option("--shard", type=SHARD, default="1/1", help="Write only this part of the run.")
@resume_option
def gen_fonts(
    out: Path, force: bool, form: Any, workers: int | None, shard: Any, resume: bool, **given: Any
) -> None:
    """Render labelled characters, words or scenes that look like photographs."""
    from scenetext.fontgen.formats.write import write_dataset
    from scenetext.recognizer.training.options import generation_from

    settings = generation_from(form, **given)
    manifest = write_dataset(settings, out, form, workers, shard, force, resume)
    families = len(manifest.fonts.families)
    click.echo(f"Wrote {manifest.samples:,} samples to {out}. Font families: {families}.")


@main.command()
@click.option("--data", multiple=True, metavar="DIR|NAME", help="[default: data/synthetic]")
@click.option(
    "--unlabelled", multiple=True, metavar="DIR", help="Crops for --init to label itself."
)
@click.option("--lexicon", metavar="FILE", help="All that those may say.")
@click.option("--stream", is_flag=True, default=None, help="Train straight from the generator.")
@click.option("--init", metavar="DIR|NAME", help="Fine-tune this model.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Time budget.")
@click.option("--device", type=click.Choice(["auto", "cpu", "gpu"]), help="[default: auto]")
@out_option("model")
@resume_option
@recipe_options
def train(out: Path, force: bool, resume: bool, workers: int | None, **given: Any) -> None:
    """Train a network, and write a model folder."""
    from scenetext.core.storage import package_folder

    package_folder("keras")  # an install for reading only is told so before all else

    from scenetext.recognizer import printing
    from scenetext.recognizer.training.options import training_recipe_from
    from scenetext.recognizer.training.run import train

    printing.print_trained(train(training_recipe_from(**given), out, force, resume, workers), out)


@main.command("eval")
@click.option(
    "--dataset",
    required=True,
    metavar="NAME|DIR",
    help="icdar2003, icdar2003-words, icdar2011, iiit5k, chars74k, mnist, or a labelled folder.",
)
@click.option("--root", type=PATH, help="Where the named data set is.")
@click.option("--split", type=click.Choice(["train", "test"]), help="[default: test]")
@click.option("--words", is_flag=True, help="Score whole words.")
@click.option("--scenes", is_flag=True, help="Score what `scan` finds in whole pictures.")
@model_option
@detector_option
@allow_option
@line_options
@click.option("--classes", type=click.Choice([62, 51, 36]), default=62, help="Merge look-alikes.")
@file_option("--report", "Write a page about the mistakes.", ".html", ".htm")
@json_option
def evaluate(report: Path | None, as_json: bool, **given: Any) -> None:
    """Score a model on labelled crops or scenes."""
    from scenetext.recognizer import printing
    from scenetext.recognizer.evaluation.choice import score_dataset

    score = score_dataset(**given)
    printing.print_score(score, as_json)
    if report:
        from scenetext.recognizer.evaluation.report import write_report

        write_report(score, report)
    sys.exit(1 if score.unreadable else 0)


@main.command()
@paths_argument
@model_option
@detector_option
@allow_option
@line_options
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), help="Leave out more doubtful words."
)
@click.option("--draw", type=PATH, metavar="DIR", help="Write each picture with what was found.")
@click.option("--crops", type=PATH, metavar="DIR", help="Write each word, with a label file.")
@click.option("--force", is_flag=True, help="Replace what scenetext wrote there before.")
@json_option
def scan(
    paths: list[str],
    model: str | None,
    detector: str | None,
    draw: Path | None,
    crops: Path | None,
    force: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Find and read the text in photographs. A PATH is an image, a folder, or - for input.

    With --pattern or --lexicon, find only what fits, the likeliest first.
    """
    from scenetext.recognizer import printing
    from scenetext.recognizer.scanning.outputs import scan_files
    from scenetext.recognizer.scanning.scanner import choose_scanner

    scans = scan_files(choose_scanner(model, detector).reader(**how), paths, draw, crops, force)
    with closing(scans):
        with_names = len(paths) > 1 or Path(paths[0]).is_dir()
        sys.exit(1 if printing.print_scans(scans, as_json, with_names) else 0)


@main.command()
@crop_options
def predict(**given: Any) -> None:
    """Read one character from each crop. A PATH is an image, a folder, or - for input."""
    answer("characters", **given)


@main.command()
@crop_options
@line_options
def read(**given: Any) -> None:
    """Read a word or short line from each crop. A PATH is an image, a folder, or - for input."""
    answer("words", **given)


def answer(
    task: str,
    paths: list[str],
    model: str | None,
    labels: Path | None,
    force: bool,
    as_json: bool,
    **how: Any,
) -> None:
    from scenetext.recognizer import printing
    from scenetext.recognizer.reading.model import choose_model
    from scenetext.recognizer.tasks import TASKS

    if labels and (how["boxes"] or "-" in paths):
        raise UsageError("A label file names whole files. Leave out --box and -, or --labels.")
    minimum = how.pop("min_confidence")
    chosen = choose_model(model, TASKS[task])
    predictions = chosen.predict_many(paths, min_confidence=minimum or 0, **how)
    if labels:
        from scenetext.recognizer.datasets.answered import with_label_file

        predictions = with_label_file(predictions, labels, minimum, force)
    sys.exit(1 if printing.print_predictions(predictions, as_json) else 0)


@main.command()
@click.argument("folder", type=PATH)
@model_option
@allow_option
@line_options
@file_option("--out", "The page. [default: label.html]", ".html", ".htm")
def label(folder: Path, model: str | None, out: Path | None, **how: Any) -> None:
    """Write a page on which to label a folder of crops, from the keyboard."""
    from scenetext.recognizer.evaluation.labelling import write_labelling_page
    from scenetext.recognizer.reading.model import choose_reader

    page = out or Path("label.html")
    sys.exit(1 if write_labelling_page(folder, choose_reader(model), page, **how) else 0)


@main.command()
@model_option
@click.option("--words", is_flag=True, help="The word model.")
@click.option("--scenes", is_flag=True, help="The detector.")
@click.option("--format", "form", type=click.Choice(["onnx", "litert"]), required=True)
@click.option("--out", type=PATH, required=True, metavar="FILE")
@click.option("--force", is_flag=True, help="Replace the file.")
def export(model: str | None, words: bool, scenes: bool, form: Any, out: Path, force: bool) -> None:
    """Write a model as one file, to run without scenetext."""
    from scenetext.recognizer.export import export, model_to_export

    export(model_to_export(model, words, scenes), form, out, force)
    click.echo(f"Wrote {out}.")


@main.command()
@click.argument("names", nargs=-1, metavar="[EXPERIMENT]...")
@click.option("--list", "only_list", is_flag=True, help="List the experiments.")
@click.option("--out", type=PATH, default="experiments", show_default=True, help="Output folder.")
@set_option
@json_option
def reproduce(
    names: tuple[str, ...], only_list: bool, out: Path, settings: tuple[str, ...], as_json: bool
) -> None:
    """Rerun the experiments of the published method. Finished ones are not run again."""
    from scenetext.recognizer.classic import experiments, table
    from scenetext.recognizer.training.options import parse_settings

    chosen = experiments.select(names)
    if only_list:
        table.print_experiments(chosen, as_json)
    else:
        table.print_results(experiments.reproduce(chosen, out, parse_settings(settings)), as_json)


if __name__ == "__main__":
    main()
