"""The built-in procedures that only pass their arguments on. Their signatures come from translator/packages.

The other routines of each package are in packages/.
"""

import re
from collections.abc import Iterator

from orajobs.translator.packages.table import PACKAGES
from orajobs.translator.postgres.library.generated import TYPES
from orajobs.translator.typed.symbols import Parameter, Signature
from orajobs.translator.types import DATE, TIMESTAMP, ZONED, Type

_SWITCHABLE = "'{JOB, PROGRAM, CHAIN, WINDOW, GROUP, CREDENTIAL, INCOMPATIBILITY}'"
_NEXT_DATE_OR_NOW = "coalesce(orajobs.due_date(next_date), orajobs.now())"
_ARGUMENT = "$argument_position, $argument_name"
_SET_ARGUMENT = f"SELECT orajobs.set_argument(job_name, {_ARGUMENT}, orajobs.argument_text(argument_value), false)"
_SET_INCOMPATIBLE = "orajobs.set_limit('INCOMPATIBILITY', incompatibility_name, object_name, {})"

_BODIES = {
    "dbms_scheduler": {
        # Jobs
        "create_jobs": "CALL orajobs.batch('create', jobdef_array, commit_semantics)",
        "copy_job": "SELECT orajobs.copy_job(old_job, new_job)",
        "stop_job": "CALL orajobs.for_each('stop', job_name, '{JOB}', force, commit_semantics)",
        "drop_job": "CALL orajobs.for_each('drop', job_name, '{JOB}', force, commit_semantics, defer)",
        "end_detached_job_run": """SELECT orajobs.end_detached_run(
            job_name, abs(error_number)::integer, additional_info)""",
        # Any object
        "enable": f"CALL orajobs.for_each('enable', name, {_SWITCHABLE}, false, commit_semantics)",
        "disable": f"CALL orajobs.for_each('disable', name, {_SWITCHABLE}, force, commit_semantics)",
        "set_attribute": "CALL orajobs.set_attribute(name, attribute, $attributes -> 'value', $value2)",
        "set_attribute_null": "CALL orajobs.set_attribute(name, attribute, NULL)",
        "set_job_attributes": "CALL orajobs.batch('set', jobattr_array, commit_semantics)",
        **{
            f"drop_{kind}": f"CALL orajobs.for_each('drop', {kind}_name, '{{{kind.upper().replace('_', ' ')}}}', force)"
            for kind in ("program", "schedule", "chain", "job_class", "window", "group", "credential", "resource")
        },
        # Programs and arguments
        "create_program": "CALL orajobs.make_object('PROGRAM', program_name, $attributes, enabled)",
        "define_anydata_argument": """CALL dbms_scheduler.define_program_argument(program_name, argument_position,
            argument_name, argument_type, orajobs.argument_text(default_value), out_argument)""",
        "drop_program_argument": f"SELECT orajobs.define_argument(program_name, {_ARGUMENT}, NULL)",
        "set_job_argument_value": _SET_ARGUMENT,
        "set_job_anydata_value": _SET_ARGUMENT,
        "reset_job_argument_value": f"SELECT orajobs.set_argument(job_name, {_ARGUMENT}, NULL, true)",
        # Schedules, classes, credentials and logs
        "create_schedule": "CALL orajobs.make_object('SCHEDULE', schedule_name, $attributes)",
        "create_event_schedule": """PERFORM orajobs.require_value(queue_spec, 'QUEUE_SPEC');
            CALL orajobs.make_object('SCHEDULE', schedule_name, $attributes)""",
        "create_job_class": "CALL orajobs.make_object('JOB CLASS', job_class_name, $attributes)",
        "create_credential": "CALL orajobs.make_object('CREDENTIAL', credential_name, $attributes, true)",
        "purge_log": "SELECT orajobs.purge_log(log_history, which_log, job_name)",
        # Windows and groups
        "create_window": "CALL orajobs.make_object('WINDOW', window_name, $attributes, true)",
        "open_window": "SELECT orajobs.switch_window(window_name, true, duration, force)",
        "close_window": "SELECT orajobs.switch_window(window_name, false, NULL, false)",
        "add_group_member": "SELECT orajobs.set_members(group_name, member, true)",
        "remove_group_member": "SELECT orajobs.set_members(group_name, member, false)",
        "create_window_group": "CALL dbms_scheduler.create_group(group_name, 'WINDOW', window_list, comments)",
        "add_window_group_member": "SELECT orajobs.set_members(group_name, window_list, true)",
        "remove_window_group_member": "SELECT orajobs.set_members(group_name, window_list, false)",
        "drop_window_group": "CALL dbms_scheduler.drop_group(group_name, force)",
        # Resources and incompatibilities
        "create_resource": "CALL orajobs.make_object('RESOURCE', resource_name, $attributes)",
        "set_resource_constraint": "SELECT orajobs.set_limit('RESOURCE', resource_name, object_name, units)",
        "create_incompatibility": f"""CALL orajobs.make_object(
            'INCOMPATIBILITY', incompatibility_name, $attributes - 'object_name', enabled);
            PERFORM {_SET_INCOMPATIBLE.format(1)} WHERE object_name <> ''""",
        "add_to_incompatibility": f"SELECT {_SET_INCOMPATIBLE.format(1)}",
        "remove_from_incompatibility": f"SELECT {_SET_INCOMPATIBLE.format(0)}",
        "drop_incompatibility": "CALL orajobs.for_each('drop', incompatibility_name, '{INCOMPATIBILITY}')",
        # Chains
        "create_chain": "CALL orajobs.make_object('CHAIN', chain_name, $attributes)",
        "define_chain_step": """SELECT orajobs.require_value(program_name, 'PROGRAM_NAME'),
            orajobs.define_step(chain_name, step_name, program_name, NULL, NULL)""",
        "alter_chain": """SELECT orajobs.alter_steps(
            chain_name, step_name, coalesce(attribute, ''), coalesce($value::text, $char_value))""",
        "drop_chain_step": "SELECT orajobs.alter_steps(chain_name, step_name, NULL, NULL)",
        "drop_chain_rule": "SELECT orajobs.drop_rule(chain_name, rule_name)",
        "evaluate_running_chain": "SELECT orajobs.steer_chain(job_name, NULL, NULL, NULL)",
        # Every job may hear the scheduler's events without subscribing.
        "add_event_queue_subscriber": "",
        "remove_event_queue_subscriber": "",
        # Exports switch off a check that is not made here.
        "disable1_calendar_check": "",
    },
    "dbms_credential": {
        "create_credential": "CALL orajobs.make_object('CREDENTIAL', credential_name, $attributes, enabled)",
        "drop_credential": "CALL orajobs.for_each('drop', credential_name, '{CREDENTIAL}', force)",
    },
    "dbms_job": {
        "remove": "SELECT orajobs.delete_numbered_job(orajobs.own_job(job))",
        # NULL keeps a value.
        "change": "SELECT orajobs.change_own_job(job, jsonb_strip_nulls($attributes), force)",
        "what": "SELECT orajobs.change_own_job(job, $attributes)",
        "next_date": "SELECT orajobs.change_own_job(job, $attributes)",
        "interval": "SELECT orajobs.change_own_job(job, $attributes)",
        "instance": "SELECT orajobs.change_own_job(job, $attributes, force)",
        "broken": f"""SELECT orajobs.change_own_job(
            job, jsonb_build_object('broken', broken, 'next_date', {_NEXT_DATE_OR_NOW}))""",
    },
    "dbms_ijob": {
        "submit": f"""SELECT orajobs.submit_numbered_job(job, upper(coalesce(puser, luser)), jsonb_build_object(
            'what', what, 'next_date', {_NEXT_DATE_OR_NOW}, 'interval', "interval",
            'broken', broken, 'nls_env', nlsenv))""",
        "remove": "SELECT orajobs.delete_numbered_job(job)",
    },
    "dbms_output": {
        "put": "CALL orajobs.remember('output line', concat(orajobs.recall('output line'), a))",
        "new_line": "CALL dbms_output.put_line(NULL)",
        "enable": "CALL orajobs.remember('output disabled', NULL)",
        "disable": "CALL orajobs.remember('output disabled', 'yes'); CALL orajobs.remember('output lines', NULL)",
    },
    "dbms_random": {"initialize": "CALL dbms_random.seed(val)", "terminate": ""},
    "dbms_session": {
        "set_nls": "PERFORM orajobs.set_nls(upper(param), btrim(value, ''''))",
        "set_context": "PERFORM orajobs.set_context(namespace, attribute, value)",
        "set_identifier": "PERFORM orajobs.set_context('USERENV', 'CLIENT_IDENTIFIER', client_id)",
        "clear_identifier": "CALL dbms_session.set_identifier(NULL)",
        "free_unused_user_memory": "",
    },
    "dbms_application_info": {
        "set_module": """PERFORM orajobs.set_context('USERENV', 'MODULE', module_name),
            orajobs.set_context('USERENV', 'ACTION', action_name)""",
        "set_action": "PERFORM orajobs.set_context('USERENV', 'ACTION', action_name)",
        "set_client_info": "PERFORM orajobs.set_context('USERENV', 'CLIENT_INFO', client_info)",
    },
    "dbms_lock": {"sleep": "CALL dbms_session.sleep(seconds)"},
}
"""One body serves all overloads. It is SQL if it is a SELECT or is empty, and otherwise PL/pgSQL.

`$attributes` is a JSON object of the arguments after the first. Any other `$name` is NULL in an overload that lacks it.
"""

