"""What the server was started with: a request's options are laid over it, and the catalog lists it."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple, Self

from fcm_maps import __version__
from fcm_maps.core.errors import InputError
from fcm_maps.core.ranges import Range
from fcm_maps.drawing.catalog import TileOrigin, list_tiles, tiles_for_pages
from fcm_maps.maps.codes import KINDS
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import TILE_CONDITIONS
from fcm_maps.problem.values import Flag
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.measures import MEASURES, Part
from fcm_maps.rules.presets import PRESETS, is_unbalanced, rules_for
from fcm_maps.server.requests import Asked, DrawingQuery
from fcm_maps.tiles import TileSet, official_tiles


def _read_band(text: str) -> bool | Range:
    """In a link, `fair=true` asks for the default band."""
    try:
        return Flag().parse(text)
    except InputError:
        return Range.parse(text)


@dataclass(frozen=True)
class Settings:
    tiles: TileSet = field(default_factory=official_tiles)
    rules: tuple[RulesFile, ...] = ()

    @classmethod
    def checked(cls, tiles: TileSet, rules: Iterable[RulesFile]) -> Self:
        # A file's name shows in messages to visitors, who need not learn its folder.
        settings = cls(tiles, tuple(replace(file, name=os.path.basename(file.name)) for file in rules))
        if not any(settings.player_counts()):
            raise InputError("the rules files have no player count in common")
        return settings

    def map_of(self, code: str) -> Map:
        return Map.parse(code, self.tiles)

    def keywords(self, asked: Asked) -> dict[str, Any]:
        """The options that a request gave, for the library. It refuses any that it does not know."""
        given: dict[str, Any] = {}
        for name, option in asked.options.items():
            if (value := getattr(asked, name)) in (None, "", [], {}) or value is False:
                continue
            if isinstance(asked, DrawingQuery):  # a link holds text, as the command line does
                read = _read_band if option.value.shape == "band" else option.value.parse
                value = list(map(read, value)) if option.repeats else read(str(value))
            # The library reads text as a path in a list of maps, in `rules` and in `tiles`: none goes there.
            given[name] = list(map(self.map_of, value)) if option.value.shape == "codes" else value
        ranges = [given.pop("rules", {}), *given.pop("rule", ())]
        return given | {"rules": [*self.rules, *ranges], "tiles": self.tiles}

    def player_counts(self) -> Iterator[int]:
        """Those that the server's rules files provide for."""
        for players in PLAYER_COUNTS:
            with contextlib.suppress(InputError):
                rules_for(players, rules=self.rules)
                yield players


class Preset(NamedTuple):
    name: Annotated[str, "As `preset` takes it."]
    meaning: Annotated[str, "The maps that it gives."]
    first_only: Annotated[bool, "Whether it can only come first among presets that are combined."]


class Rule(NamedTuple):
    name: Annotated[str, "As `rules` takes it."]
    meaning: Annotated[str, "What it counts."]
    share: Annotated[bool, "Whether its values are percentages."]
    per: Annotated[Part | None, "What it is a measure of, if not of the whole map."]
    open: Annotated[bool, "Whether the balanced preset leaves it without a limit."]


class Tile(NamedTuple):
    name: Annotated[str, "As a code has it."]
    set: Annotated[TileOrigin, "Where it comes from."]
    description: Annotated[str, "What is on it."]
    houses: Annotated[tuple[str, ...], "The numbers printed on its houses."]
    faces: Annotated[list[str], "An SVG for each of 0 to 3 turns."]


class Catalog(NamedTuple):
    version: Annotated[str, "Of fcm-maps."]
    players: Annotated[list[int], "The player counts that the server's rules provide for."]
    presets: Annotated[list[Preset], "The named sets of ranges."]
    rules: Annotated[list[Rule], "The measures, each of which can be given a range."]
    tiles: Annotated[list[Tile], "The official tiles, and the server's own."]
    kinds: Annotated[list[str], "The kinds of tile, which may stand wherever tiles are named."]
    conditions: Annotated[list[str], "The options that are conditions on tiles."]


def catalog(settings: Settings) -> Catalog:
    """The player counts, presets, rules and tiles that this server knows."""
    bound = {measure for players in PLAYER_COUNTS for measure, _ in rules_for(players).binding()}
    drawn = zip(list_tiles(tiles=settings.tiles), tiles_for_pages(settings.tiles), strict=True)
    return Catalog(
        __version__,
        list(settings.player_counts()),
        [Preset(name, meaning, is_unbalanced({"preset": name})) for name, meaning in PRESETS.items()],
        [Rule(each.name, each.meaning, each.share, each.per, each not in bound) for each in MEASURES],
        [Tile(houses=tile.houses, **page) for tile, page in drawn],
        list(KINDS),
        list(TILE_CONDITIONS),
    )
