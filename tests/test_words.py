import codecs
import io
import itertools
import json
import re
from pathlib import Path

import lmdb
import numpy as np
import pytest
from helpers import BOLD, ONE_FONT, SANS, labelled_folder, picture, run, run_json
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image

import scenetext
from fontgen.automata import DEAD, state_table
from fontgen.generator import Generator
from fontgen.patterns import compile_pattern
from fontgen.settings import Effects, Generation, Normalization
from fontgen.wordlists import english_words, read_wordlist
from recognizer import ctc
from recognizer.constraints import ByPattern, Search
from recognizer.options import training_recipe_from
from recognizer.plan import make_plan
from recognizer.recipe import load_recipe

PLATE = r"\d[A-Z]\d ?\d{4}"


def test_default_text_has_words_numbers_case_punctuation_and_spaces():
    labels = [sample.label for sample in scenetext.generate(3000, fonts=SANS, words=True)]
    for form in (
        r"[a-z]{4,}",
        r"[A-Z]{4,}",
        r"[A-Z][a-z]+",
        r"\d+",
        r"\w+ \w+",
        r"\w+[.,!]",
        r"[A-Z]+\d+",
        r"[A-Z]+[- ]\d+",
        r"\d+00",
    ):
        assert sum(bool(re.fullmatch(form, label)) for label in labels) > 20, form


def test_a_word_list_brings_its_own_letters_however_it_was_saved():
    Path("list.txt").write_bytes("\ufeffžába\r\n\r\n c\u030caj \r\nžába\r\n".encode())
    labels = {sample.label for sample in scenetext.generate(300, fonts=SANS, wordlist="list.txt")}
    assert labels == {"žába", "ŽÁBA", "Žába", "čaj", "ČAJ", "Čaj"}


def test_listed_words_take_whichever_case_can_be_drawn():
    Path("list.txt").write_text("Paris\nLONDON\nrome")
    samples = scenetext.generate(100, fonts=SANS, wordlist="list.txt", charset="lower")
    assert {sample.label for sample in samples} == {"paris", "london", "rome"}
    Path("list.txt").write_text("πρωτεΐνη", encoding="utf-8")
    assert "ΐ" in Generation(words=True, wordlist="list.txt").alphabet


