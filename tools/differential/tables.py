"""Small random tables, with NULLs, repeated values and rows out of order."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum
from random import Random

ROWS = 18
START = datetime.fromisoformat("2024-03-10 09:58:00")
WORDS = ["ant", "bee", "cat", "Cat", "dog", ""]

Row = dict[str, object]


class Type(Enum):
    INT = "INT"
    BIGINT = "BIGINT"
    DECIMAL = "DECIMAL(8, 2)"
    DOUBLE = "DOUBLE"
    STRING = "STRING"
    BOOLEAN = "BOOLEAN"
    TIMESTAMP = "TIMESTAMP(3)"


@dataclass(frozen=True)
class Column:
    name: str
    type: Type


COLUMNS = [
    Column("id", Type.INT),
    Column("k", Type.INT),
    Column("n", Type.BIGINT),
    Column("d", Type.DECIMAL),
    Column("f", Type.DOUBLE),
    Column("s", Type.STRING),
    Column("b", Type.BOOLEAN),
    Column("ts", Type.TIMESTAMP),
]


def random_row(rng: Random, row_id: int, second: float) -> Row:
    values: Row = {
        "k": rng.randint(0, 4),
        "n": rng.randint(-3, 9),
        "d": rng.randint(-200, 2000) / 100,
        # Quarters add up exactly, in any order.
        "f": rng.randint(1, 40) / 4,
        "s": rng.choice(WORDS),
        "b": rng.random() < 0.5,
        "tags": [rng.choice([*WORDS, None]) for _ in range(rng.randint(0, 3))],
    }
    row: Row = {name: None if rng.random() < 0.12 else value for name, value in values.items()}
    time = (START + timedelta(seconds=second)).isoformat(" ", "milliseconds")
    return row | {"id": row_id, "ts": time}


def events(rng: Random) -> list[Row]:
    """No two have the same time, and none is late. Many lie on a window's edge."""
    seconds = rng.sample([*range(0, 240, 5), 9.999, 59.999, 60.001, 119.999], ROWS)
    seconds.sort(key=lambda second: second + rng.uniform(0, 25))
    return [random_row(rng, row_id, second) for row_id, second in enumerate(seconds)]


def changes(rng: Random) -> list[Row]:
    """A Debezium log of the rows with ids 0 to 7, in time order."""
    current: dict[int, Row] = {}
    log: list[Row] = []
    for second in sorted(rng.sample(range(0, 240, 5), ROWS)):
        row_id = rng.randint(0, 7)
        before = current.pop(row_id, None)
        if before and rng.random() < 0.25:
            log.append({"op": "d", "before": before, "after": None})
            continue
        current[row_id] = random_row(rng, row_id, second)
        log.append({"op": "u" if before else "c", "before": before, "after": current[row_id]})
    return log


def final_rows(log: list[Row]) -> list[Row]:
    rows: list[Row] = []
    for change in log:
        rows = [row for row in rows if row != change["before"]]
        if isinstance(change["after"], dict):
            rows.append(change["after"])
    return rows


def declare(a: list[Row], b: list[Row], log: list[Row], batch: bool) -> tuple[dict[str, str], str]:
    """The files, and the statements that declare them. A batch job reads the log's final rows."""
    columns = ", ".join(f"{column.name} {column.type.value}" for column in COLUMNS)
    tables = [
        ("a", a, "json", "WATERMARK FOR ts AS ts - INTERVAL '30' SECOND"),
        ("b", b, "json", "WATERMARK FOR ts AS ts - INTERVAL '30' SECOND"),
        (
            "log",
            final_rows(log) if batch else log,
            "json" if batch else "debezium-json",
            "WATERMARK FOR ts AS ts - INTERVAL '5' MINUTE, PRIMARY KEY (id) NOT ENFORCED",
        ),
    ]
    files = {}
    setup = f"SET 'execution.runtime-mode' = '{'batch' if batch else 'streaming'}';\n"
    for name, rows, file_format, extras in tables:
        files[f"{name}.json"] = "".join(f"{json.dumps(row)}\n" for row in rows)
        options = f"'path' = '${{data}}/{name}.json', 'format' = '{file_format}'"
        setup += f"CREATE TABLE {name} ({columns}, tags ARRAY<STRING>, {extras})\n"
        setup += f"WITH ('connector' = 'filesystem', {options});\n"
    return files, setup
