"""`gametree arena`: a tournament of a class's submissions."""

import argparse
from pathlib import Path
from typing import Any

from gametree.cli.options import (
    add_class_options,
    add_submissions,
    path,
    print_warnings,
    require_jobs,
    resumable,
)
from gametree.errors import require_whole_number
from gametree.games.lines import no_room_to_win

GAMES = ("connect", "tictactoe", "othello")
SIZES = ("rows", "columns", "connect")


def add_parser(commands: Any) -> None:
    """Add the `arena` command and its options to `commands`."""
    parser = commands.add_parser(
        "arena",
        help="play a class's players against each other",
        description="Write a page with the table, and games that can be replayed. Run it again to "
        "resume. Students' code runs on this computer: it is not in a sandbox.",
    )
    add = parser.add_argument
    add_submissions(parser)
    add(
        "--function",
        required=True,
        metavar="NAME",
        help="f(board, player), heuristic(board), or f(state) in your own game",
    )
    add(
        "--kind",
        choices=("player", "heuristic"),
        help="what the functions are (default: call each one to find out)",
    )
    add("--out", type=path, default=Path("arena"), metavar="DIR", help="default: %(default)s")
    add(
        "--assignment",
        type=path,
        metavar="FILE",
        help="your notebook or .py file, for its game, modules and data",
    )
    add("--game", choices=GAMES, help="default: the game of --assignment, or else Connect-4")
    for name in SIZES:
        add(f"--{name}", type=int, metavar="N", help="for tic-tac-toe or Connect-4")
    for name, default, about in (
        ("opponents", 10, "how many opponents each entrant plays"),
        ("openings", 2, "how many openings a match has; each is played with both colours"),
        ("depth", 3, "the search depth for a heuristic, in plies"),
        ("seed", 0, "the random seed for the pairings and the openings"),
    ):
        add(
            f"--{name}",
            type=int,
            default=default,
            metavar="N",
            help=f"{about} (default: {default})",
        )
    add(
        "--seconds",
        type=float,
        default=2.0,
        metavar="N",
        help="the time limit for a move (default: 2)",
    )
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="how many matches to play at a time (default: one for each core)",
    )
    add_class_options(parser)
    add(
        "--start",
        metavar="CODE",
        help="code that makes the start position, such as \"Kayles('IIIIII')\"; it may use the "
        "names that --assignment defines",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    """Check the options, run the arena, and print a summary."""
    from gametree import games
    from gametree.course.arena.contest import ArenaOptions, run_arena
    from gametree.course.arena.game import game_of, start_from
    from gametree.course.scheme import Scheme
    from gametree.course.scripts import read_assignment
    from gametree.engine.clock import require_seconds
    from gametree.engine.tournament.entrants import MAX_DEPTH, Rules
    from gametree.engine.tournament.round_robin import MAX_OPENINGS

    if not options.function.isidentifier():
        raise ValueError(f"--function takes a name such as my_player, not {options.function!r}.")
    sizes = {name: size for name in SIZES if (size := getattr(options, name)) is not None}
    if sizes and options.game == "othello":
        raise ValueError(f"--{min(sizes)} cannot be used with --game othello.")
    if options.start and options.game:
        raise ValueError("--start and --game each name a game. Give one of them.")
    assignment, start, code = None, None, options.start or ""
    if source := options.assignment:
        scheme = Scheme(read_assignment(source, options.function), source.parent, strict=False)
        assignment = source, scheme
        if code:
            start = start_from(source, scheme, code)
        elif not options.game:
            start, code = game_of(source, scheme, options.function, sizes)
    elif options.include or code:
        raise ValueError("--include and --start refer to your own file. Add --assignment FILE.")
    if sizes and code:
        raise ValueError(f"--{min(sizes)} cannot be used with a game of your own.")
    if start is None:
        start = games.GAMES[options.game or "connect"](**sizes)
    depth = require_whole_number("--depth", options.depth, 1, MAX_DEPTH)
    arena_options = ArenaOptions(
        options.function,
        start,
        Rules(require_seconds(options.seconds), depth),
        require_whole_number("--opponents", options.opponents, 1),
        require_whole_number("--openings", options.openings, 1, MAX_OPENINGS),
        options.seed,
        options.kind,
        code,
    )
    if warning := no_room_to_win(arena_options.start):
        print_warnings([warning])
    jobs = require_jobs(options.jobs)
    out = options.out
    with resumable():
        summary = run_arena(
            options.submissions,
            out,
            arena_options,
            assignment,
            options.layout,
            jobs,
            options.include,
            options.overwrite,
        )
    print(
        *summary, f"Open {out / 'arena.html'}. The table is in {out / 'standings.csv'}.", sep="\n"
    )
