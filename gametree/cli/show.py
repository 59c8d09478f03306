"""`gametree show`: read the options, and the position that they describe."""

import argparse
import re
import sys
from inspect import signature
from pathlib import Path
from typing import Any

from gametree import algorithms
from gametree.cli.options import add_overwrite
from gametree.errors import ParseError
from gametree.games import GAMES, TextbookTree
from gametree.games.lines import no_room_to_win
from gametree.games.reading.text import read_text_file
from gametree.games.reading.trees import SeveralTrees, payoff_warning
from gametree.position import Position

ALGORITHMS: dict[str, Any] = {
    "minimax": algorithms.minimax,
    "memoized": algorithms.memoized_minimax,
    "alpha-beta": algorithms.alpha_beta,
    "expectimax": algorithms.expectimax,
}
SETTINGS = (
    *("player", "connect", "rows", "columns", "size", "komi", "base"),
    *("levels", "players", "pits", "seeds"),
)
TEXT_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".fen", ".pgn", ".md")
ESCAPE = "\0"  # no real argument can hold this character


def escape_boards(words: list[str]) -> list[str]:
    """Keep argparse from taking a board such as -X-/OX-/XOO for an option."""

    def is_board(word: str) -> bool:
        is_option = re.fullmatch(r"-h|--|--[a-z-]*[ac-np-wyz][a-z-]*(=.*)?", word, re.DOTALL)
        return word.startswith("-") and not is_option and not re.fullmatch(r"-\d+", word)

    return [ESCAPE + word if is_board(word) else word for word in words]


def _unescape(word: str) -> str:
    return word.removeprefix(ESCAPE)


