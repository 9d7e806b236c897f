"""How long work tells of itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is."""


def no_progress(_task: str, _share: float) -> None:
    pass
