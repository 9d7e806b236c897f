"""Whose application a folder holds, for a user who did not say."""

from __future__ import annotations

import re
from collections import Counter

from orajobs.translator.linking.index import JOB_CALL, Index

_NOBODY = ("SYS", "SYSTEM", "PUBLIC")
_JOB_OWNER = re.compile(r"""\b(?:CREATE_JOB\s*\(|JOB_NAME\s*=>)\s*'"?([\w$#]+)"?\.|\bPUSER\s*=>\s*'([\w$#]+)'""", re.I)


def owner_of(index: Index, default: str) -> str:
    """The owner by which the input names what it creates without one; else the one that most of its objects have."""
    shown, bare = Counter[str](), set[str]()
    naming: list[tuple[str, ...]] = []
    for entry in index.entries:
        verb, kind, name, other = entry.head
        if verb == "CREATE" and name and kind != "SYNONYM":
            shown[entry.name.owner] += 1
            bare |= {name.name} if entry.name.owner == default else set()
        elif verb == "BLOCK" and JOB_CALL.search(entry.code):
            owners = [(first or second).upper() for first, second in _JOB_OWNER.findall(entry.code)]
            shown.update(owners or [entry.context.schema] * (entry.context.schema != default))
            naming += (path for path in entry.paths if path[1:] and path[0] not in index.named)
        naming += (each for each in (name, other) if each and each.owner and verb != "DROP")  # type: ignore[misc]
    created = {key[1] for keys in index.named.values() for key in keys}
    votes = Counter(path[0] for path in naming if path[1] in bare and path[:2] not in created)
    for nobody in _NOBODY:
        del votes[nobody], shown[nobody]
    return next(
        iter([*(owner for owner, _ in votes.most_common() if len(owner) > 1), *dict(shown.most_common()), default])
    )
