"""Scenario tests for driving agents: load, run, step and fuzz scenarios, and read their traces."""

from ._fuzzing import Finding, FuzzReport, fuzz
from ._native import VERSION, AgentFailure, InputError
from ._results import Outcome, Result
from ._simulation import Simulation
from ._suite import Case, load, run
from ._trace import Trace, TraceEvent, Track, read_trace

__version__ = VERSION
__all__ = [
    "AgentFailure",
    "Case",
    "Finding",
    "FuzzReport",
    "InputError",
    "Outcome",
    "Result",
    "Simulation",
    "Trace",
    "TraceEvent",
    "Track",
    "fuzz",
    "load",
    "read_trace",
    "run",
]
