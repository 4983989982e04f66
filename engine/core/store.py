"""A JSON file that holds what cannot be made again, such as a series: its lock, reading and writing."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import Draft, FilePath, read_text, write_whole, writing
from fcm_maps.core.stop import Stop

PATIENCE = 60  # seconds
MAX_BYTES = 4 << 20

_Value = TypeVar("_Value")
_KIND_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


def path_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file's path, not {quoted(path)}")
    return str(os.fspath(path))


def read_json(path: FilePath, what: str, limit: int = MAX_BYTES) -> dict[str, Any]:
    """The file's one object. `what` it should hold, such as "a saved series", is for the message."""
    name, text = path_text(path), read_text(path, limit)
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not {what}: it is not valid JSON ({error})") from None
    if not isinstance(saved, dict):
        raise InputError(f"{name} is not {what}")
    return saved


def kind_stored(path: str) -> str | None:
    """Whether a file looks like a saved "series" or "event", even a damaged one or of a later format."""
    with contextlib.suppress(InputError):
        found = os.path.isfile(path) and re.search(
            r'"kind"\s*:\s*"fcm-maps (series|event)"', read_text(path, MAX_BYTES)
        )
        return found[1] if found else None
    return None


def saved_field(table: Mapping[str, Any], key: str, kind: type[_Value]) -> _Value:
    if key not in table:
        raise InputError(f'"{key}" is missing')
    value = table[key]
    if not isinstance(value, kind):
        raise InputError(f'"{key}" must be {_KIND_NAMES[kind]}, not {quoted(value)}')
    return value


def json_text(document: Mapping[str, Any]) -> str:
    """Indented, but with each list of plain values on one line."""
    text = json.dumps(document, indent=2)
    return re.sub(r"\[\n[^\[\]{}]*\n *\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def write_json(path: str, document: Mapping[str, Any]) -> None:
    """Whole, or not at all. Hold `locked` from the reading of what it replaces."""
    write_whole(path, json_text(document).encode())


@contextlib.contextmanager
def locked(path: str, stop: Stop | None = None) -> Iterator[None]:
    """Waits its turn, and fails at once if the file cannot be written. A thread may enter it again."""
    from filelock import SoftFileLock, Timeout

    folder, name = os.path.split(os.path.realpath(path))
    marker, stop = os.path.join(folder, f".{name}.lock"), stop or Stop()
    with contextlib.ExitStack() as held:
        with writing(path):
            Draft(path).finish(keep=False)  # first, as the lock would make a missing folder
            try:
                # The soft kind leaves no file behind, and takes over from a process that has died.
                lock = SoftFileLock(marker, is_singleton=True)
                held.enter_context(lock.acquire(PATIENCE, cancel_check=lambda: not stop.seconds_left))
            except Timeout:
                stop.check()
                raise InputError(
                    f"another program is changing it; try again later, or remove {marker} if none is"
                ) from None
        yield
