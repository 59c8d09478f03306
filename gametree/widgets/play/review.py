"""Describe the values of moves, and find the move that decided a game."""

from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

from gametree.draw.badges import Badge
from gametree.engine.analysis import Decided, ExpectedValue, MoveValue, Unsearched
from gametree.games.base import signum
from gametree.node import same_value
from gametree.position import CHANCE, Move, Position, sign
from gametree.widgets.analysis import Analyst, Values, best_first, has_chance, has_result, is_exact
from gametree.widgets.jobs import Stopper
from gametree.wording import count, game_value, move_name, number, rounded, side

REVIEW_SECONDS = 3  # the least time allowed for finding the move that decided a game


def value_in_words(position: Position, worth: MoveValue) -> str:
    """Describe a move's value, so that an estimate or an average is not mistaken for a result."""
    if isinstance(worth, Unsearched):
        return "no time to search"
    if not worth.proved:
        return f"estimate {_short(position, worth)}"
    if isinstance(worth, ExpectedValue):
        return f"{_short(position, worth)} on average"
    if position.look().is_textbook:
        return f"{'value' if worth.exact else 'estimate'} {number(worth.value)}"
    if not worth.value:
        return "a tie"
    words = f"{position.look().sides[worth.value < 0]} wins"
    if worth.exact and abs(worth.value) != 1:
        return f"{words}, with value {number(worth.value)}"
    return words + (f" in {count(worth.plies, 'move')}" if worth.plies else "")


def _short(position: Position, worth: MoveValue) -> str:
    if isinstance(worth, Unsearched):
        return "?"
    return game_value(position, worth.value) if worth.exact else rounded(worth.value, 3)


def badges(position: Position, values: Values) -> dict[Move, Badge]:
    """Return a badge with the value of each move.

    If some values are estimates, a proved result is shown as "win", "tie" or "loss". As a number,
    a loss of -1 would look better than an estimate of -26.
    """
    is_mixed = not is_exact(values) and position.player != CHANCE

    def badge(worth: MoveValue) -> Badge:
        if is_mixed and has_result(worth):
            return Badge(("tie", "win", "loss")[sign(position.player) * worth.winner])
        return Badge(_short(position, worth), "exact" if worth.exact else "estimate")

    return {move: badge(worth) for move, worth in values.items()}


class Review(NamedTuple):
    """The verdict on a finished game."""

    sentence: str
    turn: int = 0  # the index of the move at which Why? opens
    names_move: bool = False  # whether the sentence is about that move


