"""The progress bar behind ``verbose=True``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Callback: TypeAlias = Callable[[int, int], object]


@contextmanager
def progress_bar(label: str, verbose: object) -> Iterator[Callback | None]:
    """Give a callback that draws on stderr, or None if `verbose` is false."""
    if not verbose:
        yield None
        return
    from tqdm import tqdm

    # The core counts in units of its own, so only the share is shown.
    with tqdm(desc=label, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        yield lambda done, total: bar.update((done / total if total else 1) - bar.n)
