"""Measures how close fesolve comes to the true peaks of a family of notched parts, at what cost."""

import argparse
import itertools
import json
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from cad_parts import write_parts
from notched_parts import Drilled, case, family, lies_at
from program import FESOLVE

ACCURACY, SIZE_STEP, CONFIRMING_GROWTH, COST_AIM = 0.02, 1.3, 1.5, 0.2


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


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def solve(options, name, reference, *settings):
    """On one thread, and with an empty mesh cache, so that the time includes meshing."""
    command = [options.program, options.folder / f"{name}.cfg", "--format", "none"]
    command += [word for setting in (*options.set, *settings) for word in ("--set", setting)]
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "XDG_CACHE_HOME": scratch, "OMP_NUM_THREADS": "1"}
        start = processor_seconds()
        run = subprocess.run(
            [*command, "-o", scratch], env=environment, capture_output=True, text=True
        )
        seconds = processor_seconds() - start
        path = Path(scratch) / f"{name}.json"
        report = json.loads(path.read_text()) if path.exists() else {}
    report = report if report.get("results") else {}
    return Job(reference["peak"], reference["where"], report, seconds, run.stderr.strip())


def ladder(options, name, reference, first_size):
    """The runs with ever lower `mesh_size`, until one fails. The folder keeps them."""
    path = options.folder / f"{name}.ladder.json"
    rungs = json.loads(path.read_text()) if path.exists() else []
    for step in itertools.count():
        if step == len(rungs):
            size = float(f"{first_size / SIZE_STEP**step:.4g}")
            job = solve(options, name, reference, f"mesh_size={size}")
            print(f"{f'  mesh_size {size}':32} {job.line()}", flush=True)
            if not job.report:
                return
            rungs.append({"size": size, "cost": job.cost.tolist(), "miss": job.miss})
            path.write_text(json.dumps(rungs))
        yield rungs[step]


def uniform_cost(options, rungs, allowed_miss, growth, enough):
    """Unknowns and seconds of the first rung that is close enough, and stays so while its
    unknowns grow by the factor `growth`.

    Also says whether the search ended sooner, so that the cost is only a lower bound: at a cap,
    or at a cost that is `enough` to show the aim met.
    """
    close, cost = None, np.full(2, np.nan)
    for rung in rungs:
        cost = np.array(rung["cost"])
        if abs(rung["miss"]) > allowed_miss:
            close = None
        elif close is None:
            close = cost
        if close is not None and cost[0] >= growth * close[0]:
            return close, False
        if (cost >= (options.max_unknowns, options.max_seconds)).any() or (cost >= enough).all():
            break
    return cost if close is None else close, True


def compare_costs(options, name, reference, first_size, job, accuracy):
    """For each rule: the job's cost over that of lowering `mesh_size`, and whether that is a bound.

    A coarse mesh may be right by luck, which the next finer one gives away.
    """
    ratios, same = {}, max(abs(job.miss), options.least_miss)
    for goal, allowed_miss in (("The same error", same), ("The accuracy", accuracy)):
        for proof, growth in (("confirmed", CONFIRMING_GROWTH), ("even by luck", 1)):
            rungs = ladder(options, name, reference, first_size)
            cost, is_bound = uniform_cost(options, rungs, allowed_miss, growth, job.cost / COST_AIM)
            ratios[f"{goal}, {proof}"] = (*job.cost / cost, is_bound)
    return ratios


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
    add("--max-unknowns", type=int, default=480_000, help="--uniform stops after a larger run")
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
    settings = dict(setting.split("=", 1) for setting in options.set)
    accuracy = float(settings.get("accuracy", ACCURACY))
    jobs, comparisons = [], []
    for name, part in parts.items():
        job = solve(options, name, references[name])
        jobs.append(job)
        print(f"{name:32} {job.line()}", flush=True)
        if options.uniform and job.peak and job.spot:
            ratios = compare_costs(options, name, references[name], part.outer, job, accuracy)
            comparisons.append(ratios)
            for rule, (*ratio, is_bound) in ratios.items():
                print(f"  {rule}: {ratio_text(ratio, is_bound)}")
    print_summary(jobs, accuracy)
    for rule in comparisons[0] if comparisons else ():
        rows = np.array([ratios[rule] for ratios in comparisons])
        bounds = int(rows[:, 2].sum())
        medians = ratio_text(np.nanmedian(rows, axis=0), bounds)
        print(f"{rule}: median {medians} (aim: {COST_AIM}); {bounds} of {len(rows)} are bounds")


if __name__ == "__main__":
    main()
