"""Alignment and word-level diffs."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from researchbot.changes.alignment import EXACT_LIMIT, align
from researchbot.changes.words import abridge, marked, word_diff


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Fee 10 a night", "Fee 12 a night", "Fee [-10-]{+12+} a night"),
        ("Costs $1,050.00.", "Costs $1,500.00.", "Costs $[-1,050.00-]{+1,500.00+}."),
        ("Then swipe left now", "Then say no now", "Then [-swipe left-]{+say no+} now"),
        ("料金は十円です", "料金は百円です", "料金は[-十-]{+百+}円です"),
    ],
)
def test_only_the_changed_words_are_marked(before, after, expected):
    assert marked(word_diff(before, after)) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab1 .,_\n円"), st.text("ab1 .,_\n円"))
def test_a_diff_spells_both_texts(before, after):
    spans = word_diff(before, after)
    assert "".join(text for kind, text in spans if kind != "added") == before
    assert "".join(text for kind, text in spans if kind != "removed") == after


def test_long_unchanged_runs_are_cut_at_words():
    filler = "word " * 100
    spans = abridge(word_diff(f"{filler}10 {filler}", f"{filler}12 {filler}"), 12)
    assert marked(spans) == "… word word [-10-]{+12+} word word …"


@pytest.mark.parametrize("distinct", [5, 10**9], ids=["repetitive", "unique"])
def test_long_sequences_lose_only_what_was_edited(distinct):
    rng = random.Random(2)
    old = [rng.randrange(distinct) for _ in range(EXACT_LIMIT * 4)]
    new = old[7:9000] + [-1] * 50 + old[9000:]
    pairs = align(old, new)
    assert len(pairs) == len(old) - 7
    assert all(old[i] == new[j] for i, j in pairs)
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs))
