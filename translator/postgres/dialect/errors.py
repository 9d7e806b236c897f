"""Oracle's exceptions as PostgreSQL's conditions. The library's `orajobs.sqlstate` gives the same codes."""

from zlib import crc32

from orajobs.translator.typed.symbols import ExceptionSymbol

_NATIVE = {
    1: ("23505", "unique_violation"),
    54: ("55P03", "lock_not_available"),
    60: ("40P01", "deadlock_detected"),
    1001: ("34000", "invalid_cursor_name"),
    1403: ("P0002", "no_data_found"),
    1422: ("P0003", "too_many_rows"),
    1476: ("22012", "division_by_zero"),
    2290: ("23514", "check_violation"),
    6511: ("42P03", "duplicate_cursor"),
    6592: ("20000", "case_not_found"),
}
"""The errors that are one and the same on both."""

_LIBRARY_NUMBERS = (range(20000, 21000), range(23400, 23500), range(27300, 27500))
"""Application and job errors, which PostgreSQL never raises by itself."""


def sqlstate(exception: ExceptionSymbol) -> str:
    if exception.number is None:
        digits = crc32(f"{exception.scope}.{exception.name}".encode())
        # A code that ends in 000 would name a whole class.
        return f"V{digits % 0x1000:03X}{chr(ord('A') + digits // 0x1000 % 26)}"
    return _NATIVE[exception.number][0] if exception.number in _NATIVE else f"U{exception.number:04X}"


def condition_name(exception: ExceptionSymbol) -> str | None:
    # A cursor that was never opened is a NULL, which has a condition in common with other errors.
    return _NATIVE[exception.number][1] if exception.number in _NATIVE and exception.number != 1001 else None


def condition(exception: ExceptionSymbol, has_others_code: bool = False) -> str | None:
    """What catches this exception and nothing else, if there is such a condition."""
    number = exception.number
    if has_others_code and number in _LIBRARY_NUMBERS[0]:
        return None  # ora2pg gives an application's errors other codes.
    if number is None or (number % 0x1000 and any(number in numbers for numbers in _LIBRARY_NUMBERS)):
        return f"SQLSTATE '{sqlstate(exception)}'"
    return condition_name(exception)


def matches(exception: ExceptionSymbol, failure: str) -> str:
    """Whether the orajobs.failure in that variable is this exception."""
    if exception.number is None:
        return f"{failure}.state = '{sqlstate(exception)}'"
    return f"{failure}.sqlcode = {100 if exception.number == 1403 else -exception.number}"
