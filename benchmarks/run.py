"""Measures each line of docs/performance.md beside its peer, and prints the table. Words as arguments choose lines."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import calendars
import deploying
import estates
import simulation
import translation

Comparison = tuple[float, str, float]
Line = tuple[str, Callable[[], Comparison], float]
"""The work, how to measure it, and the most that our time may be as a multiple of the peer's."""


def _tenfold(seconds: Callable[[int], float], size: int) -> Comparison:
    return seconds(size * 10), "a tenth of it", seconds(size)


def _lines() -> Iterator[Line]:
    for name in calendars.CASES:
        yield f"Iterating: {name}", partial(calendars.iterating, name), 1 / 2
    for name in calendars.CASES:
        yield f"Lookup 20 years on: {name}", partial(calendars.distant_lookup, name), 1.5
    yield "Translating 2,000 procedures", translation.translating, 1 / 2
    yield "Simulating 60 days of a minutely job", simulation.minutely_inserts, 1 / 3
    yield "A year of 1,000 jobs without bodies", simulation.without_bodies, 3
    yield "Starting `orajobs next`", partial(translation.starting, "next", "FREQ=DAILY;BYHOUR=6"), 1
    yield "Starting `orajobs --help`", partial(translation.starting, "--help"), 1
    yield "Scaling: 2,000 procedures", partial(_tenfold, lambda n: translation.translated(n).seconds, 200), 12
    yield "Scaling: 60 days of the minutely job", partial(_tenfold, simulation.minutely_seconds, 6), 12
    yield "Scaling: memory of a 600-day summary", simulation.summary_memory, 1.1
    yield "Estates: inspecting past 20,000 unreached lines", estates.against_everything, 1 / 2
    yield "Estates: inspecting past 200,000 unreached lines", partial(_tenfold, estates.seconds, estates.LINES), 10
    yield "Estates: indexing 200,000 unreached lines", partial(_tenfold, estates.indexing_seconds, estates.LINES), 12
    for stage in deploying.MOST_SECONDS:
        yield f"Deploying 1,000 jobs: {stage}", partial(deploying.against_bound, stage), 1
    for stage in deploying.STAGES:
        yield f"Deploying 1,000 jobs: {stage}", partial(deploying.against_psql, stage), 1.5
    yield "Scaling: deploying 1,000 jobs", partial(_tenfold, partial(deploying.seconds, deploying.FIRST), 100), 12
    if estates.CWMS:
        yield "Estates: inspecting cwms", estates.cwms_seconds, 1
        yield "Estates: memory for cwms", estates.cwms_memory, 1


def main() -> int:
    missed = 0
    print("| Work | orajobs | Peer | Peer's figure | Ratio | At most |\n|---|---|---|---|---|---|")
    for work, measure, most in _lines():
        if all(word.lower() in work.lower() for word in sys.argv[1:]):
            ours, peer, theirs = measure()
            missed += ours / theirs > most
            unit, verdict = "MB" if "memory" in work else "s", ": missed" if ours / theirs > most else ""
            figures = f"{ours:.3g} {unit} | {peer} | {theirs:.3g} {unit} | {ours / theirs:.2f} | {most:.3g}{verdict}"
            print(f"| {work} | {figures} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
