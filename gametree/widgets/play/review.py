"""Describe the values of moves, and find the move that lost a game."""

from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

from gametree.draw.badges import Badge
from gametree.engine.analysis import Decided, ExpectedValue, MoveValue, Unsearched
from gametree.position import CHANCE, Move, O, Position, X, sign
from gametree.widgets.analysis import Analyst, Values, best_first, has_chance
from gametree.widgets.jobs import Stopper
from gametree.wording import count, game_value, move_name, number, rounded

REVIEW_SECONDS = 3  # the least time allowed for finding the move that lost
CHANCE_SENTENCE = (
    "With chance in the game, a player can lose without making a mistake. Go back to see the "
    "Values."
)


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
    is_mixed = not all(worth.exact for worth in values.values()) and position.player != CHANCE

    def badge(worth: MoveValue) -> Badge:
        if is_mixed and worth.proved and not isinstance(worth, ExpectedValue):
            return Badge(("tie", "win", "loss")[sign(position.player) * worth.winner])
        return Badge(_short(position, worth), "exact" if worth.exact else "estimate")

    return {move: badge(worth) for move, worth in values.items()}


class Review(NamedTuple):
    """The verdict on a game that was won."""

    sentence: str
    turn: int | None  # the index of the move that lost, or None if no move is to blame


def losing_move(
    positions: Sequence[Position], moves: Sequence[Move], analyst: Analyst, stopper: Stopper
) -> Review:
    """Find the move that lost a game: the loser's last turn that had a move not proved lost."""
    player = X if positions[-1].score() < 0 else O
    loser = positions[-1].look().sides[player == O]
    deadline = perf_counter() + max(REVIEW_SECONDS, 3 * analyst.seconds)
    for index in reversed(range(len(moves))):
        position = positions[index]
        if position.player == CHANCE:
            return Review(CHANCE_SENTENCE, None)
        # The loser had no escape at any later turn.
        analyst.add_proof(positions[index + 1], Decided(-sign(player), False, None))
        if position.player != player or len(position.legal_moves()) == 1:
            continue
        has_time = perf_counter() < deadline
        values = analyst.values(position, stopper) if has_time else analyst.known(position)
        if has_chance(values):
            return Review(CHANCE_SENTENCE, None)
        not_lost = [m for m in best_first(position, values) if values[m].winner != -sign(player)]
        if not values:
            return Review(
                f"{loser} was in a losing position after move {index + 1}. There was no time to "
                "see whether that move or an earlier one was to blame.",
                index,
            )
        if not_lost:
            better = next((move for move in not_lost if values[move].proved), not_lost[0])
            played = f"move {index + 1} ({move_name(position, moves[index])})"
            instead = f"Playing {move_name(position, better)}"
            if not values[better].proved:
                sentence = (
                    f"{loser} was in a losing position after {played}. {instead} might have "
                    "avoided the loss."
                )
            else:
                result = "won" if values[better].value else "tied"
                sentence = f"{loser} lost the game with {played}. {instead} would have {result}."
            return Review(sentence, index)
    return Review(f"Against perfect play, {loser} was in a losing position from the start.", None)
