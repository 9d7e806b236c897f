"""The privileges that a plan and its jobs need and the role lacks. They are all named before anything is tried."""

from collections.abc import Iterator, Sequence

from orajobs.dependencies.needs import Needs
from orajobs.deploying.catalog import Database
from orajobs.deploying.plan import Plan
from orajobs.deploying.steps import Steps
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.schema import Unit


def lacked_by_job(needs: Needs, library: TargetCatalog, database: Database) -> Iterator[str]:
    """Which tables a computed name means is only a guess, so those that it may change are not held against it."""
    usage, schemas = needs.usage, database.live.schemas
    if "TEMPORARY" not in database.privileges:
        yield f"TEMPORARY on the database {database.name}"
    for name in (*usage.relations, *usage.sequences):
        if found := library.existing(name):
            events = set() if usage.computed and len(usage.written.get(name, ())) > 2 else usage.written.get(name)
            wanted = {"USAGE"} if found.kind == "sequence" else {"SELECT"} if events is None else set(events)
            wanted |= {"SELECT"} if wanted & {"UPDATE", "DELETE"} else set()
            wanted |= {"UPDATE"} if name in usage.locked else set()
            if found.kind == "materialized view" and "DBMS_MVIEW.REFRESH" in usage.calls:
                wanted |= {"OWNER"} if any(name.name in text.upper() for text in usage.literals) else set()
            yield from (f"USAGE on the sequence {each}" for each in found.closed_sequences if "INSERT" in wanted)
            if lacked := sorted(wanted - found.privileges):
                yield f"{', '.join(lacked)} on the {found.kind} {found}"
            yield from [] if schemas[found.schema].may_use else [f"USAGE on the schema {found.schema}"]
    for routine in usage.stand_ins:
        yield from [] if routine.may_execute else [f"EXECUTE on {routine}"]
        yield from [] if schemas[routine.schema].may_use else [f"USAGE on the schema {routine.schema}"]


def lacked_by_plan(plan: Plan, steps: Steps, library: TargetCatalog, database: Database) -> Iterator[str]:
    live = database.live
    if "CREATE" not in database.privileges:
        made = [each.name for each, action in plan.actions.items() if each.kind == "schema" and action == "create"]
        if made or not database.installed.version:
            yield f"CREATE on the database {database.name}, for the schema {(*made, 'orajobs')[0]}"
    for step in (write.step for write in plan.writes):
        schema = steps.place_of(step.object)[0] if step.kind == "relation" and step.object else step.routine[0]
        if schema in live.schemas and not live.schemas[schema].may_create:
            yield f"CREATE on the schema {schema}"
        if step.kind == "trigger" and step.object and isinstance(unit := library.get(step.object, "TRIGGER"), Unit):
            table = library.existing(unit.table) if unit.table else None
            yield from [f"TRIGGER on the table {table}"] if table and "TRIGGER" not in table.privileges else []


def lacked(plan: Plan, steps: Steps, jobs: Sequence[Needs], library: TargetCatalog, database: Database) -> list[str]:
    of_plan = () if plan.is_empty else lacked_by_plan(plan, steps, library, database)
    return list(
        dict.fromkeys([*of_plan, *(each for needs in jobs for each in lacked_by_job(needs, library, database))])
    )
