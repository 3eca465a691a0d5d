import itertools
import re

from helpers import picture
from hypothesis import given, settings
from hypothesis import strategies as st

import scenetext
from scenetext.core.automata import DEAD, state_table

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
