"""Plain expressions and aggregates over given columns. None can overflow or fail."""

from dataclasses import dataclass
from random import Random

from tables import WORDS, Column, Type

NUMBERS = (Type.INT, Type.BIGINT, Type.DECIMAL, Type.DOUBLE)
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Expressions:
    rng: Random
    columns: list[Column]

    def column(self, *types: Type) -> Column | None:
        fitting = [column for column in self.columns if not types or column.type in types]
        return self.rng.choice(fitting) if fitting else None

    def literal(self, kind: Type) -> str:
        rng = self.rng
        match kind:
            case Type.INT | Type.BIGINT:
                return str(rng.randint(0, 6))
            case Type.DECIMAL:
                return f"{rng.randint(0, 15)}.50"
            case Type.DOUBLE:
                return f"{rng.randint(1, 8)}.25E0"
            case Type.STRING:
                return f"CAST('{rng.choice(WORDS)}' AS STRING)"
            case Type.BOOLEAN:
                return rng.choice(["TRUE", "FALSE"])
            case Type.TIMESTAMP:
                return f"TIMESTAMP '2024-03-10 10:00:{rng.randint(0, 5)}0.000'"

    def value(self) -> tuple[str, Type]:
        rng = self.rng
        column = rng.choice(self.columns)
        name, kind, literal = column.name, column.type, self.literal(column.type)
        forms = [
            f"COALESCE({name}, {literal})",
            f"CASE WHEN {self.condition(0)} THEN {name} END",
            f"CASE WHEN {self.condition(0)} THEN {literal} ELSE {name} END",
        ]
        if kind in NUMBERS:
            forms += [f"{name} + {literal}", f"{name} * 2", f"ABS({name} - 3)"]
        if kind in (Type.INT, Type.BIGINT):
            forms.append(f"{name} / 2")
        if kind is Type.STRING:
            forms += [f"UPPER({name})", f"{name} || 'x'", f"SUBSTRING({name}, 1, 1)"]
        return rng.choice(forms), kind

    def condition(self, depth: int = 1) -> str:
        rng = self.rng
        if depth and rng.random() < 0.4:
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return rng.choice([f"({left} OR {right})"] * 2 + [f"NOT ({left} AND {right})"])
        column = rng.choice(self.columns)
        name, kind = column.name, column.type
        if kind is Type.BOOLEAN:
            return rng.choice([name, f"NOT {name}", f"{name} IS NOT TRUE"])
        other = self.column(kind) or column
        forms = [
            f"{name} IS NOT NULL",
            f"{name} {rng.choice(COMPARISONS[1:])} {self.literal(kind)}",
            f"({name} IS NULL OR {name} > {self.literal(kind)})",
            f"{name} IS DISTINCT FROM {self.literal(kind)}",
        ]
        if other != column:
            forms.append(f"{name} {rng.choice(COMPARISONS[1:])} {other.name}")
        if kind is Type.INT:
            forms += [f"{name} IN (0, 1, 3, 4)", f"{name} NOT BETWEEN 2 AND 3"]
        return f"({rng.choice(forms)})"

    def aggregate(self, plain: bool = False) -> tuple[str, Type]:
        """A `plain` one has neither DISTINCT nor FILTER."""
        rng = self.rng
        column = rng.choice(self.columns)
        functions = ["COUNT", "MIN", "MAX"]
        if column.type in NUMBERS:
            functions += ["SUM", "SUM"]
        if column.type in NUMBERS[:3]:
            functions.append("AVG")
        function = rng.choice(functions)
        distinct = not plain and function in ("COUNT", "SUM") and rng.random() < 0.3
        call = f"{function}({'DISTINCT ' if distinct else ''}{column.name})"
        if rng.random() < 0.15:
            function, call = "COUNT", "COUNT(*)"
        if not plain and rng.random() < 0.2:
            call += f" FILTER (WHERE {self.condition(0)})"
        return call, Type.BIGINT if function == "COUNT" else column.type
