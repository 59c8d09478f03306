"""Write api.md from the docstrings and the commands' help. Run `python docs/make_api.py`."""

import argparse
import contextlib
import inspect
import io
import os
import pkgutil
import re
from importlib import import_module
from pathlib import Path
from unittest import mock

import gametree as gt
from gametree.cli import COMMANDS, start

PAGE = Path(__file__).with_name("api.md")
PUBLIC_NAMES = Path(__file__).parents[1] / "tests" / "project" / "public_api.txt"

INTRODUCTION = """\
<!-- make_api.py writes this page. To change it, edit the docstrings or the commands' help. -->
# API and commands

Write `import gametree as gt`. `help(gt.minimax)` shows the text of this page, and also the errors
that the function raises and an example. Any name that the manual does not mention is internal.

A program that follows the manual keeps working in later releases. If a change must break one,
[the changelog](../CHANGELOG.md) gives the upgrade step. Stored results, matches and corrections
open in every later release.

`gt.X` and `gt.O` are the strings `"X"` and `"O"`. X is MAX and O is MIN, so every value is from X's
side. `gt.CHANCE` is the player at a chance node. `gt.games` holds the built-in games.
The searches share most of their arguments, so each is explained only the first time.
"""

# A name is in `gametree`, unless it has a module in front. A class in a module is one that users
# get from a function, so its constructor is not shown.
SECTIONS = {
    "Positions and boards": """Position Board other from_rules check_game
        IllegalMove ParseError TreeTooLarge""",
    "Games": " ".join(f"games.{name}" for name in gt.games.__all__),
    "Searches": """minimax memoized_minimax alpha_beta limited_alpha_beta table_alpha_beta
        iterative_deepening quiescence expectimax mcts""",
    "Trees and pictures": "build_tree trace GameTree node:Node draw.picture:Picture Style",
    "Widgets": """step_through widgets.stepper.widget:Stepper practice widgets.practice:Practice
        explore widgets.explorer:Explorer compare_heuristics widgets.heuristics:HeuristicViewer
        play widgets.play.widget:PlayWidget""",
    "The computer player": """choose_move solve engine.analysis:Solution arena load_players
        engine.tournament.results:Results""",
    "Checks": "check CheckFailed check_program Exercise checking:Mistake",
}
# Every game has these methods. They are described once, under Position or in games.md.
SHARED_BY_GAMES = {"look", "move_cells", "parse", "from_moves"}
INTERNAL = {"from_spec", "spec"}


def signature(function):
    """Return the parameters of a function or class, without `self` and without annotations."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def read_docstring(thing):
    """Return a docstring's paragraphs of text, and its arguments, attributes and result."""
    paragraphs, items = [], []
    for block in re.split(r"\n\n(?=\S)", inspect.getdoc(thing)):
        heading, _, body = block.partition("\n")
        if heading in ("Args:", "Attributes:"):
            dot = "." if heading == "Attributes:" else ""
            for entry in re.split(r"\n(?=    \S)", body):
                name, _, text = " ".join(entry.split()).partition(": ")
                items.append(f"`{dot}{name}`: {text}")
        elif heading == "Returns:":
            items.append("Returns: " + " ".join(body.split()))
        elif heading not in ("Raises:", "Example:"):
            paragraphs.append(" ".join(block.split()))
    return paragraphs, items


def describe(path):
    """Yield the lines about one function or class, and about the class's public members."""
    is_returned = ":" in path
    thing = pkgutil.resolve_name(f"gametree.{path}" if is_returned else f"gametree:{path}")
    is_class = inspect.isclass(thing)
    paragraphs, items = read_docstring(thing)
    if is_returned or thing in (gt.GameTree, gt.Position) or "__traceback__" in dir(thing):
        call = path.rpartition(":")[2]
    else:
        call = path + signature(thing)
    yield f"\n### {thing.__name__}\n\n`{call}`: {' '.join(paragraphs)}\n"
    for item in items:
        if item.startswith("`.") or not is_returned:
            yield f"- {item}"
    if not is_class:
        return
    public = re.findall(rf"\b{thing.__name__}\.(\w+)", PUBLIC_NAMES.read_text("utf-8"))
    for name in vars(thing):
        if (
            name not in public
            or name in INTERNAL
            or (path.startswith("games.") and name in SHARED_BY_GAMES)
        ):
            continue
        member = getattr(thing, name)
        if (inspect.isroutine(member) or isinstance(member, property)) and member.__doc__:
            paragraphs, items = read_docstring(member)
            call = name + signature(member) if callable(member) else name
            yield f"- `.{call}`: {' '.join(paragraphs)}"
            yield from (f"  - {item}" for item in items)


def describe_command(name):
    """Yield the lines about one command. The layout of `--help` varies with Python's version."""
    commands = argparse.ArgumentParser().add_subparsers()
    import_module(f"gametree.cli.{name}").add_parser(commands)
    parser = commands.choices[name]
    yield f"\n### gametree {name}\n\n{parser.description} {parser.epilog or ''}\n"
    yield "| Argument | Meaning |\n| --- | --- |"
    for action in parser._actions:
        if action.dest == "help":
            continue
        words = list(action.option_strings)
        if action.nargs != 0:
            words.append(
                action.metavar or "\\|".join(map(str, action.choices or [action.dest.upper()]))
            )
        if action.nargs in ("+", "*"):
            words.append("...")
        yield f"| `{' '.join(words)}` | {(action.help or '') % vars(action)} |"


def describe_start():
    """Return the lines about `gametree start`, whose parser exists only while it parses."""
    with (
        mock.patch.dict(os.environ, COLUMNS="100", PYTHON_COLORS="0"),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.suppress(SystemExit),
    ):
        start.parse(["--help"])
    return [f"\n### gametree start\n\n```text\n{printed.getvalue()}```"]


def make_page():
    """Return the text of api.md."""
    lines = [INTRODUCTION]
    titles = [*SECTIONS, "Commands"]
    lines.append(" · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles))
    for title, paths in SECTIONS.items():
        lines.append(f"\n## {title}")
        for line in [line for path in paths.split() for line in describe(path)]:
            is_repeated_argument = title == "Searches" and line.startswith("- `") and line in lines
            if not is_repeated_argument:
                lines.append(line)
    lines.append(
        "\n## Commands\n\n`python -m gametree` does the same as `gametree`. After bad input,"
    )
    lines.append("a command says what is wrong and exits with status 2.")
    for name in COMMANDS:
        lines += describe_start() if name == "start" else describe_command(name)
    return re.sub(r" *\n\n+", "\n\n", "\n".join(lines)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(make_page(), "utf-8", newline="\n")
