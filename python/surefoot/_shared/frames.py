"""Which library some data belongs to, as narwhals tells it. None of them is imported."""

from typing import Any, Literal, TypeAlias

from narwhals.stable.v2 import dependencies as kinds

Library: TypeAlias = Literal["pandas", "polars", "arrow", "other"] | None

_TESTS: dict[tuple[Library, bool], Any] = {
    ("pandas", True): kinds.is_pandas_like_dataframe,
    ("pandas", False): kinds.is_pandas_like_series,
    ("polars", True): kinds.is_polars_dataframe,
    ("polars", False): kinds.is_polars_series,
    # narwhals has no test for a RecordBatch, and a frame that it does not know still has names.
    ("arrow", True): lambda data: hasattr(type(data), "column_names"),
    ("other", True): lambda data: hasattr(type(data), "columns"),
}
#: By type, since asking takes longer than a model's step.
_KNOWN: dict[type, tuple[Library, bool]] = {}


def kind_of(data: object) -> tuple[Library, bool]:
    """Its library, and whether it is a frame and not a series."""
    if (kind := _KNOWN.get(type(data))) is None:
        found = (kind for kind, test in _TESTS.items() if test(data))
        kind = _KNOWN[type(data)] = next(found, (None, False))
    return kind


def is_pandas(data: object) -> bool:
    return kind_of(data)[0] == "pandas"
