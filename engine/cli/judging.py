"""The work of `score` and `check`: reads maps, judges them and writes the results, batch by batch."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import LINES, Writer
from fcm_maps.cli.output import Output, ReaderGone
from fcm_maps.cli.sources import KETCHUP_HINT, STDIN, Source, as_typed, may_want_ketchup, sources_of
from fcm_maps.core.errors import InputError
from fcm_maps.core.files import load_tiles
from fcm_maps.formats.bulk import Batch, Group, batch_of, in_order, read_batches
from fcm_maps.formats.entries import TERMS, Terms
from fcm_maps.formats.score_text import labelled, measures_texts, paint, score_text, violation_text
from fcm_maps.formats.write import Fields, Records, csv_header, with_endings
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.problem.options import rule_options
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import RuleOptions, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.evaluate import Spelling, score_maps, violations_of
from fcm_maps.tiles import KETCHUP_TILES, TileSet, oriented

if TYPE_CHECKING:
    from fcm_maps.problem.conditions import Condition
    from fcm_maps.search.audit import Audit

_MORE_THAN_TYPED = 1000  # maps: a status line would get in the way of typing
_LOOK_AHEAD = 100_000  # maps, or messages
_NO_COLUMN = "warning: records with {} came after the header was written without that column; use jsonl"
_STATED = (*TERMS, "label")
_OF_A_SCORE = {"players", "measures", *RuleOptions.__annotations__} - {"at"}


class _NothingRead(Exception):
    """Every line was bad, and each has been reported."""


def _all_maps(
    arguments: Sequence[str], tiles: TileSet, players: int | None, rewritten: Collection[str] | None
) -> Iterator[Batch | str]:
    """Batches of maps, and a message for each thing that was none, as they are read."""

    def from_file(source: Source) -> Iterator[Batch]:
        with source.opened() as stream:
            for batch in read_batches(stream, source.scanner, tiles, players):
                source.protect(rewritten, bool(batch.errors))
                yield batch

    for source in sources_of(arguments, tiles):
        empty = True
        try:
            for batch in from_file(source) if source.is_file else [batch_of(source.pasted(), tiles, players)]:
                empty &= not (batch.groups or batch.errors)
                yield from (source.place(line) + message for line, message in batch.errors)
                yield batch
            if empty:
                yield f"{source.name} holds no map"
        except InputError as error:
            yield str(error)
            source.protect(rewritten, source.is_file)


class Judge:
    """`form` is a format of `score`, or `verdict` for the lines of `check`, or `quiet`."""

    def __init__(self, form: str, asked: Mapping[str, Any], audits: bool = False) -> None:
        self._form, self._asked, self._options = form, asked, as_typed(rule_options(asked))
        self._players, self._fair = asked["players"], bool(asked["fair"])
        self._measures = find_measures(asked["measures"])
        self._judged_by = lru_cache(256)(self._rules_and_options)
        self._audit: Audit | None = None
        audited = asked if audits else {"fair": asked["fair"]}
        if any(value for name, value in audited.items() if name not in _OF_A_SCORE):
            from fcm_maps.search import audit  # a plain score has no need of the search

            self._audit = audit.Audit(audited)
        self._fields = ["fair"] * self._fair + ["unmet"] * bool(self._audit and self._audit.has_conditions)
        self._said: set[str] = set()
        self.bad_input = self.failed = False

    def run(self, arguments: Sequence[str], path: str | None) -> None:
        """If the reader leaves early, what was judged until then still counts."""
        rewritten = None if self._form == "text" else [*self._header(_STATED), "measures"]
        batches = _all_maps(arguments, load_tiles(self._options.get("tiles")), self._players, rewritten)
        with (
            contextlib.suppress(_NothingRead, ReaderGone),
            Output(path) as output,
            Progress("maps", shown_from=_MORE_THAN_TYPED) as progress,
        ):
            form = self._form if self._form in LINES else "code"
            terms, ahead = self._terms_ahead(batches, arguments) if LINES[form].has_header else ([], batches)
            writer = Writer(output, form, self._header(terms))
            for batch in ahead:
                if isinstance(batch, str):
                    note(f"error: {batch}")
                    self.bad_input = True
                elif batch.groups:
                    writer.write_lines(self._batch_lines(batch.groups, writer))
                    progress.done += sum(len(group.maps) for group in batch.groups)
            if not progress.done:
                raise _NothingRead  # so that a file of -o stays as it was

    def _header(self, terms: Iterable[str]) -> list[str]:
        return csv_header(self._fields, self._measures, self._fair, self._players or PLAYER_COUNTS[-1], terms)

    def _terms_ahead(
        self, batches: Iterator[Batch | str], arguments: Sequence[str]
    ) -> tuple[list[str], Iterator[Batch | str]]:
        """The header depends on the records, so it looks ahead, but waits for no pipe."""
        names = arguments or [STDIN]
        is_piped = any(a == STDIN or (os.path.exists(a) and not os.path.isfile(a)) for a in names)
        ahead, count, stated = [], 0, set[str]()
        for batch in batches:
            ahead.append(batch)
            groups = [] if isinstance(batch, str) else batch.groups
            stated.update(name for group in groups for name in self._records(group).stated)
            count += sum(len(group.maps) for group in groups) or 1
            if count > _LOOK_AHEAD or (is_piped and groups):
                break
        return [name for name in _STATED if name in stated], chain(ahead, batches)

    def _rules_and_options(self, players: int, terms: Terms) -> tuple[Rules, RuleOptions]:
        options = terms.under(players, self._options)
        return rules_for(players, **options), options

    def _records(self, group: Group) -> Records:
        block = group.maps, group.columns, group.tiles
        judged_by = self._judged_by(group.players, group.terms)
        return Records(*block, *judged_by, self._measures, self._fair, labels=group.labels)

    def _say_once(self, message: str) -> None:
        if message not in self._said and self._form != "quiet":
            self._said.add(message)
            note(message)

    def _batch_lines(self, groups: list[Group], writer: Writer) -> bytes:
        output = writer.output
        if self._asked.get("differ"):  # of two maps that are too alike, the later one fails
            groups = sorted((run for group in groups for run in group.runs()), key=lambda run: run.places[0])
        if self._form == "text":
            reports = in_order(groups, lambda group: self._reports(group, output.color))
            return output.encode("\n".join(reports))
        if len(groups) == 1 or self._form == "quiet":
            lines = b"".join(self._lines(group, writer) for group in groups)
        else:
            lines = b"".join(in_order(groups, lambda group: self._lines(group, writer).splitlines(True)))
        return output.encode(lines.decode()) if self._form == "verdict" else lines

    def _judged(self, group: Group) -> tuple[Records, dict[int, list[Condition]]]:
        if group.maps.max() >= oriented(KETCHUP_TILES[0]):  # most blocks are spared a closer look
            used = np.flatnonzero(np.bincount(group.maps[group.maps >= 0])).tolist()
            if may_want_ketchup(used, group.players, group.terms, self._options):
                self._say_once(KETCHUP_HINT)
        records = self._records(group)
        unmet = self._audit.unmet(records) if self._audit else {}
        self.failed |= bool(unmet)
        return records, unmet

    def _reports(self, group: Group, color: bool) -> list[str]:
        records, unmet = self._judged(group)
        scores = score_maps(group.maps, group.columns, group.tiles, records.rules)
        return [
            score_text(replace(score, label=label), scored, records.rules, color, self._measures)[:-1]
            + f"{self._findings(unmet.get(at, []), color)}\n"
            for at, (score, scored, label) in enumerate(zip_longest(scores, records.scored, group.labels))
        ]

    def _lines(self, group: Group, writer: Writer) -> bytes:
        """One line a map, in UTF-8."""
        (records, unmet), lines = self._judged(group), b""
        faults = [unmet.get(at, []) for at in range(len(group.maps) if self._fields else 0)]
        if self._form == "verdict":
            findings = [self._findings(each, writer.output.color) for each in faults]
            lines = _verdicts(records, findings, writer.output.color)
        elif self._form != "quiet":
            fair = [not _texts(each, fair=True) for each in faults]
            fields: Fields = {"fair": fair, "unmet": [_texts(each, fair=False) for each in faults]}
            records.fields = {name: fields[name] for name in self._fields}
            lines = LINES[self._form].lines(records, writer)
            for name in set(records.stated) - set(writer.header) if LINES[self._form].has_header else ():
                self._say_once(_NO_COLUMN.format(name))
        self.failed |= not records.scored["balanced"].all()
        return lines

    def _findings(self, faults: list[Condition], color: bool) -> str:
        """What follows the verdict on the rules."""
        words = ""
        for name in self._fields:
            good, bad = ("fair", "not fair:") if name == "fair" else ("conditions hold", "fails:")
            why = "; ".join(_texts(faults, fair=name == "fair"))
            words += f"; {paint(bad, False, color)} {why}" if why else f"; {paint(good, True, color)}"
        return words


def _texts(faults: list[Condition], fair: bool) -> list[str]:
    return [each.text for each in faults if (each.kind == "fair") == fair]


def _verdicts(records: Records, findings: list[str], color: bool) -> bytes:
    codes, scored = records.code_lines(), records.scored
    if records.labels:
        named = map(labelled, codes.decode().split(), records.labels)
        codes = "".join(f"{name}\n" for name in named).encode()
    good, bad = paint("balanced", True, color), paint("not balanced:", False, color)
    if scored["balanced"].all():
        lines = codes.replace(b"\n", f"  {good}\n".encode())
    else:
        verdict = Spelling(
            violation_text, lambda texts: f"  {bad} {', '.join(texts)}" if texts else f"  {good}"
        )
        lines = with_endings(codes, violations_of(scored, records.rules, verdict))
    lines = with_endings(lines, findings)
    return with_endings(lines, [f"; {text}" for text in measures_texts(records.measures, scored)])
