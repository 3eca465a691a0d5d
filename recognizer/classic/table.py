"""What `reproduce` prints."""

from collections.abc import Iterable

import msgspec

from scenetext.core.console import print_json
from scenetext.recognizer.classic.experiments import CURVES, Experiment, Result


def print_experiments(experiments: Iterable[Experiment], as_json: bool) -> None:
    for each in experiments:
        if as_json:
            print_json(vars(each))
        else:
            print(f"{each.name:<24}{_percent(each.published_error)}  {each.summary}")


def print_results(results: Iterable[Result], as_json: bool) -> None:
    if as_json:
        for result in results:
            print_json(msgspec.to_builtins(result))
        return
    finished = list(results)  # one table, after all the progress messages
    print(f"{'Error, %':<24}{'published':>10}{'protocol':>10}{'plain':>10}  curves")
    for each in finished:
        errors = "".join(map(_percent, (each.published_error, each.error, each.plain_error)))
        print(f"{each.name:<24}{errors}  {each.folder}/{CURVES}")
    print("\nprotocol: the best epoch on the test set; on ICDAR 2003, right at any one threshold.")
    print("plain: one answer for each crop, from an epoch chosen without the test set.")
    for note in dict.fromkeys(f"{r.name.partition('-')[0]}: {r.note}" for r in finished if r.note):
        print(note)


def _percent(error: float | None) -> str:
    return f"{'?':>10}" if error is None else f"{error:>10.2f}"