def test_lines_too_wide_for_one_strip_are_drawn():
    size = Normalization("none", 96, 96)
    effects = Effects(warp=1, compression=1, low_resolution=0)
    settings = Generation(
        fonts=(str(SANS),), words=True, pattern="(MW){9}", effects=effects, normalization=size
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fontgen.generator.CHUNK", 64)
        crops = [each.crop for each in Generator(settings).render(0, channels=1)]
    assert sum(crop.shape[1] for crop in crops) > 2**15


def test_a_word_list_with_counts_is_refused_by_line():
    Path("list.txt").write_text("the\t5000\nof\t3000\n")
    assert "line 1: several columns" in run("gen-fonts", "--wordlist", "list.txt", status=1).stderr


def test_a_pattern_is_followed_and_each_character_gets_its_box():
    run(
        "gen-fonts",
        *ONE_FONT,
        "--pattern",
        f"^{PLATE}$",
        "--count",
        200,
        "--format",
        "images",
        "--out",
        "out",
    )
    records = [json.loads(line) for line in Path("out/samples.jsonl").read_text().splitlines()]
    assert len({record["label"] for record in records}) == 200
    for record in records:
        assert re.fullmatch(PLATE, record["label"])
        middles = [left + right for left, _, right, _ in record["boxes"]]
        assert len(middles) == 7 and middles == sorted(middles)


def test_boxes_hold_all_the_ink_on_curved_and_tilted_baselines():
    effects = dict.fromkeys(Effects.__struct_fields__, 0) | dict.fromkeys(
        ["curve", "rotation", "perspective"], 1
    )
    size = Normalization("none", 64, 192)
    source = Generation(
        fonts=(str(BOLD),),
        words=True,
        pattern="[A-Z]{6}",
        non_characters=0,
        effects=Effects(**effects),
        normalization=size,
    )
    sags = []
    for sample in Generator(source).samples(0)[:200]:
        ink = sample.image[..., 0] > 128
        for left, top, right, bottom in (
            np.rint(np.add(sample.boxes, [-1.5, -1.5, 1.5, 1.5])).clip(0).astype(int)
        ):
            assert sample.image[top:bottom, left:right].max() > 200
            ink[top:bottom, left:right] = False
        assert not ink.any()
        heights = [top + bottom for _, top, _, bottom in sample.boxes]
        sags.append(abs(heights[0] + heights[5] - heights[2] - heights[3]) / 4)
    assert np.median(sags) > 3


def test_lmdb_has_the_layout_that_other_trainers_read():
    run("gen-fonts", *ONE_FONT, "--words", "--count", 20, "--format", "lmdb", "--out", "out")
    with lmdb.open("out", readonly=True, lock=False) as store, store.begin() as table:
        assert table.get(b"num-samples") == b"20"
        for number, sample in enumerate(scenetext.generate(20, fonts=SANS, words=True), 1):
            assert table.get(b"label-%09d" % number).decode() == sample.label
            assert np.array_equal(
                Image.open(io.BytesIO(table.get(b"image-%09d" % number))), sample.image
            )


def by_brute_force(probabilities, alphabet):
    totals = {}
    for path in itertools.product(range(len(alphabet) + 1), repeat=len(probabilities)):
        text = "".join([*alphabet, ""][output] for output, _ in itertools.groupby(path))
        totals[text] = totals.get(text, 0) + probabilities[range(len(path)), path].prod()
    return totals


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.integers(0, 10**6))
def test_decoding_agrees_with_a_sum_over_every_path(seed):
    probabilities = np.random.default_rng(seed).dirichlet([0.4] * 3, size=5)
    truth = by_brute_force(probabilities, "ab")
    texts = ctc.likely_texts(probabilities[None], 3)
    for text, chance in zip(texts[0], ctc.likelihoods(probabilities[None], texts)[0], strict=True):
        assert chance == pytest.approx(truth["".join("ab"[i] for i in text if i >= 0)])
    found = Search(ByPattern(compile_pattern("a[ab]b?", "ab")), "ab").run(probabilities)
    assert found == pytest.approx({text: truth[text] for text in ("aa", "ab", "aab", "abb")})


def test_the_loss_agrees_with_a_sum_over_every_path(words):
    from recognizer.training.objectives import Lines

    objective = Lines(
        replace(words.description, alphabet="ab", normalization=Normalization(width=20))
    )
    probabilities = np.random.default_rng(0).dirichlet([0.8] * 3, size=5)
    truth = by_brute_force(probabilities, "ab")
    scores = np.log(np.stack([probabilities] * len(truth), dtype=np.float32)) + 3
    losses = objective.loss(objective.targets(np.array(list(truth))), scores)
    assert np.exp(-np.asarray(losses)) == pytest.approx(list(truth.values()), rel=1e-4)


@pytest.mark.parametrize("text", ["Hotel", "EXIT", "7", "4A2-3719", "$12.75", "Coffee Shop"])
def test_words_are_read_with_confidence(words, text):
    answer = words.predict(picture(text))
    assert answer.text == text and answer.confidence > 0.5
    assert text not in [each.text for each in answer.alternatives]


def test_a_long_line_is_read_and_an_endless_one_refused(words):
    line = "Deliveries are accepted at the rear entrance between nine and five"
    assert words.predict(picture(line)).text == line
    with pytest.raises(scenetext.ScenetextError, match="60 times"):
        words.predict(np.zeros((10, 700), np.uint8))


