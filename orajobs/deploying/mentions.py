"""Which of the things that could go are still named by what stays. PostgreSQL does not track what PL/pgSQL calls."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import pairwise

from orajobs.deploying import queries
from orajobs.translator.typed.symbols import Name
from orajobs.worker.connection import Connection

Part = str | Name
"""A routine by its signature, or one of the scheduler's objects."""


def still_named(connection: Connection, spare: Mapping[Part, str], ignored: Container[Part]) -> dict[Part, Part]:
    """Each with one that names it. `spare` has the word for each. What the `ignored` name has been planned for."""
    texts: dict[Part, str] = dict(connection.execute(queries.SOURCES).fetchall())
    texts |= {Name(owner, name): text for owner, name, text in connection.execute("SELECT * FROM orajobs.mentions()")}
    waiting, named = defaultdict[str, list[Part]](list), dict[Part, Part]()
    for part, word in spare.items():
        waiting[word.lower()].append(part)
    staying = [part for part in texts if part not in spare and part not in ignored]
    for user in staying:
        for part in (each for word in _words(texts.get(user, "")) for each in waiting.pop(word, ())):
            named[part] = user
            staying.append(part)
    return named


def _words(text: str) -> Iterator[str]:
    """Each name, alone and after its qualifier, and that qualifier with its dot."""
    for path in re.findall(r"[\w$#.]+", text.lower().replace('"', "")):
        parts = path.split(".")
        yield from parts
        for qualifier, name in pairwise(parts):
            yield from (f"{qualifier}.", f"{qualifier}.{name}")
