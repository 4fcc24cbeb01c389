"""The day of each row, from dates as people write them."""

import calendar
import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel import Locale
from babel.dates import get_month_names

from informe.arrays import Ints
from informe.errors import Choice, InputError
from informe.messages import Message
from informe.questions import ask, plain_reading
from informe.reading.table import Table
from informe.reading.values.labels import EMPTY, MAYBE_EMPTY
from informe.records import Record
from informe.results.data import DateOrder
from informe.settings.notation import folded

TIME = r"(?i)([T_:]|,?\s+(a las\s+)?)\d{1,2}:\d{2}.*$"
_SHORT = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{2})")
_SPREADSHEET_DAYS = range(20_000, 80_000)  # since 1899-12-30: from 1954 to 2119
_ARE_MONTHS = "dates_are_months"  # the code that confirms the other reading of 01/01 to 12/01


class Dates(Record, eq=False):
    """The day of each row, and whether the dates were read with the day before the month."""

    days: Ints  # as `day_number` gives them; -1 where the date is missing
    day_first: bool | None  # None if no date depended on it

    @property
    def months(self) -> Ints:
        """The month of each row, as 12 · year + month − 1, or -1 where the date is missing."""
        return self.days // 31

    @property
    def order(self) -> DateOrder | None:
        """Which of the day and the month came first, or None if no date depended on it."""
        if self.day_first is None:
            return None
        return "day_first" if self.day_first else "month_first"


def day_number(year: int, month: int, day: int) -> int:
    """Number a day so that later days are larger, counting 31 days in every month."""
    return 31 * (12 * year + month - 1) + day - 1


