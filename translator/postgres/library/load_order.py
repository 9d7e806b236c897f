"""The parts of the support library, in the order in which they are loaded.

PostgreSQL looks up types, and the routines that a view or a RETURN body calls, when it creates what uses them. Any
other call may go to a later part.
"""

from collections.abc import Callable, Iterator

from orajobs.translator.postgres.library import generated, procedures


def _in(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}.sql" for name in names.split()]


LOAD_ORDER: tuple[str | Callable[[], Iterator[str]], ...] = (
    "core.sql",
    "configuration.sql",
    "places.sql",
    generated.lookups,
    *_in("values", "regions zoned locales nls"),
    *_in("functions", "numbers trigonometry date_arithmetic dates collation text regexp_matching regexps"),
    *_in("functions", "raw general clob"),
    *_in("values", "number_masks date_writing date_reading interval_text precisions"),
    *_in("calendar", "syntax time recurrences days runs"),
    *_in("plsql", "computed_names errors transactions session_state cursor_errors cursors rows collections"),
    *_in("packages", "dbms_output_and_random dbms_session_and_lock utilities dbms_lob"),
    *_in("plsql", "updating in_lists statements subtypes"),
    *_in("values", "columns"),
    *_in("ddl", "constraints tables views"),
    generated.predefined_objects,
    *_in("scheduler", "translations roles tables privileges names predefined expressions log_and_events timing"),
    generated.attributes,
    *_in("scheduler", "attributes objects limits arguments dbms_job_rules windows"),
    *_in("runs", "waiting starting ending"),
    *_in("scheduler", "chains"),
    *_in("runs", "chains actions sessions supervision pg_cron slot_losses"),
    *_in("packages/dbms_scheduler", "common jobs programs schedules chains"),
    *_in("packages", "dbms_job"),
    generated.constants,
    procedures.forwarding_procedures,
    *_in("views", "dictionary monitoring job_views o2"),
    *_in("runs", "health"),
    generated.job_views,
    *_in("deploying", "ledger objects parts planning defining resuming retiring"),
)
"""Each is a file, or a function that writes SQL from one of the translator's tables."""
