"""What SQL*Plus and its kin spool: a query's rows, in CSV or in columns, or else the error that it gave."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from orajobs.grammars.findings import InputError
from orajobs.grammars.redaction.masking import redacted_output

BEGINNING, END = "orajobs: the rows begin", "orajobs: the rows end"
"""The export script prints these around each query."""

_END_LINE = re.compile(rf"^{END}(?=\s*$)", re.MULTILINE)
"""A client that reports an error may quote the call that would have printed it."""
_AS_CSV = "Export it as CSV, as the script of `orajobs export-script` does."
_ERROR = re.compile(
    r"^(?:(?:ERROR|FEHLER|ERREUR|ERRORE?)\b[^\n,;|\t]*[:-][ \t\r]*\n\s*|SQL Error: |(?=SP2-)|\A\s*|(?P<bare>))"
    r"(?P<error>(?:ORA|SP2|TNS|PLS)-\d{4,5}: .*)",
    re.MULTILINE | re.IGNORECASE,
)
_TRUNCATED = re.compile(r"^(?:rows will be truncated|truncating \(as requested\))", re.MULTILINE)
_COUNT = re.compile(r"^[ \t]*(\d+) rows? selected\.?\s*$", re.MULTILINE)
_RULE = re.compile(r"[ \t]*(?:-+|_+|=+)(?:[ \t,;|]+(?:-+|_+|=+))*\s*")
_CHATTER = re.compile(r"\s*(?:\d+ rows? selected\.?|no rows selected|SQL>.*)?\s*", re.IGNORECASE)
_AROUND_ROWS = re.compile(
    r"^(?:Elapsed: \d[\d:.]+|Disconnected from Oracle .*(?:\nVersion \d[\d.]+|\nWith the .*(?:\n.*options\r?)?)?"
    r"|(?:ERROR:\s*\n)?ORA-(?:28002|28011|28098): [^,\n]*(?:\nHelp: .*)?)(?=[ \r]*$)|\x1a\s*\Z",
    re.MULTILINE,
)
"""SQL*Plus's timing and farewell, the warnings of a login that succeeded, and the mark with which DOS ends a file."""
_AFTER_ERROR = re.compile(r"(?:\s*+(?:ORA-|Help: |SQL>|no rows|\d+ rows? selected).*){0,20}+\s*+\Z")


class FailedExport(InputError):
    """The export failed, so the file does not hold all of its rows."""


def spool_as_csv(path: Path, text: str, names: Collection[str]) -> str:
    """The text as CSV, line for line. `names` are the columns that it may have."""
    for found in reversed(list(_outside_quotes(_AROUND_ROWS, text))):
        text = text[: found.start()] + "\n" * found[0].count("\n") + text[found.end() :]
    if error := _error_in(text):
        number, said = text.count("\n", 0, error.start("error")) + 1, redacted_output(error["error"].strip()[:200])
        hint = "With ORA-00942, the user may not read the view." * said.startswith("ORA-00942")
        raise FailedExport(
            f"{path}, line {number}: the export failed with {said.rstrip('.')}. Export it again. {hint}".strip()
        )
    if BEGINNING in text:
        if not _END_LINE.search(text):
            raise FailedExport(f"{path} is cut short: it lacks the line {END!r}. Export it again.")
        text = _END_LINE.sub("", text.replace(BEGINNING, "", 1))
    lines = text.split("\n")
    for at, line in enumerate(lines[:60]):
        if at and _RULE.fullmatch(line) and _heads(lines[at - 1], line, names):
            return _from_columns(path, lines, at, names) or text
    if spaced := next((at for at, line in enumerate(lines[:60], 1) if _is_spaced_header(line, names)), None):
        raise FailedExport(f"{path}, line {spaced}: the columns have fixed widths, and no dashes mark them. {_AS_CSV}")
    return text


def check_count(path: Path, text: str, rows: int) -> None:
    """Against the count that SQL*Plus gave, and against the way in which it ends a file."""
    counts = [int(each[1]) for each in _outside_quotes(_COUNT, text)]
    if counts and sum(counts) > rows:
        raise FailedExport(f"{path} is cut short: it says that {sum(counts):,} rows were selected, and holds {rows:,}.")
    *earlier, last = text.split("\n")
    whole = [line.rstrip() for line in earlier if line.strip()]
    if len(whole) > 1 and last.endswith((",", "|")) and not any(line.endswith(last[-1]) for line in whole):
        raise FailedExport(f"{path} is cut short in line {len(earlier) + 1}. If it is whole, end that line.")


