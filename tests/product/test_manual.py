"""The manual's examples are run as they are written. `...` stands for any output."""

import doctest
import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from commands import CORPUS, ROOT
from psycopg.conninfo import conninfo_to_dict

from orajobs.grammars.findings import Code
from orajobs.grammars.limits import Limits

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), flags=re.M | re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "corpus").symlink_to(CORPUS)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/migration.md"])
def test_commands(page, clone, cluster, empty_dsn):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(cluster.binaries), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "DSN": empty_dsn, "DATABASE": conninfo_to_dict(empty_dsn)["dbname"]}
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), flags=re.M)
    assert len(examples) > 5
    for command, expected in examples:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(f"exec {command}", shell=True, env=environment, text=True, **pipes) as process:
            if command.startswith("orajobs worker"):
                assert "running up to" in process.stderr.readline()
                process.terminate()
            out, err = process.communicate()
        assert process.returncode == bool(re.search("[1-9] for a person", expected)), f"{command}\n{out}{err}"
        assert re.fullmatch(re.escape(expected).replace(re.escape("...\n"), "(?s:.*?)"), out), f"{command}\n{out}"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_sessions(page, clone):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_pytest_example(clone, oracle_jobs):
    [example] = blocks("docs/python.md", "python")
    exec(example, names := {})
    names["test_a_day_without_sales_fails_the_close"](oracle_jobs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_each_finding_is_explained_under_its_severity():
    sections = (ROOT / "docs/findings.md").read_text(encoding="utf-8").split("\n## ")[1:]
    explained = {
        (code, section.split()[0].lower().removesuffix("s"))
        for section in sections
        for code in re.findall(r"^\| `([a-z-]+)` \|", section, flags=re.M)
    }
    assert explained == {(code.label, code.severity) for code in Code}


def test_each_limit_is_stated():
    stated = re.findall(r"^\| `([a-z-]+)` \| ([\d,]+) \|", (ROOT / "docs/limits.md").read_text(), flags=re.M)
    assert stated == [(field.name.replace("_", "-"), f"{field.default:,}") for field in fields(Limits)]
