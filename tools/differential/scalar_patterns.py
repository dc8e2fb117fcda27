"""Random MATCH_RECOGNIZE clauses of the kinds that Flink takes:
`compare.py --generator scalar_patterns`."""

from random import Random

from model import Group, Outcome, Query

QUERIES = 12
ROWS = 90
QUANTIFIERS = ["", "", "", "+", "+?", "*", "*?", "?", "{2}", "{2,}", "{1,3}?"]
LAST_QUANTIFIERS = ["", "", "", "{2}", "+?"]
SETUP = """CREATE TABLE ticks (id INT, k INT, v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = '${data}/ticks.csv', 'format' = 'csv',
  'csv.null-literal' = '');"""


def definition(rng: Random, name: str, earlier: list[str]) -> str:
    other = rng.choice([*earlier, name])
    conditions = [
        f"{name}.v {rng.choice('<>')} {rng.randint(2, 6)}",
        f"MOD({name}.v, 2) = {rng.randrange(2)}",
        f"{name}.v {rng.choice(['<=', '>='])} {other}.v",
        f"{name}.v > COALESCE(LAST({name}.v, 1), 2)",
        f"SUM({name}.v) < {rng.randint(5, 14)}",
        f"{name}.v <> FIRST(A.v) + 1 AND v > 1",
    ]
    return f"{name} AS {rng.choice(conditions)}"


def query(rng: Random) -> Query:
    names = list("ABCD"[: rng.randint(2, 4)])
    counts = [rng.choice(["", "", "+", "{2}"]), *(rng.choice(QUANTIFIERS) for _ in names[2:])]
    counts.append(rng.choice(LAST_QUANTIFIERS))
    pattern = " ".join(name + count for name, count in zip(names, counts, strict=True))
    skip = rng.choice(["PAST LAST ROW", "TO NEXT ROW", f"TO FIRST {names[-1]}", f"TO {names[-1]}"])
    middle = rng.choice(names)
    measures = {
        "first_id": "FIRST(A.id)",
        "last_id": "id",
        "taken": f"COUNT({middle}.id)",
        "total": f"SUM({middle}.v * 2)",
        "before_last": f"LAST({middle}.v, 1)",
    }
    definitions = [definition(rng, name, names[:n]) for n, name in enumerate(names)]
    sql = f"""SELECT * FROM ticks MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts
  MEASURES {", ".join(f"{sql} AS {name}" for name, sql in measures.items())}
  AFTER MATCH SKIP {skip}
  PATTERN ({pattern}) WITHIN INTERVAL '{rng.choice([6, 15, 59])}' SECOND
  DEFINE {", ".join(definitions)})"""
    return Query(sql, ("k", *measures), inserts_only=True)


def generate(rng: Random) -> Group:
    def row(number: int) -> str:
        value = rng.randrange(9) if rng.randrange(15) else ""
        time = f"2024-01-01 00:{number // 60:02}:{number % 60:02}"
        return f"{number},{rng.randrange(2)},{value},{time}\n"

    files = {"ticks.csv": "".join(map(row, range(ROWS)))}
    return Group(files, SETUP, [query(rng) for _ in range(QUERIES)])


def explain(query: Query, flink: Outcome, weir: Outcome) -> str | None:
    return None
