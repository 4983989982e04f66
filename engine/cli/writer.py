"""Moved: see `formats.Writer`."""

from typing import Any

from fcm_maps.cli import formats


class Writer(formats.Writer):
    def __init__(self, output: Any, form: str, extras: Any) -> None:
        super().__init__(output, form, extras.csv_columns())
        self._extras, self.step = extras, getattr(formats.FORMATS[form], "step", 1)

    def write_maps(self, maps: Any, columns: int, tiles: Any, rules: Any, fields: Any = None) -> None:
        self.write(self._extras.records(maps, columns, tiles, rules, fields or {}))
