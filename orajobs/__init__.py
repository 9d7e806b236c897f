"""Translate Oracle scheduled jobs to PostgreSQL or DuckDB, and simulate them on a virtual clock.

The names in `__all__` are the public API; all other modules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orajobs.api.calendar import Calendar
    from orajobs.api.functions import deploy, inspect, simulate, status, translate, verify
    from orajobs.api.simulation import ScriptError, Simulation
    from orajobs.grammars.errors import OracleError
    from orajobs.grammars.findings import Finding, InputError
    from orajobs.results import (
        Cause,
        Change,
        Check,
        Deployment,
        InspectedJob,
        Inspection,
        Job,
        MissingObject,
        PassedOver,
        Problem,
        QueryResult,
        RoleStatus,
        Run,
        SimulationResult,
        Site,
        Status,
        Translation,
        Verification,
    )

__all__ = [
    "Calendar",
    "Cause",
    "Change",
    "Check",
    "Deployment",
    "Finding",
    "InputError",
    "InspectedJob",
    "Inspection",
    "Job",
    "MissingObject",
    "OracleError",
    "PassedOver",
    "Problem",
    "QueryResult",
    "RoleStatus",
    "Run",
    "ScriptError",
    "Simulation",
    "SimulationResult",
    "Site",
    "Status",
    "Translation",
    "Verification",
    "deploy",
    "inspect",
    "simulate",
    "status",
    "translate",
    "verify",
]

# Searched in order, lightest first, so that a name costs only the imports that it needs.
_HOMES = ("grammars.findings", "grammars.errors", "results", "api.calendar", "api.functions", "api.simulation")


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"orajobs.{home}"), name, None):
                return found
    raise AttributeError(f"module 'orajobs' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
