"""Warnings that point at the user's line, however deep in the package they arise."""

import sys
import warnings

_OURS = ("surefoot", "contextlib")  # The second stands between a `with` and its generator.


def warn(message: str) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in _OURS:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def warn_of_repeats(rows: int) -> None:
    if rows > 0:
        warn(
            f"{rows} rows only repeat an earlier row (copies, near copies or a forward-filled "
            "target) and were merged into it, since they would make the fit look better than it "
            "is; drop them, or pass merge_repeats=False if they are independent"
        )
