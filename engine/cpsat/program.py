"""Runs CP-SAT on a thread of its own, so that the caller can be cancelled or interrupted.

No OR-Tools type leaves this module.
"""

from __future__ import annotations

import math
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import NamedTuple

from ortools.sat.python import cp_model_helper as sat

from fcm_maps.core.stop import Stop
from fcm_maps.cpsat.formula import TRUE, Var

_POLL_SECONDS = 0.02
_SOLUTIONS_AHEAD = 1024
# One worker is the only reproducible setting, and signals belong to the host.
_ALWAYS = "num_workers:1 catch_sigint_signal:false "


class Outcome(NamedTuple):
    values: list[int] | None  # by variable; None if no solution was found
    settled: bool  # False if the search ran out of effort first
    effort: float  # CP-SAT's deterministic time


class OutOfEffort(Exception):
    """A listing ended before its last solution."""


@contextmanager
def _running(
    solver: sat.SolveWrapper, proto: sat.CpModelProto, ask_to_end: Callable[[], None]
) -> Iterator[Future[sat.CpSolverResponse]]:
    """Waits are on the future: on Python 3.11, Ctrl-C in `Thread.join` marks a live thread as dead."""
    response: Future[sat.CpSolverResponse] = Future()

    def work() -> None:
        if response.set_running_or_notify_cancel():
            try:
                response.set_result(solver.solve(proto))  # type: ignore[no-untyped-call, unused-ignore]
            except BaseException as error:
                response.set_exception(error)

    def end() -> None:
        while not response.cancel() and not response.done():
            ask_to_end()
            wait([response], _POLL_SECONDS)

    thread = threading.Thread(target=work, name="fcm-maps-cpsat", daemon=True)
    # Also runs at exit, for a stream left open: a thread still inside CP-SAT then would abort the process.
    at_exit = weakref.finalize(thread, end)
    try:
        thread.start()
        yield response
    finally:
        end()
        at_exit.detach()
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join()


def _new_solver(parameters: str, effort: float) -> sat.SolveWrapper:
    parsed, solver = sat.SatParameters(), sat.SolveWrapper()
    if not parsed.parse_text_format(f"{_ALWAYS}{parameters} max_deterministic_time:{effort}"):
        raise RuntimeError(f"CP-SAT refused the parameters {parameters}")
    solver.set_parameters(parsed)
    return solver


def _is_settled(response: sat.CpSolverResponse) -> bool:
    if response.status == sat.CpSolverStatus.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {response.solution_info}")
    return response.status in (sat.CpSolverStatus.OPTIMAL, sat.CpSolverStatus.INFEASIBLE)


class _Collector(sat.SolutionCallback):
    """Queues solutions, and holds the search back while they are not taken."""

    def __init__(self, variables: Sequence[Var]) -> None:
        super().__init__()
        self._variables = variables
        self.found: deque[list[int]] = deque()
        self.wanted = threading.Event()
        self.closed = False

    def OnSolutionCallback(self) -> None:
        self.found.append(list(map(self.SolutionIntegerValue, self._variables)))
        while len(self.found) >= _SOLUTIONS_AHEAD and not self.closed:
            self.wanted.wait()
            self.wanted.clear()


class Program:
    """A formula, read once and solved any number of times from any threads. It may extend another."""

    def __init__(self, text: str, base: Program | None = None) -> None:
        proto = sat.CpModelProto()
        if not proto.parse_text_format(text):
            raise RuntimeError("CP-SAT could not read the model")
        self._pieces: list[sat.CpModelProto] = [*(base._pieces if base else ()), proto]
        self._idle: list[sat.CpModelProto] = []  # whole copies that no run is using, as merging is slow

    def _hinted(self, hint: Sequence[Var]) -> sat.CpModelProto:
        try:
            proto = self._idle.pop()
            proto.clear_solution_hint()
        except IndexError:
            proto = sat.CpModelProto()
            for piece in self._pieces:
                proto.merge_from(piece)
        if hinted := [variable for variable in hint if variable != TRUE]:
            proto.solution_hint.vars.extend(hinted)
            proto.solution_hint.values.extend([1] * len(hinted))
        return proto

    def solve(self, parameters: str, stop: Stop, effort: float, hint: Sequence[Var]) -> Outcome:
        """Looks for one solution, trying first to make the variables of `hint` true, the oldest first."""
        stop.check()
        solver, proto = _new_solver(parameters, effort), self._hinted(hint)
        with _running(solver, proto, solver.stop_search) as running:
            while not wait([running], _POLL_SECONDS).done:
                stop.check()
        self._idle.append(proto)
        response = running.result()
        return Outcome(list(response.solution) or None, _is_settled(response), response.deterministic_time)

    def solutions(
        self,
        parameters: str,
        stop: Stop,
        variables: Sequence[Var],
        effort: float = math.inf,
        hint: Sequence[Var] = (),
    ) -> Generator[list[int], None, None]:
        """The values of `variables` in every solution. Raises `OutOfEffort` if some may be left."""
        solver = _new_solver(f"{parameters} enumerate_all_solutions:true", effort)
        collector = _Collector(variables)
        solver.add_solution_callback(collector)

        def ask_to_end() -> None:
            solver.stop_search()
            collector.closed = True
            collector.wanted.set()

        with _running(solver, self._hinted(hint), ask_to_end) as running:
            while not running.done() or collector.found:
                stop.check()
                collector.wanted.set()
                if not collector.found:
                    wait([running], _POLL_SECONDS)
                for _ in range(len(collector.found)):
                    yield collector.found.popleft()
        if not _is_settled(running.result()):
            raise OutOfEffort
