"""The entry point of the solvers: one element, its concise core, and the strategy table."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from quantics.algebra.base_field import Field, decode_field
from quantics.algebra.number_fields import FieldTooLarge
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline, WorkerRequired
from quantics.runtime.workers import WorkerPool
from quantics.solvers.reduction import Reduction
from quantics.solvers.scheduler import Scheduler
from quantics.solvers.strategy import ALL_TOPICS, FINITE_TOPICS, TopicSelection
from quantics.solvers.table import list_topics
from quantics.solvers.tasks import run_serially
from quantics.solvers.work import requires_worker
lazy from quantics.solvers.proof_stream import stream_proofs

# The fraction of the time limit that the reduction of a large element may take.
REDUCTION_SHARE = 0.55
NEGLIGIBLE_SECONDS = 0.1
# With more entries or a longer side, the time limit may end a reduction in the calling process.
MAX_UNTIMED_ENTRY_COUNT, MAX_UNTIMED_SIDE = 20_000, 300


class RankSolver(Reduction):
    """All that is proved about the ranks of one element without parameters, over any field."""

    # How long before a deadline a search must end, for its proofs to be transferred from the core.
    _transfer_seconds = 0.0
    # Whether the time limit, and not the degree of a number field, prevented the reduction.
    _has_timed_out = False

    def __init__(self, element: Element, seed: int = 0, *, recompute: bool = False, **options: Any) -> None:
        super().__init__(element, list_topics, seed, **options)
        self.problem.recompute = recompute

    @classmethod
    def create_within(cls, deadline: Deadline, element: Element, seed: int, **options: Any) -> RankSolver:
        """The solver, on `element` itself if `deadline` or a field limit prevents its reduction."""
        start_time, solver = time.monotonic(), None
        share = deadline.share(REDUCTION_SHARE)
        with deadline.catch_stop(), suppress(FieldTooLarge):
            is_large = requires_worker(element)
            is_long = min(max(element.shape), len(element.entries)) > MAX_UNTIMED_SIDE
            if not (is_large or is_long or len(element.entries) > MAX_UNTIMED_ENTRY_COUNT):
                solver = cls(element, seed, **options)
            elif not is_large:
                # A step that is announced as too long may still end in time in a worker.
                with suppress(WorkerRequired):
                    (solver,) = share.iterate_in_process(lambda _: [cls(element, seed, **options)], math.inf)
            if solver is None:
                share.check()
                (solver,) = stream_proofs(
                    lambda e, _: [cls(e, seed, **options)], element, deadline=share, in_process=False
                )
        solver = solver or cls(element, seed, is_reduced=False, **options)
        solver._has_timed_out = deadline.has_timed_out
        # Transferring the proofs from a smaller core takes about as long as finding that core did.
        if solver.problem.element.space.dimension < element.space.dimension:
            solver._transfer_seconds = time.monotonic() - start_time
        return solver

    def search(
        self, field: Field, quantity: str, deadline: Deadline, topics: TopicSelection = FINITE_TOPICS
    ) -> None:
        """Run `topics` in this process, inside a call that enforces `deadline` and handles Ctrl-C."""
        run_serially(
            replace(self.problem, field=decode_field(field), quantity=quantity, deadline=deadline), topics
        )

    def schedule(
        self,
        field: Field,
        quantity: str,
        deadline: Deadline,
        pool: WorkerPool,
        topics: TopicSelection = ALL_TOPICS,
        handle_improvement: Callable[[], None] | None = None,
    ) -> None:
        """Run `topics`, the long ones in `pool`. Returns at `deadline` or on Ctrl-C at the latest."""
        if not self.is_reduced:
            if self._has_timed_out:
                deadline.record_timeout()
            topics = ["flattenings"]
        if self._transfer_seconds > NEGLIGIBLE_SECONDS:
            deadline = deadline.share(
                max(0, 1 - self._transfer_seconds / (deadline.remaining_seconds or 1e-9))
            )
        problem = replace(self.problem, field=field, quantity=quantity, deadline=deadline)
        Scheduler(problem, pool, handle_improvement).run(topics)