def _error_in(text: str) -> re.Match[str] | None:
    """A value may quote an error too. It is then in quotes, or one of many on its line, or other rows follow."""
    for found in _outside_quotes(_ERROR, text):
        is_last = _AFTER_ERROR.match(text, found.end()) and not re.search(r"[,;|\t]\S", found["error"])
        if found["bare"] is None or is_last:
            return found
    return None


def _outside_quotes(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    quotes = counted = 0
    for found in pattern.finditer(text):
        quotes, counted = quotes + text.count('"', counted, found.start()), found.start()
        if quotes % 2 == 0:
            yield found


def _heads(line: str, rule: str, names: Collection[str]) -> bool:
    """A title may be underlined too, and so may the header of a CSV file."""
    headings = [line.expandtabs()[slice(*each.span())].strip().upper() for each in re.finditer(r"[-_=]+", rule)]
    return any(each in names for each in headings) and not any(re.search('[,;|"]', each) for each in headings)


def _is_spaced_header(line: str, names: Collection[str]) -> bool:
    words = line.upper().replace('"', " ").split()
    is_plain = not re.search(r"[,;|\t]", line) and all(re.fullmatch(r"[\w$#]+", word) for word in words)
    return is_plain and sum(word in names for word in words) > max(1, len(words) / 2) and "_" in line


def _from_columns(path: Path, lines: list[str], rule: int, names: Collection[str]) -> str | None:
    """The dashes under the headings give the columns' widths. None if it is only a separator that parts them."""

    def failed(at: int, problem: str) -> FailedExport:
        return FailedExport(f"{path}, line {at + 1}: the columns have fixed widths, and {problem}. {_AS_CSV}")

    lines = [line.rstrip("\r").removeprefix("\ufeff").expandtabs() for line in lines]
    columns = [each.span() for each in re.finditer(r"[-_=]+", lines[rule])]
    if any(map(_TRUNCATED.match, lines)):
        raise failed(rule, "SQL*Plus truncated the rows")
    if _RULE.fullmatch("".join(lines[rule + 2 : rule + 3])):
        raise failed(rule, "each row is wrapped over several lines")
    written = io.StringIO()
    writer, previous = csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_ALL), list[str]()
    for at, line in enumerate(lines):
        cells = [line[start:end].strip() for start, end in columns]
        if at == rule - 1:
            writer.writerow(_headings(cells, columns, names))
        elif at <= rule or _CHATTER.fullmatch(line) or line.split() in (lines[rule - 1].split(), lines[rule].split()):
            written.write(f"{line}\n" if _COUNT.match(line) else "\n")
            previous = []
        elif any(gap.strip(" ,;|") for gap in _gaps(line, columns)):
            if re.search("[,;|]", lines[rule]):
                return None
            raise failed(at, "this row does not fit them")
        elif previous and _continues(previous, cells, columns[0][1] - columns[0][0]):
            raise failed(at, "a value is wrapped onto this line")
        elif at == len(lines) - 1 and len(line) < columns[-1][1]:
            raise FailedExport(f"{path} is cut short in line {at + 1}. If it is whole, end that line.")
        else:
            writer.writerow(previous := cells)
    return written.getvalue()


def _gaps(line: str, columns: list[tuple[int, int]]) -> Iterator[str]:
    ends = [0, *(end for _, end in columns)]
    return (line[end:start] for end, start in zip(ends, [*(start for start, _ in columns), None], strict=True))


def _continues(previous: list[str], cells: list[str], first_width: int) -> bool:
    filled, before = ({at for at, cell in enumerate(row) if cell} for row in (cells, previous))
    return filled < before and (not cells[0] or len(previous[0]) >= first_width - 1 or len(filled) == 1)


def _headings(cells: list[str], columns: list[tuple[int, int]], names: Collection[str]) -> Iterator[str]:
    """SQL*Plus cuts a heading to its column's width, so that ENABLED becomes ENABL and BROKEN becomes B."""
    for cell, (start, end) in zip(cells, columns, strict=True):
        fitting = [name for name in names if name.startswith(cell.upper()) and name not in cells]
        is_cut = len(cell) == end - start and cell.upper() not in names and len(fitting) == 1
        yield fitting[0] if is_cut else cell
