"""What a generator makes, and what an engine makes of it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

CHANGE = re.compile(r"(q\d+)(?::\d+)?> (\+I|\+U|-U|-D)(\[.*\])")


@dataclass(frozen=True)
class Query:
    sql: str
    columns: tuple[str, ...]
    inserts_only: bool = False
    """Whether Flink promises an insert-only result, so that Weir must give one too."""


@dataclass(frozen=True)
class Group:
    """Queries over the same tables, which Flink can run as one job."""

    files: dict[str, str]
    setup: str
    """Settings and tables. `${data}` stands for the folder that holds the files."""
    queries: list[Query]
    batch: bool = False
    as_batch: "Group | None" = None
    """The same queries over the tables' final rows, in batch mode, for a second opinion."""

    def write_files(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8")

    def script(self, numbers: list[int], folder: Path) -> str:
        """Prints these queries as text, each marked with its number."""
        sinks, inserts = [], []
        for number in numbers:
            query = self.queries[number]
            declared = ", ".join(f"{column} STRING" for column in query.columns)
            options = f"'connector' = 'print', 'print-identifier' = 'q{number}'"
            sinks.append(f"CREATE TABLE q{number} ({declared}) WITH ({options});\n")
            texts = ", ".join(f"CAST({column} AS STRING)" for column in query.columns)
            inserts.append(f"INSERT INTO q{number} SELECT {texts} FROM (\n{query.sql}\n);\n")
        setup = self.setup.replace("${data}", str(folder))
        return f"{setup}\n{''.join(sinks)}EXECUTE STATEMENT SET BEGIN\n{''.join(inserts)}END;\n"


@dataclass(frozen=True)
class Outcome:
    rows: list[str]
    """What remains once the changelog is applied, sorted."""
    inserts_only: bool = True
    unmatched_retractions: bool = False
    error: str | None = None


def fold(printed: str, number: int) -> Outcome:
    """Applies the changes that one query printed."""
    counts: Counter[str] = Counter()
    inserts_only = True
    for line in printed.split("\n"):
        change = CHANGE.fullmatch(line)
        if change and change[1] == f"q{number}":
            counts[change[3]] += 1 if change[2].startswith("+") else -1
            inserts_only &= change[2] == "+I"
    unmatched = any(count < 0 for count in counts.values())
    return Outcome(sorted(counts.elements()), inserts_only, unmatched)