class Reviewer:
    """Finds the move that decided a finished game, and claims no more than is proved."""

    def __init__(
        self, positions: Sequence[Position], moves: Sequence[Move], analyst: Analyst
    ) -> None:
        self._positions, self._moves, self._analyst = [*positions], [*moves], analyst
        self._result = signum(positions[-1].score())
        self._seconds = max(REVIEW_SECONDS, 3 * analyst.seconds)

    def review(self, stopper: Stopper) -> Review:
        """Return the verdict. A textbook tree has no wins, so only its values are compared."""
        if self._positions[0].look().is_textbook:
            return self._largest_mistake(stopper)
        return self._last_mistake(stopper) or self._largest_mistake(stopper)

    def _last_mistake(self, stopper: Stopper) -> Review | None:
        """Go back to the last turn that had a better result on offer. None if chance is met."""
        analyst, result, checked = self._analyst, self._result, None
        deadline = perf_counter() + self._seconds
        loser = self._positions[-1].look().sides[result > 0]
        for turn in reversed(range(len(self._moves))):
            position = self._positions[turn]
            if position.player == CHANCE:
                return None
            # No later turn had a better move, so best play from there gives the game's result.
            proof = Decided(result, False, None) if result else MoveValue(0, True, None)
            analyst.add_proof(self._positions[turn + 1], proof)
            if sign(position.player) == result or len(position.legal_moves()) == 1:
                continue
            if checked is not None and perf_counter() > deadline:
                known = (
                    f"{loser} was already in a losing position at {self._name(checked)}."
                    if result
                    else f"Nobody missed a win at {self._name(checked)} or after it."
                )
                return Review(f"{known} There was no time to check earlier moves.", checked, True)
            if has_chance(analyst.values(position, stopper)):
                return None
            if sentence := self._blame(turn, self._values(turn, stopper)):
                return Review(sentence, turn, True)
            checked = turn
        if result:
            return Review(f"Against perfect play, {loser} was in a losing position from the start.")
        return Review("Nobody missed a win: with perfect play, this game is a tie from the start.")

    def _values(self, turn: int, stopper: Stopper) -> Values:
        """Return the values that Why? will show at `turn`, so that the verdict agrees with them."""
        position, analyst = self._positions[turn], self._analyst
        if is_exact(values := analyst.values(position, stopper)):
            return values
        return analyst.values(position, stopper, is_small=analyst.is_small(position))

    def _blame(self, turn: int, values: Values) -> str:
        """Say what another move could have got at `turn`, or return "" if none could do better."""
        position, played = self._positions[turn], self._name(turn)
        who, mover = side(position), sign(position.player)
        order = best_first(position, values)
        better = [move for move in order if values[move].proved]
        if better and mover * values[better[0]].winner > mover * self._result:
            fault = "lost the game" if self._result else "missed a win"
            return (
                f"{who} {fault} with {played}. Playing {move_name(position, better[0])} would have "
                f"{'won' if values[better[0]].winner else 'tied'}."
            )
        if all(worth.proved for worth in values.values()):
            return ""
        if not self._result:
            return f"After {played}, best play gives a tie. Whether {who} could win is not proved."
        return (
            f"{who} was in a losing position after {played}. There was no time to prove whether "
            "that move or an earlier one was the mistake."
        )

    def _largest_mistake(self, stopper: Stopper) -> Review:
        """Find the move that gave up the most value, whatever chance did afterwards.

        A proved mistake comes before an estimated one, and the loser's before the winner's.
        """
        analyst, positions = self._analyst, self._positions
        choices = {
            turn: position
            for turn, position in reversed([*enumerate(positions)])
            if position.player != CHANCE and len(position.legal_moves()) > 1
        }
        is_textbook = positions[0].look().is_textbook
        if is_textbook:
            found = [self._values(turn, stopper) for turn in choices]
        else:
            found = analyst.survey([*choices.values()], stopper, self._seconds)
        surveyed = dict(zip(choices, found, strict=True))
        kind = "value" if is_textbook and not any(map(has_chance, found)) else "expected value"
        winner = 0 if is_textbook else self._result
        mistakes = [
            (is_exact(values), sign(choices[turn].player) != winner, cost, turn)
            for turn, values in surveyed.items()
            if (cost := self._cost(turn, values))
        ]
        if mistakes:
            turn = max(mistakes)[-1]
            if self._cost(turn, values := self._values(turn, stopper)):  # a longer search agrees
                return Review(self._mistake_in_words(turn, values, kind), turn, True)
        if unproved := [turn for turn, values in surveyed.items() if not is_exact(values)]:
            left = f"{self._name(unproved[0])} and the moves before it"
            sentence = f"No mistake was found, but there was no time to check {left} exactly."
            return Review(sentence, unproved[0], True)
        return Review(f"Nobody made a mistake: every move had the best {kind}.")

    def _cost(self, turn: int, values: Values) -> float:
        """Return how much worse the move at `turn` is than the best move."""
        position = self._positions[turn]
        best, played = values[best_first(position, values)[0]], values[self._moves[turn]]
        if same_value(best.value, played.value):
            return 0
        return max(0, sign(position.player) * (best.value - played.value))

    def _mistake_in_words(self, turn: int, values: Values, kind: str) -> str:
        position = self._positions[turn]
        best = best_first(position, values)[0]
        pair = values[best], values[self._moves[turn]]
        before, after = (_short(position, worth) for worth in pair)
        if before == after:
            before, after = (rounded(worth.value, 12) for worth in pair)
        change = (
            f"{'lowered' if sign(position.player) > 0 else 'raised'} {position.look().sides[0]}'s "
            f"{kind} from {before} to {after}"
        )
        who, played, instead = side(position), self._name(turn), move_name(position, best)
        if is_exact(values):
            return f"{who} made a mistake with {played}, which {change}. Best was {instead}."
        return (
            f"No mistake is proved. By the estimates, {who}'s {played} {change}, and {instead} "
            "looks better."
        )

    def _name(self, turn: int) -> str:
        return f"move {turn + 1} ({move_name(self._positions[turn], self._moves[turn])})"
