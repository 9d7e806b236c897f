"""Whose application a folder holds, for a user who did not say."""

import re
from collections import Counter
from collections.abc import Iterator

from orajobs.translator.linking.index import JOB_CALL, STORED_CODE, Entry, Index
from orajobs.translator.typed.symbols import Name

FEWEST_TABLES = 3
"""Code may well read another owner's table of the same name, but hardly this many."""
_NOBODY = ("SYS", "SYSTEM", "PUBLIC")
_JOB_OWNER = re.compile(
    r"""\b(?:CREATE_JOB\s*\(|JOB_NAME\s*=>)\s*'(?!"[\w$#]+\.)"?([\w$#]+)"?\.|\bPUSER\s*=>\s*'([\w$#]+)'""", re.I
)
_OWNED_TABLE = re.compile(r'\b(?:FROM|(?:INSERT|MERGE)\s+INTO|UPDATE|JOIN|TABLE)\s+"?([\w$#]+)"?\."?([\w$#]+)')


def owner_of(index: Index, default: str) -> str:
    """The owner by which the input names what it creates without one; else that of most jobs, or of most objects."""
    jobs, objects, bare = Counter[str](), Counter[str](), dict[str, str]()
    for entry in index.entries:
        verb, kind, name, _ = entry.head
        if verb == "CREATE" and name and kind != "SYNONYM":
            objects[entry.name.owner] += 1
            bare |= {name.name: kind} if entry.name.owner == default else {}
        elif _is_about_jobs(entry):
            owners = [(first or second).upper() for first, second in _JOB_OWNER.findall(entry.code)]
            jobs.update(owners or [entry.context.schema] * (entry.context.schema != default))
    created = {key[1] for keys in index.named.values() for key in keys}

    def counts(name: Name) -> bool:
        return name.name in bare and name not in created and name.owner not in index.named

    named = Counter(name.owner for entry in index.entries for name in _names(entry, bare) if counts(name))
    stored = (each for each in index.entries if each.head.kind in STORED_CODE) if bare else ()
    tables = {Name(*found) for each in stored for found in _OWNED_TABLE.findall(each.capitals)}
    in_code = Counter(name.owner for name in tables if counts(name))
    named.update({owner: count for owner, count in in_code.items() if count >= FEWEST_TABLES})
    ranking = (owner for votes in (named, jobs, objects) for owner, _ in votes.most_common())
    return next((owner for owner in ranking if owner not in _NOBODY), default)


def _is_about_jobs(entry: Entry) -> bool:
    return entry.head.verb == "BLOCK" and bool(JOB_CALL.search(entry.code))


def _names(entry: Entry, kinds: dict[str, str]) -> Iterator[Name]:
    """Those with an owner that a statement is about, or that a job's text holds where no alias could stand."""
    if entry.head.verb != "DROP":
        yield from (Name(each.owner, each.name) for each in (entry.head.name, entry.head.other) if each and each.owner)
    if _is_about_jobs(entry):
        yield from (Name(*found) for found in _OWNED_TABLE.findall(entry.code.upper()))
        yield from (Name(*path[:2]) for path in entry.paths if path[1:] and kinds.get(path[1]) in STORED_CODE)
