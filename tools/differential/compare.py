#!/usr/bin/env python3
"""Runs random queries on Weir and on Flink, and compares the tables that they leave.

A generator is a module beside this one with two functions:

    generate(rng: Random) -> Group
    explain(query: Query, flink: Outcome, weir: Outcome) -> str | None

`explain` names the documented difference that accounts for a disagreement, if one does.
"""

import argparse
import importlib
import os
import shlex
import sys
from collections import Counter
from pathlib import Path
from random import Random
from types import ModuleType

from engines import Flink, Job, run_on_weir
from model import Group, Outcome, Query

UNEXPLAINED = "UNEXPLAINED"
SAME = ("same, and empty", "same")
SHOWN_ROWS = 3


def arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(description="Compares Weir with Flink on random queries.")
    add = parser.add_argument
    add("--weir", type=Path, help="the binary; without it, Flink's results are only gathered")
    add("--flink", type=shlex.split, help="the runner; without it, remembered results are used")
    add("--generator", default="relational", help="the module that makes the queries")
    add("--first", type=int, default=0, help="the first seed")
    add("--groups", type=int, default=10, help="how many seeds, each a group of queries")
    add("-p", type=int, default=1, help="Weir's parallelism")
    add("--work", type=Path, default=cache / "weir-differential", help="scripts and results")
    return parser.parse_args()


def verdict(generator: ModuleType, query: Query, flink: Outcome, weir: Outcome) -> str:
    if weir.error and ("panicked" in weir.error or "internal error" in weir.error):
        return UNEXPLAINED
    if weir.unmatched_retractions or (query.inserts_only and not weir.inserts_only):
        return UNEXPLAINED
    if flink.error:
        return "not compared: both fail" if weir.error else "not compared: only Flink fails"
    if flink.unmatched_retractions:
        return "not compared: Flink retracts a row that it never gave"
    if not weir.error and weir.rows == flink.rows:
        return SAME[bool(flink.rows)]
    reason = generator.explain(query, flink, weir)
    return f"known difference: {reason}" if reason else UNEXPLAINED


def describe(flink: Outcome, weir: Outcome) -> list[str]:
    if weir.error:
        return [weir.error[:600]]
    missing = list((Counter(flink.rows) - Counter(weir.rows)).elements())
    surplus = list((Counter(weir.rows) - Counter(flink.rows)).elements())
    lines = [f"only Flink: {row}" for row in missing[:SHOWN_ROWS]]
    lines += [f"only Weir:  {row}" for row in surplus[:SHOWN_ROWS]]
    return lines or ["Weir's changelog has updates or retractions that it should not have"]


def main() -> int:
    args = arguments()
    generator = importlib.import_module(args.generator)
    seeds = range(args.first, args.first + args.groups)
    groups: list[Group] = [generator.generate(Random(seed)) for seed in seeds]
    flink = Flink(args.flink or [], args.work.resolve())
    if flink.command:
        jobs = [Job(g, [n for n in range(len(g.queries)) if not flink.known(g, n)]) for g in groups]
        flink.run([job for job in jobs if job.numbers])
    if not args.weir:
        return 0

    tally: Counter[str] = Counter()
    suspects = []
    for seed, group in zip(seeds, groups, strict=True):
        for number, query in enumerate(group.queries):
            expected = flink.known(group, number)
            if expected is None:
                tally["not compared: not yet run on Flink"] += 1
                continue
            script = Job(group, [number]).write(flink.work)
            actual = run_on_weir(args.weir, args.p, script, number)
            found = verdict(generator, query, expected, actual)
            if found == UNEXPLAINED:
                suspects.append((seed, group, number, script, actual))
            else:
                tally[found] += 1

    if flink.command:
        # The queries of one Flink job share operators, which has faults of its own.
        jobs = [Job(g, [n]) for _, g, n, _, _ in suspects if not flink.ran_alone(g, n)]
        batches = [(g.as_batch, n) for _, g, n, _, _ in suspects if g.as_batch]
        flink.run(jobs + [Job(g, [n]) for g, n in batches if not flink.known(g, n)])
    for seed, group, number, script, actual in suspects:
        expected = flink.known(group, number)
        assert expected is not None
        query = group.queries[number]
        found = verdict(generator, query, expected, actual)
        second = flink.known(group.as_batch, number) if group.as_batch else None
        if found == UNEXPLAINED and second and verdict(generator, query, second, actual) in SAME:
            found = "Flink's streaming result is wrong: its batch result is Weir's"
        tally[found] += 1
        if found == UNEXPLAINED:
            print(f"seed {seed}, query {number}: {script}", *describe(expected, actual), sep="\n  ")

    for found, count in tally.most_common():
        print(f"{count:6} {found}")
    return 1 if tally[UNEXPLAINED] else 0


if __name__ == "__main__":
    sys.exit(main())
