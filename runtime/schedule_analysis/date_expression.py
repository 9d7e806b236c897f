"""A date expression as a schedule: the first run is at the start, and each run's start gives the next."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cached_property, lru_cache
from itertools import islice

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Findings, Refusal
from orajobs.grammars.source import Source, Span
from orajobs.runtime.calendar.phrases import clock, full_date, second_of_day, zone_label
from orajobs.runtime.schedule_analysis.expression_pattern import ExpressionPattern
from orajobs.runtime.scheduler.runs.dates import NEVER_YEAR, evaluate_date
from orajobs.runtime.server import Server
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.nls import Nls

MOST_STEPS = 1_000_000


@lru_cache(maxsize=256)
def _evaluator(text: str, zone: tzinfo, nls_env: str | None) -> Callable[[datetime], datetime | None]:
    """What the expression gives at a moment, on a server with an empty schema."""
    server = Server(Settings(start=datetime.now(UTC), zone=zone), Findings())
    session = server.open_session(server.settings.user, Nls().with_env(nls_env) if nls_env else None)
    span = Span.whole(Source("<expression>", text))

    def evaluate(now: datetime) -> datetime | None:
        server.clock.now = now
        session.budget.renew()
        return evaluate_date(server.interpreter, session, text, span)

    return evaluate


@lru_cache(maxsize=256)
def _pattern(text: str, start: datetime, nls_env: str | None) -> ExpressionPattern:
    """Finding one takes hundreds of evaluations, and many jobs have the same."""
    return ExpressionPattern(text, start, _evaluator(text, UTC, nls_env))


class DateExpression:
    """SYSDATE reads the clock in the zone of `start`. Evaluating raises OracleError or Refusal."""

    def __init__(self, text: str, start: datetime, *, end: datetime | None = None, nls_env: str | None = None) -> None:
        assert start.tzinfo is not None
        self.text = text
        self.start = start
        self.end = end
        self._nls_env = nls_env
        self.evaluate = _evaluator(text, start.tzinfo, nls_env)
        self._passed = start.astimezone(UTC)

    @cached_property
    def pattern(self) -> ExpressionPattern:
        # In UTC the clock on the wall never jumps.
        start = self.start.replace(tzinfo=UTC, microsecond=0)
        return _pattern(self.text, start, self._nls_env)

    def __iter__(self) -> Iterator[datetime]:
        return (run.astimezone(self.start.tzinfo) for run in self._since(self.start.astimezone(UTC)))

    def next_after(self, moment: datetime) -> datetime | None:
        """Each run depends on the one before, so this steps on from the start, or from the last moment asked."""
        runs = self._since(self._passed if self._passed <= moment else self.start.astimezone(UTC))
        for run in islice(runs, MOST_STEPS):
            if run > moment:
                return run.astimezone(self.start.tzinfo)
            self._passed = run
        if next(runs, None):
            message = f"the date expression runs more than {MOST_STEPS:,} times before {moment.isoformat()}"
            raise Refusal(message, "Give a later start.", code=Code.LIMIT)
        return None

    def describe(self) -> str:
        return f"{self._early_end() or self.pattern.describe()}, {zone_label(self.start)}"

    def _early_end(self) -> str | None:
        """For an expression that gives no later time at its first or its second run."""
        start, text = self.start.astimezone(UTC), " ".join(self.text.split())
        with suppress(OracleError, Refusal):
            if (given := self.evaluate(start)) is None:
                return "once, at the start"
            local = given.astimezone(self.start.tzinfo)
            time = f"{clock(second_of_day(local))} on {full_date(local)}"
            if given <= start:
                return f"only at the start, when {text} gives {time}, which is no later"
            if given.year < NEVER_YEAR and (self.evaluate(given) or given) <= given:
                return f"only at the start and at {time}, when {text} gives no later time"
        return None

    def _since(self, run: datetime) -> Iterator[datetime]:
        """The runs end where the expression gives NULL, a time that is not later, or Oracle's date for never."""
        while run.year < NEVER_YEAR and not (self.end and run >= self.end):
            yield run
            following = self.evaluate(run)
            if following is None or following <= run:
                return
            run = following
