"""What the API takes. The library checks the meaning; these check the types and the server's limits."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from fcm_maps.core.arguments import DEFAULT_ERROR, MAX_SEED
from fcm_maps.core.errors import InputError, did_you_mean, quoted
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.play.results import BuyerName
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.preset_names import PRESETS
from fcm_maps.search.request import EngineName

MAX_BODY_BYTES = 64 * 1024
MAX_MAPS = 1000  # from one call of generate
MAX_BEST = 100  # from one call of best
MAX_EFFORT = 30
MAX_SHEETS = 50  # pages of one printable sheet
MAX_SECONDS = 60
DEFAULT_SECONDS = 30

MAX_AT_ONCE = 32  # searches; and as many forecasts, and as many pictures
MAX_SCORES = 256  # running or waiting
RETRY_SECONDS = 2


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _list_as_text(value: object) -> object:
    """OnlineBoardGamers' own form is a JSON array."""
    return ",".join(map(quoted, value)) if isinstance(value, list) else value


def _text_as_list(value: object) -> object:
    """A number is a house's."""
    listed = [value] if type(value) in (str, int) else value
    return list(map(_number_as_text, listed)) if isinstance(listed, list) else listed


def _number_as_text(value: object) -> object:
    return quoted(value) if type(value) in (int, float) else value


Whole = Annotated[int, BeforeValidator(_no_boolean)]
# These are only described here: the library checks them, in its own words.
Players = Annotated[
    Whole, WithJsonSchema({"type": "integer", "minimum": PLAYER_COUNTS[0], "maximum": PLAYER_COUNTS[-1]})
]
Seed = Annotated[  # the description holds floats, which round the maximum up
    Whole,
    WithJsonSchema({"type": "integer", "minimum": 0, "maximum": MAX_SEED, "exclusiveMaximum": MAX_SEED + 1}),
]
PresetName = Annotated[str, WithJsonSchema({"type": "string", "enum": list(PRESETS)})]

Square = tuple[Whole, Whole]
RangeText = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]
Code = Annotated[
    str,
    BeforeValidator(_list_as_text, json_schema_input_type=str | list[int]),
    Field(description="A map code or an OnlineBoardGamers list, as people paste them."),
]
Names = Annotated[list[str], BeforeValidator(_text_as_list, json_schema_input_type=list[str | int] | str)]
MeasureNames = Annotated[Names, AfterValidator(lambda names: [each.name for each in find_measures(names)])]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS, strict=True, description="In seconds.")]
Fair = Annotated[
    bool | str | None,
    AfterValidator(lambda fair: fair or None),
    Field(description="Fair starts: true, or a band of percentages such as `80..125`."),
]
LastFirst = Annotated[
    bool, Field(description="Whether `at` begins with the last player, as a draft does, and not the first.")
]


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _name_the_likely_field(cls, given: object) -> object:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise InputError(f"unknown field {quoted(name)}{did_you_mean(name, cls.model_fields)}")
        return given

    def given(self, *names: str) -> dict[str, Any]:
        """These fields, as the library's keywords of the same names."""
        return self.model_dump(include=set(names))


EXAMPLE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


class Judging(Asked):
    players: Players | None = Field(default=None, description="A standard board's size implies it.")
    preset: PresetName = Field(default="balanced", description="The catalog says what each one means.")
    ketchup: bool = Field(default=False, description="Deal the Ketchup tiles too, with ranges to suit.")


class JudgingBody(Judging):
    rules: dict[str, RangeText] = Field(
        default={}, description='Ranges over the preset: `{"houses": "4..6"}`.'
    )


class Timed(Asked):
    time_limit: Seconds = DEFAULT_SECONDS


class Measuring(Asked):
    measures: MeasureNames = Field(default=[], description="Measures to add to each score, or `all`.")
    fair: Fair = None


class TileConditions(Asked):
    include: Names = Field(default=[], description="Tiles that must appear.")
    exclude: Names = Field(default=[], description="Tiles that must not appear.")
    among: dict[str, RangeText] = Field(default={}, description='How many of some tiles: `{"X,Y": "1.."}`.')
    together: Names = Field(default=[], description='Pairs of tiles that share a side: `["A,B"]`.')
    apart: Names = Field(default=[], description='Groups of which no two share a side: `["A,B,C"]`.')


