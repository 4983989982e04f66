"""Why no map exists."""

from dataclasses import dataclass
from typing import Literal

from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range

Kind = Literal[
    "rule", "include", "exclude", "layout", "start", "among", "together", "apart", "fair", "differ"
]


@dataclass(frozen=True)
class Condition:
    """One thing that was asked for. `name` is the rule's or the tiles', and otherwise empty."""

    kind: Kind
    name: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Suggestion:
    """With this one range changed, the whole request has a map."""

    rule: str
    range: Range

    def __str__(self) -> str:
        return f"{self.rule}={self.range}"


@dataclass(frozen=True)
class Conflict(Result):
    """Conditions that are proved not to hold together on this board with these tiles."""

    conditions: tuple[Condition, ...]
    minimal: bool = True  # proved too: without any one of them, the others can hold
    suggestions: tuple[Suggestion, ...] = ()
    shortage: str | None = None  # set if the cause is simply too few tiles

    def __post_init__(self) -> None:
        """Users get the words of each condition, without what the engines know of it."""
        object.__setattr__(
            self, "conditions", tuple(Condition(c.kind, c.name, c.text) for c in self.conditions)
        )

    def __str__(self) -> str:
        named = "; ".join(map(str, self.conditions))
        if self.shortage is not None:
            text = f"{self.shortage} ({named})" if named else self.shortage
        elif len(self.conditions) == 1:
            text = f"this cannot hold with these tiles on this board: {named}"
        else:
            text = f"these conditions conflict: {named}"
        # In brackets, as a full stop after a range such as 5.. would read as part of it.
        if self.suggestions:
            text += f" (there is a map with {' or with '.join(map(str, self.suggestions))})"
        if not self.minimal:
            text += " (the search for a shorter list was cut short, so some may be spare)"
        return f"no such map exists: {text}"
