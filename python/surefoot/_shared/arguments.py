"""Check the types of arguments on their way to the core, which checks their values."""

import numbers
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
#: The core's options by name. An empty optional is None, and a vector is a tuple.
Options: TypeAlias = dict[str, Any]


def real(value: Any, name: str, expected: str = "a number") -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be {expected}, got {value!r}")
    return float(value)


def integer(value: Any, name: str, expected: str = "a whole number") -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be {expected}, got {value!r}")
    if abs(int(value)) >= 2**63:
        raise ValueError(f"{name} must fit in 64 bits, got {value}; use a smaller number")
    return int(value)


def optional(check: Callable[..., Any], value: Any, name: str, empty: str | None = "auto") -> Any:
    """As `real` or `integer`, but None if the value is `empty`."""
    if isinstance(value, type(empty)) and value == empty:
        return None
    kind = "a whole number" if check is integer else "a number"
    return check(value, name, f'{kind} or "{empty}"' if empty else f"{kind} or None")


def integers(values: Any, name: str) -> tuple[int, ...]:
    """A sequence of whole numbers; a lone number counts as a sequence of one."""
    items = values if isinstance(values, Iterable) else [values]
    return tuple(integer(item, name, "whole numbers, such as (20,)") for item in items)


def reals(values: Any, name: str) -> tuple[float, ...]:
    """A sequence of numbers; a lone number counts as a sequence of one."""
    is_lone = not isinstance(values, Iterable) or isinstance(values, str)
    return tuple(real(item, name) for item in ([values] if is_lone else values))


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a name in a string, got {value!r}")
    return str(value)


def dtype_name(value: Any) -> str:
    """Accept np.float32 as well as "float32"."""
    is_type = isinstance(value, type | np.dtype)
    return text(np.dtype(value).name if is_type else value, "dtype")


def seed_from(random_state: Any, name: str = "random_state") -> int:
    """The core's seed. A whole number is the seed itself, so C++ draws the same with it."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**63, dtype=np.int64))
    seed = integer(random_state, name, "a whole number, a NumPy generator or None")
    if seed < 0:
        raise ValueError(f"{name} must not be negative, got {seed}; use 0 or more")
    return seed
