"""Results in plain form: as JSON, which follows from their fields, and as words and tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from fcm_maps.core.ranges import Range


def plain(value: Any) -> Any:
    """Records become objects and tuples lists. A range is its text."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return plain(value._asdict()) if hasattr(value, "_asdict") else [plain(item) for item in value]
    if isinstance(value, Range):
        return str(value)
    if is_dataclass(value):
        return value.to_dict() if isinstance(value, Result) else _of_fields(value)
    return value


def _of_fields(record: Any) -> dict[str, Any]:
    """A result's `map`, which is its first field, is written as its `code`."""
    code = {"code": str(record.map)} if hasattr(record, "map") else {}
    return code | {f.name: plain(getattr(record, f.name)) for f in fields(record) if f.name != "map"}


class Result:
    """A dataclass that users are handed."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return _of_fields(self)


def count_of(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def table_lines(rows: Iterable[Sequence[object]], align: str = "") -> list[str]:
    """`align` has a `<` or a `>` for each column from the left; the rest align right."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(align.ljust(len(widths), ">"), widths, strict=True)]
    return ["  ".join(map(format, row, formats)).rstrip() for row in cells]


def printable(text: str) -> str:
    """On one line, and without the characters that XML or UTF-8 cannot hold, or that steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", " ".join(text.split()))
