"""Runs the export script's blocks in the simulator, which stands in for Oracle, and spools their output."""

import re
import tomllib

from commands import ROOT

import orajobs
from orajobs.grammars.lexer.lexemes import string_literal

SITE = ROOT / "tests/product/export_site"
DEFINITIONS = tomllib.loads((SITE / "definitions.toml").read_text(encoding="utf-8"))
TIME = "2025-07-03T15:00"


def spool(folder, script, site, version=(19, 0), **options):
    """As the least careful client would: without empty lines, or blanks at the ends of lines."""
    release = "CREATE PACKAGE dbms_db_version IS version NUMBER := {}; release NUMBER := {}; END;\n/\n".format(*version)
    text = release + site + script
    result = orajobs.simulate(text=text, from_=TIME, for_="1s", zone="Europe/Madrid", **options)
    errors = [each for each in result.findings if each.severity == "error" and "DBMS_REFRESH" not in each.message]
    assert not errors, errors
    outputs = re.findall(r"(?s).*?orajobs: the \w+ ends?\n", "".join(f"{line}\n" for line in result.output))
    for (name, prompt), output in zip(re.findall(r"SPOOL (\S+)\nPROMPT (.*)", script), outputs, strict=True):
        lines = (line.rstrip(" ") for line in f"{prompt}\n{output}".split("\n"))
        (folder / name).write_text("".join(f"{line}\n" for line in lines if line), encoding="utf-8", newline="")
    return folder


def whole_site(definitions=DEFINITIONS):
    statements = [(SITE / name).read_text(encoding="utf-8") for name in ("dictionary.sql", "jobs.sql")]
    for key, ddl in definitions.items():
        kind, owner, name = re.split("[ .]", key)
        listed = kind.removesuffix("_SPEC").replace("_", " ")
        pieces = (
            string_literal(ddl[at : at + 2000]).replace("\n", "' || CHR(10) || '") for at in range(0, len(ddl), 2000)
        )
        statements.append(f"""DECLARE ddl CLOB; BEGIN
            {"".join(f"ddl := ddl || {piece};" for piece in pieces)}
            INSERT INTO definitions VALUES ('{kind}', '{owner}', '{name}', ddl);
            INSERT INTO dba_objects (owner, object_name, object_type) VALUES ('{owner}', '{name}', '{listed}');
            COMMIT; END;\n/\n""")
    return "".join(statements)
