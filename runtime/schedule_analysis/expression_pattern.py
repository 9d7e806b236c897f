"""What a date expression amounts to. It is found by evaluating it, so that every way of spelling it is covered."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice, pairwise, takewhile

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Refusal
from orajobs.grammars.scheduling.calendar import WEEKDAYS
from orajobs.grammars.scheduling.calendar_rule import DAY, Frequency
from orajobs.runtime.calendar.calendar import Calendar
from orajobs.runtime.calendar.description import runs_in_english
from orajobs.runtime.calendar.gregorian import day_number, month_start
from orajobs.runtime.calendar.phrases import clock, counted, length, second_of_day

_TOKEN = re.compile(r"--[^\n]*|/\*.*?\*/|('[^']*')|([^\W\d][\w$#]*)", re.DOTALL)
_CLOCK = {"SYSDATE", "SYSTIMESTAMP", "CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP"}
_STEPS = {"TO_CHAR", "FLOOR", "CEIL", "ROUND", "MOD"}
_BY_MONTHS = {"ADD_MONTHS", "LAST_DAY", "TO_DATE", "NUMTOYMINTERVAL", "TO_YMINTERVAL", "YEAR", "MONTH"}
_BY_DAYS = {"NEXT_DAY", "NUMTODSINTERVAL", "TO_DSINTERVAL", "DAY", "HOUR", "MINUTE", "SECOND"}
_ARITHMETIC = _CLOCK | _STEPS | _BY_MONTHS | _BY_DAYS | {"TRUNC", "TO_NUMBER", "INTERVAL", "TO", "NULL"}
_CONDITIONS = {"IN", "BETWEEN", "AND", "OR", "NOT"}
_CHOICES = _CONDITIONS | {"CASE", "WHEN", "THEN", "ELSE", "END", "DECODE", "LEAST", "GREATEST", "SIGN"}
_PARTICULAR_DATE = re.compile(r"YY|RR|'J'|\d{4}|\d[-/.]")
_WITHIN_A_WEEK = re.compile(rf"(?:FM|DAY|DY|D(?!D)|HH|MI|SS+|NLS_.*|(?:{'|'.join(WEEKDAYS)})(?:[A-Z]*DAY)?|[\W\d])*+")
"""A format or a value that tells no week from another."""
_WEEK, _CALENDAR_CYCLE = timedelta(days=8), timedelta(days=28 * 366)
_MOST_CHECKS = 12_000
_SAMPLE = 40
_STRIDE = timedelta(days=37, hours=7, minutes=13, seconds=11)
"""Steps through every weekday, hour and part of the month."""


class ExpressionPattern:
    """`start` and the moments that `evaluate` takes are wall times, marked as UTC."""

    def __init__(self, text: str, start: datetime, evaluate: Callable[[datetime], datetime | None]) -> None:
        self.start = start
        self._text = text
        self._evaluate = evaluate
        self._calendars: dict[int, Calendar | None] = {}
        tokens = _TOKEN.findall(text.upper())
        self.words = {word for _, word in tokens if word}
        particular = any(_PARTICULAR_DATE.search(literal) for literal, _ in tokens)
        self._regular = self.words <= _ARITHMETIC or (self.words <= _ARITHMETIC | _CHOICES and not particular)
        """Whether samples speak for all time: it reads only the clock, and singles out no date."""
        self._chooses = bool(self.words & _CHOICES)
        self._weekly = not self.words & _BY_MONTHS and all(_WITHIN_A_WEEK.fullmatch(literal) for literal, _ in tokens)

    def at(self, moment: datetime) -> datetime | None:
        """None too where it fails."""
        try:
            return self._evaluate(moment)
        except (OracleError, Refusal):
            return None

    @cached_property
    def runs(self) -> list[datetime]:
        """The first runs after the start."""
        runs = [self.start]
        while len(runs) <= _SAMPLE and (run := self.at(runs[-1])) and run > runs[-1] and run.year < 3000:
            runs.append(run)
        return runs[1:]

    @cached_property
    def drifts(self) -> bool:
        """Whether a run that starts a second late moves the next one."""
        late = timedelta(seconds=1)
        return self._regular and len(self.runs) > 1 and self.at(self.runs[0] + late) == self.runs[1] + late

    @cached_property
    def months(self) -> int | None:
        """The months that it adds while keeping the day."""
        early = [probe.replace(day=probe.day % 27 + 1) for probe in self._probes(_SAMPLE)]
        steps = {self._months_from(probe) for probe in early}
        return steps.pop() if len(steps) == 1 and self._regular and not self._chooses else None

    def calendar(self, checks: int = _SAMPLE) -> Calendar | None:
        """A calendar that gives the same runs after the start, on so many runs in a row and so many spread out."""
        if checks not in self._calendars:
            self._calendars[checks] = self._find_calendar(checks)
        return self._calendars[checks]

    def _find_calendar(self, checks: int) -> Calendar | None:
        if not self._regular or len(self.runs) < _SAMPLE:
            return None
        for text in _guesses(self.runs):
            calendar = Calendar(text, self.runs[0])
            if list(islice(calendar, _SAMPLE)) == self.runs and self._makes_no_exception(calendar):
                tried = (*islice(calendar, checks), *filter(None, map(calendar.next_after, self._probes(checks))))
                if all(self.at(run) == calendar.next_after(run) for run in tried if run.year < 3000):
                    return calendar
        return None

    def describe(self) -> str:
        text = " ".join(self._text.split())
        results = [(probe, self.at(probe)) for probe in self._probes(_SAMPLE)]
        delays = {result and result - probe for probe, result in results}
        delay = delays.pop() if len(delays) == 1 else None
        if self._regular and not self._chooses and delay and delay.total_seconds() >= 1:
            return f"{length(int(delay.total_seconds()))} after each run starts"
        if self.months and self.runs and self.drifts:
            return f"{counted(self.months, 'month')} after each run starts"
        if calendar := self.calendar():
            return runs_in_english(calendar.rule, calendar.start)
        if self.months and self.runs:
            return f"{counted(self.months, 'month')} after the day of each run, at {clock(second_of_day(self.runs[0]))}"
        return f"at the time that {text} gives when each run starts"

    def _makes_no_exception(self, calendar: Calendar) -> bool:
        """A branch may be too rare for samples, so every run is tried until the expression's pattern repeats."""
        if not self.words & (_CHOICES | _STEPS):
            return True
        end = self.runs[0] + (_CALENDAR_CYCLE if self._chooses and not self._weekly else _WEEK)
        steps = enumerate(takewhile(lambda step: step[0] < end, pairwise(calendar)))
        return all(count < _MOST_CHECKS and self.at(run) == following for count, (run, following) in steps)

    def _probes(self, count: int) -> list[datetime]:
        return [self.start + _STRIDE * step for step in range(count)] if self.start.year < 3000 else []

    def _months_from(self, moment: datetime) -> int | None:
        result = self.at(moment)
        months = _month(result) - _month(moment) if result and result.day == moment.day else 0
        return months if months > 0 else None


