"""Dates and times as people and LMSs write them. What could mean two moments is refused."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from autograder.model.errors import AutograderError

_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d./:-])(\d\d?)[./-](\d\d?)[./-]\d\d")
_EXAMPLE = "Write it as 2027-03-01 23:59 -05:00."


def time_zone(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise AutograderError(
            f"There is no time zone {name!r}. Give one such as Europe/Berlin or UTC."
        ) from error


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a column of dates shows of its order. None if it could be either."""
    pairs = [(int(found[1]), int(found[2])) for found in map(_DAY_OR_MONTH_FIRST.search, texts) if found]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str, zone: tzinfo | None = None, day_first: bool | None = None) -> datetime:
    """`zone` is for a time that names none."""
    if numeric := _DAY_OR_MONTH_FIRST.search(text):
        day_first = day_comes_first([text]) if day_first is None else day_first
        if day_first is None and int(numeric[1]) != int(numeric[2]):
            raise AutograderError(f"In {text!r}, the day could come first or the month. {_EXAMPLE}")

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if zone is None:
            raise AutograderError(
                f"{text!r} has no offset from UTC. Add one, or give --timezone, as in Europe/Berlin."
            )
        return zone

    # dateutil reads the sign of UTC+2 the POSIX way, which is the opposite of what people mean.
    plain = re.sub(r"\b(?:UTC|GMT) ?(?=[+-]\d)", "", text, flags=re.IGNORECASE)
    try:
        # A part that the text leaves out comes from the default, and so differs between the two.
        moment, again = (
            parser.parse(plain, default=default, dayfirst=bool(numeric and day_first), tzinfos=named_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
    except (ValueError, OverflowError, ArithmeticError) as error:
        raise AutograderError(f"{text!r} is not a date and time. {_EXAMPLE}") from error
    if moment != again:
        raise AutograderError(f"{text!r} needs a year, a month, a day and a time of day. {_EXAMPLE}")
    named = re.search(r"\d ?(?:[AP]M )?(?![AP]M|UTC|GMT)([A-Z]{3,5})$", plain.strip())
    if named and moment.tzinfo is zone and moment.tzname() != named[1]:
        raise AutograderError(
            f"{text!r} is in {named[1]}, and {zone} is in {moment.tzname()} then. {_EXAMPLE}"
        )
    return moment
