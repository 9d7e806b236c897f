"""Texts in a form that is equal where they mean the same."""

import re

from orajobs.grammars.errors import OracleError
from orajobs.grammars.lexer.lexemes import STRING
from orajobs.grammars.lexer.skimming import without_comments
from orajobs.grammars.scheduling.calendar import parse_calendar
from orajobs.runtime.scheduler.job_queue.dbms_job import is_null
from orajobs.translator.typed.symbols import Name

_TOKEN = re.compile(rf'(?P<string>{STRING})|"(?P<quoted>[^"]*)"|[\w$#]+|\S')
_REFRESH = re.compile(r"(?:SYS \. )?DBMS_(REFRESH|MVIEW) \. REFRESH \( (?:\w+ = > )?'([^']+)' \) ;")

Tokens = tuple[str, ...]


def code(text: str | None, owner: str = "") -> Tokens:
    """Without comments, letter case outside strings, the owner before its own names, or a block around it all."""
    tokens: list[str] = []
    for each in _TOKEN.finditer(without_comments(text or "")):
        if each[0] == "." and tokens[-1:] == [owner]:
            tokens.pop()
        else:
            tokens.append(each["string"] or each["quoted"] or each[0].upper())
    while tokens[:1] == ["BEGIN"] and tokens[-2:] == ["END", ";"]:
        tokens = tokens[1:-2]
    # A call may have empty brackets.
    empty = {at + step for at in range(len(tokens)) if tokens[at : at + 2] == ["(", ")"] for step in (0, 1)}
    return tuple(token for at, token in enumerate(tokens) if at not in empty)


def loosely(text: str | None, owner: str = "") -> str:
    """The case and the blanks of its strings do not count either."""
    return "".join("".join(code(text, owner)).upper().split())


def outline(text: str | None, owner: str) -> Tokens:
    """Without whatever stands in brackets, so that calls lose their arguments."""
    kept, depth = [], 0
    for token in code(text, owner):
        depth += token == "("
        kept += [] if depth else [token]
        depth -= token == ")"
    return tuple(kept)


def interval(text: str | None, owner: str) -> object:
    if text is None or is_null(text):
        return None
    try:
        return parse_calendar(text)
    except OracleError:
        return code(text, owner)


def refreshed(action: str | None, owner: str, package: str) -> list[Name]:
    """The views or the group of which an action is nothing but a refresh through DBMS_<package>."""
    match = _REFRESH.fullmatch(" ".join(code(action)))
    listed = match[2].split(",") if match and match[1] == package else []
    return [Name(*[owner, owner, *(token for token in code(name) if token != ".")][-2:]) for name in listed]
