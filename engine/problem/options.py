"""The table of options. The command line, Python's checks, the JSON API, links and saved files follow it.

It imports nothing heavy, as `--help` reads it. Below it are the same options as types, which a test holds
to the table.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypedDict, cast, get_args

from fcm_maps.core.errors import InputError, did_you_mean, quoted
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent
from fcm_maps.maps.codes import KINDS
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import GivenMaps, Layout, Map, MapLike
from fcm_maps.problem import values
from fcm_maps.problem.values import Callback, Choice, Flag, Positive, Value, Whole
from fcm_maps.rules.presets import PRESETS, RuleOptions

MAX_COUNT = 10**12
MAX_THREADS = 256
MAX_BEST = 1000  # maps
MAX_SERIES = 1000  # maps
MAX_PILE = 10_000  # maps of a deck, for one player count and pool
MAX_EFFORT = 100_000
DEFAULT_ERROR = 10  # of a count, in percent
DEFAULT_DEALS = 1_000_000

EngineName = Literal["auto", "cpsat", "anneal"]
# "judge" stands for all that only need the rules of a given map, such as `starts`.
Command = Literal[
    "generate", "best", "count", "repair", "series", "deck", "stats", "score", "check", "show", "judge"
]
# "saved" is a series' file or an event's plan: what decides the maps, and not how they are searched for.
Surface = Literal["python", "cli", "api", "link", "saved"]

_FINDING: tuple[Command, ...] = ("generate", "best")
_SEARCHING: tuple[Command, ...] = (*_FINDING, "count")
_COLLECTING: tuple[Command, ...] = (*_FINDING, "series", "deck")
_DEALING: tuple[Command, ...] = (*_COLLECTING, "count", "stats")
_CHANGING: tuple[Command, ...] = (*_DEALING, "repair")
_JUDGING: tuple[Command, ...] = get_args(Command)

_ANYWHERE: tuple[Surface, ...] = get_args(Surface)
_UNSAVED: tuple[Surface, ...] = ("python", "cli", "api", "link")
_LOCAL: tuple[Surface, ...] = ("python", "cli")


class Option(NamedTuple):
    """One that differs by command, in its limits or its default, has a row for each."""

    name: str  # the keyword in Python, and the key in JSON, TOML and links
    value: Value
    help: str
    commands: tuple[Command, ...]
    default: Any = None  # a repeatable one is empty by default
    repeats: bool = False  # on the command line and in a link; elsewhere it is a list
    surfaces: tuple[Surface, ...] = _ANYWHERE
    spelling: str = ""  # its flags, if they are not just `--name`
    conditions: str = ""  # the function in `conditions.py` that reads it, if it is a condition on tiles

    @property
    def flags(self) -> list[str]:
        return self.spelling.split() or [f"--{self.name.replace('_', '-')}"]

    def check(self, given: Any) -> Any:
        """None leaves out an option that has no default."""
        return None if given is None and self.default in (None, False) else self.value.check(given)


def _count(command: Command, default: int, high: int, help: str, noun: str = "the count") -> Option:
    value = Whole(metavar="COUNT", noun=noun, high=high, or_all=command == "generate")
    return Option("count", value, help, (command,), default, surfaces=_UNSAVED, spelling="-n --count")


def _condition(name: str, value: Value, help: str, reader: str) -> Option:
    return Option(name, value, help, (*_CHANGING, "check", "show"), repeats=True, conditions=reader)


def _callback(name: str, must: str, help: str, commands: tuple[Command, ...], method: str = "") -> Option:
    value = Callback(must=f"{name} must be {must}", method=method)
    return Option(name, value, help, commands, surfaces=("python",))


def _flag(name: str, help: str, commands: tuple[Command, ...], *surfaces: Surface) -> Option:
    return Option(name, Flag(noun=name), help, commands, default=False, surfaces=surfaces or _ANYWHERE)


_TILES = Value("TILES", "names")
_KINDS = f"A kind stands for all tiles of the pool that have one: {', '.join(KINDS)}."
_MEASURE = values.MeasureName("MEASURE")
_MEASURES = values.MeasureNames("NAME", "names")

OPTIONS = (
    _count("generate", 1, MAX_COUNT, "How many distinct maps, or all."),
    _count("best", 1, MAX_BEST, "How many maps, best first. By default they differ in half the free cells."),
    _count("series", 10, MAX_SERIES, "How many maps.", "the number of maps"),
    _count("deck", 1000, MAX_PILE, "Maps for each player count and pool."),
    Option(
        "deals",
        Whole(noun="the number of deals", high=MAX_COUNT),
        "How many maps to deal.",
        ("stats",),
        DEFAULT_DEALS,
        surfaces=_LOCAL,
        spelling="-n --deals",
    ),
    Option("maximize", _MEASURE, "The measure to raise; of every part, the smallest.", ("best",)),
    Option("minimize", _MEASURE, "The measure to lower; of every part, the largest.", ("best",)),
    Option("then_maximize", _MEASURE, "A second goal, to raise among the maps that tie.", ("best",)),
    Option("then_minimize", _MEASURE, "A second goal, to lower among the maps that tie.", ("best",)),
    _flag(
        "trade_off",
        "Give one map for each pair of the two goals' values that no map found beats on both.",
        ("best",),
    ),
    Option(
        "effort",
        Positive(must=f"the effort must be a number above 0, up to {MAX_EFFORT:,}", high=MAX_EFFORT),
        "An amount of work: 1 is about 2 s.",
        ("best",),
        default=1,
    ),
    Option(
        "error",
        Positive(metavar="PERCENT", must="the error must be a percentage from 0.1 to 100", low=0.1, high=100),
        "How far the 95% interval may reach on either side, in percent.",
        ("count",),
        DEFAULT_ERROR,
    ),
    Option("keep", _TILES, "Tiles that hold their place and turn, like A,K,U.", ("repair",), repeats=True),
    _flag("turn_only", "Turn tiles where they lie; move none.", ("repair",)),
    _flag("prove", "Go on until no shorter repair is possible.", ("repair",), "python"),
    # How a map is judged.
    Option(
        "players",
        Whole(noun="the player count", low=PLAYER_COUNTS[0], high=PLAYER_COUNTS[-1]),
        "2 to 6. A map or layout of a standard size implies it.",
        _JUDGING,
        spelling="-p --players",
    ),
    Option(
        "preset",
        Value("NAME"),
        " ".join(f"{name}: {meaning}." for name, meaning in PRESETS.items())
        + " They combine, as in islands,lively.",
        _JUDGING,
        default="balanced",
    ),
    Option(
        "rules",
        values.RulesPath("FILE.toml", "ranges"),
        "Ranges laid over the preset's.",
        _JUDGING,
        repeats=True,
        surfaces=("python", "cli", "api", "saved"),
    ),
    Option(
        "rule",
        values.RuleSetting("NAME=RANGE", "names"),
        "One rule's range, over all others: 4..6, ..2, 1.., 11, or .. for no limit.",
        _JUDGING,
        repeats=True,
        surfaces=("cli", "link"),
    ),
    _flag("ketchup", "Deal the Ketchup tiles U to Y too, with ranges to suit.", _JUDGING),
    Option(
        "tiles",
        Value("FILE.toml"),
        "Your own tiles, added to the deal.",
        _JUDGING,
        surfaces=(*_LOCAL, "saved"),
    ),
    # What a map is made of.
    Option(
        "layout",
        Value("LAYOUT", "code"),
        "A code to complete: _ is any tile, a bare letter any rotation, and . a hole.",
        (*_DEALING, "check", "show"),
        spelling="--from",
    ),
    _condition("include", _TILES, f"Tiles that must appear, like A,K,U. {_KINDS}", "read_each_tile"),
    _condition("exclude", _TILES, "Tiles that must not appear.", "read_each_tile"),
    _condition("only", _TILES, "Deal these tiles and no others.", "read_only"),
    _condition(
        "among",
        Value("TILES[@CELLS]=RANGE", "ranges"),
        "How many of these appear, or lie in some cells: X,Y=1.. or beer@top-left=0. CELLS are rim, centre, "
        "corners, top, bottom, left, right, a quarter such as top-left, or one cell such as r2c3.",
        "read_among",
    ),
    _condition("together", Value("A,B", "names"), "Two tiles that must share a side.", "read_together"),
    _condition(
        "apart",
        Value("TILES[=STEPS]", "names"),
        "Tiles of which no two may share a side, or be fewer than STEPS steps apart: beer, or A,B,C=3.",
        "read_apart",
    ),
    Option(
        "fair",
        values.Band("[BAND]", "band"),
        "Ask for fair starts: the draft must leave every player within a band of percentages of the mean, "
        "such as 80..125. Each player count has a default band.",
        (*_COLLECTING, "count", "repair", "score", "check", "show"),
    ),
    Option(
        "at",
        values.Square("ROW,COL ...", "squares"),
        "The entrances of the first players' restaurants, counted from 0. The draft begins from them.",
        (*_CHANGING, "score", "check", "show"),
        repeats=True,
    ),
    Option(
        "avoid",
        values.Codes("FILE", "codes"),
        "Maps that are not to come again.",
        (*_COLLECTING, "check"),
        repeats=True,
    ),
    Option(
        "differ",
        Whole(metavar="CELLS", noun="the cells to differ in", low=0, high=25),
        "Each map has another tile in this many cells than every other, and than those to avoid.",
        (*_COLLECTING, "check"),
    ),
    _callback(
        "where",
        "a function that takes a Map",
        "A test of your own that each map must pass.",
        (*_DEALING, "check"),
    ),
    # How to search, and what to report.
    Option("seed", values.SEED, "A number or a word. The same seed gives the same result.", _DEALING),
    Option(
        "measures",
        _MEASURES,
        "Also give this measure, or all of them.",
        (*_FINDING, "score", "check"),
        repeats=True,
        surfaces=("cli", "api", "link"),
        spelling="--measure",
    ),
    Option(
        "measures",
        _MEASURES,
        "Take this measure, or all, of every deal. A costly one is else taken of the first deals only.",
        ("stats",),
        repeats=True,
        surfaces=_LOCAL,
        spelling="--measure",
    ),
    Option(
        "tries",
        Whole(noun="the limit on tries", high=MAX_COUNT),
        "Where nothing can be proved, as with fair starts, give up after this many tries.",
        _FINDING,
        surfaces=_LOCAL,
    ),
    Option(
        "engine",
        Choice(noun="engine", names=get_args(EngineName)),
        "cpsat is the solver alone, and far slower. anneal does without it, and proves nothing.",
        _FINDING,
        default="auto",
        surfaces=_UNSAVED,
    ),
    Option(
        "threads",
        Whole(noun="the number of threads", high=MAX_THREADS),
        "All cores by default. The result is the same for any number.",
        (*_SEARCHING, "deck"),
        surfaces=_LOCAL,
    ),
    _flag("verbose", "Say which engine the maps came from, and how long each stage took.", _FINDING, "cli"),
    Option(
        "time_limit",
        Positive(metavar="SECONDS", must="the time limit must be a number of seconds above 0", unit="s"),
        "Stop after this many seconds, with what was found.",
        _CHANGING,
        surfaces=_UNSAVED,
    ),
    _callback("cancel", "an event such as threading.Event", "Set it to end the search.", _CHANGING, "is_set"),
    _callback("progress", "a function", "Is told how a long search stands.", (*_SEARCHING, "deck")),
)
TILE_CONDITIONS = {option.name: option for option in OPTIONS if option.conditions}

TileNames = str | int | Iterable[str | int]  # "A,18,beer", or a list; a number is a house's
Among = str | Iterable[str] | Mapping[str, RangeLike]  # "X,Y=1..", a list of such, or {"X,Y": "1.."}
TileGroups = str | Iterable[TileNames]  # one list of tiles, or several


class MoreTileOptions(RuleOptions, total=False):
    """The conditions on tiles that `repair` does not name in its signature. A new one goes here."""

    only: TileNames


class TileOptions(MoreTileOptions, total=False):
    """How a map is judged, and the conditions on its tiles."""

    include: TileNames
    exclude: TileNames
    among: Among
    together: TileGroups
    apart: TileGroups | Mapping[str, int]  # the latter gives the steps: {"beer": 3}


class DealOptions(TileOptions, total=False):
    layout: MapLike | Layout | None


class JudgingOptions(DealOptions, total=False):
    """All that a verdict on one map covers."""

    fair: bool | RangeLike | None


class SearchOptions(TypedDict, total=False):
    seed: int | str | None
    engine: EngineName
    threads: int | None
    time_limit: float | None
    cancel: CancelEvent | None
    fair: bool | RangeLike | None
    tries: int | None
    avoid: GivenMaps | None
    differ: int | None
    where: Callable[[Map], object] | None
    progress: Callable[[str], object] | None


@cache
def options_of(command: Command, surface: Surface = "python") -> Mapping[str, Option]:
    return {each.name: each for each in OPTIONS if command in each.commands and surface in each.surfaces}


def checked(command: Command, given: Mapping[str, Any], surface: Surface = "python") -> dict[str, Any]:
    """Every option of the command, checked, or its default. A name that it does not take is refused."""
    options = options_of(command, surface)
    for name in given:
        if name not in options:
            raise InputError(f"unknown option {quoted(name)}{did_you_mean(str(name), options)}")
    return {
        name: each.check(given[name]) if name in given else each.default for name, each in options.items()
    }


def saved(command: Command, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the checked options that a file keeps and that are not at their default, as plain JSON."""
    kept = (each for each in options_of(command, "saved").values() if each.name in given)
    return {each.name: each.value.save(given[each.name]) for each in kept if given[each.name] != each.default}


def rule_options(options: Mapping[str, Any]) -> RuleOptions:
    """The part of `options` that says how a map is judged."""
    return cast(RuleOptions, {key: options[key] for key in RuleOptions.__annotations__ if key in options})


def deal_options(options: Mapping[str, Any]) -> DealOptions:
    """The part of `options` that a `Problem` is made of."""
    return cast(DealOptions, {key: options[key] for key in DealOptions.__annotations__ if key in options})


def choose_seed(seed: object) -> int:
    """The given seed, or a random one that is short enough to type."""
    return int.from_bytes(os.urandom(4)) if seed is None else int(values.SEED.check(seed) or 0)


def checked_call(command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`checked`, for the `locals()` of the command's function: its own keywords, and its `**options`."""
    named = {name: value for name, value in arguments.items() if name in options_of(command)}
    return checked(command, named | arguments["options"])


def search_options(options: Mapping[str, Any]) -> SearchOptions:
    """The part of `options` that says how to search."""
    return cast(SearchOptions, {key: options[key] for key in SearchOptions.__annotations__ if key in options})
