"""Board sizes, the player counts that go with them, and the places on a board."""

import re

from fcm_maps.core.errors import InputError, did_you_mean, quoted, whole_number

STANDARD_BOARDS = {2: (3, 3), 3: (3, 4), 4: (4, 4), 5: (4, 5), 6: (4, 6)}  # rows, columns
PLAYER_COUNTS = tuple(STANDARD_BOARDS)


def check_size(rows: int, columns: int) -> None:
    short, long = sorted((rows, columns))
    if short < 1 or long > 6 or (long == 6 and short > 4):
        raise InputError(f"a board of {columns}×{rows} tiles is not supported: the limit is 6×4 or 5×5")


def check_players(players: object) -> int:
    return whole_number("the player count", players, PLAYER_COUNTS[0], PLAYER_COUNTS[-1])


def players_for(rows: int, columns: int, players: int | None = None) -> int:
    """`players` if given, else the count whose standard board has this size, either way up."""
    if players is not None:
        return check_players(players)
    for count, size in STANDARD_BOARDS.items():
        if size in ((rows, columns), (columns, rows)):
            return count
    raise InputError(f"a board of {columns}×{rows} tiles is no standard size: give the player count")


def _places(rows: int, columns: int) -> dict[str, set[int]]:
    """An odd middle row or column is in neither half."""
    cells = {cell: divmod(cell, columns) for cell in range(rows * columns)}
    end_rows = {cell for cell, (row, _) in cells.items() if row in (0, rows - 1)}
    end_columns = {cell for cell, (_, column) in cells.items() if column in (0, columns - 1)}
    places = {
        "rim": end_rows | end_columns,
        "centre": set(cells) - end_rows - end_columns,
        "corners": end_rows & end_columns,
        "top": {cell for cell, (row, _) in cells.items() if 2 * row < rows - 1},
        "bottom": {cell for cell, (row, _) in cells.items() if 2 * row > rows - 1},
        "left": {cell for cell, (_, column) in cells.items() if 2 * column < columns - 1},
        "right": {cell for cell, (_, column) in cells.items() if 2 * column > columns - 1},
    }
    return places | {f"{a}-{b}": places[a] & places[b] for a in ("top", "bottom") for b in ("left", "right")}


PLACES = tuple(_places(0, 0))


def find_cells(text: str, rows: int, columns: int) -> tuple[str, frozenset[int]]:
    """A list of places such as `rim,r2c3` in its plainest spelling, and its cells."""
    places, found = _places(rows, columns), {}
    for word in re.split("[,;]", text):
        name = "-".join(re.findall(r"[^\s_–-]+", word.casefold())).replace("center", "centre")
        if single := re.fullmatch(r"r-?(\d{1,9})-?c-?(\d{1,9})", name):
            row, column = int(single[1]), int(single[2])
            name = f"r{row}c{column}"
            inside = 0 < row <= rows and 0 < column <= columns
            places[name] = {(row - 1) * columns + column - 1} if inside else set()
        elif name not in places:
            known = f"the places are {', '.join(PLACES)}, and single cells such as r2c3"
            raise InputError(f"unknown place {quoted(word.strip())}{did_you_mean(name, PLACES)} ({known})")
        if not places[name]:
            raise InputError(f"{name} is outside the board, whose cells are r1c1 to r{rows}c{columns}")
        found[name] = places[name]
    return ",".join(found), frozenset().union(*found.values())
