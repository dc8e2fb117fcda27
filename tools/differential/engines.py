"""Runs groups of queries on Weir and on Flink."""

import hashlib
import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from model import Group, Outcome, fold

WEIR_TIME_LIMIT_S = 60


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Job:
    group: Group
    numbers: list[int]

    def write(self, work: Path) -> Path:
        folder = work / digest(self.group.files, self.group.setup)
        self.group.write_files(folder)
        script = self.group.script(self.numbers, folder)
        path = folder / f"{digest(script)}.sql"
        path.write_text(script, encoding="utf-8")
        return path


def run_on_weir(weir: Path, parallelism: int, script: Path, number: int) -> Outcome:
    command = [str(weir), "run", "-p", str(parallelism), str(script)]
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, timeout=WEIR_TIME_LIMIT_S, check=False
        )
    except subprocess.TimeoutExpired:
        return Outcome([], error=f"still running after {WEIR_TIME_LIMIT_S} s")
    if run.returncode != 0:
        return Outcome([], error=run.stderr.strip() or f"exit status {run.returncode}")
    return fold(run.stdout, number)


@dataclass(frozen=True)
class Flink:
    """Remembers every result, as Flink takes far longer than Weir."""

    command: list[str]
    work: Path

    def _entry(self, group: Group, number: int) -> Path:
        name = digest(group.files, group.setup, group.queries[number].sql)
        return self.work / "flink" / f"{name}.json"

    def known(self, group: Group, number: int) -> Outcome | None:
        entry = self._entry(group, number)
        if not entry.exists():
            return None
        return Outcome(**json.loads(entry.read_text(encoding="utf-8"))["outcome"])

    def ran_alone(self, group: Group, number: int) -> bool:
        return bool(json.loads(self._entry(group, number).read_text(encoding="utf-8"))["alone"])

    def _remember(self, job: Job, number: int, outcome: Outcome) -> None:
        entry = self._entry(job.group, number)
        entry.parent.mkdir(parents=True, exist_ok=True)
        record = {"outcome": asdict(outcome), "alone": len(job.numbers) == 1}
        partial = entry.with_suffix(".partial")
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(entry)

    def run(self, jobs: list[Job]) -> None:
        """A job that fails is run again in parts, until the failing queries are alone."""
        for batch in (False, True):
            pending = [job for job in jobs if job.group.batch == batch]
            while pending:
                pending = self._run_once(pending, batch)

    def _run_once(self, jobs: list[Job], batch: bool) -> list[Job]:
        # Flink cannot change its mode from within a script.
        mode = f"execution.runtime-mode={'batch' if batch else 'streaming'}"
        scripts = [str(job.write(self.work)) for job in jobs]
        command = [*self.command, "--report", "-D", mode, *scripts]
        again = []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            for job, line in zip(jobs, process.stdout, strict=True):
                report = json.loads(line)
                if "error" not in report:
                    for number in job.numbers:
                        self._remember(job, number, fold(report["stdout"], number))
                elif len(job.numbers) == 1:
                    self._remember(job, job.numbers[0], Outcome([], error=report["error"]))
                else:
                    parts = min(3, len(job.numbers))
                    again += [Job(job.group, job.numbers[n::parts]) for n in range(parts)]
        return again
