"""What an engine is, and the counts at which the engines change their ways."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from fcm_maps.core.stop import Stop
from fcm_maps.maps.batch import Maps
from fcm_maps.problem.request import Problem

Blocks = Generator[Maps, None, None]


@dataclass(frozen=True)
class SearchParameters:
    """All are counts, never times, so that a seed repeats. A unit of listing work takes about 10 ns."""

    few_maps: int = 1 << 17  # the most that are listed and shuffled
    few_road_plans: int = 600_000  # up to this many, listing is tried first
    quick_work: int = 30_000_000
    some_road_plans: int = 20_000_000  # up to this many, it is tried if good deals are rare
    patient_work: int = 200_000_000
    kernel_road_plans: int = 200_000_000  # beyond this many, the solver lists faster than the kernel
    solver: bool = True  # without it, and the listing, nothing can be proved
    first_effort: float = (
        0.03  # the solver's first try, in CP-SAT's deterministic time; then its turns double
    )
    second_effort: float = 0.5
    first_work: int = 3_000_000  # the annealer's first turn, in passes over a map
    work_growth: float = 1.5
    tries: float = 10_000  # before a search that can prove nothing gives up
    population: int = 160  # that a seed's starts come from, among islands


USUAL = SearchParameters()


class Engine(Protocol):
    def __call__(
        self, problem: Problem, seed: int, threads: int, stop: Stop, parameters: SearchParameters, /
    ) -> Blocks:
        """Blocks of distinct maps, the same for any threads. It returns only when all maps are out."""
