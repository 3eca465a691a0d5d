"""`eval --report`: one self-contained page about a score and its mistakes."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from scenetext.core.images import encode_jpeg
from scenetext.core.parallel import thread_map
from scenetext.recognizer.evaluation.charts import coverage_curve, training_curves
from scenetext.recognizer.evaluation.pages import data_address, write_page
from scenetext.recognizer.evaluation.scenes import SceneOutcome, SceneScore
from scenetext.recognizer.evaluation.score import GAP, Outcome, Score, rightly
from scenetext.recognizer.models.description import model_folder
from scenetext.recognizer.models.record import read_record
from scenetext.recognizer.scanning.outputs import Mark, marked

MATRIX_CLASSES = 100  # a larger alphabet shows its most confused characters
GALLERIES, PER_GALLERY, MOST_CONFIDENT = 15, 12, 48
SCENES = 60  # the worst
THRESHOLDS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
HEIGHTS = (16, 24, 32, 48, 64, 128)


class Row(NamedTuple):
    name: str
    crops: int
    accuracy: float


def write_report(score: Score | SceneScore, path: Path) -> None:
    if isinstance(score, Score):
        write_page("report", _of_crops(score), path)
    else:
        write_page("scenes", _of_scenes(score), path)


def _of_scenes(score: SceneScore) -> dict[str, Any]:
    def faults(outcome: SceneOutcome) -> int:
        return len(outcome.words.missed) + len(outcome.words.false)

    def shown(outcome: SceneOutcome) -> dict[str, Any]:
        missed = [outcome.truths[i] for i in dict.fromkeys(outcome.words.missed)]
        false = [outcome.answers[i] for i in dict.fromkeys(outcome.words.false)]
        marks = [Mark(polygon, "") for polygon, _ in outcome.answers]
        marks += [Mark(*each, "#ffd600") for each in missed]
        marks += [
            Mark(polygon[::-1], text, "#ff6e6e") for polygon, text in false
        ]  # captioned below
        jpeg = encode_jpeg(marked(outcome.scene.load(), marks, 700), 80)
        texts = {"missed": [text for _, text in missed], "false": [text for _, text in false]}
        return {"name": outcome.scene.name, "picture": data_address(jpeg, "jpeg"), **texts}

    worst = sorted(filter(faults, score.outcomes), key=faults, reverse=True)
    return {"score": score, "faulty": len(worst), "scenes": list(thread_map(shown, worst[:SCENES]))}


def _of_crops(score: Score) -> dict[str, Any]:
    outcomes, record = score.outcomes, read_record(model_folder(score.model, score.task.name))
    mistakes = sorted((o for o in outcomes if o.answer != o.label), key=lambda o: -o.confidence)
    return dict(  # noqa: C408
        score=score,
        record=record,
        by_class=_by_class(score),
        by_height=_rows((_band(o.height), o) for o in sorted(outcomes, key=lambda o: o.height)),
        by_threshold=_rows(
            (f"{t:g}", o) for t in THRESHOLDS for o in outcomes if o.confidence >= t
        ),
        coverage=_chart(coverage_curve(score)),
        curves=_chart(training_curves(record.history)),
        matrix=_matrix(score),
        most_confident=mistakes[:MOST_CONFIDENT],
        galleries=[
            (pair, count, [o for o in mistakes if pair in o.pairs()][:PER_GALLERY])
            for pair, count in score.confusions().most_common(GALLERIES)
        ],
    )


def _rows(named: Iterable[tuple[str, Outcome]]) -> list[Row]:
    groups = defaultdict(list)
    for name, outcome in named:
        groups[name].append(outcome)
    return [Row(name, len(group), rightly(group).mean()) for name, group in groups.items()]


def _by_class(score: Score) -> list[Row]:
    totals = sorted(_totals(score).items())
    return [
        Row(char, count, score.pairs[char, char] / count) for char, count in totals if char != GAP
    ]


def _totals(score: Score) -> Counter[str]:
    return Counter(label for label, _ in score.pairs.elements())


def _band(height: int) -> str:
    low = max((limit for limit in HEIGHTS if limit <= height), default=1)
    high = min((limit for limit in HEIGHTS if limit > height), default=None)
    return f"{low} to {high - 1}" if high else f"{low} or more"


def _matrix(score: Score) -> dict[str, Any]:
    trouble = Counter[str]()
    for (label, answer), count in score.pairs.items():
        trouble.update(dict.fromkeys((label, answer), count * (label != answer)))
    return {
        "classes": sorted(char for char, _ in trouble.most_common(MATRIX_CLASSES)),
        "is_whole": len(trouble) <= MATRIX_CLASSES,
        "counts": score.pairs,
        "totals": _totals(score),
    }


def _chart(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return data_address(buffer.getvalue())
