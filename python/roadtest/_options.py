"""The command line's options, as keyword arguments."""

import json
import os
from collections.abc import Iterable, Mapping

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
