"""Warnings about what a script or an agent asked for in vain."""

import sys
import warnings


class WarnOnce:
    """Gives each message once, however many times it is called with it."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def __call__(self, message: str, place: str | None = None) -> None:
        """The warning points to the user's line that led here. Where there is none, name a `place`."""
        if message in self._given:
            return
        self._given.add(message)
        if place is None:
            warnings.warn(message, stacklevel=_depth_of_caller())
        else:
            warnings.warn_explicit(message, UserWarning, place, 0)


def _depth_of_caller() -> int:
    """The `stacklevel` at which a warning points to the user's code."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("roadtest."):
        depth, frame = depth + 1, frame.f_back
    return depth