def test_two_lines_and_blanks_get_low_confidence(words):
    for crop in (picture("Ground\nfloors"), picture("NO\nENTRY"), Image.new("L", (100, 30), 200)):
        assert words.predict(crop).confidence < 0.5


def test_constraints_steer_the_decoding_itself(words):
    plate = picture("1O5 3I19")
    for constraint, text in [
        ({"pattern": r"\d{3} \d{4}"}, "105 3119"),
        ({"allow": "0123456789"}, "1053119"),
        ({"pattern": r"\d[A-Z]\d \d[A-Z]\d\d"}, "1O5 3I19"),
    ]:
        answer = words.predict(plate, **constraint)
        assert answer.text == text and answer.confidence > 0.5

    for constraint in ({"pattern": r"[A-Z]+\d+"}, {"allow": "AB1234"}):  # neither has a space
        answer = words.predict(picture("AB  234"), **constraint)
        assert answer.text == "AB234" and answer.confidence > 0.7

    picture("H0TEL").save("sign.png")
    Path("lexicon.txt").write_text("Hostel\nHotel\nMotel\n")
    assert run_json("read", "sign.png", "--lexicon", "lexicon.txt")[0]["text"] == "Hotel"


@pytest.mark.parametrize(
    "constraint", [{"pattern": PLATE}, {"lexicon": ["Motel"]}, {"allow": "0123456789"}]
)
def test_text_that_breaks_a_constraint_gets_low_confidence(words, constraint):
    assert words.predict(picture("Pharmacy"), **constraint).confidence < 0.1


def test_word_accuracy_and_character_error_rate():
    folder = labelled_folder("mine", ["Hotel", "EXIT", "open", "Coffee"])
    (folder / "labels.tsv").write_text("0.png\tHotel\n1.png\tExit!\n2.png\toven\n3.png\tCoffee\n")
    [score] = run_json("eval", "--dataset", folder, "--words")
    assert (score["accuracy"], score["accuracy_caseless"]) == (0.5, 0.75)
    assert score["character_error_rate"] == pytest.approx(5 / 20)


def test_train_builds_a_line_recogniser_when_its_data_are_words():
    run("gen-fonts", *ONE_FONT, "--pattern", "[0-3]{2,3}", "--chars", "0123", "--count", 4000)
    small = [
        "--set",
        "network.convolutions=[[16,5,2],[24,3,2],[32,3,2]]",
        "--set",
        "network.hidden=48",
    ]
    run("train", *small, "--set", "train.passes=2", "--set", "train.batch_size=32")
    labelled_folder("mine", ["012", "33", "201", "13", "300"], font=SANS)
    assert run_json("eval", "--dataset", "mine", "--words")[0]["accuracy"] >= 0.8


def test_a_word_list_extends_the_alphabet_of_the_model_it_fine_tunes(words):
    Path("list.txt").write_text("čaj", encoding="utf-8")
    recipe = load_recipe(
        "finetune-words",
        {
            "train.init": "pretrained",
            "train.stream": True,
            "generate.wordlist": "list.txt",
            "generate.fonts": [str(SANS)],
        },
    )
    assert set(make_plan(recipe).description.alphabet) == set(words.alphabet + "čČ")


def test_fine_tuning_a_word_model_adds_characters():
    labelled_folder("mine", [f"{number}€" for number in range(100, 200)])
    result = run(
        "train",
        "--init",
        "pretrained",
        "--data",
        "mine",
        *ONE_FONT,
        "--count",
        1200,
        "--set",
        "train.passes=2",
        "--set",
        "train.batch_size=32",
    )
    assert "0.0% before" in result.stdout
    tuned = scenetext.load_model("model")
    assert [tuned.predict(picture(text)).text for text in ("742€", "Hotel")] == ["742€", "Hotel"]


