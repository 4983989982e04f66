"""What a MAP argument stands for: a map as pasted, a file of maps, or `-` for standard input."""

import contextlib
import io
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

import click

from fcm_maps.cli.console import is_terminal, note
from fcm_maps.cli.output import protect
from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import load_tiles, reading
from fcm_maps.formats import entries
from fcm_maps.formats.entries import Entry, MapRecord, Terms
from fcm_maps.formats.read import NOTES, Scanner, names_file, read_entries
from fcm_maps.rules.files import RulesFile
from fcm_maps.rules.presets import RuleOptions, is_unbalanced, rule_sources
from fcm_maps.scoring.results import CSV_COLUMNS
from fcm_maps.tiles import KETCHUP_TILES, TileSet, tile_of

STDIN = "-"
KETCHUP_HINT = "hint: a map with Ketchup tiles is judged by the base game's ranges; --ketchup has its own"


def as_typed(options: RuleOptions) -> RuleOptions:
    """Without the default preset, which is not to overrule a record."""
    context = click.get_current_context(silent=True)
    if context and context.get_parameter_source("preset") is click.core.ParameterSource.DEFAULT:
        return cast(RuleOptions, {name: value for name, value in options.items() if name != "preset"})
    return options


def may_want_ketchup(cells: Iterable[int], players: int | None, terms: Terms, options: RuleOptions) -> bool:
    """Whether a map is judged by the base game's ranges only because nothing says otherwise."""
    if set(KETCHUP_TILES).isdisjoint(map(tile_of, cells)):
        return False
    options = terms.under(players, options)
    own_ranges = any(isinstance(source, RulesFile) for source in rule_sources(options))
    by_default = terms.ketchup is None and not options["ketchup"] and players != 6
    return by_default and not own_ranges and not is_unbalanced(options)


class Source:
    """One argument."""

    def __init__(self, argument: str, number: int | None, tiles: TileSet) -> None:
        self.argument, self._number, self._tiles, self.scanner = argument, number, tiles, Scanner()
        self.is_file = argument == STDIN or names_file(argument)
        shown = argument if argument.isprintable() and len(argument) < 200 else quoted(argument)
        self.name = "standard input" if argument == STDIN else shown if self.is_file else "the JSON"

    def place(self, line: int) -> str:
        """The words that begin a message about this line."""
        if not self.is_file:
            return f"map {self._number}: " if self._number else ""
        return f"line {line}: " if self.argument == STDIN else f"{self.name}, line {line}: "

    def pasted(self) -> list[Entry]:
        if entries.is_json(self.argument):
            return entries.json_entries(self.argument, 1, set())
        return [entries.text_entry(1, self.argument)]

    @contextlib.contextmanager
    def opened(self) -> Iterator[io.BufferedIOBase]:
        with reading(self.name):
            if self.argument != STDIN:
                with open(self.argument, "rb") as file:
                    yield file
            elif sys.stdin is None:
                raise InputError("it is closed")
            else:
                yield cast(io.BufferedIOBase, sys.stdin.buffer)
        if board := self.scanner.one_map_in_rows(self._tiles):
            note(
                f"hint: each line of {self.name} is read as a map, but together the first {board.rows} make "
                f"a standard one; to have them read as one, join them with /: {board}"
            )

    def protect(self, rewritten: Collection[str] | None, has_errors: bool = False) -> None:
        """Lets `-o` replace the file only if it holds nothing but maps and the `rewritten` fields."""
        kept = {name.replace("_", " ") for name in (*entries.MAP_FIELDS, *(rewritten or ()))}
        lost = sorted(name for name in self.scanner.fields if name.replace("_", " ") not in kept)
        if lost or has_errors or rewritten is None:
            names = ", ".join(name if name == NOTES else quoted(name) for name in lost[:5])
            loss = "its maps" if rewritten is None else f"its {names or 'bad lines'}"
            protect(0 if self.argument == STDIN else self.argument, loss)


def sources_of(arguments: Sequence[str], tiles: TileSet) -> list[Source]:
    if not arguments and is_terminal(sys.stdin):
        raise InputError("give a MAP: a code such as K3-C0-D2/G2-N0-M1/R3-F2-O1, a file, or - for stdin")
    if len(arguments) > 2 and all(re.fullmatch(r"[A-Za-z]\d,?|/|-?\d+,?", word) for word in arguments):
        raise InputError("each argument is one map: put a map that has spaces in quotes")
    numbered = enumerate(arguments or [STDIN], 1)
    return [Source(word, number if len(arguments) > 1 else None, tiles) for number, word in numbered]


def _entries(source: Source, most: int, rewritten: Collection[str] | None) -> list[Entry]:
    if source.is_file:
        with source.opened() as stream:
            found = list(islice(read_entries(stream, source.scanner), most))
        source.protect(rewritten)
    else:
        found = source.pasted()[:most]
    if not found:
        raise InputError(f"{source.name} holds no map")
    return found


def _records(
    placed: list[tuple[Source, Entry]], players: int | None, options: RuleOptions
) -> list[MapRecord]:
    records, hint, options = [], False, as_typed(options)
    for source, entry in placed:
        try:
            records.append(record := entry.record(players, options))
        except InputError as error:
            raise InputError(f"{source.place(entry.line)}{error}") from None
        count = record.players or (6 if len(record.map.cells) == 24 else None)
        hint |= may_want_ketchup(record.map.cells, count, entry.terms, options)
    if hint:
        note(KETCHUP_HINT)
    return records


def first_records(
    arguments: Sequence[str], players: int | None, options: RuleOptions, most: int
) -> list[MapRecord]:
    """Unlike a batch to score, these need no player count, and a bad one ends the reading."""
    sources = sources_of(arguments, load_tiles(options.get("tiles")))
    placed = [(source, entry) for source in sources for entry in _entries(source, most, None)]
    return _records(placed[:most], players, options)


def one_record(
    argument: str | None, players: int | None, options: RuleOptions, in_place: bool = False
) -> MapRecord:
    """With `in_place` the command writes a map, which may replace a file that holds only the old one."""
    (source,) = sources_of([] if argument is None else [argument], load_tiles(options.get("tiles")))
    rewritten = (*CSV_COLUMNS, *entries.TERMS) if in_place else None
    return _records([(source, _only_entry(source, rewritten))], players, options)[0]


def layout_entry(argument: str, tiles: TileSet) -> Entry:
    """Of a file or a link that holds one layout."""
    (source,) = sources_of([argument], tiles)
    entry = _only_entry(source, None)
    if entry.error:
        raise InputError(f"{source.place(entry.line)}{entry.error}")
    return entry


def _only_entry(source: Source, rewritten: Collection[str] | None) -> Entry:
    entry, *others = _entries(source, 2, rewritten)
    if others:
        raise InputError(f"{source.name} holds more than one map; this command takes one")
    return entry
