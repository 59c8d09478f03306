"""The results of an arena: its games, and the standings with their confidence intervals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gametree.draw import Picture
from gametree.draw.scene import printable
from gametree.engine.tournament.display import (
    Replays,
    Share,
    Table,
    chart,
    html_table,
    text_table,
)
from gametree.engine.tournament.kinds import DOUBT, Kind
from gametree.files import write_whole
from gametree.games.base import signum
from gametree.games.lines import LineGame
from gametree.position import Move, Position
from gametree.wording import count, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Z_95 = 1.96
GAMES_SHOWN = 200
REASONS_SHOWN = 3  # the most reasons for forfeits that are listed for one entrant
HEADINGS = (
    "Entrant",
    "Taken for",
    "Score",
    "95% range",
    "Won",
    "Tied",
    "Lost",
    "Forfeits",
    "Perfect moves",
)


class Game(NamedTuple):
    """One game of an arena. `gt.play(game)` replays it."""

    x: str  # the name of the entrant that played X
    o: str
    value: float  # the result, from X's side
    moves: tuple[Move, ...]
    position: Position  # the position after the last move
    forfeit: str  # the reason why the loser forfeited, or ""
    start: Position
    dealt: int  # how many of the first moves were the arena's opening

    @property
    def caption(self) -> str:
        """A sentence that names the players and the result, shown above a replay."""
        x, o = self.position.look().sides
        return f"Arena game: {self.x} as {x}, {self.o} as {o}. Result: {self.ending.rstrip('.')}."

    @property
    def ending(self) -> str:
        """How the game ended, such as "a tie" or "Ada won"."""
        if not self.value:
            return "stopped, and counted as a tie" if self.position.legal_moves() else "a tie"
        winner, loser = (self.x, self.o) if self.value > 0 else (self.o, self.x)
        return f"{loser} forfeited: {self.forfeit}" if self.forfeit else f"{winner} won"


class Games(list[Game]):
    """A list of games that is displayed as a numbered table."""

    _TEXT_COLUMNS = (1, 2, 4)

    def _table(self) -> Table:
        sides = self[0].position.look().sides if self else ("X", "O")
        rows = [
            (str(number), game.x, game.o, str(len(game.moves)), game.ending)
            for number, game in enumerate(self[:GAMES_SHOWN])
        ]
        return [[*map(printable, row)] for row in [("Game", *sides, "Moves", "Result"), *rows]]

    def _notes(self) -> list[str]:
        notes = []
        if len(self) > GAMES_SHOWN:
            notes.append(f"These are the first {GAMES_SHOWN} of {len(self):,}.")
        return [*notes, "To replay game 0: gt.play(results.games[0])"]

    def __repr__(self) -> str:
        return "\n".join([text_table(self._table(), self._TEXT_COLUMNS), *self._notes()])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._TEXT_COLUMNS, self._notes())


class Standing(NamedTuple):
    """One entrant's row in the standings.

    `score` is the entrant's share of the possible points, where a tie is half a win. `losses`
    includes the `forfeits`. `perfect` is the share of the puzzles in which the entrant played an
    optimal move, or None if there were no puzzles.
    """

    name: str
    score: float
    wins: int
    ties: int
    losses: int
    forfeits: int
    perfect: float | None


def wilson_interval(share: float, trials: int) -> Share:
    """Return `share` with its 95% Wilson confidence interval.

    Unlike the normal approximation, this interval is reliable for few trials, and at 0% or 100%.
    """
    spread = Z_95**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    margin = sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    return Share(share, max(0, centre - margin), min(1, centre + margin))


class Results:
    """The results of a tournament. `gt.arena` returns them.

    A notebook shows the results as a table and a plot, and `print` shows the table.

    Attributes:
        standings: A row for each entrant, best first. A row has `name`, `score` (the share of the
            points), `wins`, `ties`, `losses`, `forfeits` and `perfect` (the share of the puzzles
            that got an optimal move, or None).
        games: Every game that was played. `gt.play(results.games[0])` replays the first.
        kinds: What each entrant was taken for, by name: "player", "heuristic", "style" or
            "neither".
        doubtful: The names of the entrants that were taken for heuristics, but may be players.
        games_each: The number of games that each entrant played.
        is_void: Whether every game was forfeited, so that nobody has a score.

    Example:
        >>> import gametree as gt
        >>> start = gt.games.TicTacToe()
        >>> results = gt.arena(["first", "quickest"], start, openings=1, seconds=30, puzzles=False)
        >>> [(row.name, row.score) for row in results.standings]
        [('first', 0.5), ('quickest', 0.5)]
    """

    _TEXT_COLUMNS = (0, 1)

    def __init__(
        self, games: list[Game], perfect: dict[str, int], puzzles: int, kinds: Mapping[str, Kind]
    ) -> None:
        """Compute the standings. `perfect` says how many of the `puzzles` each entrant solved."""
        self.games, self._puzzles = Games(games), puzzles
        self.kinds = {name: kinds[name].name for name in perfect}
        self.doubtful = [name for name in perfect if not kinds[name].is_sure]
        outcomes: dict[str, Counter[int]] = {name: Counter() for name in perfect}
        self._reasons: dict[str, Counter[str]] = {name: Counter() for name in perfect}
        for game in games:
            for_x = signum(game.value)
            outcomes[game.x][for_x] += 1
            outcomes[game.o][-for_x] += 1
            if game.forfeit:
                self._reasons[game.o if for_x > 0 else game.x][game.forfeit] += 1
        self.games_each = 2 * len(games) // len(perfect)
        # If every entrant always forfeits, a win only shows who happened to move second.
        self.is_void = all(game.forfeit for game in games) and all(self._reasons.values())
        standings = [
            Standing(
                name,
                0.0 if self.is_void else (tally[1] + tally[0] / 2) / self.games_each,
                tally[1],
                tally[0],
                tally[-1],
                self._reasons[name].total(),
                perfect[name] / puzzles if puzzles else None,
            )
            for name, tally in outcomes.items()
        ]
        self.standings = sorted(standings, key=lambda row: (-row.score, -(row.perfect or 0)))

    def draw(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the plot on the matplotlib axes `ax`, or on a new figure, and return the axes."""
        return self._picture().draw(ax)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the results to `path`, in the format that its suffix names.

        A .html file has the table and every game to replay, and a .csv file has the table. A .svg,
        .png, .pdf or .tex (TikZ) file has the plot.
        """
        suffix = Path(path).suffix.lower()
        if suffix == ".html":
            write_whole(path, self.page("Arena", self._notes(), {}))
        elif suffix == ".csv":
            write_whole(path, self.csv())
        elif suffix in (".svg", ".png", ".pdf", ".tex"):
            self._picture().save(path)
        else:
            raise ValueError(
                f"Cannot save {path}: end the name in .html, .csv, .svg, .png, .pdf or .tex."
            )

    def csv(self) -> bytes:
        """Return the standings as a CSV file."""
        from gametree.documents import csv_bytes

        head = (
            "place",
            "student",
            "score",
            "won",
            "tied",
            "lost",
            "forfeits",
            "taken for",
            "perfect",
        )
        table = [
            (
                place,
                row.name,
                round(row.score, 4),
                *row[2:6],
                self.kinds[row.name],
                round(row.perfect or 0, 4),
            )
            for place, row in zip(self._places(), self.standings, strict=True)
        ]
        return csv_bytes(row if self._puzzles else row[:-1] for row in (head, *table))

    def page(self, title: str, notes: Sequence[str], absent: Mapping[str, str]) -> str:
        """Return a web page with the standings, all the games, and why the `absent` are so."""
        from gametree.documents import render_page

        names, start = [row.name for row in self.standings], self.games[0].start
        replays, (headings, *rows) = Replays(start), self._table()
        games = [
            {
                **{key: getattr(game, key) for key in ("value", "forfeit", "dealt")},
                **{"x": names.index(game.x), "o": names.index(game.o)},
                "moves": replays.moves(game.moves),
            }
            for game in self.games
        ]
        return render_page(
            "arena.html",
            title,
            "arena.js",
            games_each=self.games_each,
            opponents=len({game.o for game in self.games if game.x == names[0]}),
            connect=start.connect if isinstance(start, LineGame) else None,
            headings=headings,
            rows=rows,
            places=self._places(),
            notes=notes,
            absent=sorted(absent.items()),
            replay={
                "names": names,
                "sides": start.look().sides,
                "games": games,
                "pieces": [*replays.pieces],
                "first": replays.first,
            },
        )

    def _places(self) -> list[int]:
        """Return each entrant's place, in the order of the standings. Equal scores share one."""
        scores = [row.score for row in self.standings]
        return [scores.index(score) + 1 for score in scores]

    def _picture(self) -> Picture:
        rows = self.standings
        panels = {
            f"Score in {self.games_each} games": [
                wilson_interval(row.score, self.games_each) for row in rows
            ]
        }
        if self._puzzles:
            panels[f"Perfect moves in {self._puzzles} puzzles"] = [
                wilson_interval(row.perfect or 0, self._puzzles) for row in rows
            ]
        return Picture(chart([row.name for row in rows], panels))

    def _cells(self) -> list[tuple[str, ...]]:
        """Return the rows of the standings as text, with a cell for each of `HEADINGS`."""
        table = []
        for name, score, *counts, perfect in self.standings:
            _, low, high = wilson_interval(score, self.games_each)
            shares = percent(score), f"{percent(low)} to {percent(high)}"
            last = "-" if perfect is None else percent(perfect)
            table.append((printable(name), self.kinds[name], *shares, *map(str, counts), last))
        return table

    def forfeit_notes(self) -> list[str]:
        """Return a sentence for each of an entrant's most common reasons for forfeiting."""
        return [
            printable(f"{name} forfeited {count(times, 'game')}: {reason}")
            for name, reasons in self._reasons.items()
            for reason, times in reasons.most_common(REASONS_SHOWN)
        ]

    def _notes(self) -> list[str]:
        doubts = [
            printable(f"{name} {DOUBT}. If it is a player, add kinds={{{name!r}: 'player'}}.")
            for name in self.doubtful
        ]
        void = ["Every game was forfeited, so nobody has a score."] if self.is_void else []
        return void + doubts + self.forfeit_notes()

    def _table(self) -> list[tuple[str, ...]]:
        return [row if self._puzzles else row[:-1] for row in (HEADINGS, *self._cells())]

    def __repr__(self) -> str:
        return "\n".join([text_table(self._table(), self._TEXT_COLUMNS), *self._notes()])

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, object]]:
        data, metadata = self._picture()._repr_mimebundle_()
        data["text/html"] = html_table(
            self._table(), self._TEXT_COLUMNS, self._notes(), data["text/html"]
        )
        return data, metadata
