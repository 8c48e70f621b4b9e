"""Errors for the parts of CARLA's API that are not here."""

from typing import TYPE_CHECKING


def missing(member: str) -> AttributeError:
    return AttributeError(f"roadtest's stand-in for CARLA has no {member}")


class Partial:
    """Base of a class with only some of CARLA's members. Asking for another raises an error that names it."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            raise missing(f"{getattr(type(self), '_carla_name', type(self).__name__)}.{name}")
