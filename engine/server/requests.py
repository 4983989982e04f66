"""What the API takes: the table's options, and each route's own fields.

These check the types and the server's limits. The library checks the meaning.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import pydantic
from pydantic import BeforeValidator, ConfigDict, Field, WithJsonSchema

from fcm_maps.core.errors import InputError, did_you_mean, quoted
from fcm_maps.play.results import BuyerName
from fcm_maps.problem import values
from fcm_maps.problem.options import Command, Option, Surface, options_of
from fcm_maps.problem.values import Shape
from fcm_maps.rules.presets import PRESETS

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

EXAMPLE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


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
Square = tuple[Whole, Whole]
RangeText = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]
Names = Annotated[list[str], BeforeValidator(_text_as_list, json_schema_input_type=list[str | int] | str)]
Code = Annotated[
    str,
    BeforeValidator(_list_as_text, json_schema_input_type=str | list[int]),
    Field(description="A map code or an OnlineBoardGamers list, as people paste them."),
]
Seconds = Annotated[
    float, Field(gt=0, le=MAX_SECONDS, strict=True, description="Stop after this many seconds.")
]
LastFirst = Annotated[
    bool, Field(description="Whether `at` begins with the last player, as a draft does, and not the first.")
]

_TEXT: dict[str, Any] = {"type": "string"}
# The JSON type of each shape in the table of options, and its value when it is left out.
_SHAPES: dict[Shape, tuple[Any, Any]] = {
    "flag": (bool, False),
    "whole": (Whole, None),
    "number": (Annotated[float, Field(strict=True)], None),
    "seed": (Whole, None),
    "text": (str, None),
    "code": (Code, None),
    "codes": (list[Code], []),
    "names": (Names, []),
    "ranges": (dict[str, RangeText], {}),
    "band": (bool | str, None),
    "squares": (list[Square], None),
}


class Asked(pydantic.BaseModel):
    model_config = ConfigDict(extra="forbid")
    options: ClassVar[Mapping[str, Option]] = {}  # the fields that come from the table

    @pydantic.model_validator(mode="before")
    @classmethod
    def _name_the_likely_field(cls, given: object) -> object:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise InputError(f"unknown field {quoted(name)}{did_you_mean(name, cls.model_fields)}")
        return given


_Model = TypeVar("_Model", bound=Asked)


def _field(option: Option, surface: Surface, limit: float | None) -> tuple[Any, Any]:
    value = option.value
    hint, default = _SHAPES[value.shape]
    default = default if option.default is None else option.default
    if surface == "link" and value.shape not in ("flag", "whole"):
        hint, default = (list[str], []) if option.repeats else (str, default)
    elif option.conditions:  # each may also be the text that the command line takes
        hint |= Names
    # These are only described here: the library checks them, in its own words.
    if isinstance(value, values.Whole):
        high = limit or value.high  # the description holds floats, which round a large maximum up
        bounds = {"type": "integer", "minimum": value.low, "maximum": high, "exclusiveMaximum": high + 1}
        hint = Annotated[hint, WithJsonSchema(bounds)]
    elif isinstance(value, values.Choice):
        hint = Annotated[hint, WithJsonSchema(_TEXT | {"enum": list(value.names)})]
    if value.shape == "seed":
        hint |= str
    elif option.name == "preset":  # one, or several joined by commas
        hint = Annotated[hint, WithJsonSchema({"anyOf": [_TEXT, _TEXT | {"enum": list(PRESETS)}]})]
    return hint | None if default is None else hint, Field(default, description=option.help, le=limit)


def with_options(
    command: Command, surface: Surface = "api", **limits: float
) -> Callable[[type[_Model]], type[_Model]]:
    """Adds a field for each option of the command that the class lacks. `limits` are the server's own."""

    def add(own: type[_Model]) -> type[_Model]:
        table = {n: each for n, each in options_of(command, surface).items() if n not in own.model_fields}
        fields: dict[str, Any] = {n: _field(each, surface, limits.get(n)) for n, each in table.items()}
        model = pydantic.create_model(own.__name__, __base__=own, **fields)
        model.options = table
        return model

    return add


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Timed(Asked):
    time_limit: Seconds = DEFAULT_SECONDS


class OfMap(Asked):
    map: Code


@with_options("generate", count=MAX_MAPS)
class GenerateRequest(Timed):
    model_config = example(players=4, count=1, seed=1)


@with_options("best", count=MAX_BEST, effort=MAX_EFFORT)
class BestRequest(Timed):
    model_config = example(players=2, maximize="road_systems", effort=0.1)


@with_options("count")
class CountRequest(Timed):
    model_config = example(players=2, rules={"houses": "6"})


@with_options("score")
class ScoreRequest(OfMap):
    model_config = example(map=EXAMPLE, rules={"houses": "4..5"})


@with_options("check")
class SurveyRequest(OfMap):
    model_config = example(map=EXAMPLE, fair=True, apart=["K,C"])


@with_options("repair")
class RepairRequest(Timed, OfMap):
    model_config = example(map="A0-B0-C0/D0-E0-F0/G0-H0-I0", keep=["E"])


@with_options("judge")
class SpotsRequest(Timed, OfMap):
    model_config = example(map=EXAMPLE)

    at: list[Square] | None = Field(default=None, description="Entrances placed by hand, from player 1 on.")


class StartsRequest(SpotsRequest):
    model_config = example(map=EXAMPLE, draft=True)

    draft: bool = Field(default=False, description="Each player takes their best spot, last player first.")
    last_first: LastFirst = False


Buyer = Annotated[BuyerName, Field(description="Who fetches the drinks.")]


class Driving(Asked):
    range: Whole | None = Field(default=None, description="In place of the buyer's own.")
    milestone: bool = Field(default=False, description="Adds 1 to the range.")
    errand_milestone: bool = Field(default=False, description="Takes one more drink from each source.")

    @property
    def driving(self) -> dict[str, Any]:
        """The keywords of the library's functions for routes."""
        return self.model_dump(include={"time_limit", *Driving.model_fields})


class DrivingBody(Timed, Driving, OfMap):
    entrance: Square | None = Field(
        default=None, description="`[row, column]` from 0. Without it, all are ranked."
    )


class RoutesRequest(DrivingBody):
    model_config = example(map=EXAMPLE, buyer="truck")

    buyer: Buyer = "cart"


class OrdersRequest(DrivingBody):
    model_config = example(map=EXAMPLE, order={"beer": 4, "soda": 2}, buyers=["cart", "truck"])

    order: dict[str, Whole] = Field(description="How many `beer`, `soda` and `lemonade` to fetch.")
    buyers: list[BuyerName] = Field(default=["cart"], description="Those who share the order.")


@with_options("show", "link")
class DrawingQuery(Driving):
    title: str | None = Field(default=None, description="A heading.")
    overlay: list[str] = Field(
        default=[],
        description="`roads`, `neighborhoods`, `violations`, or `spots` for a heat map. Repeatable.",
    )
    starts: Literal["fairest", "draft"] | None = Field(default=None, description="Show first restaurants.")
    at: list[str] = Field(default=[], description="`ROW,COL`: an entrance placed by hand. Repeatable.")
    last_first: LastFirst = False
    entrance: str | None = Field(default=None, description="`ROW,COL`: show the best route from there.")
    buyer: Buyer = "cart"


class PictureQuery(DrawingQuery):
    map: str = Field(description="A map code or an OnlineBoardGamers list.", examples=[EXAMPLE])


class SheetQuery(DrawingQuery):
    map: list[str] = Field(max_length=MAX_SHEETS, description="One a page. Repeatable.", examples=[[EXAMPLE]])
