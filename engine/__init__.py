"""Balanced maps for Food Chain Magnate.

The names in `__all__` are the public API. Each is imported on first use, so that importing the
package loads neither Numba nor OR-Tools.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.1.0"

if TYPE_CHECKING:
    from fcm_maps.core.conflict import Condition as Condition
    from fcm_maps.core.conflict import Conflict as Conflict
    from fcm_maps.core.conflict import Suggestion as Suggestion
    from fcm_maps.core.endings import Cancelled as Cancelled
    from fcm_maps.core.endings import LimitReached as LimitReached
    from fcm_maps.core.endings import NotEnoughMaps as NotEnoughMaps
    from fcm_maps.core.endings import SearchEnded as SearchEnded
    from fcm_maps.core.errors import FcmMapsError as FcmMapsError
    from fcm_maps.core.errors import InputError as InputError
    from fcm_maps.core.errors import MissingExtra as MissingExtra
    from fcm_maps.core.files import load_tiles as load_tiles
    from fcm_maps.core.ranges import Range as Range
    from fcm_maps.deck.make import Deck as Deck
    from fcm_maps.deck.make import make_deck as make_deck
    from fcm_maps.deck.piles import Pile as Pile
    from fcm_maps.drawing.catalog import TileEntry as TileEntry
    from fcm_maps.drawing.catalog import draw_tiles as draw_tiles
    from fcm_maps.drawing.catalog import list_tiles as list_tiles
    from fcm_maps.drawing.picture import Picture as Picture
    from fcm_maps.drawing.picture import draw as draw
    from fcm_maps.drawing.sheet import setup_sheets as setup_sheets
    from fcm_maps.formats.entries import MapRecord as MapRecord
    from fcm_maps.formats.read import read_maps as read_maps
    from fcm_maps.formats.read import read_records as read_records
    from fcm_maps.maps.features import Area as Area
    from fcm_maps.maps.features import MapFeatures as MapFeatures
    from fcm_maps.maps.features import Roads as Roads
    from fcm_maps.maps.features import Site as Site
    from fcm_maps.maps.features import features as features
    from fcm_maps.maps.map import Map as Map
    from fcm_maps.maps.map import to_obg as to_obg
    from fcm_maps.play.orders import plan_order as plan_order
    from fcm_maps.play.orders import rank_plans as rank_plans
    from fcm_maps.play.results import House as House
    from fcm_maps.play.results import NoRoom as NoRoom
    from fcm_maps.play.results import OrderPlan as OrderPlan
    from fcm_maps.play.results import Resources as Resources
    from fcm_maps.play.results import Route as Route
    from fcm_maps.play.results import Spot as Spot
    from fcm_maps.play.results import Spots as Spots
    from fcm_maps.play.results import Start as Start
    from fcm_maps.play.results import Starts as Starts
    from fcm_maps.play.routes import best_route as best_route
    from fcm_maps.play.routes import rank_routes as rank_routes
    from fcm_maps.play.starts import place_starts as place_starts
    from fcm_maps.play.starts import rate_spots as rate_spots
    from fcm_maps.rules.measures import Measure as Measure
    from fcm_maps.rules.presets import rules_for as rules_for
    from fcm_maps.rules.ruleset import Rules as Rules
    from fcm_maps.rules.ruleset import Scale as Scale
    from fcm_maps.rules.ruleset import Sizes as Sizes
    from fcm_maps.rules.weights import StartWeights as StartWeights
    from fcm_maps.scoring.evaluate import score as score
    from fcm_maps.scoring.evaluate import score_many as score_many
    from fcm_maps.scoring.results import Drinks as Drinks
    from fcm_maps.scoring.results import Neighborhood as Neighborhood
    from fcm_maps.scoring.results import RoadSystem as RoadSystem
    from fcm_maps.scoring.results import Score as Score
    from fcm_maps.scoring.results import Violation as Violation
    from fcm_maps.search.best import Best as Best
    from fcm_maps.search.best import best as best
    from fcm_maps.search.counting import Count as Count
    from fcm_maps.search.counting import count as count
    from fcm_maps.search.generate import MapStream as MapStream
    from fcm_maps.search.generate import generate as generate
    from fcm_maps.search.nearby import Step as Step
    from fcm_maps.search.repair import Repair as Repair
    from fcm_maps.search.repair import repair as repair
    from fcm_maps.studies.series.series import Series as Series
    from fcm_maps.studies.series.series import make_series as make_series
    from fcm_maps.studies.series.settings import Band as Band
    from fcm_maps.studies.series.settings import SeriesEntry as SeriesEntry
    from fcm_maps.studies.stats.ranges import Distribution as Distribution
    from fcm_maps.studies.stats.study import Stats as Stats
    from fcm_maps.studies.stats.study import deal_stats as deal_stats
    from fcm_maps.tiles import Tile as Tile
    from fcm_maps.tiles import TileSet as TileSet

_EXPORTS = {
    "core.conflict": ["Condition", "Conflict", "Suggestion"],
    "core.endings": ["Cancelled", "LimitReached", "NotEnoughMaps", "SearchEnded"],
    "core.errors": ["FcmMapsError", "InputError", "MissingExtra"],
    "core.files": ["load_tiles"],
    "core.ranges": ["Range"],
    "deck.make": ["Deck", "make_deck"],
    "deck.piles": ["Pile"],
    "drawing.catalog": ["TileEntry", "draw_tiles", "list_tiles"],
    "drawing.picture": ["Picture", "draw"],
    "drawing.sheet": ["setup_sheets"],
    "formats.entries": ["MapRecord"],
    "formats.read": ["read_maps", "read_records"],
    "maps.features": ["Area", "MapFeatures", "Roads", "Site", "features"],
    "maps.map": ["Map", "to_obg"],
    "play.orders": ["plan_order", "rank_plans"],
    "play.results": [
        "House",
        "NoRoom",
        "OrderPlan",
        "Resources",
        "Route",
        "Spot",
        "Spots",
        "Start",
        "Starts",
    ],
    "play.routes": ["best_route", "rank_routes"],
    "play.starts": ["place_starts", "rate_spots"],
    "rules.measures": ["Measure"],
    "rules.presets": ["rules_for"],
    "rules.ruleset": ["Rules", "Scale", "Sizes"],
    "rules.weights": ["StartWeights"],
    "scoring.evaluate": ["score", "score_many"],
    "scoring.results": ["Drinks", "Neighborhood", "RoadSystem", "Score", "Violation"],
    "search.best": ["Best", "best"],
    "search.counting": ["Count", "count"],
    "search.generate": ["MapStream", "generate"],
    "search.repair": ["Repair", "repair"],
    "search.nearby": ["Step"],
    "studies.series.series": ["Series", "make_series"],
    "studies.series.settings": ["Band", "SeriesEntry"],
    "studies.stats.ranges": ["Distribution"],
    "studies.stats.study": ["Stats", "deal_stats"],
    "tiles": ["Tile", "TileSet"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # hidden, or a type checker would accept any misspelt name
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
