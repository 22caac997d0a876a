"""Numbers as people write them: with a unit or a currency sign, and with separators."""

import re
import unicodedata
from typing import NamedTuple

#: Letters before a number make it an id, as in "s17" or "shop 17", unless they are one of these.
_CURRENCIES = {
    *("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "BRL", "MXN", "ZAR"),
    *("SEK", "NOK", "DKK", "PLN", "CZK", "kr", "kr.", "Rs", "Rs.", "Fr."),
}
_PARTS = re.compile(
    r"(?P<sign>[-+]?)(?P<prefix>[^\d\s+-]{0,4}?) ?(?P<inner_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:\.$)?(?:[eE][-+]?\d+)?)"
    r" ?(?P<suffix>(?:(?:sq\.? |° )?[^\d\s]{1,12}(?:(?<=m)[23])?)?)"
)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    mark = re.escape(thousands)
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if thousands == "," else ""
    grouped = rf"|[1-9]\d{{0,2}}({mark}\d{{3}})+{lakhs}" if thousands else ""
    return re.compile(rf"(\d*{grouped})({re.escape(decimal)}\d*)?([eE][-+]?\d+)?")


#: The decimal and the thousands separator. Of several that fit a column, the first is taken.
NOTATIONS = {
    (each[0], each[1:]): _pattern(each[0], each[1:])
    for each in (".", ".,", ",", ",.", ". ", ", ", ".'")
}


class Quantity(NamedTuple):
    """The parts of a text such as "-$1,200.50" or "17 kg"."""

    is_negative: bool
    digits: str  # with their separators
    unit: str

    def value(self, decimal: str, thousands: str) -> float | None:
        """None if the digits are not written with these separators."""
        if not NOTATIONS[decimal, thousands].fullmatch(self.digits):
            return None
        size = float(self.digits.replace(thousands, "").replace(decimal, "."))
        return -size if self.is_negative else size


def as_quantity(text: str) -> Quantity | None:
    """None for other text, such as the ids "s17" and "12-b"."""
    text = text.translate(_TYPOGRAPHY).strip()
    is_debit = text.startswith("(") and text.endswith(")")  # as accountants write it
    parts = _PARTS.fullmatch(text[1:-1] if is_debit else text)
    if parts is None:
        return None
    prefix, suffix, signs = parts["prefix"], parts["suffix"], parts["sign"] + parts["inner_sign"]
    if len(signs) + is_debit > 1 or (prefix and not is_currency(prefix)):
        return None
    if suffix and not (suffix[0].isalpha() or suffix[0] in "%‰°℃℉" or is_currency(suffix)):
        return None
    return Quantity(is_debit or signs == "-", parts["digits"], f"{prefix} {suffix}".strip())


def is_currency(unit: str) -> bool:
    return unit in _CURRENCIES or any(unicodedata.category(sign) == "Sc" for sign in unit)