def date_of(day: int) -> datetime.date:
    """Return the date that has this `day_number`."""
    months, days = divmod(day, 31)
    return datetime.date(max(months // 12, datetime.MINYEAR), months % 12 + 1, days + 1)


def read_dates(
    tables: Sequence[Table], name: str, locale: str, by_year: bool = False, confirmed: Sequence[str] = ()
) -> Dates:
    """Read a column of all the tables as dates. With `by_year`, a bare year counts as one.

    Dates that all fall from 1 to 12 January are questioned: in the other order they are the first day of
    each month, which is how monthly data are dated.
    """
    pattern = Locale.parse(locale).date_formats["short"].pattern
    day_first = pattern.index("d") < pattern.index("M")
    dates = _read_alike(tables, name, day_first, by_year)
    if dates.day_first is None:
        return dates
    in_year = dates.days[dates.days >= 0] % day_number(1, 1, 1)  # 0 is 1 January
    if in_year.max() >= 12:
        return dates
    if _ARE_MONTHS in confirmed:
        return _read_alike(tables, name, not day_first, by_year)
    if np.ptp(in_year) and not by_year:
        months = Choice({"confirmed": [*confirmed, _ARE_MONTHS]}, plain_reading(_ARE_MONTHS))
        ask(InputError("dates_may_be_months", [months], column=name), confirmed)
    return dates


def is_a_date(text: str) -> bool:
    """Tell whether a text is a date in any form that can be read, with the day or the month first."""
    text = folded(re.sub(TIME, "", text))
    for day_first in (True, False):
        with suppress(ValueError):
            return _checked_day(*_split_date(text, day_first)) > 0
    return False


def _read_alike(tables: Sequence[Table], name: str, day_first: bool, by_year: bool) -> Dates:
    """Read the dates of all the tables, which must agree on the order of the day and the month."""
    parts = [_read_dates(table, name, day_first, by_year) for table in tables]
    orders = {part.day_first for part in parts} - {None}
    if len(orders) > 1:  # a file that settles nothing must not be read against one that does
        raise InputError("date_orders_differ", column=name)
    return Dates(np.concatenate([part.days for part in parts]), orders.pop() if orders else None)


def _read_dates(table: Table, name: str, day_first: bool, by_year: bool) -> Dates:
    """Read one table's dates. `day_first` is the region's custom, which the dates may overrule."""
    days = pc.replace_substring_regex(table.cells(name).cast(pa.string()), TIME, "")
    encoded = days.combine_chunks().dictionary_encode()
    texts = [folded(text) for text in encoded.dictionary.to_pylist()]
    rows = encoded.indices.fill_null(-1).to_numpy()
    short = {k: match for k, text in enumerate(texts) if (match := _SHORT.fullmatch(text))}
    only_day_first, only_month_first = (
        [k for k, m in short.items() if 12 < int(m[part]) < 32] for part in (1, 2)
    )
    if only_day_first and only_month_first:
        fault = Message("cell_month_first", other=texts[only_day_first[0]])
        raise table.refusal(name, int(np.argmax(rows == only_month_first[0])), fault)
    day_first = bool(only_day_first) or (day_first and not only_month_first)
    numbers = []
    for k, text in enumerate(texts):
        if by_year and re.fullmatch(r"\d{4}", text):
            text += "-01"
        try:
            numbers.append(-1 if text in EMPTY | MAYBE_EMPTY else _checked_day(*_split_date(text, day_first)))
        except ValueError:
            raise table.refusal(name, int(np.argmax(rows == k)), Message("cell_not_a_date")) from None
    return Dates(np.array([*numbers, -1], dtype=np.int64)[rows], day_first if short else None)


def _split_date(text: str, day_first: bool) -> tuple[str, str | int, str | int]:
    """Split a date into its year, month and day. Raise ValueError if it is in no known form."""
    if match := _SHORT.fullmatch(text):
        return (match[3], match[2], match[1]) if day_first else (match[3], match[1], match[2])
    if match := re.fullmatch(r"(\d{4})[-/. ]+(\d{1,2})(?:[-/. ]+(\d{1,2}))?|(\d{4})(\d\d)(\d\d)?", text):
        year, month, *day = filter(None, match.groups())
        return year, month, day[0] if day else 1
    if match := re.fullmatch(r"(\d{1,2})[-/.](\d{4})", text):
        return match[2], match[1], 1
    if (match := re.fullmatch(r"(\d{5})(?:[.,]\d+)?", text)) and int(match[1]) in _SPREADSHEET_DAYS:
        date = datetime.date(1899, 12, 30) + datetime.timedelta(int(match[1]))
        return str(date.year), date.month, date.day
    if re.fullmatch(r"1\d{12}", text):
        # Milliseconds since 1970, as pandas writes JSON: from 2001 to 2033.
        date = datetime.date(1970, 1, 1) + datetime.timedelta(milliseconds=int(text))
        return str(date.year), date.month, date.day
    # «martes» and «mar» both start alike, so the last word that names a month is taken.
    named = [_months()[word] for word in re.findall(r"[a-z]+", text) if word in _months()]
    *day, year = sorted(re.findall(r"\d+", text), key=lambda digits: len(digits) == 4)
    if not named or len(day) > 1:
        raise ValueError(text)
    return year, named[-1], day[0] if day else 1


def _checked_day(year: str, month: str | int, day: str | int) -> int:
    """Return a date's `day_number`. Raise ValueError unless it is a real day from 1900 to 2199."""
    full = int(year) + {4: 0, 2: 2000 if int(year) < 69 else 1900}.get(len(year), -9999)  # POSIX's pivot
    if not (1900 <= full < 2200 and 1 <= int(day) <= calendar.monthrange(full, int(month))[1]):
        raise ValueError(year)
    return day_number(full, int(month), int(day))


@cache
def _months() -> dict[str, int]:
    """Return the number of each month by its names and their abbreviations, in Spanish and English."""
    return {
        folded(name)[:length]: number
        for language in ("es", "en")
        for number, name in get_month_names("wide", locale=language).items()
        for length in (3, 4, None)
    } | {"set": 9, "setiembre": 9}
