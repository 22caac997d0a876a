"""A country's public holidays, from the optional package `holidays`."""

from datetime import date
from functools import lru_cache
from typing import Any

from surefoot._elms.compiled import level_codes
from surefoot._shared.arguments import text

_EPOCH = date(1970, 1, 1)


def checked_country(country: Any) -> str | None:
    if country is None:
        return None
    _calendar(text(country, "holidays"), range(0))
    return str(country)


@lru_cache(maxsize=256)
def holidays_of(country: str, years: range) -> list[tuple[int, float]]:
    """Each one's day since 1970 began, and a number for its name."""
    days = sorted(_calendar(country, years).items())
    names = level_codes(name for _, name in days).tolist()
    return [((day - _EPOCH).days, name) for (day, _), name in zip(days, names, strict=True)]


def _calendar(country: str, years: range) -> Any:
    try:
        import holidays
    except ImportError as error:
        raise ImportError(
            f"holidays={country!r} needs the package holidays; install it, as with "
            "pip install holidays, or pass the holidays as an input"
        ) from error
    code, _, region = country.partition("-")
    try:
        return holidays.country_holidays(code, subdiv=region or None, years=years)
    except (NotImplementedError, TypeError) as error:
        raise ValueError(
            f"holidays is {country!r}, which the package holidays does not know ({error}); pass a "
            'code such as "US" or "DE-BY" from holidays.list_supported_countries()'
        ) from None