def _month(moment: datetime) -> int:
    return moment.year * 12 + moment.month - 1


def _guesses(runs: Sequence[datetime]) -> Iterator[str]:
    """Calendars that might begin with these runs, plainest first."""

    def clause(keyword: str, of: Callable[[datetime], object]) -> str:
        return f";{keyword}={','.join({str(of(run)) for run in runs})}"

    def from_end(run: datetime) -> int:
        return day_number(run) - month_start(_month(run) + 1)

    gaps = {int((later - earlier).total_seconds()) for earlier, later in pairwise(runs)}
    gap = min(gaps)
    unit = max((unit for unit in Frequency if unit.value <= 7 * DAY and gap % unit.value == 0), key=lambda u: u.value)
    if len(gaps) == 1 and 1 <= gap // unit.value <= 7999:
        yield f"FREQ={unit.name};INTERVAL={gap // unit.value}"
    times = clause("BYHOUR", lambda run: run.hour) + clause("BYMINUTE", lambda run: run.minute)
    weekdays = clause("BYDAY", lambda run: WEEKDAYS[run.weekday()])
    yield f"FREQ=DAILY{weekdays}{times}"
    step = max(_month(runs[1]) - _month(runs[0]), 1)
    months = f";INTERVAL={min(step, 7999)}" if step == 1 or 12 % step else clause("BYMONTH", lambda run: run.month)
    for days in sorted((clause("BYMONTHDAY", lambda run: run.day), clause("BYMONTHDAY", from_end)), key=len):
        yield f"FREQ=MONTHLY{months}{days}{times}"
    yield f"FREQ=MONTHLY{months}{times}" + clause("BYDAY", lambda run: f"{(run.day + 6) // 7}{WEEKDAYS[run.weekday()]}")
    yield f"FREQ=MONTHLY{months}{times}" + clause("BYDAY", lambda run: f"{from_end(run) // 7}{WEEKDAYS[run.weekday()]}")
    yield f"FREQ=MONTHLY{months}{times}{weekdays}" + clause("BYMONTHDAY", lambda run: run.day)
