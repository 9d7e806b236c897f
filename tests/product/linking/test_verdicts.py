"""Verdicts and their causes. Expected results are model-derived."""

import json
import re

from applications import (
    ABSENT,
    END,
    FROM,
    MAIL,
    NOTES,
    REFUSED,
    START,
    cases,
    chain,
    inspected,
    job,
    note,
    procedure,
    unit,
)
from commands import orajobs

import orajobs as api


@cases("text", ABSENT)
def test_a_job_that_reaches_something_absent_needs_input(text):
    result = api.inspect(text=text)
    assert [each.verdict for each in result.jobs] == ["needs-input"]
    assert ["ABSENT" in each.name for each in result.missing] == [True]
    assert [("ABSENT" in each.cause, each.frees) for each in result.causes] == [(True, 1)]


@cases("text", REFUSED)
def test_what_is_defined_and_cannot_work_is_not_called_missing(text):
    result = api.inspect(text=text)
    assert ([each.verdict for each in result.jobs], result.missing) == (["needs-person"], [])
    assert result.causes
    assert all(each.hint for each in result.causes)


def test_a_whole_chain_is_clean():
    assert inspected(text=chain(START, END))["J"].verdict == "clean"


def test_text_that_is_computed_at_run_time_is_said_to_be():
    text = NOTES + job("FOR r IN (SELECT note FROM notes) LOOP EXECUTE IMMEDIATE r.note; END LOOP;")
    assert inspected(text=text)["J"].verdict != "clean"


def test_a_table_function_in_parentheses_costs_no_report():
    text = unit("CREATE TYPE numbers AS TABLE OF NUMBER;") + job("p;") + job(name="K")
    text += procedure("p", "SELECT COUNT(*) INTO n FROM (TABLE(x)) q;", "x numbers := numbers(1);")
    for reading in ("jobs_only", "everything"):
        assert inspected(text=text, **{reading: True})["K"].verdict == "clean"


BLOCKED = "".join(
    job(action, name)
    for name, action in {
        "A": f"{MAIL} {MAIL} DELETE FROM one;",
        "B": MAIL + " DELETE FROM two;",
        "C": MAIL.replace("SEND", "SEND_ATTACH_RAW"),
        "D": "DELETE FROM one; UPDATE one SET a = 1;",
        "E": "DELETE FROM two; DELETE FROM three;",
        "F": "NULL;",
    }.items()
)


def test_causes_are_folded_and_ranked():
    causes = json.loads(orajobs("inspect", "-", "--format", "json", stdin=BLOCKED).out)["causes"]
    assert [(each["jobs"], each["frees"]) for each in causes] == [
        (["APP.A", "APP.B", "APP.C"], 1),
        (["APP.A", "APP.D"], 1),
        (["APP.B", "APP.E"], 0),
        (["APP.E"], 0),
    ]
    assert all(word in each["cause"] for word, each in zip(("UTL_MAIL", "ONE", "TWO", "THREE"), causes, strict=True))


def test_the_report_opens_with_causes_and_says_what_it_passed_over():
    report = orajobs("inspect", "-", "--zone", "Asia/Tokyo", stdin=BLOCKED + procedure("unreached", "NULL;")).out
    assert report.startswith("Causes")
    assert report.index("APP.ONE, APP.THREE, APP.TWO") < report.index("APP.A (")
    assert re.search(r"Passed over [34] of", report)
    assert set(re.findall(r"\d\d:\d\d:\d\d(\S*?),? ", report)) == {"+09:00"}


def test_the_page_names_each_cause_and_counts_no_failed_runs():
    page = orajobs("inspect", "-", "--zone", "Asia/Tokyo", "--format", "html", stdin=BLOCKED).out
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", page)
    lines = dict(re.findall(r"(?s)<summary.*?<b>(.*?)</b>(.*?)</summary>", page))
    assert all(word in lines[name] for name, word in {"C": "UTL_MAIL", "D": "APP.ONE", "E": "APP.TWO"}.items())
    assert "Asia/Tokyo" in page
    assert not re.search(r"(?i)\d\s+failed|failed runs", re.sub("<.*?>", " ", page))


def test_verify_agrees_only_of_jobs_that_did_their_work(cluster):
    text = NOTES + job(note(1), "WORKS") + job(f"{note(2)} COMMIT; RAISE ZERO_DIVIDE;", "FAILS_ALIKE")
    text += job(name="LATER", more="repeat_interval => 'FREQ=YEARLY;BYMONTH=7'")
    text += job("DELETE FROM absent;", "LACKS") + job("UPDATE notes SET b = 1;", "INVALID")
    result = api.verify(text=text, jobs_only=True, postgres=cluster.dsn(user="app"), from_=FROM, for_="1d")
    checks = {check.name.removeprefix("APP."): check for check in result.checks if check.kind == "job"}
    assert {name for name, check in checks.items() if check.outcome == "agrees"} == {"WORKS", "FAILS_ALIKE"}
    assert all(checks[name].outcome == "unchecked" and checks[name].cause for name in ("LATER", "LACKS", "INVALID"))