class Dealing(TileConditions, JudgingBody):
    seed: Seed | None = Field(default=None, description="The same seed gives the same answer.")
    layout: Code | None = Field(
        default=None, description="A code to complete: `_` is any tile, `K` any turn of K."
    )
    fair: Fair = None
    at: list[Square] | None = Field(
        default=None, description="Entrances to build the map around, one a player."
    )


class Finding(Measuring, Dealing):
    engine: EngineName = "auto"
    avoid: list[Code] = Field(default=[], description="Maps that are not to come again.")
    differ: Whole | None = Field(
        default=None, description="The cells in which each map differs from the others and from `avoid`."
    )


class GenerateRequest(Timed, Finding):
    model_config = example(players=4, count=1, seed=1)

    count: Whole = Field(default=1, ge=1, le=MAX_MAPS, description="How many distinct maps.")


class BestRequest(Timed, Finding):
    model_config = example(players=2, maximize="road_systems", effort=0.1)

    maximize: str | None = Field(default=None, description="A measure. Give this or `minimize`.")
    minimize: str | None = None
    count: Whole = Field(default=1, ge=1, le=MAX_BEST, description="How many maps, best first.")
    effort: float = Field(default=1, gt=0, le=MAX_EFFORT, strict=True, description="1 is about two seconds.")


class CountRequest(Timed, Dealing):
    model_config = example(players=2, rules={"houses": "6"})

    error: float = Field(
        default=DEFAULT_ERROR, strict=True, description="The interval's half-width, in percent."
    )


class MapBody(JudgingBody):
    map: Code


class ScoreRequest(Measuring, MapBody):
    model_config = example(map=EXAMPLE, rules={"houses": "4..5"})


class SurveyRequest(TileConditions, ScoreRequest):
    model_config = example(map=EXAMPLE, fair=True, apart=["K,C"])


class RepairRequest(Timed, TileConditions, MapBody):
    model_config = example(map="A0-B0-C0/D0-E0-F0/G0-H0-I0", keep=["E"])

    keep: Names = Field(default=[], description="Tiles that hold their place and turn.")
    turn_only: bool = Field(default=False, description="Move no tile.")
    fair: Fair = None


class SpotsRequest(Timed, MapBody):
    model_config = example(map=EXAMPLE)

    at: list[Square] | None = Field(default=None, description="Entrances placed by hand, from player 1 on.")


class StartsRequest(SpotsRequest):
    model_config = example(map=EXAMPLE, draft=True)

    draft: bool = Field(default=False, description="Each player takes their best spot, last player first.")
    last_first: LastFirst = False


class Driving(Asked):
    range: Whole | None = Field(default=None, description="In place of the buyer's own.")
    milestone: bool = Field(default=False, description="Adds 1 to the range.")
    errand_milestone: bool = Field(default=False, description="Takes one more drink from each source.")


class DrivingBody(Timed, Driving):
    map: Code
    entrance: Square | None = Field(
        default=None, description="`[row, column]` from 0. Without it, all are ranked."
    )


class RoutesRequest(DrivingBody):
    model_config = example(map=EXAMPLE, buyer="truck")

    buyer: BuyerName = "cart"


class OrdersRequest(DrivingBody):
    model_config = example(map=EXAMPLE, order={"beer": 4, "soda": 2}, buyers=["cart", "truck"])

    order: dict[str, Whole] = Field(description="How many `beer`, `soda` and `lemonade` to fetch.")
    buyers: list[BuyerName] = Field(default=["cart"])


class DrawingQuery(Driving, Judging):
    rule: list[str] = Field(
        default=[], description="One range over the preset, as `houses=4..6`. Repeatable."
    )
    title: str | None = None
    overlay: list[str] = Field(
        default=[],
        description="`roads`, `neighborhoods`, `violations`, or `spots` for a heat map. Repeatable.",
    )
    starts: Literal["fairest", "draft"] | None = Field(default=None, description="Show first restaurants.")
    at: list[str] = Field(default=[], description="`ROW,COL`: an entrance placed by hand. Repeatable.")
    last_first: LastFirst = False
    entrance: str | None = Field(default=None, description="`ROW,COL`: show the best route from there.")
    buyer: BuyerName = "cart"


class PictureQuery(DrawingQuery):
    map: str = Field(description="A map code or an OnlineBoardGamers list.", examples=[EXAMPLE])


class SheetQuery(DrawingQuery):
    map: list[str] = Field(max_length=MAX_SHEETS, description="One a page. Repeatable.", examples=[[EXAMPLE]])
