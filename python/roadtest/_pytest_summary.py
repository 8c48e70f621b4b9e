"""What pytest's summary says of scenarios that were skipped or passed over, or whose rules never applied."""

from typing import Any

import pytest

# A scenario's test has these user properties, which also reach pytest's JUnit XML and xdist's controller.
STATUS = "roadtest_status"
SKIP_REASON = "roadtest_skip_reason"
NOT_EXERCISED = "roadtest_not_exercised"
_PASSED_OVER = "roadtest_passed_over"


class Summary:
    """A plugin that lists those scenarios, and fails a session in which every scenario was skipped."""

    def __init__(self) -> None:
        self._ran_a_case = False
        self._skipped: list[str] = []
        self._not_exercised: list[str] = []
        self._passed_over: set[str] = set()

    def pass_over(self, path: str) -> None:
        """Notes a file or folder that `roadtest run` would read, but that may not hold a scenario."""
        self._passed_over.add(path)

    @property
    def _tested_nothing(self) -> bool:
        return bool(self._skipped) and not self._ran_a_case

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "teardown":
            return
        for name, value in report.user_properties:
            if name == STATUS:
                self._ran_a_case = True
            elif name == SKIP_REASON:
                self._skipped.append(f"{report.nodeid}: {value}")
            elif name == NOT_EXERCISED:
                self._not_exercised.append(f"{report.nodeid}: {value}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (xdist_output := getattr(session.config, "workeroutput", None)) is not None:
            xdist_output[_PASSED_OVER] = sorted(self._passed_over)
        elif self._tested_nothing:
            session.exitstatus = 2

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._passed_over.update(getattr(node, "workeroutput", {}).get(_PASSED_OVER, ()))

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        for title, lines in (
            ("skipped", self._skipped),
            ("not exercised", self._not_exercised),
            ("passed over (name a path to collect it)", sorted(self._passed_over)),
        ):
            if lines:
                terminalreporter.section(f"roadtest: {len(lines)} {title}")
                terminalreporter.line("\n".join(lines))
        if self._tested_nothing:
            terminalreporter.line("roadtest: nothing was tested: every case is skipped", red=True)
