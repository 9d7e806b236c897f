"""The runtime's job rules. tests/support/job_cases.py says how a case is written."""

import duckdb
import pytest
from job_cases import CASES, check, options_of, script_of

import orajobs
from orajobs.translator.job_views import JOB_VIEWS
from orajobs.verification.unchecked import DISABLED


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rule(case):
    result = orajobs.simulate(text=script_of(case), query=list(case.get("rows", {})), **options_of(case))
    serious = [finding for finding in result.findings if finding.severity != "note"]
    assert [finding.code for finding in serious] == case.get("findings", []), [f.message for f in serious]
    jobs = [(job.name, job.state) for job in result.jobs]
    check(case, result.runs, result.output, jobs, [answer.rows for answer in result.queries])
    for words in case.get("says", []):
        assert any(words in finding.message for finding in result.findings), result.findings


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.get("postgres")])
def test_rule_on_postgres(name, cluster):
    case = CASES[name]
    result = orajobs.verify(text=script_of(case), postgres=cluster.dsn(user="app"), **options_of(case))
    assert [check for check in result.checks if check.outcome != "agrees" and check.cause != DISABLED] == []
    assert result.ok


def test_every_view_can_be_read_and_saved(tmp_path):
    cases = ("calls: what reaches outside is recorded and listed", "chains: a nested chain that stalls stalls its job")
    blocks = [f"declare t varchar2(9); begin {CASES[name]['do']} end;\n/\n" for name in cases]
    text = script_of({"schema": blocks[0].replace("'j'", "'k'") + blocks[1], "do": "dbms_job.submit(n, 'boom;');"})
    queries = [f"select * from {view}" for view in JOB_VIEWS]
    result = orajobs.simulate(text=text, query=queries, for_="1h", database=tmp_path / "saved.duckdb")
    assert result.ok
    assert [answer.columns for answer in result.queries] == [
        [c.name for c in view.columns] for view in JOB_VIEWS.values()
    ]
    with duckdb.connect(tmp_path / "saved.duckdb", read_only=True) as saved:
        jobs = saved.sql("select job_name, state from user_scheduler_jobs order by 1").fetchall()
    assert jobs == [("DBMS_JOB$_1", "SCHEDULED"), ("J", "CHAIN_STALLED"), ("K", "SCHEDULED")]
    assert "hunter2" not in repr(result)
