"""PostgreSQL's lexical rules. A script's own text reaches the output only through this module."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from orajobs.grammars.findings import Finding
from orajobs.grammars.lexer.lexemes import string_literal

Lines = list[str]
"""Statements or clauses, each of which may span several lines."""

INDENT = "    "
WIDTH = 100

# Indenting must not change a literal, so until `finished` a line break inside one is NUL, which PostgreSQL never takes.
_KEPT_BREAK = "\0"

_PLAIN_NAME = re.compile(r"[^\W\d][\w$]*")
_WORD = re.compile(r"""[\w$."]+(\(([^()']|'[^']*')*\))?|'[^']*'""")
_DOTTED_NAME = re.compile(r"[\w$.]+")
_KEYWORDS = """
    all analyse analyze and any array as asc asymmetric authorization begin between bigint binary bit boolean both by
    case cast char character check coalesce collate collation column concurrently constraint create cross
    current_catalog current_date current_role current_schema current_time current_timestamp current_user dec decimal
    declare default deferrable desc distinct do else end except execute exists extract false fetch float for foreach
    foreign freeze from full grant greatest group grouping having if ilike in initially inner inout int integer
    intersect interval into is isnull join json json_array json_arrayagg json_exists json_object json_objectagg
    json_query json_scalar json_serialize json_table json_value lateral leading least left like limit localtime
    localtimestamp loop merge_action national natural nchar none normalize not notnull null nullif numeric offset on
    only or order out outer overlaps overlay placing position precision primary real references returning right row
    select session_user setof similar smallint some strict substring symmetric system_user table tablesample then time
    timestamp to trailing treat trim true union unique user using values varchar variadic verbose when where while
    window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
    xmlserialize xmltable
"""
SYSTEM_COLUMNS = ("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin")
_RESERVED = frozenset(_KEYWORDS.split())


class Verbatim(str):
    """A name from PostgreSQL's own catalog, which is not folded."""


@lru_cache(maxsize=None, typed=True)
def folded(name: str) -> str:
    """PostgreSQL's spelling of a name in Oracle's dictionary: capitals become lower case, and mixed case stays."""
    return name.lower() if name == name.upper() and not isinstance(name, Verbatim) else name


@lru_cache(maxsize=None, typed=True)
def identifier(name: str) -> str:
    name = folded(name)
    if name in SYSTEM_COLUMNS:
        return f"{name}_"
    if _PLAIN_NAME.fullmatch(name) and name == name.lower() and name not in _RESERVED:
        return name
    return '"' + _kept(name).replace('"', '""') + '"'


def identifiers(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def literal(text: str) -> str:
    return string_literal(_kept(text))


def _kept(text: str) -> str:
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}").replace("\n", _KEPT_BREAK)


def dollar_quoted(code: str) -> str:
    tags = (f"${'q' * length}$" for length in count())
    tag = next(tag for tag in tags if tag not in code + tag[:-1])
    return tag + code + tag


def commented(text: str) -> Lines:
    return [f"-- {line}".rstrip() for line in text.replace("\0", " ").splitlines()]


def comments(written: Sequence[str]) -> Lines:
    """Comments as they were written, unless PostgreSQL would see them end elsewhere."""
    lines: Lines = []
    for comment in written:
        if not comment or re.fullmatch(r"--[^\r\n\0]*|/\*(?:(?!/\*|\*/)[^\0])*\*/", comment):
            lines.append(re.sub(r"\r?\n", _KEPT_BREAK, comment))
        else:
            lines += commented(comment.removeprefix("--"))
    return lines


def indented(lines: Iterable[str]) -> Lines:
    return [INDENT + line.replace("\n", "\n" + INDENT) if line else line for line in lines]


def begin_end(steps: Iterable[str], handlers: Sequence[str] = (), declarations: Sequence[str] = ()) -> Lines:
    """`handlers` is the whole EXCEPTION part."""
    declaring = ["DECLARE", *indented(declarations)] if declarations else []
    return [*declaring, "BEGIN", *indented(steps), *handlers, "END;"]


def labelled(label: str | None, lines: Lines) -> Lines:
    """A block or a loop, with its label at both ends."""
    return [f"<<{label}>>", *lines[:-1], f"{lines[-1].removesuffix(';')} {label};"] if label else lines


def short_code(steps: Lines, handlers: Sequence[str] = (), declarations: Sequence[str] = ()) -> str:
    """The quoted body of a routine that the translation adds."""
    return dollar_quoted("\n".join(["", *begin_end(steps, handlers, declarations), ""]))


def bracketed(items: Sequence[str]) -> str:
    """Items in brackets: on one line if they fit, else each on its own."""
    short = ", ".join(items)
    if "\n" not in short and (len(items) < 2 or len(short) < WIDTH - 20):
        return f"({short})"
    return "(\n" + ",\n".join(indented(items)) + "\n)"


def clauses(parts: Sequence[str]) -> str:
    """A SQL statement: on one line if it fits, else a clause on each."""
    short = " ".join(parts)
    return short if len(short) < WIDTH and "\n" not in short else "\n".join(parts)


def finished(lines: Iterable[str]) -> str:
    return "\n".join(lines).replace(_KEPT_BREAK, "\n")


def located(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}: {finding.message}" if finding.file else finding.message


# These look at printed text, because the tree does not show whether an expression needs brackets. That depends on how
# it is spelt, and a function's template may spell it as a call, an operator, a cast or a CASE.


def atom(text: str) -> str:
    """In brackets, unless it is one name, call or literal."""
    return text if _WORD.fullmatch(text) else f"({text})"


def name_or_bracketed(text: str) -> str:
    return text if _DOTTED_NAME.fullmatch(text) else f"({text})"


def condition(text: str) -> str:
    """PL/pgSQL reads a condition up to the first THEN outside brackets."""
    return f"({text})" if "CASE " in text else text


def returned(text: str) -> str:
    """RETURN NEXT and RETURN QUERY are other statements."""
    first = _PLAIN_NAME.match(text)
    return f"RETURN ({text});" if first and first[0] in ("next", "query") else f"RETURN {text};"
