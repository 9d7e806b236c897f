"""Refresh groups: Oracle refreshes materialized views on a schedule by a job that calls DBMS_REFRESH for them."""

import re
from collections import defaultdict
from dataclasses import replace

from orajobs.exports.dumps import Record
from orajobs.grammars.findings import Code, Findings
from orajobs.grammars.lexer.lexemes import identifier, string_literal
from orajobs.plsql_text import dotted_name

_NAME = r'(?:(?P<owner>"[^"]+"|[\w$#]+)\s*\.\s*)?(?P<name>"[^"]+"|[\w$#]+)'
_REFRESH = re.compile(rf"\s*(?:SYS\.)?DBMS_REFRESH\.REFRESH\s*\(\s*'{_NAME}'\s*\)\s*;\s*", re.IGNORECASE)
_ACTIONS = {"JOBS": "WHAT", "SCHEDULER_JOBS": "JOB_ACTION"}


def with_groups_resolved(rows: list[Record], findings: Findings) -> list[Record]:
    """The other rows. A job that only refreshes a group names its views instead, which also takes one transaction."""
    groups: defaultdict[tuple[str, ...], dict[tuple[str, ...], None]] = defaultdict(dict)
    for row in rows:
        if row.view == "REFRESH_CHILDREN":
            owner, name, group, group_owner = row.key
            groups[group_owner, group][owner, name] = None

    def resolved(row: Record) -> Record:
        column = _ACTIONS.get(row.view, "")
        if not (called := _REFRESH.fullmatch(row[column] or "")):
            return row
        group = identifier(called["owner"]) if called["owner"] else row["SCHEMA_USER"] or row.owner
        named = group, identifier(called["name"])
        if not (views := groups.get(named)):
            message = f"This job refreshes the group {'.'.join(named)}, whose materialized views no dump gives."
            findings.add(Code.MISSING_OBJECT.at(row.span, message, "Add a dump of DBA_REFRESH_CHILDREN."))
            return row
        listed = ", ".join(dotted_name(*view) for view in views)
        message = f"DBMS_MVIEW.REFRESH of {listed} stands for this job's DBMS_REFRESH of the group {'.'.join(named)}."
        findings.add(Code.ASSUMED_RULE.at(row.span, message))
        return replace(row, cells={**row.cells, column: f"dbms_mview.refresh({string_literal(listed)});"})

    return [resolved(row) for row in rows if row.view != "REFRESH_CHILDREN"]
