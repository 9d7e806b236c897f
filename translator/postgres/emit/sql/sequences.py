"""Sequences: their values, CREATE and ALTER. Oracle's have 28 digits, and PostgreSQL's fit a bigint."""

from dataclasses import replace

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.dialect.text import Lines, folded, literal
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.typed import schema
from orajobs.translator.typed.symbols import Name

_BIGGEST = 2**63 - 1
_SPAN = 10**18
"""A sequence that starts too high counts only its last 18 digits, and the rest is added to each value."""


def _offset_of(sequence: schema.Sequence) -> int:
    return sequence.first - sequence.first % _SPAN if abs(sequence.first) > 9 * _SPAN else 0


def _known(name: Name, scope: Scope) -> schema.Sequence:
    catalogs = filter(None, (*scope.target.catalogs, scope.target.library))
    found = next(filter(None, (each.get(name) for each in catalogs)), None)
    return found if isinstance(found, schema.Sequence) else schema.Sequence(name)


def _counter_of(sequence: schema.Sequence, scope: Scope) -> tuple[str, schema.Sequence]:
    """PostgreSQL's sequence. One that counts the last digits has another name, so that none takes it for the whole."""
    if scope.target.is_theirs(sequence.name) or not (offset := _offset_of(sequence)):
        return scope.name_of(sequence.name), sequence
    lowest, highest = (limit - offset for limit in sequence.bounds)
    if sequence.cycle and max(abs(lowest), abs(highest)) > _BIGGEST:
        raise Refusal(f"A sequence on PostgreSQL cannot cycle through {highest - lowest} values.", "Narrow its limits.")
    name = sequence.name._replace(name=f"{folded(sequence.name.name)}__low")
    return scope.name_of(name), replace(sequence, start=sequence.start - offset, minimum=lowest, maximum=highest)


def sequence_name(name: Name, scope: Scope) -> str:
    return _counter_of(_known(name, scope), scope)[0]


def sequence_value(name: Name, advance: bool, scope: Scope) -> str:
    value = f"{'nextval' if advance else 'currval'}({literal(sequence_name(name, scope))})"
    offset = 0 if scope.target.is_theirs(name) else _offset_of(_known(name, scope))
    return f"({offset}::numeric + {value})" if offset else value


def sequence_lines(sequence: schema.Sequence, scope: Scope) -> Lines:
    name, counter = _counter_of(sequence, scope)
    if not (scope.in_block or sequence.bounds[0] <= sequence.start <= sequence.bounds[1]):
        raise Refusal(f"The sequence {sequence.name} has no values left.", "Widen its limits.")
    lines = [f"CREATE SEQUENCE {name}{sequence_options(counter)};"]
    if offset := _offset_of(sequence):
        lines.append(f"COMMENT ON SEQUENCE {name} IS 'Add {offset} to each value';")
    return lines


def sequence_options(sequence: schema.Sequence) -> str:
    usual = (1, _BIGGEST) if sequence.increment > 0 else (-_BIGGEST, -1)
    limits = zip(("MINVALUE", "MAXVALUE"), map(_within_bigint, sequence.bounds), usual, strict=True)
    options = ""
    if sequence.start != 1 or sequence.increment < 0 or sequence.bounds[0] != 1:
        options += f" {_start_with(sequence)}"
    if sequence.increment != 1:
        options += f" INCREMENT BY {sequence.increment}"
    options += "".join(f" {word} {limit}" for word, limit, default in limits if limit != default)
    return f"{options} CYCLE" if sequence.cycle else options


def _within_bigint(limit: int) -> int:
    """Oracle's sequences have 28 digits, and its exports spell out limits that no sequence reaches."""
    return max(-_BIGGEST, min(limit, _BIGGEST))


def _start_with(sequence: schema.Sequence) -> str:
    if abs(sequence.start) > _BIGGEST:
        raise Refusal(f"A sequence on PostgreSQL cannot start at {sequence.start}.", f"Keep it within {_BIGGEST}.")
    return f"START WITH {sequence.start}"


def _alter_sequence(node: schema.AlterSequence, scope: Scope) -> Lines:
    written, (name, sequence) = node.options, _counter_of(node.sequence, scope)
    lowest, highest = map(_within_bigint, sequence.bounds)
    options = [
        *([f"INCREMENT BY {written.increment}"] if written.increment else []),
        *([f"MINVALUE {lowest}"] if written.minimum is not None or written.no_minimum else []),
        *([f"MAXVALUE {highest}"] if written.maximum is not None or written.no_maximum else []),
        *([] if written.cycle is None else ["CYCLE" if written.cycle else "NO CYCLE"]),
    ]
    if written.restart:
        options.append(f"{_start_with(sequence)} RESTART")
    elif not lowest <= sequence.start <= highest:
        # PostgreSQL holds the first value to the limits for ever, and Oracle only the present one.
        options.append(f"START WITH {max(lowest, min(sequence.start, highest))}")
    return [f"ALTER SEQUENCE {name} {' '.join(options or ['CACHE 1'])};"]


PRINTERS: Printers = {schema.AlterSequence: _alter_sequence}
