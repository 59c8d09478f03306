"""`play`: a game between people, the computer and students' functions, with its analysis."""

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from random import Random
from threading import RLock
from typing import Any

import ipywidgets

from gametree.draw import position_picture
from gametree.draw.picture import Picture
from gametree.engine.clock import require_seconds
from gametree.engine.plans import require_two_sides
from gametree.engine.styles import STYLES
from gametree.engine.tournament.results import Game
from gametree.errors import IllegalMove, require_whole_number
from gametree.monte_carlo import random_outcome
from gametree.position import CHANCE, Move, O, Position, X, illegal_move
from gametree.runners.remote_player import NoMove
from gametree.widgets.analysis import Analyst
from gametree.widgets.base import Sentence, Widget, button, on_change, row, set_class, set_shown
from gametree.widgets.explorer import Explorer
from gametree.widgets.jobs import Background, Job, has_loop, has_threads, run_now
from gametree.widgets.play.board import ClickableBoard
from gametree.widgets.play.players import HUMAN, Player, move_of, player_name, require_player
from gametree.widgets.play.proof_view import ProofView, explain
from gametree.widgets.play.record import MoveList, Record, prints_box, value_table
from gametree.widgets.play.review import Reviewer, badges
from gametree.wording import side

SECONDS_BETWEEN_MOVES = 0.6  # the pause between two moves of the computer


def play(
    position: Position | Game,
    *,
    x: Player = HUMAN,
    o: Player = "quickest",
    seconds: float = 1.0,
    seed: int | None = None,
) -> "PlayWidget":
    """Show a board on which people, the computer or your own functions play a game.

    Args:
        position: The position to start from. It may also be a game from `gt.arena`, which opens
            at its start with both sides set to "human".
        x: Who plays X: "human", a style of `gt.choose_move` such as "quickest", or a
            `function(board, player)` that returns a move. In a game of `from_rules`, it may be a
            `function(state)`. A function runs in its own process.
        o: Who plays O, in the same way.
        seconds: The computer's time for each move.
        seed: A number that makes the computer's random choices and the dice repeatable.

    Returns:
        A `PlayWidget`.

    Raises:
        ValueError: If `x` or `o` is not a kind of player, or `seconds` is not positive.

    Example:
        >>> import gametree as gt
        >>> game = gt.play(gt.games.TicTacToe.parse("XX-/OO-/---"), o="human")
        >>> game.move((0, 2))
        >>> game.position.score()
        1
    """
    if isinstance(position, Game):
        return play(position.start, o=HUMAN, seconds=seconds, seed=seed).load_game(position)
    players = {X: require_player("x", x), O: require_player("o", o)}
    return PlayWidget(require_two_sides(position), players, require_seconds(seconds), Random(seed))


