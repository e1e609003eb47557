"""The files and command lines that the benchmarks share."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.measure import Job, median_seconds, peak_mebibytes

BENCH = Path(__file__).resolve().parent
PROJECT = BENCH.parent
RNGEN = Path(sys.executable).with_name("rngen")
HELM = shutil.which("helm", path=PROJECT / ".tools/bin") or "helm"
Table = Iterator[list[str]]
"""A heading, and then the rows."""


def write(name: str, text: str) -> str:
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def rngen(*arguments: str | Path, exit_code: int = 0, before: tuple[str, ...] = ()) -> Job:
    return Job([[RNGEN, *arguments]], exit_code, before)


def helm(*values: str) -> Job:
    return Job([[HELM, "template", "fleet", BENCH / "chart", "-f", name] for name in values])


def growth_row(label: str, jobs: Sequence[Job], runs: int) -> list[str]:
    """Return the time of a command at each size, and how its time and memory grow from the last but one to the last."""
    times = median_seconds(jobs, max(1, runs // 2))
    growth = times[-1] / times[-2], peak_mebibytes(jobs[-1]) / peak_mebibytes(jobs[-2])
    return [label, *(f"{seconds:.2f} s" for seconds in times), *(f"{factor:.1f}" for factor in growth)]
