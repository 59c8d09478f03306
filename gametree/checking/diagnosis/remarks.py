"""What else to tell a student who has passed."""

from collections.abc import Iterator, Sequence

from gametree.checking.diagnosis.choices import choices_of, wrong_rules
from gametree.checking.diagnosis.comparison import explain_needless
from gametree.checking.diagnosis.simulations import first_games
from gametree.checking.diagnosis.work import Reuse, first_needless, stops_early
from gametree.checking.exercises import answers
from gametree.checking.exercises.boards import SQUARE
from gametree.checking.exercises.cases import Case, game_name
from gametree.checking.running.remote import RemoteFunction, Run
from gametree.checking.running.tasks import WATCHED_NODES
from gametree.games import ConnectN, TextbookTree, TicTacToe
from gametree.position import sign
from gametree.runners import limits
from gametree.runners.values import shown
from gametree.wording import count, one_line, percent

LESSON_TREE = TextbookTree("A[B[5, 7], C[4, 9, 1], D[8, 6]]")


def remarks(remote: RemoteFunction, passes: Sequence[Run], work: Sequence[Run]) -> Iterator[str]:
    exercise = remote.exercise
    yield from filter(None, [exercise.remark])
    if exercise.kind == "mcts_move":
        yield from first_games(exercise, passes)
    if exercise.kind == "best_move" and isinstance(passes[0].position, TicTacToe | ConnectN):
        yield from _on_slow_wins(passes)
    start_cases = [
        case for case in exercise.start_cases if remote.pace * case.size < limits.SAMPLE_SECONDS / 4
    ]
    for run in remote.ask([case for case in start_cases if case.size < 100_000], watch=True):
        plain = answers.nodes(run.position) - 1
        where = (
            f"the empty board of {game_name(run.position)}"
            if run.position in SQUARE
            else one_line(run.position)
        )
        if run.log.too_large:
            yield f"From {where} it tried more than {WATCHED_NODES:,} moves."
        elif 0 < run.moves < plain and not run.stop and not run.log.problem:
            yield (
                f"From {where} it tried {count(run.moves, 'move')}, where plain minimax tries "
                f"{plain:,}: {percent(1 - run.moves / plain)} of the work saved."
            )
    if work and not any(run.moves for run in work):
        yield "It plays no moves on the board that it is given, so its work could not be counted."
    elif work and not (Reuse(work).hits or any(stops_early(n) for run in work for n in run.nodes)):
        yield "These positions are too small to save any work, so the work was not judged."
    if exercise.prunes and (missed := first_needless(work)):
        yield f"It could prune more. {explain_needless(missed)}"
    if (
        exercise.kind in ("optimal_play", "memoized_play", "alpha_beta")
        and passes[0].case.start in SQUARE
    ):
        yield from _on_other_values(remote)


def _on_slow_wins(passes: Sequence[Run]) -> Iterator[str]:
    for run in (run for run in passes if run.case.start in SQUARE):
        below = answers.children(run.position).values()
        value, gain = answers.value(run.position), sign(run.position.player)
        ends = any(not child.legal_moves() and child.score() == value for child in below)
        if value * gain > 0 and ends and run.position.after(run.answer).legal_moves():
            yield (
                f"On {one_line(run.position)} it could win at once, but plays {shown(run.answer)} "
                "and wins later. That is not a bug, because every win has the same value."
            )
            break
    yield (
        "When every move loses, it may not even block. That is not a bug, because every loss has "
        "the same value, so the search has no reason to delay one."
    )


def _on_other_values(remote: RemoteFunction) -> Iterator[str]:
    """Yield a note if the function fails on a textbook tree by assuming values from -1 to 1."""
    exercise = remote.exercise
    for run in remote.ask([exercise.posed(Case(LESSON_TREE, LESSON_TREE))], watch=True):
        if run.stop or exercise.accepts(run.case, run.answer) or exercise.call:
            return
        if {"start", "stuck"} & {rule for pair in wrong_rules(choices_of([run])) for rule in pair}:
            reason = "A start value such as -2 or 2 works only if all results lie between the two."
        elif exercise.kind == "alpha_beta":
            reason = "It assumes that every value is 1, 0 or -1, as in tic-tac-toe."
        else:
            return
        yield (
            f"On lesson 8's tree {LESSON_TREE} it returns {shown(run.answer)}, and the value is "
            f"{exercise.wanted(run.case)}. {reason}"
        )
