"""Writes the script with which SQL*Plus or SQLcl makes the dumps. Its fixed parts are in oracle/."""

from collections.abc import Iterable
from importlib.resources import files
from textwrap import fill

from orajobs.exports.dumps import COLUMNS, OF_SYS, VIEWS
from orajobs.exports.source_file import SOURCE_BEGINNING, SOURCE_FILE
from orajobs.runtime.database.files.sqlplus_output import BEGINNING, END

_HISTORY = "SCHEDULER_JOB_RUN_DETAILS"
_HISTORY_COLUMNS = """LOG_ID LOG_DATE OWNER JOB_NAME JOB_SUBNAME STATUS ERROR# REQ_START_DATE ACTUAL_START_DATE
    RUN_DURATION ADDITIONAL_INFO"""
_SINCE_12_2 = ("SCHEDULER_RESOURCES", "SCHEDULER_RSC_CONSTRAINTS", "SCHEDULER_INCOMPATS", "SCHEDULER_INCOMPAT_MEMBER")
# The sample and its codes differ if the client's character set loses letters that the database's has.
_SERVER = r"""'(SELECT SYSTIMESTAMP AS server_time, letters, ASCIISTR(letters) AS letter_codes
      FROM (SELECT TO_CHAR(UNISTR(''\00E9\0416\65E5'')) AS letters FROM dual))'"""


def export_script() -> str:
    """All that `inspect` reads, and then the run history, which may be large."""
    source = f"SPOOL {SOURCE_FILE}\nPROMPT {SOURCE_BEGINNING}\n{fixed_part('print_source')}/\n"
    spools = _quietly([*map(_spool, VIEWS), source, _spool(_HISTORY)])
    return "\n".join([fixed_part("heading"), _preparation(), spools, "PROMPT The export is complete.\nEXIT ROLLBACK\n"])


def dump_script(views: Iterable[str]) -> str:
    """Lines for another script, which spool each view, such as SCHEDULER_JOBS, to a file like scheduler_jobs.csv.

    They leave the client exiting at any error, with `&` substituting, and the session with ISO formats for dates.
    """
    return "\n".join([_preparation(), _quietly(map(_spool, views))])


def fixed_part(name: str) -> str:
    return files("orajobs.exports").joinpath("oracle", f"{name}.sql").read_text(encoding="utf-8")


def _preparation() -> str:
    """A bind variable keeps the block that prints a view, since nothing may be created."""
    keeping = f"BEGIN\n  :print_view := q'~\n{fixed_part('print_view')}~';\nEND;\n/\n"
    return f"{fixed_part('settings')}\nVARIABLE print_view VARCHAR2(4000)\n{keeping}"


def _quietly(spools: Iterable[str]) -> str:
    return "\n".join(["SET TERMOUT OFF\n", *spools, "SPOOL OFF\nSET TERMOUT ON\n"])


def _spool(view: str) -> str:
    """The server prints the last line, so that it is lost with any row before it."""
    source = _SERVER if view == "SERVER" else f"'&{'shared' if view in OF_SYS else 'scope'}._{view.lower()}'"
    columns, key = (_HISTORY_COLUMNS.split(), "LOG_ID") if view == _HISTORY else (COLUMNS[view], VIEWS[view].key)
    wanted = fill(" ".join(columns), 110, initial_indent="    '", subsequent_indent="     ")
    printing = f"EXECUTE IMMEDIATE :print_view USING {source},\n{wanted}',\n    '{', '.join(key.split())}';"
    if view in _SINCE_12_2:
        printing = f"IF dbms_db_version.version * 10 + dbms_db_version.release >= 122 THEN\n  {printing}\n  END IF;"
    block = f"BEGIN\n  {printing}\n  dbms_output.put_line('{END}');\nEND;\n/\n"
    return f"SPOOL {view.lower()}.csv\nPROMPT {BEGINNING}\n{block}"