class PlayWidget(Widget):
    """The widget that `play` returns. Its methods do what its controls do."""

    def __init__(
        self, start: Position, players: dict[str, Player], seconds: float, chance: Random
    ) -> None:
        self._record, self._seconds, self._chance = Record(start), seconds, chance
        self._analyst = Analyst(seconds)
        self._reviewed: object = None  # what had been proved when the verdict was given
        self._seed: int | None = None  # kept until the move is made, so a pause changes nothing
        self._background: Background | None = None
        self._is_click = False  # what a click starts runs in the background
        self._is_playing = False  # true while the computer is making moves
        self._tree: Explorer | ProofView | None = None
        self._lock = RLock()  # JupyterLab may deliver a click on another thread
        functions = [players[X]] if players[X] == players[O] else [players[X], players[O]]
        self._choices: list[Player] = [HUMAN, *STYLES, *filter(callable, functions)]
        self._sides = {player: self._chooser(player, players[player]) for player in (X, O)}
        self._caption, self._sentence, self._table = Sentence(), Sentence(), ipywidgets.HTML()
        self._board = ClickableBoard(lambda move: self._run_click(self.move, move))
        self._list = MoveList(lambda at: self._run_click(self._go, at))
        self._show_values = ipywidgets.Checkbox(
            description="Values", indent=False, layout={"width": "90px"}
        )
        self._show_values.observe(self._on_values, "value")
        self._why = self._button("Why?", lambda: self._show() if self._tree else self.why())
        self._go_on = self._button("Pause", self._pause_or_go_on)
        self._to_named_move = self._button("Go to that move", self._go_to_named_move)
        steps = row(
            self._button("Back", self.back).remove_class("gt-once"),
            self._button("Forward", self.forward).remove_class("gt-once"),
            self._button("Undo", self.undo),
            self._button("New game", self.new_game),
            self._go_on,
            self._to_named_move,
        )
        panel = ipywidgets.VBox([self._board.buttons, self._list, steps, self._table])
        self._main = ipywidgets.HBox([self._board, panel.add_class("gt-panel")])
        self._main.add_class("gt-main")
        self._stage = ipywidgets.VBox()
        controls = row(*self._sides.values(), self._why, self._show_values)
        super().__init__(controls, self._stage)
        self._rows = self.children
        self._start(self._play_on())

    @property
    def position(self) -> Position:
        """The position that the board shows."""
        return self._record.position

    @property
    def moves(self) -> tuple[Move, ...]:
        """All the moves of the game so far, even if the board shows an earlier position."""
        return tuple(self._record.moves)

    @property
    def sentence(self) -> str:
        """The sentence above the board."""
        return self._sentence.text

    def move(self, move: Move = None) -> None:
        """Play a move, and let the computer reply if it has the next turn.

        Args:
            move: A legal move. If it is left out, the computer chooses this move.

        Raises:
            IllegalMove: If the move is not legal, or the game is over.
        """
        with self._lock:
            legal = self.position.legal_moves()
            if move in legal:
                self._record.add(legal[legal.index(move)])
                self._record.by_hand.add(self._record.at - 1)
            elif move is not None or not legal:
                raise illegal_move(self.position, move)
            self._start(self._play_on(is_asked=move not in legal))

    def undo(self) -> None:
        """Take back the latest move that a person made, and any reply to it.

        If the board shows an earlier position, go back in the same way but keep the game's moves.

        Raises:
            IllegalMove: If the board shows the starting position.
        """
        with self._lock:
            record = self._record
            if not record.at:
                raise IllegalMove("There is no move to undo.")
            players = [self._player(position.player) for position in record.positions[: record.at]]
            turns = [
                at for at, player in enumerate(players) if player == HUMAN or at in record.by_hand
            ]
            at = max(turns, default=record.at - 1)
            if record.at == len(record.moves):
                record.cut(at)
            self._go(at)

    def new_game(self) -> None:
        """Discard all moves, and start again from the first position."""
        with self._lock:
            self._record.cut(0)
            self._start(self._play_on())

    def back(self, moves: int = 1) -> None:
        """Show an earlier position. A move that is played there replaces the rest of the game.

        Args:
            moves: How many moves to go back. The board stops at the start of the game.
        """
        self._go(self._record.at - require_whole_number("moves", moves, 0))

    def forward(self, moves: int = 1) -> None:
        """Show a later position, after `back`.

        Args:
            moves: How many moves to go forward. The board stops at the latest move.
        """
        self._go(self._record.at + require_whole_number("moves", moves, 0))

    def show_values(self, shown: bool = True) -> None:
        """Show or hide the value of each legal move.

        Args:
            shown: True to show the values, and False to hide them.
        """
        with self._lock:
            self._show_values.unobserve(self._on_values, "value")
            self._show_values.value = shown
            self._show_values.observe(self._on_values, "value")
            self._start(self._play_on() if self._is_playing else self._analyse_and_draw())

    def why(self) -> None:
        """Replace the board with the tree below this position, to show why each move has its value.

        In a big game, show the moves' values and one line of best play instead. At the end of a
        game, first go back to the move that decided it.
        """
        with self._lock:
            self._stop()
            self._draw()
            self._sentence.say("Building the tree…")
            self._run_blocking(self._open_tree)

    def still(self) -> Picture:
        if self._tree:
            return self._tree.still()
        return position_picture(self.position, self._record.look)

    def load_game(self, game: Game) -> "PlayWidget":
        """Load the moves of an arena game into a new widget, and return the widget."""
        for move in game.moves:
            self._record.add(move)
        self._record.caption, self._record.dealt = game.caption, game.dealt
        self._go(0)
        return self

    def _open_tree(self) -> None:
        record = self._record
        if record.is_over and record.at == len(record.moves):
            run_now(self._analyse_and_draw())
            assert record.review is not None
            record.at = record.review.turn
        run = partial(self._run_click, self._run_blocking)
        self._tree = explain(self.position, record.next_move, record.verdict, self._analyst, run)
        self._sentence.say(self._record.describe())
        self._stage.add_class("gt-why").children = [self._tree]
        _rename(self._why, "Back to the board")
        set_shown(self._show_values, False)  # the tree has its own

    def _chooser(self, player: str, chosen: Player) -> Any:
        chooser = ipywidgets.Dropdown(
            options=[(player_name(choice), index) for index, choice in enumerate(self._choices)],
            value=self._choices.index(chosen),
            description=self.position.look().sides[player == O],
            style={"description_width": "initial"},
        ).add_class("gt-side")
        on_change(chooser, lambda: self._run_click(self._start, self._play_on()))
        return chooser

    def _button(self, name: str, action: Callable[[], object]) -> Any:
        return button(name, lambda: self._run_click(action)).add_class("gt-once")

    def _on_values(self, _: object) -> None:
        self._run_click(self.show_values, self._show_values.value)

    def _pause_or_go_on(self) -> None:
        if self._is_playing:
            self._show()
        elif self._awaits_computer():  # otherwise Pause was clicked just after the last move
            self.move()

    def _go_to_named_move(self) -> None:
        if self._record.review:
            self._stop()
            self._record.at = self._record.review.turn
            self.show_values()

    def _go(self, at: int) -> None:
        with self._lock:
            self._record.at = max(0, min(at, len(self.moves)))
            self._show()

    def _show(self) -> None:
        self._start(self._analyse_and_draw())

    def _run_click(self, action: Callable[..., object], *arguments: object) -> None:
        """Run a click's action. Show any error in the sentence: ipywidgets would only log it."""
        with self._lock:
            was_click, self._is_click = self._is_click, True
            try:
                action(*arguments)
            except IllegalMove as error:
                self._recover(str(error))
            except KeyboardInterrupt:
                self._recover(f"Interrupted. {self._record.describe()}")
            except Exception as error:
                name = type(error).__name__
                self._recover(f"{name}: {error}. If the game is yours, try check_game.")
            finally:
                self._is_click = was_click

    def _recover(self, words: str) -> None:
        self._stop()
        with suppress(Exception):  # the fault may lie in the drawing
            self._draw()
        self._sentence.say(words)

    def _run_blocking(self, action: Callable[..., object], *arguments: object) -> None:
        """Run a slow action, and block clicks until it has finished."""
        self.add_class("gt-busy").add_class("gt-blocked")
        try:
            action(*arguments)
        finally:
            self.remove_class("gt-busy").remove_class("gt-blocked")

    def _start(self, job: Job) -> None:
        """Replace the current job. A click's job runs in the background, and any other at once."""
        self._stop()
        if self._is_click and has_loop():
            self._background = Background(job, self._later_as_click)
            self._background.advance()
            return
        try:
            self._run_blocking(run_now, job)
        except BaseException:
            self._recover(self._record.describe())
            raise

    def _later_as_click(self, seconds: float, action: Callable[[], None]) -> None:
        self._presence.later(seconds, partial(self._run_click, action))

    def _stop(self) -> None:
        if self._background:
            self._background.stop()
        self._background, self._is_playing = None, False

    def _player(self, player: str) -> Player:
        return CHANCE if player == CHANCE else self._choices[int(self._sides[player].value)]

    def _awaits_computer(self) -> bool:
        return bool(self.position.legal_moves()) and self._player(self.position.player) != HUMAN

    def _play_on(self, is_asked: bool = False) -> Job:
        """Make the moves of chance and the computer until it is a person's turn.

        A reply to a person comes at once, and later moves come after a pause. If `is_asked`, the
        computer makes the first move even for a person.
        """
        if is_asked and not (yield from self._computer_moves()):
            return
        has_person = HUMAN in (self._player(X), self._player(O))
        is_watched = self._background is not None
        if not (has_person or is_watched):  # a cell must not wait for the whole game
            yield from self._analyse_and_draw()
            if has_loop() and self._awaits_computer() and self._record.at == len(self.moves):
                self._run_click(self._start, self._play_on())
            return
        is_first = has_person and not is_asked
        while self._record.at == len(self.moves) and self._awaits_computer():
            self._is_playing = True
            if not has_person:
                yield from self._analyse_and_draw()
            if not is_first and not (has_person and self.position.player == CHANCE):
                self._draw()
                yield SECONDS_BETWEEN_MOVES
            if not (yield from self._computer_moves()):
                return
            is_first = False
        self._is_playing = False
        yield from self._analyse_and_draw()

    def _computer_moves(self) -> Generator[Any, Any, bool]:
        """Make one move for chance or the computer. If that fails, say why and return False."""
        record, position = self._record, self.position
        if position.player == CHANCE:
            record.add(random_outcome(position, self._chance))
            return True
        player, prints, problem = self._player(position.player), list[str](), ""
        player = "quickest" if player == HUMAN else player
        self._seed = self._chance.getrandbits(32) if self._seed is None else self._seed
        self._is_playing, number = True, record.at + 1
        wait = (
            " A click has to wait until it has finished."
            if has_loop() and not has_threads()
            else ""
        )
        self._draw(f"{side(position)} is thinking…{wait}")
        try:
            record.add(
                (yield partial(move_of, player, position, self._seconds, self._seed, prints))
            )
        except NoMove as error:
            reason = str(error).removesuffix(".")
            problem = f"{player_name(player)} gave no move: {reason}. You can move for it."
        self._seed, self._is_playing = None, False
        if any(prints):
            record.prints[record.at] = (
                f"{player_name(player)} printed, for move {number}:",
                prints[0],
            )
        if problem:
            self._draw()
            self._sentence.say(problem)
        return not problem

    def _analyse_and_draw(self) -> Job:
        """Work out the moves' values and the review of a finished game, and redraw after each."""
        record, position, analyst = self._record, self.position, self._analyst
        if self._show_values.value and position.legal_moves() and not analyst.known(position):
            self._draw("Working out each move's value…")
            yield partial(analyst.values, position)
        if record.is_over and (not record.review or self._reviewed != analyst.progress):
            record.review = None
            self._draw(f"{record.describe()} Looking for the move that decided the game…")
            record.review = yield Reviewer(record.positions, record.moves, analyst).review
            self._reviewed = analyst.progress
        self._draw()

    def _draw(self, busy: str = "") -> None:
        """Close the tree, and show the position. `busy` says what is being worked out."""
        record, position, self._tree = self._record, self.position, None
        values = self._analyst.known(position) if self._show_values.value else {}
        self._stage.remove_class("gt-why").children = [self._sentence, self._main]
        self._board.show(position, record.look, badges(position, values), self._is_playing)
        self._table.value = prints_box(record) + value_table(position, values)
        self._list.show(record)
        self._caption.say(record.caption)
        self.children: Any = [self._caption, *self._rows] if record.caption else self._rows
        set_class(self, "gt-replay", bool(record.caption))
        set_class(self, "gt-busy", bool(busy))
        self._sentence.say(busy or record.describe())
        _rename(self._why, "Why?")
        set_shown(self._show_values, True)
        _rename(self._go_on, "Pause" if self._is_playing else f"Let {side(position)} move")
        set_shown(self._go_on, self._is_playing or self._awaits_computer())
        # "That move" is the one that the sentence names, which it does at the end of the game.
        is_named = record.review and record.review.names_move and record.at == len(record.moves)
        set_shown(self._to_named_move, is_named)


def _rename(control: Any, name: str) -> None:
    control.description = control.tooltip = name
