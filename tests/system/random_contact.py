"""Seeded assemblies in contact that have an answer, solved with default settings.

Each family says why statics gives its models an answer. contact_check.py judges that answer from
the displacements alone. A seed counts as solved if the job ends with status 0 and passes.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import meshes
import numpy as np
import program
import random_nonlinear
import solids
from contact_check import ALLOWED, Interface, measure_faults
from mapped_blocks import body, circle, even, grid, level, mapped, rectangle, ring, rod, round_about
from nonlinear_models import ORDERS

SOLVED_SHARE = 0.97


@dataclass
class Assembly:
    """In mm-t-s, and in axes of its own. Each stage follows the one before it, and has the force on
    each loaded surface. The first stage tightens the bolts."""

    bodies: dict
    interfaces: list
    held: list
    stages: list
    title: str
    bolts: dict = field(default_factory=dict)  # a point on each; their axis is z
    pretension: float = 0


class Draw(random_nonlinear.Draw):
    def __init__(self, seed):
        self.random = np.random.default_rng([23, seed])
        self.element = self.pick(*["tet10"] * 7, "hex20", "hex20", "hex8", "tet4")
        self.size = self.scale(2, 50)
        self.friction = self.pick(0, 0.8, *(self.between(0.05, top) for top in (0.3, 0.3, 0.8)))
        self.contrast = self.pick(1, 3, self.scale(3, 100), self.scale(10, 1000), 1000)
        self.soft = 210e3 / self.contrast
        self.strain = self.scale(1e-4, 1e-3)
        self.stress = self.strain * self.soft  # nominal, on the faces in contact

    def cells(self, *choices):
        """Linear elements are half as long."""
        return self.pick(*choices) * (2 // ORDERS[self.element])

    def levels(self, low, high, *counts):
        return even(low, high, self.cells(*counts))

    def body(self, blocks, **surfaces):
        return body(self.element, blocks, self.pick(None, self.random, self.random), **surfaces)

    def direction(self):
        angle = self.between(0, 2 * np.pi)
        return np.array([np.cos(angle), np.sin(angle), 0])

    def turned(self, mesh):
        """About z, so that round meshes do not match."""
        return mesh.transformed(meshes.rotation((0, 0, 1), self.between(0, 90)))


def stack(draw):
    """Blocks on a base, pressed and sheared by at most 0.7 of what friction bears. The force's line
    passes through the middle half of every seat, so nothing tips."""
    count, has_gaps = draw.pick(1, 2, 2, 3), draw.chance(0.5)
    counts = {1: (5, 6, 7), 2: (4, 5, 6), 3: (4, 5)}[count]
    bodies, interfaces, low, least = {}, [], 0, np.inf
    halves = draw.size * np.array([1, draw.between(0.7, 1.3)])
    for i in range(count + 1):
        high = low + draw.size * draw.between(0.4, 1)
        sides = [draw.levels(-half, half, *counts) for half in halves]
        block = draw.body(
            [grid(*sides, draw.levels(low, high, 2))], bottom=level("z", low), top=level("z", high)
        )
        bodies[f"block{i}"] = draw.turned(block) if i and draw.chance(0.25) else block
        interfaces += [Interface((f"block{i - 1}.top", f"block{i}.bottom"))] * (i > 0)
        least = min(least, *halves)
        halves = halves * draw.pick(1, draw.between(0.6, 0.95), draw.between(0.7, 1.25))
        low = high + has_gaps * draw.pick(0, 1, 1) * draw.size * draw.scale(1e-4, 2e-2)
    press = np.array([0, 0, -4 * least**2 * draw.stress])
    slope = min(draw.between(0.2, 0.7) * draw.friction, 0.5 * least / high)
    shear = -press[2] * slope * draw.direction()
    forces = draw.pick([press + shear], [press, press + shear], [press + shear, press - shear])
    stages = [{f"block{count}.top": force} for force in (forces if slope else [press])]
    title = f"stack of {count}" + " with gaps" * has_gaps
    return Assembly(bodies, interfaces, ["block0.bottom"], stages, title)


def holed_plate(draw, bore, half, zs, tail, centres=(0,), around=(4, 5), **surfaces):
    """A square of this half width around each hole. A tail of signed length ends in "end"."""
    around, shares = draw.cells(*around), draw.levels(0, 1, 2) ** 1.4
    square = ring(circle(bore), rectangle(half, half), shares, around, zs)
    root = max(centres) + half if tail > 0 else min(centres) - half
    along = draw.levels(*sorted((root, root + tail)), 1)
    return draw.body(
        [square + (x, 0, 0) for x in centres] + [grid(along, even(-half, half, around), zs)],
        end=level("x", root + tail),
        **{f"bore{i}": round_about(bore, x) for i, x in enumerate(centres)},
        **surfaces,
    )


def pin(draw):
    """A pin that only its bores hold. It is pushed across its axis at both ends alike, or a link
    between two lugs pulls it along a line through its axis."""
    radius, has_link = draw.size, draw.chance(0.35)
    fit = draw.pick("clearance", "clearance", "clearance", "no clearance", "interference")
    gap = {"clearance": draw.scale(5e-4, 3e-2), "no clearance": 0, "interference": -draw.strain}
    gap, is_given = radius * gap[fit], draw.chance(0.2)
    bore = radius + gap * (not is_given)
    depth, half = radius * draw.between(0.6, 1.2), radius * draw.between(1.8, 2.5)
    lugs = {"lug": (0, -1)}
    if has_link:
        lugs = {"near": (-1.1 * depth, -1), "link": (0, 1), "far": (1.1 * depth, -1)}
    bodies = {}
    for name, (z, side) in lugs.items():
        zs = draw.levels(z - depth / 2, z + depth / 2, 1 if has_link else 2)
        bodies[name] = holed_plate(draw, bore, half, zs, side * half)
    reach = depth * (1.1 * has_link + draw.pick(0.5, draw.between(0.6, 1)))
    zs = draw.levels(-reach, reach, *((4, 5) if has_link else (3, 4)))
    shaft = draw.body(
        rod(radius, draw.cells(1), draw.cells(3, 4, 5), zs),
        side=round_about(radius),
        ends=lambda x, y, z: np.isclose(abs(z), reach),
    )
    bodies["pin"] = draw.turned(shaft)
    interfaces = [
        Interface((f"{name}.bore0", "pin.side"), (bore, radius), added_gap=gap * is_given)
        for name in lugs
    ]
    force = 2 * radius * depth * draw.stress
    if has_link:
        stages, held = [{"link.end": force * np.array([1, 0, 0])}], ["near.end", "far.end"]
    else:
        stages = [{"pin.ends": force * draw.direction()} for _ in range(draw.pick(1, 1, 2))]
        held = ["lug.end"]
    title = f"pin{' and link' * has_link}, {'given ' * is_given}{fit}"
    return Assembly(bodies, interfaces, held, stages, title)


def bolt(draw, radius, grip):
    """With head and nut in one piece, along z between the bounds of `grip`."""
    around, head, layer = draw.cells(3), 1.7 * radius, draw.cells(1)
    ends = [even(grip[0] - radius, grip[0], layer), even(grip[1], grip[1] + radius, layer)]
    zs = np.r_[ends[0][:-1], draw.levels(*grip, 3), ends[1][1:]]
    blocks = rod(radius, layer, around, zs)
    blocks += [ring(circle(radius), circle(head), even(0, 1, layer), around, z) for z in ends]

    def seat(height):
        return lambda x, y, z: np.isclose(z, height) & (np.hypot(x, y) > 0.999 * radius)

    def shank(x, y, z):
        return round_about(radius)(x, y, z) & (abs(z - np.mean(grip)) < 0.501 * np.ptp(grip))

    return draw.turned(draw.body(blocks, nut=seat(grip[0]), head=seat(grip[1]), shank=shank))


def bolted_plates(draw):
    """A lap joint that is tightened, locked and loaded in the plane of its bolts. It grips, or
    slips until the shanks bear, or is prised open until the bolts and the far edge bear."""
    radius, count = draw.size, draw.pick(1, 1, 1, 2)
    bore, half = radius * (1 + draw.scale(0.005, 0.08)), radius * draw.between(2.4, 3)
    grip = radius * np.array([-draw.between(1, 1.8), draw.between(1, 1.8)])
    centres, bodies = 2 * half * np.arange(count), {}
    for name, (low, high), tail in (("lower", (grip[0], 0), -half), ("upper", (0, grip[1]), half)):
        zs = draw.levels(low, high, *((1, 2) if count == 1 else (1,)))
        faces = {"bottom": level("z", low), "top": level("z", high)}
        around = (4, 5) if count == 1 else (3, 4)
        bodies[name] = holed_plate(draw, bore, half, zs, tail, centres, around, **faces)
    interfaces, bolts = [Interface(("lower.top", "upper.bottom"))], {}
    for i, x in enumerate(centres):
        name = f"bolt{i}"
        bodies[name] = bolt(draw, radius, grip).transformed(shift=(x, 0, 0))
        bolts[name] = (x, 0, np.mean(grip) + 0.04 * np.ptp(grip))
        interfaces += [
            Interface(("lower.bottom", f"{name}.nut")),
            Interface(("upper.top", f"{name}.head")),
            Interface((f"lower.bore{i}", f"{name}.shank"), (bore, radius), x),
            Interface((f"upper.bore{i}", f"{name}.shank"), (bore, radius), x),
        ]
    pretension = np.pi * radius**2 * draw.stress
    grips = count * draw.friction * pretension
    does = draw.pick("slips", "opens", "grips" if grips else "opens")
    force = {
        "grips": (draw.between(0.3, 0.7) * grips, 0, 0),
        "slips": (draw.between(2.1, 2.5) * grips + 0.2 * pretension, 0, 0),
        "opens": (0, 0, draw.between(0.3, 0.6) * pretension),
    }[does]
    stages = [{}, {"upper.end": np.array(force)}]
    title = f"lap with {count} bolt{'s' * (count > 1)} that {does}"
    return Assembly(bodies, interfaces, ["lower.end"], stages, title, bolts, pretension)


def prism(draw, left, right, zs, half_width, counts):
    """Between the lines x = left(z) and x = right(z)."""
    across, along = draw.levels(0, 1, *counts), draw.levels(-half_width, half_width, 3, 4, 5)
    block = grid(across, along, zs)
    return draw.body(
        [mapped(block, lambda s, y, z: (left(z) * (1 - s) + right(z) * s, y, z))],
        left=lambda x, y, z: np.isclose(x, left(z)),
        right=lambda x, y, z: np.isclose(x, right(z)),
        top=level("z", zs[-1]),
    )


def wedge(draw):
    """A wedge that is driven between two held jaws, and may then be relieved of most of its load.
    Its flanks bear any force that lies between their normals."""
    size, slope = draw.size, np.tan(np.radians(draw.between(4, 30)))
    half_width, lift = size * draw.between(0.6, 1), draw.pick(0, size * draw.scale(1e-3, 3e-2))
    flank, back = np.poly1d([slope, 0.4 * size]), np.poly1d([(1.2 + 2 * slope) * size])
    bodies = {
        name: prism(draw, *lines, draw.levels(0, 2 * size, 4, 5, 6), half_width, (2,))
        for name, lines in (("west", (-back, -flank)), ("east", (flank, back)))
    }
    low, high = size * draw.between(0.1, 0.5), size * draw.between(1.5, 2.3)
    zs, width = draw.levels(low, high, 4, 5), half_width * draw.pick(1, draw.between(0.6, 1.2))
    bodies["wedge"] = prism(draw, -flank, flank, zs, width, (3, 4)).transformed(shift=(0, 0, lift))
    interfaces = [Interface(("west.right", "wedge.left")), Interface(("east.left", "wedge.right"))]
    drive = 4 * width * (high - low) * draw.stress * (slope + draw.friction)
    force = drive * np.array([draw.pick(0, draw.between(0, 0.15)), 0, -1])
    stages = [{"wedge.top": share * force} for share in draw.pick([1], [1], [1, 0.2])]
    title = "wedge" + " with a gap" * bool(lift)
    return Assembly(bodies, interfaces, ["west.left", "east.right"], stages, title)


FAMILIES = (pin, stack, bolted_plates, wedge)


class Job:
    """An assembly with its materials, its place in space and its units."""

    def __init__(self, seed):
        draw = Draw(seed)
        self.name, self.element, self.friction = f"seed{seed}", draw.element, draw.friction
        self.assembly = assembly = FAMILIES[seed % len(FAMILIES)](draw)
        self.mesh = solids.join(**assembly.bodies)
        youngs = [draw.soft, 210e3] + [draw.pick(draw.soft, 210e3) for _ in assembly.bodies]
        youngs = draw.random.permutation(youngs[: len(assembly.bodies)])
        self.materials = [
            {"on": name, "young": young, "poisson": draw.between(0.2, 0.4)}
            for name, young in zip(assembly.bodies, youngs)
        ]
        degrees = draw.pick(0, 1, 1, 1) * draw.between(0, 360)
        self.rotation = meshes.rotation(draw.random.normal(size=3), degrees)
        self.shift = draw.pick(0, 20) * draw.size * draw.random.normal(size=3)
        self.unit = draw.pick(1, 1000)  # of length, in mm
        self.contacts = self.contact_entries(draw)
        self.title = (
            f"{assembly.title}, {self.element}, friction {self.friction:.2f},"
            f" contrast {draw.contrast:.0f}, {'mm' if self.unit == 1 else 'm'},"
            f" {self.mesh.points.size} unknowns"
        )

    def contact_entries(self, draw):
        """By faces or by bodies, in either order, or as every pair in the assembly."""
        interfaces, law = self.assembly.interfaces, {"friction": self.friction}
        if added := interfaces[0].added_gap:
            law["interference"] = -added
        naming = draw.pick("faces", "bodies", "all")
        if naming == "all":
            return [{"on": tuple(self.assembly.bodies), **law}]
        pairs = dict.fromkeys(
            each.sides if naming == "faces" else each.bodies for each in interfaces
        )
        return [
            {"name": f"joint{i}", "between": pair[:: draw.pick(1, -1)], **law}
            for i, pair in enumerate(pairs)
        ]

    def write(self, folder):
        assembly, turn = self.assembly, self.rotation
        stages = [
            {"loads": [{"on": on, "force": turn @ force} for on, force in stage.items()]}
            for stage in assembly.stages
        ]
        stages[0]["loads"] += [
            {"bolt": b, "pretension": assembly.pretension} for b in assembly.bolts
        ]
        keys = {"order": ORDERS[self.element], "contacts": self.contacts}
        if assembly.bolts:
            keys["bolts"] = [
                {"name": name, "on": name, "at": turn @ at + self.shift, "axis": turn[:, 2]}
                for name, at in assembly.bolts.items()
            ]
        supports = [{"on": on} for on in assembly.held]
        mesh = self.mesh.transformed(turn, self.shift)
        model = random_nonlinear.Model(mesh, 0, self.materials, supports, stages, keys, self.title)
        return model.write(folder, self.name, metres=self.unit != 1)


@dataclass
class Outcome:
    title: str
    seconds: float = 0
    increments: int = 0
    iterations: int = 0
    measures: dict = field(default_factory=dict)  # the worst of each kind over the stages
    failure: str = ""

    def faults(self):
        passed = [f"{k} {v:.2g}" for k, v in self.measures.items() if not v <= ALLOWED[k]]
        return [self.failure] if self.failure else passed


def outcome_of(seed, arguments, folder):
    program.FESOLVE, job = arguments.program.resolve(), Job(seed)
    outcome, run = Outcome(job.title), program.Run(0, "", "", folder, job.name)
    if not arguments.check_only:
        case = job.write(folder)
        if arguments.write_only:
            return outcome
        start = time.monotonic()
        try:
            run = program.Program(folder).run(case, name=job.name, status=None)
        except program.subprocess.TimeoutExpired:
            run = replace(run, status=-1, stderr="out of time")
        outcome.seconds = time.monotonic() - start
    results = run.report.get("results", []) if run.path(".json").exists() else []
    outcome.increments = sum(result.get("increments", 1) for result in results)
    outcome.iterations = sum(result.get("newton_iterations", 0) for result in results)
    if run.status or sum(each.get("complete", True) for each in results) < len(job.assembly.stages):
        status = "unfinished" if arguments.check_only else f"status {run.status}"
        return replace(outcome, failure=f"{status} {run.stderr.strip()[-300:]!r}")
    return replace(outcome, measures=measure_faults(job, run))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=program.FESOLVE)
    parser.add_argument("--seeds", nargs="+", default=["0-99"], help="such as 7 20-29")
    parser.add_argument("--folder", type=Path, help="keep the models and results there")
    parser.add_argument("--jobs", type=int, default=1, help="so many seeds at a time")
    parser.add_argument("--measures", action="store_true", help="print what each check measures")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--write-only", action="store_true", help="write the models to the folder")
    only.add_argument("--check-only", action="store_true", help="check the results in the folder")
    arguments = parser.parse_args()
    if (arguments.write_only or arguments.check_only) and not arguments.folder:
        parser.error("--write-only and --check-only need --folder")
    ranges = [[int(end) for end in word.split("-")] for word in arguments.seeds]
    seeds = [seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)]
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(arguments.jobs) as pool:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        work = partial(outcome_of, arguments=arguments, folder=folder)
        for seed, each in zip(seeds, pool.map(work, seeds)):
            outcomes.append(each)
            words = (
                f"{each.seconds:.1f} s, {each.increments} increments, {each.iterations} iterations"
            )
            words += "; FAILS: " + ", ".join(each.faults()) if each.faults() else "; passes"
            if arguments.measures:
                words += "".join(f"; {name} {value:.1e}" for name, value in each.measures.items())
            words = "written" if arguments.write_only else words
            print(f"seed {seed} ({each.title}): {words}", flush=True)
    if arguments.write_only:
        return 0
    solved = sum(not each.faults() for each in outcomes)
    wrong = sum(bool(each.faults()) and not each.failure for each in outcomes)
    print(
        f"{solved} of {len(outcomes)} solved,",
        f"in {sum(each.seconds for each in outcomes):.0f} s with",
        f"{sum(each.increments for each in outcomes)} increments and",
        f"{sum(each.iterations for each in outcomes)} iterations; {wrong} answers fail the checks",
    )
    return int(wrong > 0 or solved < SOLVED_SHARE * len(outcomes))


if __name__ == "__main__":
    raise SystemExit(main())
