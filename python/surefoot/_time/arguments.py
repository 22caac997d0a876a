"""The arguments `freq` and `absent`. Their defaults are checked without importing pandas."""

import numbers
from typing import Any

from surefoot._shared.arguments import integer, text


def checked_freq(freq: Any) -> str | int | None:
    if freq is None:
        return None
    if not isinstance(freq, numbers.Integral):
        from surefoot._time.grids import spell

        return spell(freq)
    if integer(freq, "freq") < 1:
        raise ValueError(f"freq must be positive, got {freq}; use 1 for steps 0, 1, 2 and so on")
    return int(freq)


def checked_absent(absent: Any) -> str:
    if text(absent, "absent") not in ("auto", "gap", "zero"):
        raise ValueError(f'absent is {absent!r}; pass "auto", "gap" or "zero"')
    return str(absent)
