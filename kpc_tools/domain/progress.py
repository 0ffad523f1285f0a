"""How long work tells a front end how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[float], None]
"""Takes the fraction done."""
Progress = Callable[[str], AbstractContextManager[Advance]]
"""Takes a description of the step, and shows it while the context is open."""


@contextmanager
def silent(description: str) -> Iterator[Advance]:
    yield lambda fraction: None
