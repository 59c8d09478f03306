"""Public names, signatures and flags are promises: public_api.txt may only grow."""

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path

import gametree as gt
from gametree import checking, cli, look
from gametree.cli import start
from gametree.draw import Picture
from gametree.node import Node

PINNED = Path(__file__).with_name("public_api.txt")
# What the public functions return, with the members that the manual names.
RETURNED = {
    "widgets.stepper.widget.Stepper": "forward back step_over play pause answer save step last_step"
    " sentence tree pace figure",
    "widgets.explorer.Explorer": "down up node",
    "widgets.heuristics.HeuristicViewer": "sentence",
    "widgets.practice.Practice": "answer sentence",
    "widgets.play.widget.PlayWidget": "move undo new_game back forward show_values why position"
    " moves sentence",
    "engine.analysis.Solution": "value plies",
    "engine.tournament.results.Results": "draw save",
}


def signature(function):
    """Without annotations, which may change, and with a default function by its name."""
    found = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in found if p.name != "self"]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))


def members(name, kind, wanted=None):
    public = [m for m in dir(kind) if not m.startswith("_")]
    slots = (
        gt.Board.__slots__ if kind is gt.Board else ()
    )  # its state, which the manual never names
    for member in wanted or [m for m in public if m not in slots]:
        value = getattr(kind, member)
        yield f"{name}.{member}{signature(value) if inspect.isroutine(value) else ''}"


def promises():
    for module, prefix in ((gt, ""), (gt.games, "games.")):
        for name in module.__all__:
            value = getattr(module, name)
            if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
                yield prefix + name
                yield from (
                    members(name, value, ["line", "suspects"]) if value is gt.CheckFailed else ()
                )
                continue
            yield prefix + name + signature(value)
            if inspect.isclass(value):
                yield from members(prefix + name, value, ["like"] * (value is gt.Exercise))
    yield from members("Node", Node)
    yield from members("Picture", Picture, ["draw", "save"])
    yield from members("checking.Mistake", checking.Mistake, ["like"])
    yield "checking.lopsided" + signature(checking.lopsided)
    yield "look.Look" + signature(look.Look)
    for path, wanted in RETURNED.items():
        module, name = path.rsplit(".", 1)
        yield from members(name, getattr(import_module(f"gametree.{module}"), name), wanted.split())
    commands = argparse.ArgumentParser().add_subparsers()
    for name in cli.COMMANDS:
        import_module(f"gametree.cli.{name}").add_parser(commands)
        for action in commands.choices[name]._actions[1:]:
            choices = f" {'|'.join(map(str, action.choices))}" if action.choices else ""
            yield f"gametree {name} {' '.join(action.option_strings) or action.dest}{choices}"
    yield "gametree start " + " ".join(vars(start.parse(["DIR", "--solutions", "--no-launch"])[0]))


def test_the_public_names_are_as_pinned():
    assert list(promises()) == PINNED.read_text(encoding="utf-8").splitlines()
