"""The one formatter that writes every number."""

import datetime
from decimal import ROUND_CEILING, ROUND_HALF_UP, Context, Decimal
from functools import cached_property

from babel import Locale
from babel.dates import format_date
from babel.numbers import get_currency_symbol, get_decimal_symbol

from informe.records import Record

UNDEFINED = "no definido"
SPACE = "\u00a0"
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)  # room for the digits of any float
_TWO_DIGITS_UP = Context(prec=2, rounding=ROUND_CEILING)
_THREE_DIGITS = Context(prec=3, rounding=ROUND_HALF_UP)


class Formatter(Record):
    """The ways of writing numbers and dates for one region and currency.

    Thousands are set off by a space, from five digits up, because a point or a comma would read two ways.
    """

    locale: str = "es_ES"
    currency: str | None = None

    @cached_property
    def mark(self) -> str:
        """The region's decimal mark."""
        return get_decimal_symbol(self.locale)

    def count(self, value: float) -> str:
        """Write a number of cases, or a sum of weights, which keeps three digits however small it is."""
        is_whole = abs(value) >= 100 or value == round(value)
        return self._digits(_rounded(value, 0)) if is_whole else self.significant(value)

    def decimal(self, value: float | None, places: int = 3) -> str:
        """Write an index such as the AUC, adding places rather than let 0.9996 pass for 1."""
        if value is None:
            return UNDEFINED
        while abs(_rounded(value, places)) == 1 and 1 - abs(value) > 1e-12:
            places += 1
        return self._digits(_rounded(value, places))

    def percent(self, share: float | None, places: int = 1) -> str:
        """Write a share as a percentage, adding places rather than round it to 0 % or 100 %."""
        if share is None:
            return UNDEFINED
        if share in (0, 1):
            places = 0
        while _rounded(share, places + 2) in (0, 1) and min(abs(share), abs(1 - share)) > 1e-15:
            places += 1
        return f"{self._digits(_rounded(share, places + 2).scaleb(2, _EXACT))}{SPACE}%"

    def per_hundred(self, ratio: float, places: int = 0) -> str:
        """Write a ratio times 100, with no percent sign."""
        return self._digits(_rounded(100 * ratio, places))

    def points(self, gap: float) -> str:
        """Write a difference of shares in percentage points, with its sign."""
        return ("+" if round(gap, 3) > 0 else "") + self.decimal(round(100 * gap, 1), 1)

    def p_value(self, p: float | None) -> str:
        """Write a p-value to three places, or as «< 0,001» or «> 0,999»."""
        if p is not None and p < 0.001:
            return f"<{SPACE}{self.decimal(0.001)}"
        if p is not None and 0.999 < p < 1:
            return f">{SPACE}{self.decimal(0.999)}"
        return self.decimal(p)

    def significant(self, value: float | None, digits: int = 3) -> str:
        """Write a number to this many significant digits, but keep its whole part and drop final zeros."""
        if value is None:
            return UNDEFINED
        return self._digits(_rounded(value, _places(value, digits)).normalize(_EXACT))

    def at_most(self, bound: float) -> str:
        """Write an upper bound to two significant digits, rounding up."""
        return self.significant(float(_TWO_DIGITS_UP.create_decimal(f"{bound:.16g}")), 2)

    def exact(self, value: float) -> str:
        """Write a number that the user gave, with all its digits."""
        return self._digits(_unambiguous(Decimal(f"{value:.15g}")))

    def threshold(self, value: float) -> str:
        """Write a threshold with every digit, in a form that can be typed back."""
        number = _unambiguous(Decimal(repr(value)))
        text = f"{number:f}" if -9 < number.adjusted() < 16 else f"{number:e}"
        return text.replace(".", self.mark).replace("-", "−")

    def amount(self, value: float | None) -> str:
        """Write a computed cost with no currency: cents where they matter, and at least three digits."""
        if value is None:
            return UNDEFINED
        places = 0 if abs(value) >= 1000 or abs(value - round(value)) < 1e-12 else max(2, _places(value, 3))
        return self._digits(_rounded(value, places))

    def cost(self, value: float | None) -> str:
        """Write a computed cost with its currency."""
        return UNDEFINED if value is None else self.priced(self.amount(value))

    def total(self, value: float) -> str:
        """Write an estimated sum of costs to three digits, since cents would be false precision."""
        return self.priced(self.significant(float(_THREE_DIGITS.create_decimal(f"{value:.16g}"))))

    def money(self, rounded: Decimal) -> str:
        """Write a cost that is already rounded. With a currency, tenths are shown as cents."""
        is_in_tenths = self.currency is not None and rounded.as_tuple().exponent == -1
        return self.priced(self._digits(rounded.quantize(Decimal("0.01")) if is_in_tenths else rounded))

    def beside(self, value: float | None, bar: float, style: str) -> str:
        """Write a figure with as many digits as it takes to show which side of the bar it is on."""
        if style == "count" and value is not None:
            return self.count(round(value))
        write = {"percent": self.percent, "decimal": self.decimal}.get(style, self.significant)
        digits = 1 if style == "percent" else 3
        while value is not None and digits < 12 and f"{value:.12g}" != f"{bar:.12g}":
            places = (
                digits + 2 if style == "percent" else digits if style == "decimal" else _places(value, digits)
            )
            if (float(_rounded(value, places)) - bar) * (value - bar) > 0:
                break
            digits += 1
        text = write(value, digits)
        return self.priced(text) if style == "cost" and value is not None else text

    def exact_sum(self, value: float) -> str:
        """Write a sum of the user's own costs, to the cent or finer."""
        return self.priced(self.exact(float(f"{value:.{max(6, len(str(round(value))) + 2)}g}")))

    def share(self, value: float) -> str:
        """Write a share that the user gave as a percentage, with all its digits."""
        return f"{self.exact(100 * value)}{SPACE}%"

    def priced(self, number: str) -> str:
        """Add the currency's symbol, if there is one, to a written number, where the region puts it."""
        if self.currency is None:
            return number
        symbol = get_currency_symbol(self.currency, self.locale)
        if not Locale.parse(self.locale).currency_formats["standard"].pattern.startswith("¤"):
            return f"{number}{SPACE}{symbol}"
        sign, digits = ("−", number[1:]) if number.startswith("−") else ("", number)
        return f"{sign}{symbol}{SPACE if symbol[-1].isalpha() else ''}{digits}"

    def date(self, day: datetime.date) -> str:
        """Write a date with its month in full."""
        return format_date(day, "long", self.locale)

    def short_date(self, day: datetime.date) -> str:
        """Write a date with its month abbreviated."""
        return format_date(day, "medium", self.locale)

    def _digits(self, number: Decimal) -> str:
        """Write a rounded number with the decimal mark, spaced thousands and a true minus sign."""
        size = number.copy_abs()
        text = f"{size:,f}".replace(",", SPACE) if size >= 10_000 else f"{size:f}"
        return ("−" if number < 0 else "") + text.replace(".", self.mark)


def _rounded(value: float, places: int) -> Decimal:
    """Round half up, as on paper.

    The value is first rounded to sixteen digits and to nine more places than are shown. Otherwise its last
    bits would decide a half, and another processor would word the same figure in another way.
    """
    steady = Decimal(f"{value:.16g}").quantize(Decimal(1).scaleb(-places - 9), context=_EXACT)
    return steady.quantize(Decimal(1).scaleb(-places), context=_EXACT)


def _places(value: float, digits: int) -> int:
    """Return how many decimal places show this many significant digits."""
    return max(0, digits - 1 - Decimal(f"{value:.{digits}g}").adjusted()) if value else 0


def _unambiguous(number: Decimal) -> Decimal:
    """Drop final zeros, but turn 1.234 into 1.2340, so that nobody reads it as a thousand and more."""
    number = number.normalize(_EXACT)
    if number.as_tuple().exponent == -3 and 1 <= number.copy_abs() < 1000:
        return number.quantize(Decimal("0.0001"), context=_EXACT)
    return number