_POLYMORPHIC = ("start_date", "next_date", "argument_value", "default_value")
_CONVERSIONS = {
    "end_date": "orajobs.ending",
    "next_date": "orajobs.due_date",
    **dict.fromkeys(("number_of_arguments", "logging_level", "log_history"), "round"),
}
_CONVERSIONS_BY_TYPE = dict.fromkeys((DATE, TIMESTAMP, ZONED), "orajobs.moment")
_NOT_ATTRIBUTES = ("enabled", "force", "password")
"""Two say how to act. A job runs as its own role, so a credential is only recorded, and without its password."""


def forwarding_procedures() -> Iterator[str]:
    yield "CREATE SCHEMA IF NOT EXISTS dbms_credential;"
    for package, bodies in _BODIES.items():
        for name, body in bodies.items():
            for signature in PACKAGES[package.upper()].routines[name.upper()]:
                head = f"CREATE OR REPLACE PROCEDURE {package}.{name}({', '.join(_declarations(signature))})"
                filled = _filled(body, {_name(each): each.variable.type for each in signature.parameters})
                if not body or body.startswith("SELECT"):
                    yield f"{head}\nLANGUAGE sql AS $$ {filled} $$;\n"
                else:
                    yield f"{head}\nLANGUAGE plpgsql AS $$ BEGIN {filled}; END $$;\n"


def _name(parameter: Parameter) -> str:
    return parameter.variable.name.lower()


def _declarations(signature: Signature) -> Iterator[str]:
    """In PostgreSQL, every parameter after one with a default needs a default too."""
    default = ""
    for parameter in signature.parameters:
        if parameter.default or default:
            default = f" DEFAULT {parameter.default or 'NULL'}"
        name = _name(parameter)
        # An array of objects is passed as JSON, with the fields of Oracle's type.
        of = "anycompatible" if name in _POLYMORPHIC else TYPES.get(parameter.variable.type, "jsonb")
        yield f'"{name}" {of}{default}'


def _filled(body: str, types: dict[str, Type]) -> str:
    conversions = {name: _CONVERSIONS_BY_TYPE.get(of, "") for name, of in types.items()} | _CONVERSIONS
    attributes = (name for name in list(types)[1:] if name not in _NOT_ATTRIBUTES)
    pairs = ", ".join(f"""'{name}', {conversions[name]}("{name}")""" for name in attributes)
    values = {name: name for name in types} | {"attributes": f"jsonb_build_object({pairs})"}
    return re.sub(r"\$(\w+)", lambda found: values.get(found[1], "NULL"), body)
