"""Every number that tunes a search, each with its reason.

Work is counted in *passes*: one pass scores one map, in about 200 ns. Work is never a time, so a seed gives
the same maps on any machine and with any threads.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from fcm_maps.cpsat.efforts import Efforts

# What the engines' own units are worth.
SOLVER_SECOND = 10_000_000  # passes in one unit of CP-SAT's deterministic time
LISTING_STEPS = 16  # steps of the listing kernel in one pass
TRY = 2000  # passes in one of the user's `tries`: about what it takes to anneal a balanced map and draft it
CALL = 100_000  # in one kernel call: some tens of milliseconds, after which a limit or Ctrl-C is seen
QUIET = 3_000_000  # a shorter search reports no progress


@dataclass(frozen=True)
class Budget:
    """The work that each engine may spend on a question. One that gets none is not used."""

    listing: float = 0
    solving: float = 0
    annealing: float = 0
    head_start: float = 0  # of the annealing: the part that comes before the solver's first try
    first_try: float = 0  # of the solving: the part that comes before the rest of the annealing
    tries: float = 0  # for the annealer to finish a map of the solver's that fails what the model lacks

    def __bool__(self) -> bool:
        return max(self.listing, self.solving, self.annealing) > 0

    def times(self, share: float) -> Budget:
        return self._with(self.listing * share, self.solving * share, self.annealing * share)

    def less(self, spent: Budget) -> Budget:
        return self._with(
            self.listing - spent.listing, self.solving - spent.solving, self.annealing - spent.annealing
        )

    def for_engine(self, engine: str) -> Budget:
        """Without the work that this choice of engine rules out."""
        if engine == "anneal":
            return self._with(0, 0, self.annealing)
        return self._with(self.listing, self.solving, 0) if engine == "cpsat" else self

    def _with(self, listing: float, solving: float, annealing: float) -> Budget:
        return replace(self, listing=max(listing, 0), solving=max(solving, 0), annealing=max(annealing, 0))


# Asking for a map
TRIES = 10_000  # before a search that can prove nothing gives up: some seconds
SHORTEST_SOLVE = 300_000  # what it takes to load a model and follow a hint
# The solver's turns double, as a proof needs one long run. The annealer's grow more slowly: it loses nothing
# by a pause, and a map that it has not found soon is unlikely to exist.
SOLVER_TURN, SOLVER_GROWTH = 5_000_000, 2
ANNEALER_TURN, ANNEALER_GROWTH = 3_000_000, 1.5
FIRST_TRY = 1_200_000  # a few restarts: most ordinary requests need no more, and a hard one loses little
UNLIMITED = Budget(math.inf, math.inf, math.inf, first_try=FIRST_TRY, tries=TRIES)
BRIEF = replace(
    UNLIMITED, listing=0, solving=SOLVER_TURN, annealing=4_500_000, head_start=60_000
)  # "unknown" will do
DIFFERING = Budget(annealing=200)  # for each try at a map unlike the others: easier than a draft


SOLVER = Efforts(
    least=SHORTEST_SOLVE / SOLVER_SECOND,
    draw=400_000 / SOLVER_SECOND,  # most maps come within this, and a new deal is the best cure for the rest
    draws=16,  # under the usual rules, hardly any search outlasts them
    short_round=2_500_000 / SOLVER_SECOND,  # a proof needs more, for its models and passes
    small=2_000_000 / SOLVER_SECOND,  # a model that takes longer is no longer small
    counting=100_000 / SOLVER_SECOND,  # a linear relaxation helps at once or not at all
    small_pass=300_000,  # enough for the roads of up to five players
    frontier_work=4_000_000,  # about twice the round's own time; it is not charged, as the result is kept
    few_maps=1000,  # listed in about the time of a hundred draws
)


def to_the_end(engine: str, tries: float = TRIES) -> Budget:
    """For a search that goes on until a map or a proof. The annealer alone has no proof, so it gives up."""
    if engine == "anneal":
        return Budget(annealing=tries * TRY, tries=tries)
    return replace(UNLIMITED, tries=tries)


# Listing
class ListingLimit(NamedTuple):
    road_plans: int  # with more ways to lay the roads, a listing would seldom end within the work
    work: float


QUICK_LISTING = ListingLimit(600_000, 1_875_000)  # about six free cells: always worth a try
PATIENT_LISTING = ListingLimit(20_000_000, 12_500_000)  # worth it where maps are rare, and so few
LONGEST_LISTING = ListingLimit(200_000_000, 25_000_000)  # beyond these plans, the solver lists faster
FEW_MAPS = 1 << 17  # a larger set is walked, as that gives its first map sooner and needs no memory

# Annealing. A pair is the inverse temperature at a run's first move, and at its last.
COLD = 4.0, 9.0  # meets most hard requests in a third of the moves that WARM takes
WARM, WARM_EVERY = (1.0, 5.0), 5  # every so many runs, for the few requests whose local minima are deep
FIRST_RUN, RUN_GROWTH = 2000, 1.3  # moves: enough for the usual rules; restarts lengthen for the others
UNTHREADED_RUNS = 4  # the first runs end sooner than a thread starts
SCOUTS, COSTLY_SCOUTS = 6, 2  # first runs, whose success shows whether maps are common
CHEAP = 8  # passes to judge a map; conditions that take more are costly

# Populations
SELECTION = 0.8  # the spread of the log weights in a step: more would leave few ancestors
LONGEST_STEP, COLDEST = 0.5, 12.0  # in inverse temperature; by then no move uphill is taken
COOL_SHARE = 0.15  # of a population meets the problem: enough for starts, and for an estimate

# The starts of a stream
MIXING_MOVES = 40  # for each cell, in each stage of the test of whether a walk forgets its start
MIXED = 0.12  # how much more of its own start's roads than of another's a walk may keep in that test
BURN_IN = 160  # moves for each cell before the first map: a stage more than that test may take
DESCENDANTS = 8  # of the solver's map, for seeds to start from, so that none shares its likeness with all
START_PATIENCE, LEAST_START_WORK = 4, 200_000  # times the work of the first map, as runs vary that much
POPULATION, SMALLEST_POPULATION = 160, 24  # enough to weigh the larger islands; fewer if a map is costly
POPULATION_MOVES = 20, 100  # for each map in a step: the harder the problem, the more

# A stream's first maps, which the annealer's kernel walks to
EARLY_MAPS, EARLY_BLOCK = 100, 16  # most users want fewer, and never compile the vector walk; and in one call
SIFTING_SAMPLES, LEAST_SIFTED = (128, 512), 4  # if that many of one meet the costly conditions, sifting pays
EARLY_THINNING = 18  # moves for each cell between two of them: 10 would break the limits on variety
EARLY_TEMPERING = 60_000  # among islands, between two blocks of about ten: their variety needs no more
SIFTED_MOVES = 6  # the same when few of them are written

# A stream among islands. A dozen rounds bring each cell's tiles within about 0.02 of the truth.
ROUND, ROUND_MAPS = 600_000, 1500  # the work for a round's starts, and its fewest maps
DEEP_ISLANDS = 0.12  # the persistence that calls for the shortest rounds; half of it allows twice the maps
LONGEST_ROUNDS = 5  # times the shortest; even with no islands, rare maps mix too slowly for one population
ROUND_GROWTH = 1 / 10  # of the maps so far: a long stream then always rests on about twenty rounds
TEMPERED, VISITS = 48, 48  # survivors that walk on, about as many as have distinct ancestors; looks at each
FEW_LEFT = 1 / 8  # if no more of a population's maps are new, the rest are listed

# Counting
COUNTING_POPULATION, COUNTING_MOVES = 500, 18  # enough for the usual rules; both grow for rarer ones
RARE = 1e-5  # each such factor in the share of deals that fit calls for four times the moves
FEWEST_RUNS = 12  # fewer are too skewed for Student's interval
STEADY = 0.45  # so are runs whose spread, over their mean, is more than this
LISTABLE = 2_000_000  # maps: a set estimated at no more is worth LONGEST_LISTING, to count it exactly
SHARE_SAMPLE = 256  # maps that a user's function sees of a stream at first: one from each chain of the walk

# The best map, at an effort of 1. A short pair of stages is first, as many bests are soon found and proved.
_CLIMB, _PROOF = Budget(annealing=7_000_000), Budget(listing=6_250_000, solving=8_000_000)
BEST_STAGES = _CLIMB.times(0.04), _PROOF.times(0.15), _CLIMB.times(0.96), _PROOF.times(0.85)
RUNNERS_UP, LEAST_SHARE = _CLIMB, 0.02  # shared by the maps after the first, but each gets at least that
TRADE_OFF = 3  # times the work of one goal, as a front has several maps to find and to prove
BOUND_GAPS, BOUNDING = (64, 16, 8, 4, 2, 1), Budget(solving=600_000)  # far from the best, a proof is short
COUNTING_ONLY = Budget(solving=1)  # any work at all buys the small model
NEW_QUESTION = Budget(annealing=5000)  # what packing a problem for the kernels costs
# A user's function is slow, so it sees about 10,000 maps: a sample, then the children of the best so far.
SAMPLE, GENERATIONS, PARENTS, CHILDREN = 2000, 40, 24, 8
MUTATIONS = 4, 8, 16, 40  # moves from a parent to a child, in turns; most moves are refused

# A pile of a deck. For each of its maps, so many are sampled: the second where few are lively, or differ.
DECK_SAMPLE, DECK_WIDEST_SAMPLE = 6, 40
DECK_ROUNDS, DECK_MOVES = 16, 80  # by then a round gains half a point; shorter walks leave maps more alike
DECK_WALKERS = 0.6  # of the pile: fewer climb faster, but leave it fewer ancestors

# A conflict: the solver's work on one question, and on all those of a stage.
QUESTION = 3_000_000  # the least at which the solver goes beyond looking for a map
DROPPING = 40_000_000  # enough for a question on each rule
GATHERING, GATHERING_A_HARD_PROOF = 80_000_000, 400_000_000  # the second, where one question was too little
# A suggestion needs only a map, and the user waits for it: a range that is not soon met is left out.
SUGGESTION = Budget(solving=SHORTEST_SOLVE, annealing=600_000, head_start=60_000, first_try=SHORTEST_SOLVE)
MENDING = Budget(annealing=300_000)  # for a map that shows a way out of a shortage: an offer needs no proof


def question(solving: float, has_model: bool) -> Budget:
    """Most sets of conditions that an explanation asks about have a map, so the annealer is first."""
    annealing = max(SUGGESTION.annealing, min(solving, SOLVER_TURN) / 5)
    listing = 0 if has_model else QUICK_LISTING.work  # the solver could only try map after map
    return Budget(listing, SHORTEST_SOLVE + solving, annealing, head_start=60_000, first_try=SHORTEST_SOLVE)


# A repair: a few seconds in all, as someone waits at the table.
QUICK_NEARBY, PATIENT_NEARBY = 800_000, 2_000_000  # list all maps two changes away, and most at three
NEARBY_PLAN, BEAM_PARENT = 8, 500  # what Python spends on one, besides scoring its maps
BEAM_LEVEL, BEAM_RANKED = 250_000, 500  # for each number of changes; and the maps whose cost is worked out
FIRST_REPAIR = replace(UNLIMITED, listing=0, first_try=SHORTEST_SOLVE, tries=3000)
RESTORING = Budget(annealing=100_000)  # for each changed cell: if it can be put back, that is soon found
REPAIR_PROOF, POLISHING = Budget(solving=17_500_000), Budget(solving=4_000_000)  # a proof matters more

# The walk. What its steps cost:
BLOCK_CELL = 1 / 2  # a block's move, for each cell and layer of sites
WRITING_MOVES, PERMUTATION_MOVES = 2, 5  # the moves that take as long as those steps
SLIGHT_PLUGIN = 1 / 4  # a plugin that states no cost
ACCEPTED = 1 / 3  # of the moves pass the limits, and so come as far as a plugin
STEERED_SAMPLE = 1.5  # times as long for want of the permutation step, though it has fewer chains to start
STEERED_CHECKS = 12  # times that a steering plugin runs for each map, over the root of the share that pass
FILTERED_TILES = 0.6  # conditions on tiles filter if this share pass, as steering splits the families
# Its moves:
TURN_SHARE = 1 / 40  # of a free cell's moves; a turn changes no tile, and swaps turn tiles too
MOST_BOX_SHARE = 0.3  # an exchange with the box changes one cell, where a swap changes two
PAIRED_SHARE = 3 / 4  # if at most half the cells may be asymmetric; single moves change which those are
PAIRED_SLOWNESS = 2, 5  # times the thinning and the burn-in, as matching tiles seldom leave the box together
PERMUTATION_SWEEPS = 2  # tries for each tile; a third would change few more
# Its chains:
CHAINS = 256  # that give a map in turn, so that no two in a short run of maps come from one chain
BLOCKS = 8  # at least, for threads to share
LEAST_PASSING = 1 / 128  # share that pass the filters: below it, no more chains make up for the loss
BLOCK_PLUGINS = 256  # the most that plugins may take on a whole block; costlier ones get narrower blocks
BURN_IN_SAMPLES = 6  # part the chains from one start: each changes a third of the roads
DISPERSAL = 64  # such samples, unwritten and again written: a few features of a map take that long to change
SHARED_STARTS = 24  # times the burn-in for lanes that share starts: they make like moves, so they part slowly
RARE_SLOWNESS = 2  # times the thinning where maps are not common, as roads are stiff; squared for burn-in
BATCH_SAMPLES = 48  # a longer batch would leave the processor's cache
WORTH_A_THREAD = 8_000  # less is done sooner than it is handed over
STALLED = 1 / 64  # the share of new maps in a batch at which the walk has seen its island
# Its pilot runs:
PILOT, PILOT_SAMPLES, PILOT_THINNING = 40_000, (24, 160), 8  # the first eighth of the samples is burn-in
ENOUGH_PASSING, MOST_FILTERED = 16, 768  # maps, to know a filter's share within about a quarter
PILOT_STARTS = 32  # found apart: they miss an island with a tenth of the maps one time in thirty
PERSISTENCE_SAMPLES, STRETCHES = 48, (3, 9)  # further runs walk that many times as far as a burn-in sample
FADING = 0.6  # if less than this share is left after a stage, it is not islands that hold the chains
PERSISTENCE_NOISE = 0.012  # what chance gives in the worst cell; over all cells it is a quarter of that
SLIGHT_LOSS = 0.8  # if fewer maps than this pass the rules on medium parts, those steer
MOST_THINNING = 24  # moves for each cell, however few are accepted
# Changes for each cell between two samples of a chain: the fewest that keep within the limits on variety.
ROAD_CHANGES, BURN_IN_ROAD_CHANGES = 0.065, 0.32
TILE_CHANGES = (0, 16, 20), (0.5, 1.05, 1.165)  # by cells: small boards have maps alike anyway
PERMUTATION_BONUS = 0.14  # its changes vary less from sample to sample, so that many fewer will do

# An event
BOXES = 50_000_000  # to share out a round's boxes; only hundreds of unlike boxes need a tenth of it
FIRST_MAPS = 3  # of a round, tried in turn if the other sizes of table cannot match one
COMMON_FAIRNESS = 70  # every size of table has many maps up to here
