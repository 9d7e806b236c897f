"""What Oracle supplies and orajobs does not. Naming one of these is valid Oracle, so it is refused and not rejected."""

from __future__ import annotations

import re

from orajobs.grammars.findings import Refusal

_OUTSIDE = re.compile(
    r"UTL_(MAIL|SMTP|HTTP|TCP|FILE|INADDR|DBWS)|DBMS_(LDAP|PIPE|ALERT|AQ\w*|DATAPUMP|FILE_TRANSFER|CLOUD\w*|JAVA)"
    r"|APEX_(MAIL|WEB_SERVICE)|HTTPURITYPE|BFILENAME"
)
_PACKAGES = re.compile(
    r"""(DBMS|OWA|APEX|CTX|SDO|WWV|HTMLDB)_\w+|USER_LOCK|HTP|HTF|OWA|ORDS|WPG_DOCLOAD|XML(TYPE|DOM|PARSER)|JSON_(OBJECT|ARRAY)_T
    |UTL_(RAW|I18N|URL|ENCODE|MATCH|COMPRESS|LMS|CALL_STACK|RECOMP|COLL|REF|NLA)""",
    re.VERBOSE,
)
_FUNCTIONS_AND_TYPES = re.compile(
    r"""XML(AGG|ATTRIBUTES|CAST|CONCAT|ELEMENT|EXISTS|FOREST|PARSE|QUERY|ROOT|SEQUENCE|SERIALIZE|TABLE|TRANSFORM|TYPE)
    |JSON(_(ARRAY|OBJECT)(AGG|_T)?|_(ELEMENT_T|EXISTS|KEY_LIST|MERGEPATCH|QUERY|SCALAR|SERIALIZE|TABLE|VALUE))?
    |(SDO|APPROX|REGR|COVAR|TO_BINARY|PERCENTILE|NLS_CHARSET|AQ\$|KU\$|SCHEDULER\$|SYS_OP)_\w+|ODCI\w+|\$\$\w+
    |ANYTYPE|ANYDATASET|ANY_VALUE|BFILE|BIN_TO_NUM|CARDINALITY|CHARTOROWID|COLLECT|COMPOSE|CONVERT|CORR|DECOMPOSE
    |DEREF|DUMP|EXISTSNODE|EXTRACT|EXTRACTVALUE|GROUP_ID|INSTR[24C]|LENGTH[24]|NANVL|NCHR|NLSSORT
    |ORA_(HASH|ROWSCN|DATABASE_NAME|LOGIN_USER)|RAWTONHEX|REF|ROWIDTOCHAR|SCN_TO_TIMESTAMP|SET|SOUNDEX|STATS_MODE
    |SUBSTR[24]|SYS_(XMLGEN|XMLAGG|TYPEID)|TIMESTAMP_TO_SCN|TO_MULTI_BYTE|TO_SINGLE_BYTE|TO_UTC_TIMESTAMP_TZ|TREAT|UID
    |UPDATEXML|URITYPE|VALIDATE_CONVERSION|VALUE|VSIZE|WM_CONCAT|CONNECT_BY_ISCYCLE""",
    re.VERBOSE,
)
_VIEWS = re.compile(
    r"""(G?V_?\$|X\$|DBA_|CDB_|NLS_|ROLE_(SYS|TAB|ROLE)_|SESSION_(PRIVS|ROLES|CONTEXT)|APEX_)[\w$]*
    |(USER|ALL)_((TAB|IND|CONS|COL|PART|SUBPART|MVIEW|LOB|TS|SCHEDULER|PLSQL|JAVA|NESTED)_\w+|(SYS|ROLE)_PRIVS|DB_LINKS)
    |(USER|ALL)_(SOURCE|ERRORS|SEGMENTS|EXTENTS|TABLESPACES|FREE_SPACE|DEPENDENCIES|ARGUMENTS|TYPES|TYPE_ATTRS|LOBS
        |DIRECTORIES|QUEUES|QUEUE_TABLES|RECYCLEBIN|CATALOG|POLICIES|IDENTIFIERS|(ALL|EXTERNAL|OBJECT)_TABLES|REFRESH
        |SNAPSHOTS|CONTEXT|AUDIT_(TRAIL|SESSION|OBJECT)|COLL_TYPES|TRIGGER_COLS|RESOURCE_LIMITS|PASSWORD_LIMITS)
    |GLOBAL_NAME|DATABASE_PROPERTIES|PRODUCT_COMPONENT_VERSION|DICT|DICTIONARY|RECYCLEBIN|TAB|CAT|PLAN_TABLE
    |UNIFIED_AUDIT_TRAIL""",
    re.VERBOSE,
)
_ORACLE_OWNERS = ("SYS", "CTXSYS", "MDSYS", "WMSYS", "XDB", "AUDSYS")


def lacking_member(parts: tuple[str, ...]) -> Refusal | None:
    """The refusal of a dotted name, if it is that of one of Oracle's packages, functions or types."""
    supplied = parts[0] in _ORACLE_OWNERS and len(parts) > 1
    first, *rest = parts[supplied:]
    name = ".".join((first, *rest))
    if _OUTSIDE.fullmatch(first):
        hint = f"Pass --stub {first} to let its calls do nothing, or move this work out of the database."
        return Refusal(f"{name} reaches outside the database, which orajobs never does.", hint)
    if supplied or (_PACKAGES if rest else _FUNCTIONS_AND_TYPES).fullmatch(first):
        return unsupported_member(name)
    return None


def unsupported_member(name: str) -> Refusal:
    return Refusal(f"Oracle's {name} is not supported.", f"Do without it, or pass --stub {name} to let it do nothing.")


def lacking_view(owner: str | None, name: str) -> Refusal | None:
    if owner in _ORACLE_OWNERS or (owner is None and _VIEWS.fullmatch(name)):
        hint = "It describes Oracle's own server. Leave this statement out, or create a table of that name."
        return Refusal(f"Oracle's dictionary view {name} is not supported.", hint)
    return None


def remote(name: str, link: str) -> Refusal:
    hint = "Copy the remote data into a local table, or stub the routine that holds this statement."
    return Refusal(f"{name}@{link} is reached through a database link, which orajobs never opens.", hint)