def _numbers(word: str) -> list[int]:
    try:
        return [int(part) for part in _unescape(word).replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError("give whole numbers, as in 1,2,3") from None


def add_parser(commands: Any) -> None:
    about = "print a position's tree and value, or save them as a picture or as steps"
    parser = commands.add_parser("show", help=about, description=about)
    add = parser.add_argument
    add("board", nargs="?", type=_unescape, metavar="BOARD_OR_FILE", help="default: a new game")
    add(
        "--game",
        choices=GAMES,
        help="default: recognise tic-tac-toe, Connect-4 or a textbook tree from the text",
    )
    add(
        "--depth",
        type=int,
        help="stop after this many plies, and use the evaluation function there",
    )
    add(
        "--algorithm",
        choices=ALGORITHMS,
        help="default: minimax, or expectimax where there is chance",
    )
    add(
        "--no-prune-ties",
        action="store_true",
        help="alpha-beta cuts off at alpha > beta, instead of alpha >= beta",
    )
    add("--player", help="who is to move: X or O")
    add("--moves", action="store_true", help="the text is a list of moves from the start")
    add("--base", type=int, choices=(0, 1), help="the number of the first column in --moves")
    add("--connect", type=int, help="how many pieces in a row are needed to win")
    for name in ("rows", "columns"):
        add(f"--{name}", type=int, help="the size of a tic-tac-toe or Connect-4 board")
    add("--size", type=int, help="the width of a new Othello or Go board")
    add("--komi", type=float, help="White's extra points in Go")
    add(
        "--out",
        type=lambda word: Path(_unescape(word)),
        metavar="FILE",
        help=".svg .png .pdf .tex .html .gif .graphml .dot",
    )
    add("--steps", action="store_true", help="give a .pdf one page for each step of the search")
    add(
        "--bare",
        action="store_true",
        help="hide the values; with steps, ask for each value before it is shown",
    )
    add("--title", type=_unescape, default="", help="a heading for the picture")
    add(
        "--levels",
        help='the kind of node at each level of a textbook tree, as in "max min min" '
        'or "max chance"',
    )
    add(
        "--players",
        type=int,
        help="the number of players, if each leaf of a textbook tree has a payoff for each player",
    )
    for name in ("pits", "seeds"):
        add(f"--{name}", type=int, help="the size of a new game of Kalah")
    add(
        "--reorder",
        choices=("best", "worst"),
        help="put a textbook tree in the best or the worst order for alpha-beta pruning",
    )
    add("--right-to-left", action="store_true", help="search the children from right to left")
    add("--whole", action="store_true", help="draw every node, however large the picture gets")
    add("--edge-labels", action="store_true", help="label the edges a1, a2 and so on")
    add("--labels", type=_unescape, metavar="L,R", help="your own labels for the edges")
    add("--intervals", action="store_true", help="show the range [low, high] of each node's value")
    add("--windows", action="store_true", help="show alpha and beta at each node")
    add("--style", choices=("light", "dark", "print"), help="the theme; print is black and white")
    add("--dpi", type=int, help="the pixels per inch of a .png (default: 192)")
    add(
        "--opening",
        type=int,
        metavar="LEVELS",
        help="draw this many levels without symmetric boards, and dots down to some finished games",
    )
    for name, meaning in (("step", "at these steps"), ("leaves", "after these numbers of leaves")):
        add(f"--at-{name}", type=_numbers, metavar="1,2,3", help=f"the search {meaning}")
    add_overwrite(parser)
    parser.set_defaults(run=_run)


def text_of(board_or_file: str) -> str:
    """Return the text of the file `board_or_file`, or the argument itself if it is no file."""
    try:
        is_file = Path(board_or_file).is_file()
    except (OSError, ValueError):  # too long or too odd to be a file's name
        is_file = False
    if is_file:
        return read_text_file(board_or_file)
    if board_or_file.lower().endswith(TEXT_ENDINGS):
        raise FileNotFoundError(f"There is no file called {board_or_file}.")
    return board_or_file


def make_position(game: str, how: str, *given: str, **settings: Any) -> Position:
    """Call the game's `parse`, `from_moves` or constructor with the settings that were given."""
    kind = GAMES[game]
    maker = getattr(kind, how) if how else kind
    stated = {name: value for name, value in settings.items() if value is not None}
    known = {
        *signature(maker).parameters,
        *(signature(kind).parameters if how == "from_moves" else ()),
    }
    for name in stated.keys() - known:
        with_what = {"parse": "a board", "from_moves": "--moves", "": "a new game"}[how]
        raise ValueError(f"--{name} cannot be used with {with_what} of --game {game}.")
    position: Position = maker(*given, **stated)
    return position


def guess_game(text: str, **settings: Any) -> tuple[Position, str]:
    """Return the position in `text`, and a note that says which game it was read as."""
    found: dict[str, Position] = {}
    errors: dict[str, ValueError] = {}
    for game in ("connect", "tictactoe", "textbook"):
        try:
            found[game] = make_position(game, "parse", text, **settings)
        except ValueError as error:
            errors[game] = error
    if "textbook" in found:
        boards = [found[game].look().rows for game in found if game != "textbook"]
        if any(sum(map(len, rows)) > 4 for rows in boards):  # nobody plays on 2x2
            raise ParseError(
                "These numbers could be a tree or a board. "
                "Say which, with --game textbook, --game tictactoe or --game connect."
            )
        return found["textbook"], ""
    free = found.get("tictactoe")
    is_3x3 = free is not None and [len(row) for row in free.look().rows] == [3, 3, 3]
    if "connect" in found:
        return found["connect"], (
            "The board was read as a game in which pieces drop, as in Connect-4. If pieces may "
            "go anywhere, add --game tictactoe."
        )
    if free is not None and is_3x3:
        return free, "The board was read as tic-tac-toe."
    is_tree = not free and re.search(r"[\[(]\s*[-−]?\d", text)
    is_tree = is_tree or settings.get("levels") or settings.get("players")
    cause = errors["textbook" if is_tree else "connect"]
    if isinstance(cause, SeveralTrees):
        raise cause
    raise ParseError(f"{cause} To name the game, use --game {'|'.join(GAMES)}.")


def _run(options: argparse.Namespace) -> None:
    from gametree.cli import show_output  # slow to import, and only this command needs it

    settings = {name: getattr(options, name) for name in SETTINGS}
    if options.game is None and (options.board is None or options.moves):
        raise ValueError(f"Give a board, or name the game with --game {'|'.join(GAMES)}.")
    if (options.steps or options.bare or options.title) and not options.out:
        raise ValueError("--steps, --bare and --title are for a file. Name one with --out.")
    marks = {name: getattr(options, name) for name in show_output.SAME_NAMES}
    marks["edges"] = options.labels or options.edge_labels
    marks |= {"steps": options.at_step, "leaves": options.at_leaves}
    marks = {name: mark for name, mark in marks.items() if mark is not None and mark is not False}
    if marks and not options.out:
        raise ValueError(
            f"{show_output.FLAGS[next(iter(marks))]} is for a picture. Name a file with --out."
        )
    if options.no_prune_ties and options.algorithm != "alpha-beta":
        raise ValueError("--no-prune-ties needs --algorithm alpha-beta.")
    text = text_of(options.board or "")
    if options.board is None:
        position = make_position(options.game, "", **settings)
    elif options.game:
        how = "from_moves" if options.moves else "parse"
        position = make_position(options.game, how, text, **settings)
    else:
        position, note = guess_game(text, **settings)
        if note:
            print(note, file=sys.stderr)
    is_plain = isinstance(position, TextbookTree) and not options.players
    if doubt := payoff_warning(text) if is_plain else no_room_to_win(position):
        print(f"Warning: {doubt}", file=sys.stderr)
    function = ALGORITHMS.get(options.algorithm)
    rule: dict[str, Any] = {"prune_ties": False} if options.no_prune_ties else {}
    if options.right_to_left:
        rule["right_to_left"] = True
    if options.reorder:
        if not isinstance(position, TextbookTree):
            raise ValueError("--reorder is for a textbook tree.")
        position = position.reordered(options.reorder, **rule)
    if options.out:
        look = {"steps": options.steps, "values": not options.bare, "title": options.title}
        with show_output.draft_file(options.out.expanduser(), options.overwrite) as draft:
            show_output.write(draft, position, function, options.depth, marks, **look, **rule)
        print(f"Wrote {options.out}")
    else:
        tree = show_output.search(position, function, options.depth, **rule)
        print(tree, show_output.summary(tree), sep="\n\n")
