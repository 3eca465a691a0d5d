"""Results on standard output, for people or as JSON."""

import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Any

from scenetext.core.console import log, print_json, printable, tally
from scenetext.recognizer.decoding.answers import Prediction

if TYPE_CHECKING:
    from scenetext.recognizer.evaluation.scenes import SceneScore
    from scenetext.recognizer.evaluation.score import Score
    from scenetext.recognizer.scanning.scanner import Scan
    from scenetext.recognizer.training.run import Trained


def print_predictions(predictions: Iterable[Prediction], as_json: bool) -> int:
    """Print each as it arrives, and return how many failed."""
    failures = 0
    for each in predictions:
        if each.error:
            failures += 1
            log.error("Cannot read %s: %s.", printable(each.path or ""), each.error)
        place: dict[str, Any] = {"path": each.path}
        place |= {name: part for name in ("page", "box") if (part := getattr(each, name))}
        if as_json and each.error:
            print_json(place | {"error": each.error})
        elif as_json:
            place |= {"text": each.text, "confidence": each.confidence}
            print_json(place | {"alternatives": list(map(vars, each.alternatives))})
        elif not each.error:
            name = f"{each.path}" + f"#{each.page}" * bool(each.page)
            name += f"@{','.join(map(str, each.box))}" if each.box else ""
            others = " ".join(f"{a.text} {a.confidence:.2f}" for a in each.alternatives)
            cells = [name, each.text, f"{each.confidence:.2f}", f"({others})"]
            sys.stdout.write("\t".join(map(printable, cells)) + "\n")
    return failures


def print_scans(scans: Iterable[Scan], as_json: bool, with_names: bool) -> int:
    """Print each as it arrives, and return how many failed."""
    failures = 0
    for each in scans:
        place: dict[str, Any] = {"path": each.path} | ({"page": each.page} if each.page else {})
        if each.error:
            failures += 1
            log.error("Cannot read %s: %s.", printable(each.path or ""), each.error)
        if as_json:
            words = [{k: v for k, v in vars(word).items() if k != "crop"} for word in each.words]
            print_json(
                place
                | ({"error": each.error} if each.error else {"text": each.text, "words": words})
            )
        elif not each.error:
            name = [f"{each.path}" + f"#{each.page}" * bool(each.page)] * bool(
                with_names or each.page
            )
            for line in each.text.splitlines() or [""] * len(name):
                sys.stdout.write("\t".join(map(printable, [*name, line])) + "\n")
    return failures


def print_score(score: Score | SceneScore, as_json: bool) -> None:
    for failure in score.unreadable:
        log.error("Cannot read %s.", printable(failure))
    if as_json:
        print_json(score.summary())
        return
    from scenetext.recognizer.evaluation.score import Score

    lines = _crop_figures(score) if isinstance(score, Score) else _scene_figures(score)
    lines["Unreadable"] = f"{len(score.unreadable):,}" * bool(score.unreadable)
    for name, text in lines.items():
        if text:
            print(f"{name:<13}{printable(text)}")


def _scene_figures(score: SceneScore) -> dict[str, str]:
    lines = {
        "Model": score.model,
        "Detector": score.detector,
        "Data set": score.dataset,
        "Note": score.note,
    }
    lines["Scored"] = f"{len(score.outcomes):,} scenes"
    for name, each in (("End to end", score.words), ("Detection", score.regions)):
        lines[name] = (
            f"F {each.f_score:.1%}, precision {each.precision:.1%}, recall {each.recall:.1%}  "
            f"({each.found:,} found, {len(each.missed):,} missed, {len(each.false):,} false)"
        )
    return lines


def _crop_figures(score: Score) -> dict[str, str]:
    count = len(score.outcomes)
    lines = {"Model": score.model, "Data set": score.dataset, "Note": score.note}
    lines["Scored"] = f"{count:,} crops"
    exact = "Exact" if score.task.separator else f"{score.classes} classes"
    for name, share in ((exact, score.accuracy), ("Caseless", score.accuracy_caseless)):
        interval = "95% interval {:.1%} to {:.1%}".format(*score.interval(share))
        lines[name] = f"{share:.1%}  ({round(share * count):,} right; {interval})"
    if score.task.separator:
        lines["Characters"] = f"{score.character_error_rate:.1%} error rate"
    lines["Calibration"] = f"confidence is off by {score.calibration_error:.1%} on average"
    if score.outside:
        outside = f"{score.outside.total():,} outside the alphabet: {tally(score.outside)}"
        lines["Skipped" if score.skips_outside else "Wrong"] = outside
    pairs = score.confusions().most_common(10)
    lines["Confusions"] = ", ".join(f"{label} as {answer} × {n}" for (label, answer), n in pairs)
    return lines


def print_trained(trained: Trained, out: Path) -> None:
    record = trained.record
    if folds := trained.fold_accuracies:
        each = ", ".join(f"{accuracy:.1%}" for accuracy in folds)
        print(f"Cross-validated accuracy: {mean(folds):.1%} ({each})")
    change = f"{trained.accuracy:.1%}"
    if (
        trained.accuracy_before is not None and record.scenes
    ):  # a mean F, which has no such interval
        change = f"{trained.accuracy_before:.1%} before, {change} after"
    elif trained.accuracy_before is not None:
        from scenetext.recognizer.evaluation.score import interval

        before, after = (
            "{:.1%} ({:.1%} to {:.1%})".format(share, *interval(share, trained.validated or 1))
            for share in (trained.accuracy_before, trained.accuracy)
        )
        change = f"{before} before, {after} after, with 95% intervals"
    print(f"Accuracy on {record.validated_on}: {change}")
    if trained.objection:
        print(f"Wrote {out} as a copy of the model that it started from, as {trained.objection}.")
        return
    last = record.history[-1]
    print(f"Wrote {out}, trained on {last.samples:,} samples in {last.seconds:.0f} s.")
    # Generated lines are so hard that a good reader gets half of them wholly right.
    if trained.accuracy < (0.25 if record.words else 0.5):
        log.warning("That is too poor to use. Train for more --minutes, or check the labels.")
