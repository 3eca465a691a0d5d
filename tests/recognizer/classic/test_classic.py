"""Each published method does what its name says."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import UNSEEN, icdar_zip, labelled_folder, picture, run, run_json, scores_of

import scenetext.recognizer.engine  # noqa: F401  (starts Keras quietly)
from scenetext.core.alphabets import CHARSETS, merge
from scenetext.recognizer.classic.experiments import EXPERIMENTS
from scenetext.recognizer.classic.protocol import prepare_views
from scenetext.recognizer.datasets import open_dataset
from scenetext.recognizer.engine.devices import Device
from scenetext.recognizer.engine.folds import fold_feeds
from scenetext.recognizer.engine.learner import start_learner
from scenetext.recognizer.engine.lenet import connections
from scenetext.recognizer.engine.loop import Run
from scenetext.recognizer.engine.optimizers import learning_rate
from scenetext.recognizer.engine.rbm import fit_rbm
from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import built_in_recipes, load_recipe


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("classic") / "crops", "147" * 40)


@pytest.fixture
def prepare(crops):
    """A learner and its feed, from a recipe with changes such as train__momentum=0."""

    def build(recipe="mnist-tanh", **changes):
        changes = {key.replace("__", "."): value for key, value in changes.items()}
        base = {"train.data": [str(crops)], "train.stream": False, "train.validation_share": 0.25}
        base |= {"network.hidden": [12]} if recipe.startswith("mnist") else {}
        plan = make_plan(load_recipe(recipe, base | changes))
        return start_learner(plan.record, plan.feed, Device()), plan.feed

    return build


def weights(learner):
    return np.concatenate([each.ravel() for each in learner.network.get_weights()])


def moves(learner, feed, count=1, rate=0.1):
    """How each of `count` full-batch steps changes the weights."""
    history = [weights(learner)]
    for _ in range(count):
        learner.step(feed.real.data, rate)
        history.append(weights(learner))
    return np.diff(history, axis=0)


@pytest.mark.parametrize(("batch_size", "updates"), [(1, 90), (20, 5), (0, 1)])
def test_online_mini_batch_and_full_batch(prepare, batch_size, updates):
    learner, feed = prepare(train__batch_size=batch_size, train__passes=1)
    Run(learner, feed, 0).fit()
    assert int(learner.trainer.optimizer.iterations) == updates


def test_momentum_carries_a_share_of_the_last_step(prepare):
    plain = moves(*prepare(train__momentum=0), count=2)
    heavy = moves(*prepare(train__momentum=0.5), count=2)
    assert heavy[1] == pytest.approx(plain[1] + 0.5 * plain[0], abs=1e-6)


def test_the_rate_steps_as_published():
    settings = load_recipe("mnist-tanh").train
    rates = [learning_rate(settings, 0, epoch) for epoch in (0, 299, 300, 600, 900, 5000)]
    assert rates == pytest.approx([0.1, 0.1, 0.05, 0.01, 0.005, 0.005])


def test_rprop_steps_by_sign_growing_on_agreement_and_resting_on_reversal(prepare):
    first, second = moves(*prepare(train__optimizer="rprop", train__learning_rate=0.01), 2, 0.01)
    assert set(np.abs(first).round(5).astype(float).round(5)) <= {0, 0.01}
    assert set((second[first != 0] / first[first != 0]).astype(float).round(2)) == {0, 1.2}


def test_conjugate_gradients_descend_further_than_any_plain_step(prepare):
    def loss_after(rate, **changes):
        learner, feed = prepare(**changes)
        moves(learner, feed, rate=rate)
        return learner.measure(feed.real.data).loss

    assert (
        loss_after(1, train__optimizer="conjugate-gradients") < min(map(loss_after, (0.1, 1))) / 5
    )


def test_squared_error_is_against_targets_of_plus_and_minus_one(prepare):
    learner, feed = prepare("mnist-scaled-tanh")
    data = feed.real.data
    outputs = 1.7159 * np.tanh(2 / 3 * scores_of(learner, data))
    targets = np.where(data.labels[:, None] == np.array(list("147")), 1, -1)
    assert learner.step(data, 0) == pytest.approx(
        ((outputs - targets) ** 2).sum(1).mean() / 2, 1e-4
    )


@pytest.mark.parametrize(
    ("name", "limit"), [("glorot", (6 / 412) ** 0.5), ("lecun", (3 / 400) ** 0.5)]
)
def test_initial_weights_are_uniform_within_their_limit(prepare, name, limit):
    kernel, bias, *_ = prepare(network__initializer=name)[0].network.get_weights()
    assert np.abs(kernel).max() == pytest.approx(limit, 0.01) and not bias.any()


@pytest.mark.parametrize(
    ("setting", "pull"),
    [
        ("network__l1", np.sign),
        ("network__l2", lambda w: 2 * w),
        ("train__weight_decay", lambda w: w),
    ],
)
def test_penalties_pull_the_weights_as_their_gradients_say(prepare, setting, pull):
    learner, feed = prepare(**{setting: 0.01})
    kernel = weights(learner)[:4800]
    extra = (moves(learner, feed) - moves(*prepare()))[0, :4800]
    assert extra == pytest.approx(-0.1 * 0.01 * pull(kernel), abs=1e-6)


def test_dropconnect_leaves_out_single_weights_and_only_in_training(prepare):
    learner, feed = prepare(network__dropconnect=0.4)
    data = feed.real.data
    assert np.array_equal(scores_of(learner, data), scores_of(learner, data))
    is_lit = data.glyphs.pixels.reshape(90, -1).max(axis=0) > 100
    untouched = moves(learner, feed)[0, :4800].reshape(400, 12)[is_lit] == 0
    assert untouched.mean(axis=0) == pytest.approx(0.4, abs=0.12)  # of every unit's weights


def test_dropout_silences_whole_units(prepare):
    learner, feed = prepare(network__dropout=0.5, network__hidden=[200])
    before = learner.network.get_weights()[1]
    learner.step(feed.real.data[:1], 0.1)
    assert (learner.network.get_weights()[1] == before).mean() == pytest.approx(0.5, abs=0.12)


def test_sparse_connections_never_learn_what_the_table_leaves_out(prepare):
    learner, feed = prepare("icdar2011-sparse")
    before = learner.network.get_weights()[2]
    moves(learner, feed)
    changed = (learner.network.get_weights()[2] != before).any(axis=(0, 1))
    assert np.array_equal(changed, connections(16, 32))
    assert changed.sum(axis=0).tolist() == [8] * 16 + [11] * 15 + [16]


def test_an_rbm_learns_to_reconstruct_and_starts_the_perceptron(prepare):
    learner, feed = prepare("mnist-sigmoid", train__pretrain_epochs=60)
    data = feed.real.data.glyphs.pixels.reshape(90, -1) / np.float32(255)
    errors = [fit_rbm(data, 12, epochs, np.random.default_rng(0))[2] for epochs in (0, 60)]
    assert errors[1] < errors[0] / 5
    kernel, bias, *_ = learner.network.get_weights()
    codes = [tuple(row) for row in (data @ kernel + bias > 0)]
    assert len(set(zip(codes, feed.real.data.labels, strict=True))) == len(
        set(codes)
    )  # classes apart
    assert bias.any()


def test_early_stopping_ends_the_run_and_keeps_the_best_epoch(prepare):
    learner, feed = prepare(train__patience=3, train__passes=100)
    seen = []
    history = Run(learner, feed, 0, after_epoch=lambda each: seen.append(weights(each))).fit()
    best = int(np.argmin([epoch.validation_error for epoch in history]))
    assert len(history) == best + 4
    assert np.array_equal(weights(learner), seen[best])


def test_folds_hold_each_crop_out_exactly_once(prepare, crops):
    _, feed = prepare(train__folds=3)
    held = []
    for fold in fold_feeds(feed):
        kept, out = (
            {p.tobytes() for p in d.glyphs.pixels} for d in (fold.real.data, fold.validation)
        )
        assert not kept & out and len(kept | out) == 90
        held += out
    assert len(held) == len(set(held)) == 90
    options = ["--set", "train.folds=2", "--set", "train.passes=8"]
    Path("mine.toml").write_text(f"based_on = 'mnist-relu'\ntrain.data = ['{crops}']")
    result = run("train", "--recipe", "mine.toml", *options)
    assert "Cross-validated accuracy: 100.0% (100.0%, 100.0%)" in result.stdout
    picture("4").save("4.png")
    assert run_json("predict", "4.png")[0]["text"] == "4"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("mnist-tanh", 322_003),
        ("mnist-cnn", 90_651),
        ("icdar2011-base", 109_731),
        ("icdar2011-7x7", 75_555),
    ],
)
def test_the_networks_have_their_published_sizes(prepare, name, count):
    hidden = load_recipe(name).network.hidden
    assert prepare(name, network__hidden=hidden)[0].network.count_params() == count  # 3 outputs


def test_the_smaller_alphabets():
    assert [len(set(merge(CHARSETS["alnum"], classes))) for classes in (62, 51, 36)] == [62, 51, 36]
    folder = labelled_folder("mine", "OeR")
    (folder / "labels.tsv").write_text("0.png\t0\n0.png\to\n1.png\tE\n2.png\tR\n")
    scores = [run_json("eval", "--dataset", folder, "--classes", n)[0] for n in (51, 36)]
    assert [(score["classes"], score["accuracy"]) for score in scores] == [(51, 0.75), (36, 0.75)]


def test_a_crop_counts_if_any_of_its_binarisations_is_right(prepare, crops):
    learner, _ = prepare("icdar2003-62")
    dataset = open_dataset(str(crops))
    views = prepare_views(dataset, load_recipe("icdar2003-62").generate.normalization, 10)
    assert 1 < np.diff(views.firsts).max() <= 10
    scores = np.zeros((len(views.data), 3), np.float32)
    scores[:, 0] = 1  # every view says "1", but for the last of crop 1, which is a 4
    scores[views.firsts[2] - 1, 1] = 2
    learner.scored = lambda data: [(np.arange(len(data)), data, scores[: len(data)])]
    assert views.measure(learner)[1] == pytest.approx(79 / 120)


def test_every_experiment_and_recipe_is_valid():
    listed = [row["name"] for row in run_json("reproduce", "--list")]
    assert {"mnist-cnn", "icdar2003-62", "icdar2003-36"} <= set(listed) <= set(built_in_recipes())
    assert len({repr(load_recipe(name)) for name in built_in_recipes()}) == len(built_in_recipes())
    assert len(listed) == len(EXPERIMENTS)


def test_reproduce_runs_an_experiment_once(monkeypatch):
    icdar_zip("data/icdar2003/TrialTest/char.zip", "R4eH&")
    monkeypatch.setenv("SCENETEXT_DATA", "data")
    fonts = json.dumps([str(UNSEEN)])
    command = [
        "reproduce",
        "icdar2003-36",
        "--set",
        f"generate.fonts={fonts}",
        "--set",
        "generate.count=1500",
        "--set",
        "train.passes=3",
        "--set",
        "train.batch_size=20",
    ]
    [result] = run_json(*command)
    assert (result["published_error"], result["samples"]) == (16.2, 5)
    assert 20 <= result["error"] <= result["plain_error"] <= 40  # the & is always wrong
    assert Path(result["folder"], "curves.png").exists()
    again = run(*command)
    assert "already finished" in again.stderr and f"{result['plain_error']:.2f}" in again.stdout
