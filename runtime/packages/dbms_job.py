"""DBMS_JOB and DBMS_IJOB. The rules are in runtime/scheduler/job_queue."""

from datetime import datetime
from itertools import count
from typing import Any

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Refusal
from orajobs.grammars.lexer.lexemes import string_literal
from orajobs.runtime.packages.implements import implements
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.job_queue.o2_job import O2Job
from orajobs.runtime.scheduler.runs.assumptions import Assumption
from orajobs.runtime.scheduler.runs.dates import instant_of
from orajobs.runtime.scheduler.scheduler import Scheduler
from orajobs.runtime.sessions.session import Session

_LONGEST = {"what": 4000, "interval": 200}
_ONLY_INSTANCE = 1


@implements("DBMS_JOB.SUBMIT")
def submit(
    session: Session, scheduler: Scheduler, instance: int | None, force: bool | None, **given: Any
) -> dict[str, int]:
    queue = scheduler.job_queue
    if instance != 0 or force:
        _oracle_only(session, "SUBMIT with an instance or force")
    number = next(number for number in count(queue.last_number + 1) if number not in queue.jobs)
    _add(session, scheduler, number, session.user, session.schema, instance=_instance(instance, force), **given)
    queue.jobs[number].is_number_given = False
    queue.last_number = number
    return {"job": number}


@implements("DBMS_JOB.ISUBMIT")
def isubmit(session: Session, scheduler: Scheduler, job: int | None, **given: Any) -> None:
    _oracle_only(session, "ISUBMIT")
    _add(session, scheduler, job, session.user, session.schema, **given)


@implements("DBMS_IJOB.SUBMIT")
def submit_for(
    session: Session,
    scheduler: Scheduler,
    job: int | None,
    puser: str | None,
    cuser: str | None,
    broken: bool | None,
    nlsenv: str | None,
    luser: str | None,
    env: str | None,
    **given: Any,
) -> None:
    _oracle_only(session, "DBMS_IJOB")
    owner, nls = (puser or luser or session.user).upper(), session.nls.with_env(nlsenv) if nlsenv else session.nls
    _add(session, scheduler, job, owner, (cuser or owner).upper(), no_parse=True, broken=bool(broken), nls=nls, **given)


def _add(
    session: Session,
    scheduler: Scheduler,
    number: int | None,
    owner: str,
    schema: str,
    *,
    what: str | None,
    next_date: datetime | None,
    interval: str | None,
    no_parse: bool | None,
    **columns: Any,
) -> None:
    queue = scheduler.job_queue
    if number is None:
        raise OracleError(1400, 'cannot insert NULL into ("SYS"."JOB$"."JOB")')
    old = queue.jobs.get(number)
    if old and old.row_for(session).exists:
        raise OracleError(1, "unique constraint (SYS.I_JOB_JOB) violated", f"Job {number} exists already.")
    job = (O2Job if _is_o2(session) else DbmsJob)(scheduler.coordinator, queue, session, number, owner, schema)
    job.first_date = _instant(session, next_date)
    _check_lengths(what=what, interval=interval)
    job.check_what(session, what, no_parse)
    job.check_interval(session, interval, columns.get("nls"))
    queue.jobs[number] = job
    queue.on_added(job)
    if old:
        session.transaction.on_rollback(lambda: queue.jobs.update({number: old}))
    job.change(session, what=what, interval=interval, next_date=job.first_date, exists=True, **columns)


@implements("DBMS_JOB.REMOVE")
def remove(session: Session, scheduler: Scheduler, job: int | None) -> None:
    if found := _find(session, scheduler, job):
        found.change(session, exists=False)


@implements("DBMS_IJOB.REMOVE")
def remove_any(session: Session, scheduler: Scheduler, job: int | None) -> None:
    _oracle_only(session, "DBMS_IJOB")
    if found := _find(session, scheduler, job, anyones=True):
        found.change(session, exists=False)


@implements("DBMS_JOB.CHANGE")
def change(
    session: Session,
    scheduler: Scheduler,
    job: int | None,
    what: str | None,
    next_date: datetime | None,
    interval: str | None,
    instance: int | None,
    force: bool | None,
) -> None:
    """NULL keeps a value."""
    _find(session, scheduler, job)
    if what is not None:
        set_what(session, scheduler, job, what)
    if interval is not None:
        set_interval(session, scheduler, job, interval)
    if next_date is not None:
        set_next_date(session, scheduler, job, next_date)
    if instance is not None and not _is_o2(session):
        set_instance(session, scheduler, job, instance, force)


@implements("DBMS_JOB.WHAT")
def set_what(session: Session, scheduler: Scheduler, job: int | None, what: str | None) -> None:
    """This also captures the session's settings anew."""
    if found := _find(session, scheduler, job):
        _check_lengths(what=what)
        found.check_what(session, what, no_parse=False)
        found.change(session, what=what, nls=session.nls)


