"""The work of `score` and `check`: reads maps, judges them and writes the results, batch by batch."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import LINES, Writer
from fcm_maps.cli.output import Output, ReaderGone
from fcm_maps.cli.sources import KETCHUP_HINT, STDIN, all_maps, as_typed, may_want_ketchup
from fcm_maps.core.files import load_tiles
from fcm_maps.core.ranges import Range
from fcm_maps.formats.bulk import Batch, Group, in_order
from fcm_maps.formats.entries import TERMS
from fcm_maps.formats.score_text import measures_texts, paint, score_text, violation_text
from fcm_maps.formats.write import Records, csv_header, with_endings
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import RuleOptions, rules_for
from fcm_maps.scoring.evaluate import Spelling, score_maps, violations_of
from fcm_maps.tiles import KETCHUP_TILES, oriented, tile_of

_MORE_THAN_TYPED = 1000  # maps: a status line would get in the way of typing
_LOOK_AHEAD = 100_000  # maps, or messages
_NO_COLUMN = "warning: records with {} came after the header was written without that column; use jsonl"


class _NothingRead(Exception):
    """Every line was bad, and each has been reported."""


class Judge:
    """`form` is a format of `score`, or `verdict` for the lines of `check`, or `quiet`."""

    def __init__(
        self,
        form: str,
        players: int | None,
        options: RuleOptions,
        measures: Sequence[str] = (),
        fair: Range | bool | None = None,
    ) -> None:
        self._form, self._players, self._options, self._fair = form, players, as_typed(options), fair
        self._measures = find_measures(measures)
        self._rules_for = lru_cache(256)(
            lambda count, terms: rules_for(count, **terms.under(count, self._options))
        )
        self._said: set[str] = set()
        self.bad_input = self.failed = False

    def run(self, arguments: Sequence[str], path: str | None) -> None:
        """If the reader leaves early, what was judged until then still counts."""
        rewritten = None if self._form == "text" else [*self._header(TERMS), "measures"]
        batches = all_maps(arguments, load_tiles(self._options.get("tiles")), self._players, rewritten)
        with (
            contextlib.suppress(_NothingRead, ReaderGone),
            Output(path) as output,
            Progress("maps", shown_from=_MORE_THAN_TYPED) as progress,
        ):
            form = self._form if self._form in LINES else "code"
            terms, batches = (
                self._terms_ahead(batches, arguments) if LINES[form].has_header else ([], batches)
            )
            writer = Writer(output, form, self._header(terms))
            for batch in batches:
                if isinstance(batch, str):
                    note(f"error: {batch}")
                    self.bad_input = True
                elif batch.groups:
                    writer.write_lines(self._batch_lines(batch.groups, writer))
                    progress.done += sum(len(group.maps) for group in batch.groups)
            if not progress.done:
                raise _NothingRead  # so that a file of -o stays as it was

    def _header(self, terms: Iterable[str]) -> list[str]:
        fields, players = ["fair"] if self._fair else [], self._players or PLAYER_COUNTS[-1]
        return csv_header(fields, self._measures, bool(self._fair), players, terms)

    def _terms_ahead(
        self, batches: Iterator[Batch | str], arguments: Sequence[str]
    ) -> tuple[list[str], Iterator[Batch | str]]:
        """The header depends on the records, so it looks ahead, but waits for no pipe."""
        is_piped = any(
            a == STDIN or (os.path.exists(a) and not os.path.isfile(a)) for a in arguments or [STDIN]
        )
        ahead, count, stated = [], 0, set[str]()
        for batch in batches:
            ahead.append(batch)
            groups = [] if isinstance(batch, str) else batch.groups
            stated.update(name for group in groups for name in self._records(group).terms)
            count += sum(len(group.maps) for group in groups) or 1
            if count > _LOOK_AHEAD or (is_piped and groups):
                break
        return [name for name in TERMS if name in stated], chain(ahead, batches)

    def _records(self, group: Group) -> Records:
        rules, options = (
            self._rules_for(group.players, group.terms),
            group.terms.under(group.players, self._options),
        )
        return Records(
            group.maps, group.columns, group.tiles, rules, options, self._measures, bool(self._fair)
        )

    def _say_once(self, message: str) -> None:
        if message not in self._said and self._form != "quiet":
            self._said.add(message)
            note(message)

    def _batch_lines(self, groups: list[Group], writer: Writer) -> bytes:
        output = writer.output
        if self._form == "text":
            return output.encode(
                "\n".join(in_order(groups, lambda group: self._reports(group, output.color)))
            )
        if len(groups) == 1 or self._form == "quiet":
            lines = b"".join(self._lines(group, writer) for group in groups)
        else:
            lines = b"".join(in_order(groups, lambda group: self._lines(group, writer).splitlines(True)))
        return output.encode(lines.decode()) if self._form == "verdict" else lines

    def _hint_at_ketchup(self, group: Group) -> None:
        if (
            group.maps.max() >= oriented(KETCHUP_TILES[0])
            and may_want_ketchup(group.players, group.terms, self._options)
            and np.isin(tile_of(group.maps), KETCHUP_TILES).any()
        ):
            self._say_once(KETCHUP_HINT)

    def _reports(self, group: Group, color: bool) -> list[str]:
        self._hint_at_ketchup(group)
        records = self._records(group)
        pairs = zip(
            score_maps(group.maps, group.columns, group.tiles, records.rules), records.scored, strict=True
        )
        return [score_text(*pair, records.rules, color, self._measures) for pair in pairs]

    def _lines(self, group: Group, writer: Writer) -> bytes:
        """One line a map, in UTF-8."""
        self._hint_at_ketchup(group)
        records, lines = self._records(group), b""
        faults = self._faults(records)
        if self._form == "verdict":
            lines = _verdicts(records, faults, writer.output.color)
        elif self._form != "quiet":
            records.fields = {"fair": [not fault for fault in faults]} if self._fair else {}
            lines = LINES[self._form].lines(records, writer)
            for name in records.terms.keys() - writer.header if LINES[self._form].has_header else ():
                self._say_once(_NO_COLUMN.format(name))
        self.failed |= any(faults) or not records.scored["balanced"].all()
        return lines

    def _faults(self, records: Records) -> list[str | None]:
        """For each map, why it is not fair."""
        if not self._fair:
            return []
        from fcm_maps.play.fair import read_band

        band, seats = read_band(self._fair, records.rules.players) or Range(), records.draft
        return [
            None if holds else seats.fault(at, band) for at, holds in enumerate(seats.holds(band).tolist())
        ]


def _verdicts(records: Records, faults: list[str | None], color: bool) -> bytes:
    codes, scored = records.code_lines(), records.scored
    good, bad = paint("balanced", True, color), paint("not balanced:", False, color)
    if scored["balanced"].all():
        lines = codes.replace(b"\n", f"  {good}\n".encode())
    else:
        verdict = Spelling(
            violation_text, lambda texts: f"  {bad} {', '.join(texts)}" if texts else f"  {good}"
        )
        lines = with_endings(codes, violations_of(scored, records.rules, verdict))
    fair, unfair = paint("fair", True, color), paint("not fair:", False, color)
    lines = with_endings(lines, [f"; {unfair} {fault}" if fault else f"; {fair}" for fault in faults])
    return with_endings(lines, [f"; {text}" for text in measures_texts(records.measures, scored)])
