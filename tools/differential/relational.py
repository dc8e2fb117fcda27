"""Random stacks of relational operators whose final result does not depend on timing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from random import Random

import tables
from expressions import COMPARISONS, Expressions
from model import Group, Outcome, Query
from tables import Column, Type

QUERIES_PER_GROUP = 20
KEY_TYPES = (Type.INT, Type.BIGINT, Type.STRING)
SKIPPING_RANK = "BETWEEN 2 AND 4"
BOUNDS = "window_start, window_end"

Item = tuple[str, Type]


@dataclass(frozen=True)
class Relation:
    sql: str
    columns: list[Column]
    inserts_only: bool
    time: str | None = None
    """The event-time column."""
    distinct_times: bool = False

    def items(self) -> list[Item]:
        return [(column.name, column.type) for column in self.columns]


def names(columns: list[Column]) -> str:
    return ", ".join(column.name for column in columns)


class Generator:
    def __init__(self, rng: Random, batch: bool) -> None:
        self.rng = rng
        self.batch = batch
        self.numbers = count()

    def name(self) -> str:
        return f"c{next(self.numbers)}"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def over(self, *relations: Relation) -> Expressions:
        return Expressions(self.rng, [column for r in relations for column in r.columns])

    def some(self, columns: list[Column], least: int, most: int) -> list[Column]:
        return self.rng.sample(columns, min(len(columns), self.rng.randint(least, most)))

    def seconds(self, *choices: int) -> str:
        return f"INTERVAL '{self.rng.choice(choices)}' SECOND(3)"

    def select(
        self, items: list[Item], rest: str, inserts_only: bool, time: str | None = None
    ) -> Relation:
        """Every column gets a name of its own, so that none ever needs a qualifier."""
        columns = [Column(self.name(), kind) for _, kind in items]
        pairs = list(zip(items, columns, strict=True))
        listed = ", ".join(f"{sql} AS {column.name}" for (sql, _), column in pairs)
        renamed = next((column.name for (sql, _), column in pairs if sql == time), None)
        return Relation(f"SELECT {listed}\nFROM {rest}", columns, inserts_only, renamed)

    def passed_on(self, source: Relation, extra: list[Item], rest: str) -> Relation:
        """The same rows, or some of them, with more columns."""
        rows = self.select(source.items() + extra, rest, source.inserts_only, source.time)
        return replace(rows, distinct_times=source.distinct_times)

    def table(self, timed: bool = False, name: str | None = None) -> Relation:
        name = name or self.rng.choice(["a", "b"] if timed or self.batch else ["a", "b", "log"])
        items = [(c.name, c.type) for c in tables.COLUMNS if c.name == "k" or self.chance(0.4)]
        items = [item for item in items if item[0] != "ts"]
        if timed:
            items.append(("ts", Type.TIMESTAMP))
        return replace(self.select(items, name, name != "log", "ts"), distinct_times=True)

    def stream(self, depth: int) -> Relation:
        """Insert-only rows with an event time."""
        if depth <= 0:
            return self.table(timed=True)
        steps = [self.timed_filter, self.window_aggregate, self.over_window, self.interval_join]
        return self.rng.choice([*steps, self.timed_union])(depth - 1)

    def relation(self, depth: int) -> Relation:
        if depth <= 0:
            return self.table()
        steps: list[Callable[[int], Relation]] = [
            *[self.aggregate, self.join, self.subquery] * 3,
            *[self.top_n, self.set_operation, self.window_aggregate, self.over_window] * 2,
            *[self.calc, self.distinct, self.limit, self.deduplicate, self.unnest],
            *[self.group_window, self.window_top_n, self.window_join, self.interval_join],
        ]
        steps += [self.sorted_over] * 3 if self.batch else [self.temporal_join]
        rows = self.rng.choice(steps)(depth - 1)
        if not rows.time:
            return rows
        # Flink refuses a time attribute in many places where a plain timestamp will do.
        plain = [
            (f"CAST({s} AS TIMESTAMP(3))" if s == rows.time else s, t) for s, t in rows.items()
        ]
        return self.select(plain, f"({rows.sql})", rows.inserts_only)

    def calc(self, depth: int) -> Relation:
        return self.filtered(self.relation(depth))

    def timed_filter(self, depth: int) -> Relation:
        return self.filtered(self.stream(depth))

    def filtered(self, source: Relation) -> Relation:
        scope = self.over(source)
        return self.passed_on(source, [scope.value()], f"({source.sql}) WHERE {scope.condition()}")

    def distinct(self, depth: int) -> Relation:
        source = self.relation(depth)
        columns = self.some(source.columns, 1, 2)
        return Relation(f"SELECT DISTINCT {names(columns)} FROM ({source.sql})", columns, False)

    def calls(self, source: Relation) -> list[Item]:
        return [self.over(source).aggregate() for _ in range(self.rng.randint(1, 3))]

    def aggregate(self, depth: int) -> Relation:
        source = self.relation(depth)
        keys = self.some(source.columns, 0, 2)
        items = [(key.name, key.type) for key in keys] + self.calls(source)
        rest = f"({source.sql})"
        if keys and self.chance(0.25):
            rest += f" GROUP BY {self.rng.choice(['ROLLUP', 'CUBE'])} ({names(keys)})"
            items.append((f"GROUPING({keys[0].name})", Type.BIGINT))
        elif keys:
            rest += f" GROUP BY {names(keys)}"
        if keys and self.chance(0.3):
            rest += f" HAVING COUNT(*) {self.rng.choice(['<', '>', '<>'])} {self.rng.randint(2, 3)}"
        return self.select(items, rest, False)

    def equality(self, left: Relation, right: Relation, operator: str = "=") -> str | None:
        pairs = [
            (a.name, b.name)
            for a in left.columns
            for b in right.columns
            if a.type in KEY_TYPES and a.type is b.type
        ]
        return f" {operator} ".join(self.rng.choice(pairs)) if pairs else None

    def both(self, left: Relation, right: Relation) -> list[Item]:
        columns = self.some(left.columns, 1, 3) + self.some(right.columns, 1, 3)
        return [(column.name, column.type) for column in columns]

    def join(self, depth: int) -> Relation:
        left, right = self.relation(depth), self.relation(depth - 1)
        if self.chance(0.5):
            left, right = right, left
        on = self.equality(left, right, "IS NOT DISTINCT FROM" if self.chance(0.1) else "=")
        if not on:
            return left
        scope, kind = self.over(left, right), self.rng.choice(["INNER", "LEFT", "RIGHT", "FULL"])
        rest = f"({left.sql}) {kind} JOIN ({right.sql}) ON ({on})"
        rest += f" AND {scope.condition()}" if self.chance(0.4) else ""
        rest += f" WHERE {scope.condition()}" if self.chance(0.4) else ""
        inserts_only = kind == "INNER" and left.inserts_only and right.inserts_only
        return self.select(self.both(left, right), rest, inserts_only)

    def subquery(self, depth: int) -> Relation:
        outer, inner = self.relation(depth), self.relation(depth - 1)
        tie = self.equality(outer, inner)
        if not tie:
            return outer
        outer_key, inner_key = tie.split(" = ")
        rows = f"({inner.sql}) WHERE {self.over(inner).condition()}"
        negation = self.rng.choice(["", "NOT "])
        call, kind = self.over(inner).aggregate(plain=True)
        compared = self.over(outer).column(kind)
        items = outer.items()
        tests = [
            f"{outer_key} {negation}IN (SELECT {inner_key} FROM {rows})",
            f"{negation}EXISTS (SELECT 1 FROM {rows} AND {tie})",
        ]
        if second := self.equality(outer, inner, self.rng.choice(COMPARISONS)):
            tests.append(f"{negation}EXISTS (SELECT 1 FROM {rows} AND {tie} AND {second})")
        if compared:
            operator = self.rng.choice(COMPARISONS[1:])
            tests.append(f"{compared.name} {operator} (SELECT {call} FROM {rows} AND {tie})")
            tests.append(f"{compared.name} {operator} (SELECT {call} FROM ({inner.sql}))")
        if self.chance(0.2):
            items.append((f"(SELECT {call} FROM {rows} AND {tie})", kind))
            return self.select(items, f"({outer.sql})", False)
        return self.select(items, f"({outer.sql}) WHERE {self.rng.choice(tests)}", False)

    def set_operation(self, depth: int) -> Relation:
        left, right = self.relation(depth), self.relation(depth - 1)
        pairs = [(a, b) for a in left.columns if (b := self.over(right).column(a.type))]
        pairs = self.rng.sample(pairs, min(len(pairs), self.rng.randint(1, 2)))
        if not pairs:
            return left
        columns = [a for a, _ in pairs]
        operator = self.rng.choice(["UNION", "INTERSECT", "EXCEPT"]) + self.rng.choice(["", " ALL"])
        first = f"SELECT {names(columns)} FROM ({left.sql})"
        second = f"SELECT {names([b for _, b in pairs])} FROM ({right.sql})"
        inserts_only = operator == "UNION ALL" and left.inserts_only and right.inserts_only
        return Relation(f"{first}\n{operator}\n{second}", columns, inserts_only)

    def timed_union(self, depth: int) -> Relation:
        del depth
        rows = "(SELECT k, n, s, ts FROM a UNION ALL SELECT k, n, s, ts FROM b)"
        items = [(c.name, c.type) for c in tables.COLUMNS if c.name in ("k", "n", "s", "ts")]
        return self.select(items, rows, True, "ts")

    def total_order(self, source: Relation) -> str:
        """By every column, so that only identical rows tie."""
        columns = self.rng.sample(source.columns, len(source.columns))
        directions = ["", " DESC", " NULLS LAST", " DESC NULLS FIRST"]
        return ", ".join(column.name + self.rng.choice(directions) for column in columns)

    def ranked(self, source: Relation, rows: str, window: str, bound: str) -> Relation:
        place = self.name()
        items = source.items() + ([(place, Type.BIGINT)] if self.chance(0.5) else [])
        numbered = f"SELECT *, ROW_NUMBER() OVER ({window}) AS {place} FROM {rows}"
        return self.select(items, f"({numbered}) WHERE {place} {bound}", False)

    def partition(self, source: Relation, *fixed: str) -> str:
        plain = [column for column in source.columns if column.name != source.time]
        keys = [*fixed, *(column.name for column in self.some(plain, 0, 1))]
        return f"PARTITION BY {', '.join(keys)} " if keys else ""

    def top_n(self, depth: int) -> Relation:
        source = self.relation(depth)
        window = f"{self.partition(source)}ORDER BY {self.total_order(source)}"
        bound = self.rng.choice(["<= 2", "<= 3", "< 6", SKIPPING_RANK])
        return self.ranked(source, f"({source.sql})", window, bound)

    def deduplicate(self, depth: int) -> Relation:
        del depth
        source = self.table(timed=True)
        window = (
            f"{self.partition(source)}ORDER BY {source.time} {self.rng.choice(['ASC', 'DESC'])}"
        )
        rows = self.ranked(source, f"({source.sql})", window, "= 1")
        return replace(rows, time=rows.columns[len(source.columns) - 1].name)

    def limit(self, depth: int) -> Relation:
        source = self.relation(depth)
        tail = f"LIMIT {self.rng.randint(2, 6)}{' OFFSET 2' if self.chance(0.3) else ''}"
        sql = f"SELECT * FROM ({source.sql}) ORDER BY {self.total_order(source)} {tail}"
        return Relation(sql, source.columns, False)

    def unnest(self, depth: int) -> Relation:
        del depth
        name = self.rng.choice(["a", "b"] if self.batch else ["a", "b", "log"])
        join = self.rng.choice(["CROSS JOIN {}", "LEFT JOIN {} ON TRUE"])
        items = [("k", Type.INT), ("n", Type.BIGINT), ("tag", Type.STRING)]
        rest = f"{name} {join.format('UNNEST(tags) AS u (tag)')}"
        return self.select(items, rest, name != "log")

    def window_kind(self) -> tuple[str, str]:
        """A window function's name and intervals."""
        name = self.rng.choice(["TUMBLE", "TUMBLE", "HOP", "CUMULATE"])
        lengths = [self.seconds(10, 20, 30)] * (name != "TUMBLE") + [self.seconds(60, 120)]
        return name, ", ".join(lengths + [self.seconds(5, 15)] * self.chance(0.2))

    def windows(self, source: Relation, kind: tuple[str, str]) -> str:
        return f"TABLE({kind[0]}(({source.sql}), DESCRIPTOR({source.time}), {kind[1]}))"

    def untimed(self, source: Relation) -> Relation:
        return replace(source, columns=[c for c in source.columns if c.name != source.time])

    def window_aggregate(self, depth: int) -> Relation:
        source = self.stream(depth)
        keys = self.some(self.untimed(source).columns, 0, 1)
        rest = self.windows(source, self.window_kind())
        if self.chance(0.3):
            rest += f" WHERE {self.over(self.untimed(source)).condition()}"
        grouped = [key.name for key in keys] + [BOUNDS, "window_time"]
        items = [(key.name, key.type) for key in keys] + self.calls(self.untimed(source))
        items += [("window_start", Type.TIMESTAMP), ("window_time", Type.TIMESTAMP)]
        rows = self.select(items, f"{rest} GROUP BY {', '.join(grouped)}", True, "window_time")
        return replace(rows, distinct_times=not keys)

    def group_window(self, depth: int) -> Relation:
        source = self.stream(depth)
        keys = self.some(self.untimed(source).columns, 0, 1)
        name = self.rng.choice(["TUMBLE", "HOP", "SESSION", "SESSION"])
        lengths = [self.seconds(10, 15, 25)] + [self.seconds(30, 45)] * (name == "HOP")
        args = f"({source.time}, {', '.join(lengths)})"
        if name == "SESSION" and self.batch:
            name = "TUMBLE"
        items = [(key.name, key.type) for key in keys] + self.calls(self.untimed(source))
        items += [(f"{name}_START{args}", Type.TIMESTAMP), (f"{name}_END{args}", Type.TIMESTAMP)]
        grouped = ", ".join([*(key.name for key in keys), name + args])
        return self.select(items, f"({source.sql}) GROUP BY {grouped}", True)

    def window_top_n(self, depth: int) -> Relation:
        source = self.stream(depth - 1)
        plain = self.untimed(source)
        window = f"{self.partition(source, BOUNDS)}ORDER BY {self.total_order(plain)}"
        shown = replace(plain, columns=[*plain.columns, Column("window_end", Type.TIMESTAMP)])
        rows = self.ranked(shown, self.windows(source, self.window_kind()), window, "<= 2")
        return replace(rows, inserts_only=True)

    def window_join(self, depth: int) -> Relation:
        del depth
        left, right, kind = self.stream(0), self.stream(0), self.window_kind()
        rest = f"(SELECT * FROM {self.windows(left, kind)}) AS l "
        rest += f"{self.rng.choice(['INNER', 'LEFT', 'RIGHT', 'FULL'])} JOIN "
        rest += f"(SELECT * FROM {self.windows(right, kind)}) AS r "
        rest += "ON l.window_start = r.window_start AND l.window_end = r.window_end "
        rest += f"AND {self.equality(left, right)}"
        items = self.both(self.untimed(left), self.untimed(right))
        return self.select([*items, ("l.window_end", Type.TIMESTAMP)], rest, True)

    def over_window(self, depth: int) -> Relation:
        source = self.stream(depth)
        frames = ["RANGE UNBOUNDED PRECEDING", f"RANGE {self.seconds(10, 30, 60)} PRECEDING"]
        if source.distinct_times:
            frames += ["ROWS UNBOUNDED PRECEDING", f"ROWS {self.rng.randint(1, 3)} PRECEDING"]
        window = f"{self.partition(source)}ORDER BY {source.time} {self.rng.choice(frames)}"
        calls = [self.over(self.untimed(source)).aggregate(plain=True) for _ in range(2)]
        extra = [(f"{call} OVER ({window})", kind) for call, kind in calls]
        return self.passed_on(source, extra, f"({source.sql})")

    def sorted_over(self, depth: int) -> Relation:
        source = self.relation(depth)
        column, partition = self.rng.choice(source.columns), self.partition(source)
        by_one = f"OVER ({partition}ORDER BY {column.name}"
        by_all = f"OVER ({partition}ORDER BY {self.total_order(source)}"
        call, kind = self.over(source).aggregate(plain=True)
        frame = self.rng.choice(["1 PRECEDING AND 2 FOLLOWING", "CURRENT ROW AND 1 FOLLOWING"])
        choices = [
            (f"{self.rng.choice(['RANK', 'DENSE_RANK'])}() {by_one})", Type.BIGINT),
            (f"{self.rng.choice(['LAG', 'LEAD'])}({column.name}) {by_all})", column.type),
            (f"{call} {by_one})", kind),
            (f"{call} OVER ({partition})", kind),
            (f"{call} {by_all} ROWS BETWEEN {frame})", kind),
        ]
        return self.passed_on(source, [self.rng.choice(choices)], f"({source.sql})")

    def interval_join(self, depth: int) -> Relation:
        left, right = self.stream(depth - 1), self.stream(0)
        on = self.equality(left, right)
        if not on:
            return left
        kind = self.rng.choice(["INNER", "INNER", "LEFT", "RIGHT"])
        on += (
            f" AND {right.time} {self.rng.choice(['>', '>='])} {left.time} - {self.seconds(0, 20)}"
        )
        on += (
            f" AND {right.time} - {self.seconds(15, 60)} {self.rng.choice(['<', '<='])} {left.time}"
        )
        if self.chance(0.3):
            on += f" AND {self.over(self.untimed(left), self.untimed(right)).condition()}"
        items = self.both(self.untimed(left), self.untimed(right))
        # A padded side has no time to go on with.
        time = right.time if kind == "RIGHT" else left.time
        rest = f"({left.sql}) {kind} JOIN ({right.sql}) ON {on}"
        return self.select([*items, (str(time), Type.TIMESTAMP)], rest, True, time)

    def temporal_join(self, depth: int) -> Relation:
        left = self.stream(depth - 1)
        key = self.over(left).column(Type.INT)
        if not key:
            return left
        rest = f"({left.sql}) AS l {self.rng.choice(['INNER', 'LEFT'])} JOIN log "
        rest += f"FOR SYSTEM_TIME AS OF l.{left.time} AS v ON l.{key.name} = v.id"
        rest += " AND v.n > 1" if self.chance(0.3) else ""
        return self.passed_on(left, [("v.n", Type.BIGINT), ("v.s", Type.STRING)], rest)


