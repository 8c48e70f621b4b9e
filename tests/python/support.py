import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

import psutil

CHECKOUT = Path(__file__).resolve().parents[2]


def write(file: str | Path, text: str) -> Path:
    path = Path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text))
    return path


def drive(agent: str, name: str = "drive.yaml", more: str = "") -> Path:
    """A scenario in which that agent must cover 50 m of a straight street."""
    return write(
        name,
        f"""\
        map: {{street: {{}}}}
        duration: 30 s
        actors:
          ego:
            at: {{road: 1, lane: -1, s: 10}}
            agent: {{{agent}, to: {{road: 1, lane: -1, s: 60}}}}
        expect:
          - arrives: ego
        {more}
        """,
    )


def command(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "roadtest", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