@implements("DBMS_JOB.INTERVAL")
def set_interval(session: Session, scheduler: Scheduler, job: int | None, interval: str | None) -> None:
    if found := _find(session, scheduler, job):
        _check_lengths(interval=interval)
        found.check_interval(session, interval)
        found.change(session, interval=interval)


@implements("DBMS_JOB.NEXT_DATE")
def set_next_date(session: Session, scheduler: Scheduler, job: int | None, next_date: datetime | None) -> None:
    if found := _find(session, scheduler, job):
        if next_date is None and not _is_o2(session):
            found.reporter.assume(found, Assumption.PARKED)
        found.change(session, next_date=next_date and _instant(session, next_date))


@implements("DBMS_JOB.INSTANCE")
def set_instance(
    session: Session, scheduler: Scheduler, job: int | None, instance: int | None, force: bool | None
) -> None:
    _oracle_only(session, "INSTANCE")
    if found := _find(session, scheduler, job):
        found.change(session, instance=_instance(instance, force))


@implements("DBMS_JOB.BROKEN")
def set_broken(
    session: Session, scheduler: Scheduler, job: int | None, broken: bool | None, next_date: datetime | None
) -> None:
    if found := _find(session, scheduler, job):
        if broken and not _is_o2(session):
            found.reporter.assume(found, Assumption.PARKED)
        found.change(session, broken=bool(broken), next_date=None if broken else _instant(session, next_date))


@implements("DBMS_JOB.RUN")
def run(session: Session, scheduler: Scheduler, job: int | None, force: bool | None) -> None:
    if found := _find(session, scheduler, job):
        _instance(found.row.instance, force)
        found.run_now(session)


@implements("DBMS_JOB.USER_EXPORT")
def user_export(session: Session, scheduler: Scheduler, job: int | None, **_: str | None) -> dict[str, str]:
    _oracle_only(session, "USER_EXPORT")
    if not (found := _find(session, scheduler, job)):
        return {}
    row = found.row_for(session)
    date = f"to_date('{found.shown_next_date(row):%Y-%m-%d:%H:%M:%S}','YYYY-MM-DD:HH24:MI:SS')"
    what, interval = string_literal(row.what or ""), string_literal(row.interval or "null")
    arguments = f"what=>{what},next_date=>{date},interval=>{interval}"
    return {
        "mycall": f"dbms_job.isubmit(job=>{job},{arguments},no_parse=>TRUE);",
        "myinst": f"dbms_job.instance(job=>{job},instance=>{row.instance},force=>TRUE);",
    }


@implements("DBMS_JOB.BACKGROUND_PROCESS", "DBMS_JOB.IS_JOBQ")
def is_job(session: Session) -> bool:
    return session.in_job


def _find(session: Session, scheduler: Scheduler, number: int | None, *, anyones: bool = False) -> DbmsJob | None:
    """None means that the job is only assumed to exist. Even a DBA can touch only their own jobs."""
    queue, settings = scheduler.job_queue, session.settings
    job = queue.jobs.get(number or 0)
    if job and job.row_for(session).exists and (anyones or job.name.owner == session.user):
        return job
    if not settings.discovering and (job or number in queue.removed or not settings.assume_existing):
        raise OracleError(23421, f"job number {number or ''} is not a job in the job queue")
    message = f"Job {number} is not in the input, and is taken to exist."
    scheduler.coordinator.findings.add(Code.ASSUMED_EXISTING.at(session.span, message))
    return None


def _instant(session: Session, wall: datetime | None) -> datetime:
    return instant_of(wall, session.server_zone, session.now) if wall else session.now.replace(microsecond=0)


def _instance(instance: int | None, force: bool | None) -> int:
    if instance is None or instance < 0:
        raise OracleError(23319, f'parameter value "{"" if instance is None else instance}" is not appropriate')
    if instance > _ONLY_INSTANCE and not force:
        hint = "The simulated server has one instance. Pass force => TRUE."
        raise OracleError(23428, f"job associated instance number {instance} is not valid", hint)
    return instance


def _check_lengths(**texts: str | None) -> None:
    for column, text in texts.items():
        if (size := len((text or "").encode())) > _LONGEST[column]:
            limit = f"(actual: {size}, maximum: {_LONGEST[column]})"
            raise OracleError(12899, f'value too large for column "SYS"."JOB$"."{column.upper()}" {limit}')


def _is_o2(session: Session) -> bool:
    return session.settings.profile == "o2"


def _oracle_only(session: Session, what: str) -> None:
    if _is_o2(session):
        raise Refusal(f"O2's DBMS_JOB has no {what}.", "Use SUBMIT with what, next_date and interval.")
