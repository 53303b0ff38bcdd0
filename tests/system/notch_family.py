"""Measures how close fesolve comes to the true peaks of a family of notched parts, at what cost."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from cad_parts import write_parts
from notched_parts import Drilled, case, family, lies_at
from program import FESOLVE

ACCURACY, SIZE_STEP, COST_AIM = 0.02, 1.3, 0.2


def prepare(folder, parts):
    """Writes the STEP files, cases and references that the folder lacks, the slow ones last."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "references.json"
    references = json.loads(path.read_text()) if path.exists() else {}
    missing = [name for name in parts if name not in references]
    for name in sorted(missing, key=lambda name: isinstance(parts[name], Drilled)):
        part = parts[name]
        with tempfile.TemporaryDirectory() as scratch:
            write_parts(Path(scratch), {folder / f"{name}.step": part.solid})
            references[name] = {**part.reference(Path(scratch)), "where": part.where}
        (folder / f"{name}.cfg").write_text(case(name, part))
        path.write_text(json.dumps(references, indent=1, sort_keys=True))
    return references


@dataclass
class Job:
    peak: float | None
    where: dict
    report: dict  # empty if the run failed
    seconds: float
    message: str

    @property
    def spots(self):
        return self.report["results"][0]["hot_spots"] if self.report else []

    @property
    def spot(self):
        """The highest regular one."""
        return next((spot for spot in self.spots if not spot["singular"]), None)

    @property
    def miss(self):
        return self.spot["von_mises"] / self.peak - 1 if self.spot else np.inf

    @property
    def is_covered(self):
        return bool(self.spot) and abs(self.peak / self.spot["von_mises"] - 1) <= self.spot["error"]

    @property
    def calls(self):
        """What the hot spots at the notch are called."""
        at_notch = (spot for spot in self.spots if lies_at(self.where, spot["position"]))
        return {"singular" if spot["singular"] else "regular" for spot in at_notch}

    @property
    def cost(self):
        return np.array([self.report["dofs"], self.seconds])

    def line(self):
        if not self.report:
            return f"failed: {self.message}"
        peak = f"{self.peak:.1f}" if self.peak else "sharp"
        ours = f"{self.spot['von_mises']:.1f}" if self.spot else "-"
        miss = f"{self.miss:+.1%}" if self.spot and self.peak else "-"
        bar = f"{self.spot['error']:.1%}" if self.spot else "-"
        notes = sorted({doubt["kind"] for doubt in self.report.get("doubts", [])})
        if self.peak and self.spot and not lies_at(self.where, self.spot["position"]):
            notes.append("(the highest regular peak is not at the notch)")
        return (
            f"{peak:>9} {ours:>7} {miss:>7} {bar:>6} {len(self.report.get('refinements', [])):6}"
            f" {self.report['dofs']:8} {self.seconds:7.1f} {'+'.join(sorted(self.calls)) or '-':8}"
            f" {' '.join(notes)}"
        )


