"""Runs the comparison that was asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from orajobs.estate import Estate
from orajobs.grammars.findings import Code, InputError, Refusal
from orajobs.options import window_end
from orajobs.results import Check, Verification
from orajobs.runtime.settings import Settings
from orajobs.verification.comparison import compare, located, not_compared
from orajobs.verification.record import PLACES, Record, job_key
from orajobs.verification.request import SIMULATION, Comparison, Request
from orajobs.verification.simulation_record import SimulationRecord, record_simulation
from orajobs.verification.snapshot import read_snapshot, secret_defines, write_snapshot
from orajobs.verification.unchecked import DISABLED, NOT_DUE, UnfitRowsError

ROUNDING = f"Rows are compared in any order, with unconstrained NUMBERs rounded to {PLACES} decimal places."


def verify(request: Request) -> tuple[Verification, Comparison]:
    if sum(each is not None for each in (request.postgres, request.history, request.snapshot)) != 1:
        raise InputError("Give one of --postgres DSN, --history FILE and --snapshot FILE.")
    if request.update and request.snapshot is None:
        raise InputError("--update goes with --snapshot.")
    if request.tolerance is not None and request.history is None:
        raise InputError("--tolerance goes with --history.")
    if request.template is not None and request.postgres is None:
        raise InputError("--template goes with --postgres.")
    if request.schemas and request.template is None:
        raise InputError("--schema goes with --template.")
    if request.history is not None:
        from orajobs.verification.history.check import with_history

        done = with_history(request, Path(request.history))
    elif request.snapshot is not None:
        done = _with_snapshot(request, Path(request.snapshot))
    elif request.template is not None:
        done = _with_template(request, request.postgres or "", request.template)
    else:
        done = _with_postgres(request, request.postgres or "")
    done.checks.extend(_not_installed(done))
    _report_unchecked(done, request.allow_unchecked)
    return Verification(done.estate.report(), done.expected, done.actual, done.checks, done.notes), done


def _with_snapshot(request: Request, path: Path) -> Comparison:
    saved = None if request.update and not path.exists() else read_snapshot(path)
    options = saved.options_with(request.options) if saved else request.options
    estate = request.estate(options)
    end = window_end(options, estate.settings)
    simulation = record_simulation(estate, options, end, request.report)
    expected, notes = simulation.record, _notes(estate.settings)
    if request.update:
        write_snapshot(path, simulation.record, options, estate, end)
        notes.append(f"{path} was written. Review it, and commit it.")
        if secret := secret_defines(estate):
            notes.append(f"What may hold a password is not recorded. Give --define each time for: {', '.join(secret)}.")
    elif saved:
        expected = Record(estate.settings.zone, saved.jobs, saved.tables)
    checks = compare(expected, simulation.record, simulation)
    return Comparison(estate, options, end, f"the snapshot {path}", SIMULATION, checks, notes, simulation.assumed_zone)


def _with_postgres(request: Request, dsn: str) -> Comparison:
    from orajobs.verification.postgres.run import on_postgres
    from orajobs.verification.postgres.scratch import scratch_database

    estate = request.estate(request.options)
    end = window_end(request.options, estate.settings)
    with scratch_database(dsn) as scratch:
        return _side_by_side(request, estate, end, partial(on_postgres, scratch, estate))


def _with_template(request: Request, dsn: str, template: str) -> Comparison:
    from orajobs.verification.postgres.rehearsal import rehearsal_of
    from orajobs.verification.postgres.scratch import scratch_database

    with scratch_database(dsn, template) as scratch:
        rehearsal = rehearsal_of(request, dsn, template, scratch)
        request, estate = replace(request, options=rehearsal.options), rehearsal.estate
        done = _side_by_side(request, estate, window_end(request.options, estate.settings), rehearsal.run)
    return done._replace(checks=done.checks + rehearsal.unchecked, notes=done.notes + rehearsal.notes)


def _side_by_side(
    request: Request,
    estate: Estate,
    end: datetime,
    on_postgres: Callable[[datetime, SimulationRecord, Callable[[float], None]], Record],
) -> Comparison:
    options, progress = request.options, request.report
    with estate.findings.recorded() as found:
        simulation = record_simulation(estate, options, end, lambda share: progress(share / 10))
    if any(finding.code == Code.LIMIT.label for finding in (found if estate.link else estate.report())):
        checks = not_compared(simulation, "the simulation passed a limit, where PostgreSQL would go on")
    else:
        try:
            record = on_postgres(end, simulation, lambda share: progress(0.1 + share * 0.9))
            checks = compare(simulation.record, record, simulation)
        except Refusal as refusal:
            estate.findings.add(refusal.finding())
            checks = not_compared(simulation, "PostgreSQL passed a limit before the end of the window")
        except UnfitRowsError:
            checks = not_compared(simulation, "the template's tables cannot hold the rows that the jobs start from")
    notes = _notes(estate.settings)
    return Comparison(estate, options, end, SIMULATION, "PostgreSQL", checks, notes, simulation.assumed_zone)


def _not_installed(done: Comparison) -> Iterator[Check]:
    """The jobs that linking listed and left out."""
    link, checked = done.estate.link, {check.name for check in done.checks}
    for needs in link.jobs if link else ():
        name = job_key(needs.job.owner, needs.job.name)
        if link and needs not in link.statements and needs.job.state != "DROPPED" and name not in checked:
            cause = "the scripts do not install it, or not surely as on Oracle"
            yield located(Check("job", name, "unchecked", cause=cause), needs.job.span)


def _notes(settings: Settings) -> list[str]:
    if settings.no_bodies:
        return [ROUNDING, "No action was executed, so this says nothing about the jobs' bodies."]
    return [ROUNDING, *(f"{routine} was a stub, so this says nothing about it." for routine in settings.stubs)]


def _report_unchecked(done: Comparison, allowed: bool) -> None:
    """What was not checked does not pass for agreement."""
    by_cause: defaultdict[str, list[Check]] = defaultdict(list)
    for check in () if allowed else done.checks:
        if check.outcome == "unchecked" and check.cause != DISABLED:
            by_cause[str(check.cause).rstrip(".")].append(check)
    for cause, (check, *others) in by_cause.items():
        names = f"{check.name} and {len(others):,} more" if others else check.name
        if cause == NOT_DUE:
            hint = "Lengthen the window with --for or --until, or pass --allow-unchecked to accept that."
        else:
            hint = "Pass --allow-unchecked to accept that, or --stub or --no-bodies to check the rest of it."
        finding = Code.NOT_VERIFIED.at(None, f"{names} could not be checked: {cause}.", hint)
        done.estate.findings.add(replace(finding, file=check.file, line=check.line))
    if not done.checks:
        done.estate.findings.add(Code.NOT_VERIFIED.at(None, "There is no job and no table to compare."))