ATOMS = st.sampled_from(
    [*"aAb01 .^$", r"\d", r"\w", r"\W", r"\D", r"\s", "[^a]", "[a-č]", "(?i:č)"]
)
REGEXES = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds(
            "({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,3}", "{2,}?"])
        )
    ),
    max_leaves=6,
)
SHORT = ["".join(t) for n in (1, 2, 3) for t in itertools.product("aAb01 .čČ", repeat=n)]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(REGEXES)
def test_a_pattern_accepts_what_re_does(regex):
    tidy = [text for text in SHORT if text == " ".join(text.split())]
    matches = {text for text in tidy if re.fullmatch(regex, text)}
    moves, is_final = state_table(regex, "aAb01 .čČ")

    def accepts(text):
        state = 0
        for char in text:
            if (state := moves[state, "aAb01 .čČ".index(char)]) == DEAD:
                return False
        return is_final[state]

    accepted = set(filter(accepts, tidy))
    assert accepted <= matches and not any(map(str.isascii, matches - accepted))


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(REGEXES, st.sampled_from(["a b01", "Ab", "harbour", "0 1"]))
def test_every_answer_satisfies_its_pattern(words, regex, shown):
    try:
        answer = words.predict(picture(shown), pattern=regex)
    except scenetext.ScenetextError as error:
        assert "matches no text" in str(error)
        return
    assert all(re.fullmatch(regex, a.text) for a in (answer, *answer.alternatives) if a.text)


def test_each_alternative_may_be_anchored(words):
    assert [words.predict(picture(c), pattern="^A$|^B$").text for c in "AB"] == ["A", "B"]


@pytest.mark.parametrize(
    ("options", "chars"),
    [
        ({"pattern": r"\d\.\d", "charset": "digits"}, "0123456789."),
        ({"pattern": "[а-г]{3}"}, "абвг"),
        ({"pattern": r"\u20ac1"}, "€1"),
    ],
)
def test_a_pattern_brings_its_own_characters(options, chars):
    labels = [sample.label for sample in scenetext.generate(300, fonts=SANS, **options)]
    assert set("".join(labels)) == set(chars)


def test_the_default_words_have_no_slurs():
    import wordfreq

    slurs = {codecs.decode(word, "rot13") for word in ("avttre", "snttbgf", "xvxr", "genaavrf")}
    assert slurs <= set(wordfreq.top_n_list("en", 80_000))
    assert not slurs & set(english_words()) and {"class", "essex", "night"} <= set(english_words())


def test_a_word_list_joined_from_several_files():
    Path("list.txt").write_text("\ufeffone\n\ufefftwo\n", encoding="utf-8")
    assert read_wordlist("list.txt") == ["one", "two"]


def test_fine_tuning_takes_a_width_for_long_labels():
    labelled_folder(
        "mine", [f"Please keep door {number} closed at all times" for number in range(10)]
    )
    wide = ["generate.normalization.width=256"]
    options = {"init": "pretrained", "data": ["mine"], "fonts": [str(SANS)], "settings": wide}
    feed = make_plan(training_recipe_from(**options)).feed
    assert len(feed.real) + len(feed.validation) == 10
    assert feed.validation.glyphs.pixels.shape[2] == 256


def test_the_loss_has_the_gradient_of_keras_own(words):
    import keras
    import tensorflow

    from recognizer.training.objectives import Lines

    objective = Lines(
        replace(words.description, alphabet="ab", normalization=Normalization(width=24))
    )
    targets = objective.targets(np.array(["aab", "b", "abab"]))
    scores = tensorflow.Variable(np.random.default_rng(0).normal(size=(3, 6, 3)), dtype="float32")
    with tensorflow.GradientTape(persistent=True) as tape:
        ours = objective.loss(targets, scores * 1)
        lengths = (targets >= 0).sum(axis=1)
        theirs = keras.ops.ctc_loss(targets.clip(0), scores * 1, lengths, [6] * 3, mask_index=2)
    found, expected = (tape.gradient(loss, scores).numpy() for loss in (ours, theirs))
    assert found == pytest.approx(expected, abs=1e-4)
