"""One pass through an exercise's boards, from small to large, up to the first fault."""

from contextlib import suppress

from gametree.checking.diagnosis import turns, work
from gametree.checking.diagnosis.evidence import Evidence
from gametree.checking.exercises.boards import SQUARE, Endless, level
from gametree.checking.exercises.cases import Batch, is_open, some, thinned
from gametree.checking.report.progress import Progress
from gametree.checking.running.remote import RemoteFunction, Run
from gametree.runners import Stopped, limits

LARGE_BATCH = 3_000  # nodes. Work is judged before the first such, which waste would make slow


class Check:
    """One pass through an exercise's boards.

    A slow function gets a sample, which depends only on how many lines it runs.
    """

    def __init__(self, remote: RemoteFunction) -> None:
        self.remote, self.exercise = remote, remote.exercise
        self.passes: list[Run] = []
        self.work: list[Run] = []
        self.batch: list[Run] = []  # the runs of one copy, up to the faulty one
        self.printed = ""

    def first_fault(
        self, whole: float = 0, sample: float = 0, progress: Progress | None = None
    ) -> Evidence | None:
        """Return evidence of the first fault, or None.

        If all boards would count as more than `whole` seconds, try a sample of `sample` seconds.
        """
        remote, batches, is_judged = self.remote, self.exercise.batches, False
        if hang := self.measure():
            return hang
        if remote.pace * sum(batch.size for batch in batches) > (whole or limits.WHOLE_SECONDS):
            batches = thinned(batches, (sample or limits.SAMPLE_SECONDS) / remote.pace)
        in_turn = progress.through(batches, self.exercise.noun) if progress else batches
        for number, batch in enumerate(in_turn):
            if batch.size > LARGE_BATCH and self.exercise.work_cases and not is_judged:
                is_judged = True
                if waste := self._wasted_work():  # a wrong value matters more, if there is one
                    is_waste = waste.work or waste.earlier
                    rest = thinned(
                        batches[number:], limits.RECHECK_SECONDS / max(remote.pace, 1e-7)
                    )
                    return next(filter(None, map(self.try_batch, rest if is_waste else ())), waste)
            if evidence := self.try_batch(batch):
                return evidence
        return None if is_judged else self._wasted_work()

    def try_batch(self, batch: Batch) -> Evidence | None:
        runs = self.remote.ask(batch.cases, fresh=batch.fresh)
        printed = self.remote.printed
        self.printed = self.printed or printed
        number = next((n for n, run in enumerate(runs) if self._is_faulty(run)), None)
        if number is None:
            self.passes += runs
            return None
        if any(map(self._is_faulty, self.remote.ask(batch.control))):
            return None
        self.batch, self.remote.printed = runs[number if batch.fresh else 0 : number + 1], printed
        return Evidence(self.remote, runs[number])

    def _is_faulty(self, run: Run) -> bool:
        is_spoilt = run.stop or run.borrowed or run.left
        return bool(is_spoilt) or not self.exercise.accepts(run.case, run.answer)

    def measure(self) -> Evidence | None:
        if all(batch.required for batch in self.exercise.batches):
            return None
        small = [case for case in self.exercise.probes if case.size <= 16]
        cases = some(small, 8) or self.exercise.batches[0].cases[:1]
        for run in self.remote.ask(cases):
            if run.stop and run.stop.is_fatal:
                return Evidence(self.remote, run)
        with suppress(Stopped):  # the check itself will show why
            self.remote.measure(cases)
        return None

    def _wasted_work(self) -> Evidence | None:
        if self.exercise.kind == "outcome":
            return self._asks_the_board()
        if evidence := turns.wrong_on_the_way(self.remote):
            return evidence
        if not self.exercise.work_cases:
            return None
        self.work = runs = work.watch(self.remote)
        for run in runs:
            if not self.exercise.accepts(run.case, run.answer):
                return Evidence(self.remote, run)
        if self.exercise.kind == "table_alpha_beta" and (unread := work.unread(self.remote)):
            return unread
        judge = work.missed_cut_offs if self.exercise.prunes else work.repeats
        return judge(self.remote, runs)

    def _asks_the_board(self) -> Evidence | None:
        """Return evidence that `outcome` asks the board whether the game is over, in place of
        finding the line.
        """
        won = [case for case in level(SQUARE[0], 3) if not is_open(case)][:3]
        runs = self.remote.ask([case._replace(start=Endless()) for case in won])
        for case, run in zip(won, runs, strict=False):
            if run.stop or not self.exercise.accepts(case, run.answer):
                return Evidence(self.remote, Run(case, borrowed="is_over"))
        return None
