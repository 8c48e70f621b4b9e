"""Collects scenario files as tests, one for each case. Installing roadtest enables this plugin."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ._native import InputError, decode_text
from ._suite import Case, load

_SUFFIXES = {".yaml", ".yml", ".lua"}
_SCENARIO_KEY = re.compile(r"^(- |  )?(expect|actors) *:|\bexpect *= *\{", re.MULTILINE)
_BYTES_SNIFFED = 2**16


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("roadtest")
    group.addoption(
        "--roadtest-allow-exec", action="store_true", help="let scenarios run the programs that they name"
    )
    group.addoption(
        "--roadtest-map-path", action="append", default=[], metavar="DIR", help="a folder to search for maps"
    )
    group.addoption("--roadtest-seed", type=int, metavar="N", help="replace each scenario's seed")
    parser.addini(
        "roadtest_folders",
        "names of the folders that hold only scenarios",
        type="args",
        default=["scenarios"],
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ScenarioFile | None:
    if file_path.suffix in _SUFFIXES and _is_scenario(file_path, parent):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


def _is_scenario(file: Path, parent: pytest.Collector) -> bool:
    """Tells scenarios from a project's other YAML and Lua files, by location and by a look at the text."""
    if parent.session.isinitpath(file):
        return True
    parts = Path(os.path.relpath(file, parent.config.rootpath)).parts
    if any(part.startswith(("_", ".")) and part != ".." for part in parts):
        return False
    with file.open("rb") as stream:
        start = decode_text(stream.read(_BYTES_SNIFFED))
    if _SCENARIO_KEY.search(start):
        return True
    # A Lua file with no expectations may be a module.
    return file.suffix != ".lua" and not set(parts).isdisjoint(parent.config.getini("roadtest_folders"))


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[ScenarioCase]:
        option = self.config.option
        try:
            cases = load(
                self.path,
                seed=option.roadtest_seed,
                map_path=option.roadtest_map_path,
                allow_exec=option.roadtest_allow_exec,
            )
        except InputError as error:
            raise self.CollectError(str(error)) from error
        for case in cases:
            yield ScenarioCase.from_parent(self, name=case.name, case=case)


class ScenarioCase(pytest.Item):
    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._case = case
        self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        result = self._case.run()
        if not result.passed:
            pytest.fail(
                result.explanation.replace("pass --allow-exec", "pass --roadtest-allow-exec"), pytrace=False
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