def solve(options, name, reference, *settings):
    """With an empty mesh cache, so that the time includes meshing."""
    command = [options.program, options.folder / f"{name}.cfg", "--format", "none"]
    command += [word for setting in (*options.set, *settings) for word in ("--set", setting)]
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "XDG_CACHE_HOME": scratch}
        start = time.perf_counter()
        run = subprocess.run(
            [*command, "-o", scratch], env=environment, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        path = Path(scratch) / f"{name}.json"
        report = json.loads(path.read_text()) if path.exists() else {}
    report = report if report.get("results") else {}
    return Job(reference["peak"], reference["where"], report, seconds, run.stderr.strip())


def uniform_cost(options, name, reference, size, allowed_miss, enough):
    """Unknowns and seconds at the first of two successive sizes that are close enough.

    Also says whether a cap ended the search, so that the cost is only a lower bound. So does
    a cost that is `enough` to show the aim met.
    """
    close, cost = None, np.full(2, np.nan)
    while True:
        job = solve(options, name, reference, f"mesh_size={size:.4g}")
        print(f"{f'  mesh_size {size:.4g}':32} {job.line()}", flush=True)
        if close and abs(job.miss) <= allowed_miss:
            return close.cost, False
        if not job.report:
            return cost, True
        close, cost = job if abs(job.miss) <= allowed_miss else None, job.cost
        if (cost >= (options.max_unknowns, options.max_seconds)).any() or (cost >= enough).all():
            return cost, True
        size /= SIZE_STEP


def print_summary(jobs, accuracy):
    rounded, sharp = [job for job in jobs if job.peak], [job for job in jobs if not job.peak]
    misses = np.array([abs(job.miss) for job in rounded])
    for label, flags, aim in (
        ("Failed runs", [not job.report for job in jobs], "none"),
        (f"Within {accuracy:.1%}", misses <= accuracy, "95%"),
        (f"Off by over {2 * accuracy:.1%}", misses > 2 * accuracy, "none"),
        ("Covered by the bar", [job.is_covered for job in rounded], "90%"),
        ("Rounded notches called singular", ["singular" in job.calls for job in rounded], "none"),
        ("Sharp corners called regular", ["regular" in job.calls for job in sharp], "none"),
        ("Sharp corners with no hot spot", [not job.calls for job in sharp], "none"),
    ):
        if len(flags):
            print(f"{label}: {sum(flags)} of {len(flags)}, {np.mean(flags):.0%} (aim: {aim})")
    if rounded:
        print(f"Miss: median {np.median(misses):.1%}, worst {misses.max():.1%}")


def ratio_text(ratios, is_bound):
    sign = "at most " if is_bound else ""
    return f"{sign}{ratios[0]:.3f} of the unknowns, {sign}{ratios[1]:.3f} of the time"


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--folder", type=lambda text: Path(text).resolve(), required=True, help="keeps the parts")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=48, help="of rounded parts; the sharp ones are added")
    add("--only", default="", metavar="PATTERN", help="part of a name, with * and ?")
    add("--program", default=FESOLVE, help="the one to measure; $FESOLVE solves the references")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="passed on")
    add("--prepare", action="store_true", help="only fill the folder")
    add("--uniform", action="store_true", help="compare the cost with lowering mesh_size")
    add("--least-miss", type=float, default=0.003, help="--uniform need not get closer than this")
    add("--max-unknowns", type=int, default=900_000, help="--uniform stops after a larger run")
    add("--max-seconds", type=float, default=60, help="--uniform stops after a longer run")
    return parser.parse_args()


def main():
    options = read_options()
    parts = family(options.seed, options.count)
    parts = {name: part for name, part in parts.items() if fnmatch(name, f"*{options.only}*")}
    references = prepare(options.folder, parts)
    if options.prepare:
        return
    print(f"{'name':32} reference    ours    miss    bar passes unknowns seconds notch    doubts")
    jobs, ratios, bounds = [], [], 0
    for name, part in parts.items():
        job = solve(options, name, references[name])
        jobs.append(job)
        print(f"{name:32} {job.line()}", flush=True)
        if options.uniform and job.peak and job.spot:
            allowed_miss = max(abs(job.miss), options.least_miss)
            cost, is_bound = uniform_cost(
                options, name, references[name], part.outer, allowed_miss, job.cost / COST_AIM
            )
            ratios.append(job.cost / cost)
            bounds += is_bound
            print(f"  {ratio_text(ratios[-1], is_bound)}")
    settings = dict(setting.split("=", 1) for setting in options.set)
    print_summary(jobs, float(settings.get("accuracy", ACCURACY)))
    if ratios:
        medians = ratio_text(np.nanmedian(ratios, axis=0), bounds)
        print(f"Median: {medians} (aim: {COST_AIM}); {bounds} of {len(ratios)} are bounds")


if __name__ == "__main__":
    main()
