"""A number that is shown is exact, or it is rounded to the nearest and marked as rounded."""

import re
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest
from geometry import texts

import gametree as gt
from gametree.draw.number_text import abbreviated_count
from gametree.games import Pig, TextbookTree, TicTacToe
from gametree.wording import game_value, number, percent


def assert_exact_or_marked(text, value):
    digits = text.removeprefix("≈").replace("−", "-").replace(",", "").replace("M", "e6")
    error = abs(Fraction(digits) - Fraction(value))
    if text.startswith("≈"):
        assert 0 < error <= Fraction(10) ** Decimal(digits).as_tuple().exponent / 2, (text, value)
    else:
        assert error <= (1e-13 + abs(value) * 1e-12 if isinstance(value, float) else 0), (
            text,
            value,
        )


def test_a_value_or_a_count_is_exact_or_marked():
    dice = Random(1)
    for _ in range(1000):
        size = 10 ** dice.randint(0, 18)
        whole = dice.randint(1, 10 * size)
        assert_exact_or_marked(abbreviated_count(whole), whole)
        fraction = Fraction(dice.randint(-size, size), dice.randint(1, 10 ** dice.randint(1, 8)))
        for value in (whole, fraction, float(fraction)):
            assert_exact_or_marked(number(value), value)
            assert_exact_or_marked(game_value(Pig(), value), value)
    assert abbreviated_count(7 * 10**400 - 1) == "≈7.0e400"
    assert [*map(number, (0.1 + 0.2, -0.0, 1 / 3))] == ["0.3", "0", "≈0.333333"]


def test_a_folded_board_says_exactly_how_many_nodes_are_below_it():
    words = " ".join(texts(gt.build_tree(TicTacToe()).view().scene))
    assert {"59,704", "63,904", "55,504"} <= set(words.split())


def test_pig_has_decimals_and_a_textbook_tree_keeps_its_fractions():
    tree = gt.build_tree(Pig.parse("10 12 pot=5 left=2"))
    words = texts(tree.view().scene)
    assert {"≈−0.355", "≈−0.556", "rounded"} <= set(words)
    assert not [word for word in words if re.search(r"\d/\d", word) and word != "1/6"]
    assert "~-0.355" in str(tree)
    assert "7/3" in texts(gt.build_tree(TextbookTree("CHANCE[1, 2, 4]")).view().scene)


def test_a_monte_carlo_total_is_marked_if_it_is_rounded():
    tree = gt.trace(TextbookTree("MAX[1/3, 1/3]"), gt.mcts, simulations=4, seed=1)
    assert "≈1.33/4" in texts(tree.view().scene)


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.004, "<1%"), (2 / 3, "67%"), (0.996, ">99%"), (1, "100%")]
)
def test_only_a_perfect_score_is_100_per_cent(share, text):
    assert percent(share) == text
