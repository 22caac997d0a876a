"""The progress bar behind ``verbose=True``."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Callback: TypeAlias = Callable[[int, int], object]

_WIDTH, _SECONDS_PER_DRAWING = 30, 0.04


@contextmanager
def progress_bar(label: str, verbose: object) -> Iterator[Callback | None]:
    """Give a callback that draws on stderr, or None if `verbose` is false."""
    if not verbose:
        yield None
        return
    start, drawn = time.monotonic(), -1.0

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        share = done / total if total else 1.0
        if share < 1 and time.monotonic() < drawn + _SECONDS_PER_DRAWING:
            return
        drawn = time.monotonic()
        bar = "#" * int(_WIDTH * share)
        line = f"\r{label} [{bar:<{_WIDTH}}] {share:4.0%} {time.monotonic() - start:.1f} s"
        print(line, end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        print(file=sys.stderr)
