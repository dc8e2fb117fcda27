"""Random scalar expressions over awkward values: `compare.py --generator scalar`.

Each query gives one row for every expression and input row, so a difference names its expression.
"""

import re
from random import Random

from model import Group, Outcome, Query
from scalar_data import COLUMNS, rows
from scalar_forms import FORMS, LEAVES

QUERIES = 4
EXPRESSIONS = 25
ZONES = ["UTC", "Asia/Shanghai", "America/New_York"]
CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
HOLE = re.compile(r"\{([a-z_]+)\}")

KNOWN = [
    ("OVERLAY of nothing keeps the rest of the text", r"OVERLAY\(.* PLACING (''|t) FROM"),
    ("months are counted alike in both directions", r"TIMESTAMPDIFF\((MONTH|QUARTER|YEAR)"),
    ("a day that changes its offset starts at midnight", r"FLOOR\(.*_LTZ.* TO (DAY|MONTH)\)"),
    ("a choice between FLOAT and DOUBLE is a DOUBLE", r"CASE WHEN .* THEN .*(\bf\b|FLOAT).* ELSE"),
    ("floating-point numbers have their shortest spelling", r"=> -?\d\.\d{17}E"),
]
"""Documented differences, each with a pattern for the rows that can show it."""


def expression(rng: Random, kind: str, depth: int) -> str:
    if depth == 0 or kind not in FORMS:
        return rng.choice(LEAVES[kind])
    chosen = rng.choice(
        [*FORMS[kind], f"CASE WHEN {{bool}} THEN {{{kind}}} <|ELSE {{{kind}}} >END"]
    )
    form = CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), chosen)
    return HOLE.sub(lambda hole: expression(rng, hole[1], rng.randrange(depth)), form)


def labelled(rng: Random) -> str:
    """Text that shows an expression, its value and, unless that is text, its type."""
    kind = rng.choices(list(FORMS), [len(forms) for forms in FORMS.values()])[0]
    sql = expression(rng, kind, rng.choice([1, 1, 2, 3]))
    label = sql.replace("'", "''")
    shown = f"'{label} => ' || COALESCE(CAST({sql} AS STRING), '(null)')"
    if kind in ("text", "texts"):
        return shown
    return f"{shown} || ' :: ' || REPLACE(TYPEOF({sql}), ' NOT NULL', '')"


def query(rng: Random) -> Query:
    items = ",\n  ".join(labelled(rng) for _ in range(EXPRESSIONS))
    results = f"SELECT id, ARRAY[\n  {items}\n] AS results FROM cells"
    sql = f"SELECT id, shown FROM ({results}) CROSS JOIN UNNEST(results) AS u (shown)"
    return Query(sql, ("shown", "id"), inserts_only=True)


def generate(rng: Random) -> Group:
    columns = ", ".join(f"{name} {sql_type}" for name, (sql_type, _) in COLUMNS.items())
    options = "'connector' = 'filesystem', 'path' = '${data}/cells.json', 'format' = 'json'"
    setup = (
        f"SET 'table.local-time-zone' = '{rng.choice(ZONES)}';\n"
        f"CREATE TABLE cells (id INT, {columns}) WITH ({options});"
    )
    return Group({"cells.json": rows(rng)}, setup, [query(rng) for _ in range(QUERIES)])


def explain(query: Query, flink: Outcome, weir: Outcome) -> str | None:
    differing = set(flink.rows) - set(weir.rows)
    reasons = [
        next((reason for reason, pattern in KNOWN if re.search(pattern, row)), None)
        for row in sorted(differing)
    ]
    return None if len(weir.rows) != len(flink.rows) or None in reasons else reasons[0]
