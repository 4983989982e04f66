import gzip
import io
import json
import random

import pytest

from fcm_maps import InputError, Map, load_tiles, read_records, rules_for
from fcm_maps.core.files import MAX_FILE_BYTES
from fcm_maps.formats.bulk import in_order, read_batches
from fcm_maps.formats.read import MAX_LINE_LENGTH, Scanner
from tests.support import reference

CODES = [reference.deal(random.Random(seed), *size) for seed, size in enumerate([(3, 3), (4, 4), (3, 3)])]
RECORDS = [{"code": code, "drinks": {"beer": 1}, "violations": [{"rule": "houses"}]} for code in CODES]
LINES = "\n".join(CODES) + "\n"
MEASURES = '[rules]\nhouses = "4..5"  # few\ndrinks = "6.."\n'


class Trickle(io.BytesIO):
    """Gives a few bytes at a time, as a slow pipe does."""

    def read1(self, size=-1):
        return super().read1(3)


def read(stream, players=None):
    """The codes in order, and the errors."""
    tiles, codes, errors = load_tiles(), [], []
    for batch in read_batches(stream, Scanner(), tiles, players):
        errors += batch.errors
        if batch.groups:
            codes += in_order(batch.groups, lambda g: [str(Map(g.columns, tuple(m), tiles)) for m in g.maps])
    return codes, errors


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize(
    "data",
    [
        LINES.rstrip().encode(),
        LINES.replace("\n", "\r").encode(),
        *(LINES.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le")),
        ("# Spielabend für vier\n\n" + LINES.replace("-", "–").replace("\n", " # ok\n \n")).encode("cp1252"),
        f"```text\n{LINES}```\n".encode(),
        "\n".join(map(json.dumps, RECORDS)).encode(),
        *(json.dumps(value, indent=indent).encode() for value in (RECORDS, CODES) for indent in (None, 0, 2)),
        json.dumps({"format": 1, "maps": RECORDS}, indent=2).encode(),
        "".join(["code,players\n", *(f"{code},2\n" for code in CODES)]).encode(),
        "".join(f"{code},2,false,5\n" for code in CODES).encode(),
        "".join(['sep=;\r\n"n";"Code"\r\n', *(f'"1,5";"{code}"\r\n' for code in CODES), ";\r\n"]).encode(),
        "".join(["note\tcode\n", *(f"a b\t{code}\n" for code in CODES)]).encode("utf-16"),
    ],
    ids=lambda data: repr(data[:24]),
)
def test_files_of_maps_are_read_however_they_were_saved(data, stream):
    assert read(stream(data)) == (CODES, [])


@pytest.mark.parametrize("label", ["≥", "→", "™", "für", "Раунд", "第1回", "🍔"])
def test_a_lone_sign_does_not_change_how_a_file_is_decoded(label, tmp_path):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        (tmp_path / "maps.txt").write_text(f"{label}: {CODES[0]}\n", encoding=encoding)
        assert [record.label for record in read_records(tmp_path / "maps.txt")] == [label]


def test_a_title_may_stand_above_a_header():
    assert read(io.BytesIO(f"League maps\n\ncode,winner\n{CODES[0]},Ann\n".encode())) == (CODES[:1], [])


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
def test_bad_lines_are_reported_by_number_and_the_rest_are_read(stream):
    first, second, third = map(json.dumps, RECORDS)
    lines = [CODES[0], "", "K4", first[: first.index(",") + 1], second, "{}", first[:20], "\0\xff", third]
    codes, errors = read(stream("\r\n".join(lines).encode("latin-1")))
    assert codes == CODES
    assert [line for line, _ in errors] == [3, 4, 6, 7, 8]


def test_the_bulk_reader_agrees_with_the_plain_one_on_damaged_codes():
    rng = random.Random(3)
    lines, expected, bad = [], [], []
    spellings = list(map(str.maketrans, [{}, {"-": " "}, {"-": "–", "/": "|"}, {"-": ", "}, {"-": ""}]))
    for number in range(1, 3001):
        size = rng.choice([(3, 3), (3, 4), (4, 3), (2, 6), (5, 5), (1, 1)])
        letters = list(reference.deal(rng, *size, reference.OFFICIAL, holes=rng.choice([0, 0, size[0] - 1])))
        if rng.random() < 0.6:
            letters[rng.randrange(len(letters))] = rng.choice("AKZak034-/.@é")
        lines.append("".join(letters).translate(rng.choice(spellings)))
        try:
            expected.append(str(Map.parse(lines[-1])))
        except InputError:
            bad.append(number)
    codes, errors = read(io.BytesIO("\n".join(lines).encode()), players=2)
    assert codes == expected
    assert [line for line, _ in errors] == bad
    assert min(len(bad), len(codes)) > 1000


def test_a_record_gives_the_player_count_of_an_odd_board():
    data = b'{"code": "A0-B0/C0-D0", "players": 3}\nA0-B0/C0-D0,4,false\nA0-B0/C0-D0\n'
    batch = next(read_batches(io.BytesIO(data), Scanner(), load_tiles(), None))
    assert [group.players for group in batch.groups] == [3, 4]
    assert [(line, "no standard size" in message) for line, message in batch.errors] == [(3, True)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\n" + b"A" * (MAX_LINE_LENGTH + 1), "line 2 is too long"),
        (gzip.compress(random.Random(1).randbytes(4000), mtime=0), "not text; unpack it, or save it as CSV"),
    ],
    ids=["endless", "packed"],
)
def test_what_is_no_file_of_maps_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read(io.BytesIO(data))


@pytest.mark.parametrize(
    "data",
    [
        *(MEASURES.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be")),
        MEASURES.replace('"', "”").replace("= ”", "=\xa0“").encode("cp1252"),
        MEASURES.replace('"', "").encode(),
        MEASURES.replace('"', "").replace(" =", ":").replace("4..5", "4-5").encode(),
        f'```toml\nformat = "1"\n{MEASURES}```\n'.encode(),
    ],
)
def test_a_rules_file_is_read_however_it_was_typed(data, tmp_path):
    (tmp_path / "rules.toml").write_bytes(data)
    rules = rules_for(2, rules=tmp_path / "rules.toml")
    assert (str(rules["houses"]), str(rules["drinks"])) == ("4..5", "6..")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"[rules]\nhouses = 4..6\ndrinks = \n", r"not valid TOML.*line 3"),
        (b"houses = " + b"9" * 5000, "not valid TOML"),
        (b"#" * (MAX_FILE_BYTES + 1), "too large"),
    ],
    ids=["no value", "huge number", "huge file"],
)
def test_a_bad_settings_file_is_named(data, message, tmp_path):
    (tmp_path / "rules.toml").write_bytes(data)
    with pytest.raises(InputError, match=rf"rules\.toml .*{message}"):
        rules_for(2, rules=tmp_path / "rules.toml")