def generate(rng: Random) -> Group:
    batch = rng.random() < 0.15
    rows = tables.events(rng), tables.events(rng), tables.changes(rng)
    queries = []
    for _ in range(QUERIES_PER_GROUP):
        # Each query has a seed of its own, so that changing one operator keeps the other queries.
        generator = Generator(Random(rng.getrandbits(64)), batch)
        result = generator.relation(generator.rng.choice([1, 1, 2, 2, 2, 3]))
        columns = tuple(column.name for column in result.columns)
        queries.append(Query(result.sql, columns, result.inserts_only or batch))
    as_batch = Group(*tables.declare(*rows, batch=True), queries, batch=True)
    if batch:
        return as_batch
    return Group(*tables.declare(*rows, batch=False), queries, as_batch=as_batch)


def explain(query: Query, flink: Outcome, weir: Outcome) -> str | None:
    if weir.error:
        return None
    only_flink = set(flink.rows) - set(weir.rows)
    if "SESSION_END" in query.sql and " JOIN " in query.sql:
        bounds = [row.rstrip("]").split(", ")[-2:] for row in only_flink]
        if any(end == start for _, end in bounds for start, _ in bounds):
            return "Flink closes a session before a row exactly one gap later can join it"
    if re.search(r"EXCEPT ALL\nSELECT \w+, ", query.sql) and not only_flink:
        return "Flink drops the unselected columns of EXCEPT ALL before it compares rows"
    # A batch job gives a global aggregate a row even without input, so it cannot settle this one.
    skips_places = "FROM log" in query.sql and SKIPPING_RANK in query.sql
    if skips_places and "GROUP BY" not in query.sql and not weir.rows and len(flink.rows) == 1:
        return "Flink keeps rows that have left a Top-N which skips its first places"
    return None
