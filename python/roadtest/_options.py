"""The command line's options, as keyword arguments."""

import json
import os
from collections.abc import Iterable, Mapping

from . import _native

_MAX_JOBS = 256
_MAX_UINT64 = 2**64 - 1

StrPath = str | os.PathLike[str]


def one_or_many(given: StrPath | Iterable[StrPath]) -> list[str]:
    items: Iterable[StrPath] = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(item) for item in items]


def assignments(values: Mapping[str, object] | None) -> list[str]:
    """The values as `NAME=YAML` texts, which `--set` and `--agent` take."""
    return [f"{name}={yaml_of(value)}" for name, value in (values or {}).items()]


def yaml_of(value: object) -> str:
    """A value as YAML. A string is taken to be YAML already."""
    return value if isinstance(value, str) else json.dumps(value, default=os.fspath, ensure_ascii=False)


def require_counts(**options: int | None) -> None:
    """Raises InputError, naming the option, if an option's value is negative or too large."""
    for name, value in options.items():
        most = _MAX_JOBS if name == "jobs" else _MAX_UINT64
        if value is not None and not 0 <= value <= most:
            problem = "cannot be negative" if value < 0 else f"can be at most {most}"
            raise _native.InputError(f"{name} {problem}, but is {value}")
