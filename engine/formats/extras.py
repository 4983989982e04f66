"""Moved: see `write.Records`."""

import math
from typing import Any, NamedTuple

from fcm_maps.formats.write import Fields as Fields
from fcm_maps.formats.write import Records, csv_header
from fcm_maps.rules.presets import preset_to_record


def stated_by(options: Any) -> Any:
    fields = {"ketchup": bool(options.get("ketchup")), "preset": preset_to_record(options)}
    return {name: value for name, value in fields.items() if value}


def seat_values(percents: Any) -> list[list[float] | None]:
    return [None if math.isnan(seats[0]) else seats for seats in percents[:, 0].tolist()]


class Extras(NamedTuple):
    players: int | None = None
    stated: Any = ()
    measures: Any = ()
    seats: bool = False
    at: Any = ()
    fields: Any = ()

    def csv_columns(self) -> list[str]:
        return csv_header(self.fields, self.measures, self.seats, self.players or 6, self.stated)

    def records(self, maps: Any, columns: int, tiles: Any, rules: Any, given: Any) -> Records:
        return Records(maps, columns, tiles, rules, self.stated, self.measures, self.seats, self.at, given)

    def lines(self, form: str, *block: Any) -> bytes:
        return self.records(*block).csv_lines() if form == "csv" else self.records(*block).json_lines()
