"""A task: strategies that run in sequence in one process, each seeing the proofs of the earlier ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from quantics.algebra.numbers import Algebraic, find_common_field
from quantics.checker.rule import Proof, RuleViolation
from quantics.runtime.budget import Deadline, SearchTimeout, WorkerRequired
from quantics.runtime.errors import InputError
from quantics.solvers.problem import Problem
from quantics.solvers.strategy import Cost, Strategy, Topic, TopicSelection
from quantics.solvers.work import MAX_ENTRY_COUNT
lazy from quantics.solvers.proof_stream import EncodedProofs, ProofCodec

# Six square roots. With a seventh, single steps of a search take many seconds.
MAX_FIELD_DEGREE = 64


class Position(NamedTuple):
    """A strategy, by the name of its topic and its index there."""

    topic: str
    strategy_index: int = 0


class Note(NamedTuple):
    text: str


class Unfinished(NamedTuple):
    """A strategy that its share of the time cut short, and the work limit under which it would go further."""

    position: Position
    required_work: float


type Event = Proof | Note | Unfinished | str | None


@dataclass
class Task:
    """`pending` holds the next strategy of each topic to run. A retry runs one strategy, with no share."""

    problem: Problem
    pending: list[Position]
    is_retry: bool = False

    def run(self, deadline: Deadline) -> Iterator[Event]:
        """After WorkerRequired the task is as it was before the current strategy, and can run elsewhere."""
        problem, topics = self.problem, {topic.name: topic for topic in self.problem.list_topics()}
        entries = problem.element.entries.values()
        if (
            not problem.is_decided
            and len(entries) <= MAX_ENTRY_COUNT
            and Algebraic in set(map(type, entries))
        ):
            find_common_field(entries, max_degree=MAX_FIELD_DEGREE)
        while self.pending and not problem.is_decided:
            name, index = position = self.pending[0]
            if topics[name].cost > Cost.MINIMAL and not deadline.remaining_seconds:
                deadline.record_timeout()
                yield Unfinished(position, 0)
                return
            strategies = topics[name].load_strategies()
            if problem.quantity in (strategy := strategies[index]).quantities:
                share = deadline.share(1 if self.is_retry else strategy.share)
                proof_count = len(problem.proofs)
                try:
                    yield from _run_strategy(strategy, replace(problem, deadline=share, notes=[]))
                except WorkerRequired:
                    del problem.proofs[proof_count:]
                    raise
                if share.required_work is not None:
                    yield Unfinished(position, max(share.required_work, 1.5 * share.work_limit))
            has_next = index + 1 < len(strategies) and not self.is_retry
            self.pending[:1] = [Position(name, index + 1)] * has_next

    def create_codec(self) -> ProofCodec:
        seen = set[int]()
        steps = (step for proof in self.problem.proofs for step in proof.steps(seen))
        return ProofCodec([self.problem.element, *steps])

    def run_in_worker(self, deadline: Deadline) -> Iterator[Event | EncodedProofs]:
        codec = self.create_codec()
        for event in filter(None, self.run(deadline)):
            yield codec.encode(event) if isinstance(event, Proof) else event


def select_topics(problem: Problem, selection: TopicSelection) -> list[Topic]:
    """The rows of the table in `selection` that serve the problem's field and quantity, in table order."""
    table = problem.list_topics()
    if unknown := {*selection} - {*Cost, *(topic.name for topic in table)}:
        raise KeyError(f"the strategy table has no topics {unknown}")
    return [
        topic
        for topic in table
        if (topic.name in selection or topic.cost in selection)
        and problem.field.kind in topic.fields
        and problem.quantity in topic.quantities
    ]


def run_serially(problem: Problem, selection: TopicSelection) -> None:
    """Run topics in this process, as a part of a strategy or of another call that is bounded as a whole."""
    task = Task(problem, [Position(topic.name) for topic in select_topics(problem, selection)])
    problem.notes += [event.text for event in task.run(problem.deadline) if isinstance(event, Note)]


def _run_strategy(strategy: Strategy, problem: Problem) -> Iterator[Event]:
    with suppress(InputError, RuleViolation):
        try:
            for event in strategy.function(problem):
                if isinstance(event, Proof):
                    problem.add_proof(event)
                yield event
                if isinstance(event, Proof) and problem.is_decided:
                    return
        except SearchTimeout:
            problem.deadline.record_timeout()
    yield from map(Note, problem.notes)
