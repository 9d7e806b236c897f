"""Whatever goes wrong while one job or statement is linked costs only that one."""

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import FAULTS, Finding, Refusal, our_fault
from orajobs.grammars.source import Span

ANY_FAILURE = (OracleError, Refusal, *FAULTS)


def finding_of(failure: Exception, span: Span | None) -> Finding:
    return (failure if isinstance(failure, OracleError | Refusal) else our_fault(failure)).finding(span)
