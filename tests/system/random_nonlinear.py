"""Seeded nonlinear models that have a stable answer, and a check of the default increments.

Each model is solved with default settings in millimetres and in metres, and both answers are
compared with that of ten times as many increments. Each family says why its models are stable.
"""

import argparse
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import program
from nonlinear_models import ORDERS, case_text, element_box, in_sequence, unmerged

ALLOWED = 0.01
SOLVED_SHARE = 0.98
MOST_INCREMENTS = 10000  # that a case may ask for
SMALL_RESIDUE = 0.2  # of the peak so far; a value below that is judged by the peak
EXPANSION = 12e-6
STRESSES = ("young", "pressure", "c10", "c01", "c20", "c30", "mu")
# What a key's numbers are multiplied by, from mm-t-s to m-kg-s.
TO_METRES = {
    **dict.fromkeys(STRESSES, 1e6),
    **dict.fromkeys(("at", "move", "moment", "gravity", "rotational_stiffness"), 1e-3),
    **dict.fromkeys(("d1", "d2", "d3"), 1e-6),
    "plastic": np.array([1e6, 1]),
    "density": 1e12,
    "interference": 1e-3,
    "stiffness": 1e3,
}


def in_metres(value, key=None):
    if key in TO_METRES:
        return np.array(value, float) * TO_METRES[key]
    if isinstance(value, dict):
        return {name: in_metres(each, name) for name, each in value.items()}
    return [in_metres(each) for each in value] if isinstance(value, list) else value


@dataclass
class Model:
    """In mm-t-s. Each stage holds a load case's keys, and follows the stage before it."""

    mesh: object
    section: float  # the area that carries the load
    materials: list
    supports: list
    stages: list
    keys: dict = field(default_factory=dict)
    title: str = ""

    def write(self, folder, name, metres=False, increments=None):
        cases = in_sequence(self.stages)
        for case, count in zip(cases, increments or []):
            case["increments"] = count
        keys = {"materials": self.materials, "supports": self.supports, **self.keys}
        keys["load_cases"] = cases
        self.mesh.transformed(np.eye(3) * (1e-3 if metres else 1)).write(folder / f"{name}.msh")
        head = {"mesh": f"{name}.msh", "units": "m-kg-s" if metres else "mm-t-s"}
        text = case_text(**head | (in_metres(keys) if metres else keys))
        (folder / f"{name}.cfg").write_text(f"# {self.title}\n{text}")
        return f"{name}.cfg"


class Draw:
    """The random choices that the families share."""

    def __init__(self, seed):
        self.random = np.random.default_rng([19, seed])
        self.element = self.pick("tet10", "hex8", "hex20", "wedge15")
        self.distortion = self.pick(0, 0.1, 0.2)
        self.size = self.scale(1, 100)
        self.young = self.pick(70e3, 110e3, 210e3)
        self.yield_stress = self.young * self.scale(1e-3, 4e-3)
        self.shear = self.scale(0.3, 5)  # of rubber

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def between(self, low, high):
        return float(self.random.uniform(low, high))

    def scale(self, low, high):
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def chance(self, share):
        return self.between(0, 1) < share

    def box(self, size, cells, **keywords):
        """Linear elements are half as long, and flat ones less distorted, or they would lock."""
        cells = np.array(cells) * (2 if self.element == "hex8" else 1)
        edges, seed = np.array(size) / cells, int(self.random.integers(1 << 30))
        distortion = self.distortion * min(1, 1.5 * edges.min() / edges.max())
        return element_box(self.element, size, cells, distortion=distortion, seed=seed, **keywords)

    def elastic(self):
        poisson, density = self.between(0.2, 0.36), self.young * 3.8e-14
        return {"young": self.young, "poisson": poisson, "density": density, "expansion": EXPANSION}

    def metal(self):
        """Its slope stays above three times the yield stress, so it neither necks nor flows."""
        strains = np.array(self.pick([0, 1], [0, 0.02, 1], [0, 0.002, 0.01, 0.05, 1]))
        knee = self.between(0.1, 0.5) * -np.expm1(-strains / self.scale(0.003, 0.03))
        stresses = self.yield_stress * (1 + knee + self.scale(3, 20) * strains)
        hardening = self.pick("isotropic", "kinematic")
        return self.elastic() | {"plastic": np.c_[stresses, strains], "hardening": hardening}

    def rubber(self):
        mu, d1 = self.shear, 2 / (self.shear * self.scale(20, 2000))
        share = self.between(0.05, 0.3)
        return self.pick(
            {"neo_hooke": {"c10": mu / 2, "d1": d1}},
            {"mooney_rivlin": {"c10": mu / 2 * (1 - share), "c01": mu / 2 * share, "d1": d1}},
            {"yeoh": {"c10": mu / 2, "c20": -mu * share / 10, "c30": mu * share / 30, "d1": d1}},
            {
                "ogden": {
                    "mu": mu * np.array([0.95 - share, share, 0.05]),
                    "alpha": (self.between(1.3, 2), self.between(3, 5), -2),
                    "d1": d1,
                }
            },
        )

    def cycle(self):
        """The stages' shares of the peak load."""
        back = -self.between(0.6, 1)
        return self.pick([1], [1, 0], [1, 0], [1, back], [1, back, 0], [1, back, 1])

    def end(self, face, *kinds):
        """What takes a face's loads, and the case's keys for that."""
        kind = self.pick(*(kinds or (None, "rigid", "distributing")))
        couplings = [{"name": "end", "on": face, "kind": kind}]
        return ("end", {"couplings": couplings}) if kind else (face, {})


def loaded(shares, loads_at):
    return [{"loads": loads_at(share)} if share else {} for share in shares]


def strip(draw, slenderness):
    """Along x and thinnest in z, so that it cannot tip sideways. It may be two tied pieces."""
    depth = draw.size
    length, width = depth * slenderness, depth * draw.between(1.5, 4)
    if draw.chance(0.25):
        mesh = unmerged(
            a=draw.box((0.4 * length, width, depth), (4, 2, 1)),
            b=draw.box((0.6 * length, width, depth), (5, 1, 1), origin=(0.4 * length, 0, 0)),
        )
        return (
            mesh,
            length,
            width,
            "a.xmin",
            "b.xmax",
            {"ties": [{"between": ("a.xmax", "b.xmin")}]},
        )
    return draw.box((length, width, depth), (10, 1, 1)), length, width, "xmin", "xmax", {}


def cantilever(draw):
    """An elastic strip that bends far about its weak axis."""
    mesh, length, width, root, tip, ties = strip(draw, draw.scale(12, 80))
    material, rigidity = draw.elastic(), draw.young * width * draw.size**3 / 12
    end, coupling = draw.end(tip)
    force = draw.scale(0.5, 8) * rigidity / length**2
    weight = material["density"] * length * width * draw.size
    load = draw.pick(
        {"on": end, "force": force * np.array([draw.between(0, 0.5), draw.between(0, 0.2), -1])},
        {"on": end, "moment": (0, draw.between(0.4, 1.5) * rigidity / length, 0)},
        {"gravity": (0, 0, -2 * force / weight)},
    )
    spring = {"on": end, "kind": "spring", "stiffness": draw.scale(0.3, 3) * rigidity / length**3}
    supports = [{"on": root}] + [spring] * draw.chance(0.3)
    return Model(
        mesh, width * draw.size, [material], supports, [{"loads": [load]}], ties | coupling
    )


def column(draw):
    """A strip that is pushed sideways, and pressed by less than Euler's load."""
    mesh, length, width, root, tip, ties = strip(draw, draw.scale(15, 50))
    euler = np.pi**2 * draw.young * width * draw.size**3 / 12 / (2 * length) ** 2
    end, coupling = draw.end(tip)
    force = euler * np.array([-draw.between(0.4, 0.9), 0, draw.scale(0.005, 0.2)])
    stages = [{"loads": [{"on": end, "force": force}]}]
    return Model(mesh, width * draw.size, [draw.elastic()], [{"on": root}], stages, ties | coupling)


def lever(draw):
    """A strip on a hinge with a spring, which a force turns towards its own direction."""
    mesh, length, width, root, tip, ties = strip(draw, draw.scale(8, 25))
    stiffness = draw.scale(0.03, 1) * draw.young * width * draw.size**3 / 12 / length
    hinge = {"name": "hinge", "on": root, "kind": draw.pick("rigid", "distributing")}
    supports = [
        {"name": "pin", "on": "hinge", "fix": "xyz", "fix_rotation": "xz"},
        {"name": "coil", "on": "hinge", "kind": "spring", "rotational_stiffness": stiffness},
    ]
    force = draw.between(0.4, 2.5) * stiffness / length
    stages = loaded(draw.pick([1], [1, -0.5]), lambda s: [{"on": tip, "force": (0, 0, s * force)}])
    keys = ties | {"couplings": [hinge]}
    return Model(mesh, width * draw.size, [draw.elastic()], supports, stages, keys)


def bent_bar(draw):
    """A cantilever that hardens, loaded about as far as its plastic moment."""
    depth = draw.size
    length, width = depth * draw.between(4, 12), depth * draw.between(1, 2)
    mesh = draw.box((length, width, depth), (6, 1, 2)).mapped(
        lambda x, y, z: (x * (1 + x / length) / 2, y, z)
    )
    moment = draw.between(0.95, 1.3) * draw.yield_stress * width * depth**2 / 4
    end, keys = draw.end("xmax")
    key, peak = draw.pick(("force", (0, 0, 1.1 / length)), ("moment", (0, 0.85, 0)))
    stages = loaded(draw.cycle(), lambda s: [{"on": end, key: s * moment * np.array(peak)}])
    keys |= {"large_displacement": draw.pick("auto", "auto", False)}
    return Model(mesh, width * depth, [draw.metal()], [{"on": "xmin"}], stages, keys)


def wrung_bar(draw):
    """A stocky bar that hardens, whose end is pulled and turned along a path with corners."""
    side = draw.size
    length = side * draw.between(1.2, 2)
    mesh = draw.box((length, side, side * draw.between(1, 1.5)), (3, 2, 2))
    strain = draw.scale(3, 15) * draw.yield_stress / draw.young
    path = draw.pick([(1, 1)], [(1, 0), (1, 1)], [(0, 1), (1, 1), (0, 0)], [(1, 0.3), (-0.5, -1)])
    stages = [
        {"on": "end", "move": (a * strain * length, 0, 0), "turn": (3 * b * strain, 0, 0)}
        for a, b in path
    ]
    supports = [{"on": "xmin"}, {"on": "end"}]
    stages = [{"supports": [support]} for support in stages]
    keys = draw.end("xmax", "rigid", "rigid", "distributing")[1]
    return Model(mesh, side**2, [draw.metal()], supports, stages, keys)


def plate(draw):
    """A clamped plate under pressure, which stretches as it bends and so stiffens."""
    depth, yields, is_quarter = draw.size / 5, draw.chance(0.5), draw.chance(0.5)
    half = depth * (draw.between(10, 20) if yields else draw.scale(15, 80))
    size = half * np.array([1, draw.between(1, 1.5)]) * (1 if is_quarter else 2)
    mesh = draw.box((*size, depth), (4, 4, 1) if is_quarter else (6, 6, 1))
    supports = [{"name": "rim", "on": ("xmax", "ymax") + ("xmin", "ymin") * (not is_quarter)}]
    supports += [{"on": cut, "kind": "symmetry"} for cut in ("xmin", "ymin") * is_quarter]
    if yields:
        pressure = draw.between(2.5, 4.5) * draw.yield_stress * (depth / half) ** 2
    else:
        sag = draw.between(0.5, 3)  # in depths, roughly
        pressure = draw.young * (depth / half) ** 4 * (4 * sag + 2 * sag**3)
    shares = draw.pick([1], [1, 0]) if yields else [1]
    stages = loaded(shares, lambda s: [{"on": "zmax", "pressure": s * pressure}])
    return Model(mesh, half * depth, [draw.metal() if yields else draw.elastic()], supports, stages)


def quarter_tube(draw, ratio, length):
    """Along z, with the bore "xmin"."""
    mesh = draw.box((ratio - 1, np.pi / 2, length), (2, 4, 2), origin=(1, 0, 0))
    mesh = mesh.mapped(lambda r, angle, z: (r * np.cos(angle), r * np.sin(angle), z))
    cuts = [{"on": cut, "kind": "symmetry"} for cut in ("ymin", "ymax")]
    return mesh.transformed(draw.size * np.eye(3)), (ratio - 1) * length * draw.size**2, cuts


def tube(draw):
    """A thick tube under inner pressure. Without hardening that stays below its limit."""
    ratio, hardens = draw.between(1.5, 2.5), draw.chance(0.6)
    mesh, section, supports = quarter_tube(draw, ratio, draw.between(0.5, 2))
    supports += [{"on": end, "fix": "z"} for end in ("zmin", "zmax")]
    limit = 2 / np.sqrt(3) * draw.yield_stress * np.log(ratio)
    pressure = limit * (draw.between(0.9, 1.1) if hardens else draw.between(0.8, 0.92))
    material = draw.metal() if hardens else draw.elastic() | {"plastic": [(draw.yield_stress, 0)]}
    heat = draw.pick(0, draw.between(0.2, 0.6)) * draw.yield_stress / (draw.young * EXPANSION)
    stages = loaded(
        draw.pick([1], [1, 0], [1, 0, 1]),
        lambda s: [{"on": "xmin", "pressure": s * pressure}]
        + [{"temperature_change": s * heat}] * (heat > 0),
    )
    return Model(mesh, section, [material], supports, stages)


def notched_block(draw):
    """A stocky block that hardens, with a groove across it, pulled and pushed."""
    side, cut = draw.size, draw.between(0.15, 0.4)

    def grooved(s, y, z):
        x = s * (0.4 + 0.6 * s**2)
        return side * x, side * y, side * z * (1 - cut * np.exp(-((x / 0.25) ** 2)))

    mesh = draw.box((2, 1, 1), (6, 1, 2), origin=(-1, 0, 0)).mapped(grooved)
    section, supports, keys = side**2 * (1 - cut), [{"on": "xmin"}], {}
    if draw.chance(0.5):
        move = draw.scale(1.5, 6) * 2 * side * draw.yield_stress / draw.young
        stages = [{"supports": [{"on": "xmax", "move": (s * move, 0, 0)}]} for s in draw.cycle()]
        supports += [{"on": "xmax"}]
    else:
        force = draw.between(0.8, 1.1) * draw.yield_stress * section
        end, keys = draw.end("xmax")
        supports += [{"name": "guide", "on": end, "fix": "yz"}]
        stages = loaded(draw.cycle(), lambda s: [{"on": end, "force": (s * force, 0, 0)}])
    return Model(mesh, section, [draw.metal()], supports, stages, keys)


def heated_pair(draw):
    """Two layers that expand unlike: a free strip that curls, or a held block that yields."""
    depth, yields = draw.size, draw.chance(0.5)
    length = depth * (2 if yields else draw.between(60, 120))
    mesh = draw.box((length, 2 * depth, depth), (3, 2, 2) if yields else (8, 1, 2))
    mesh = mesh.with_volume("lower", lambda x, y, z: z < depth / 2)
    mesh = mesh.with_volume("upper", lambda x, y, z: z >= depth / 2)
    materials = [
        (draw.metal() if yields else draw.elastic()) | {"on": layer, "expansion": expansion}
        for layer, expansion in (("lower", 2 * EXPANSION), ("upper", EXPANSION / 2))
    ]
    heat = draw.between(1, 2.5) * draw.yield_stress / (draw.young * EXPANSION)
    heat = heat if yields else draw.between(200, 500)
    stages = loaded(draw.cycle() if yields else [1], lambda s: [{"temperature_change": s * heat}])
    supports = [{"on": "xmin"}] + [{"on": "xmax"}] * yields
    return Model(mesh, 2 * depth**2, materials, supports, stages)


def rubber_block(draw):
    """A squat block between plates, which are pressed, pulled, sheared and turned."""
    side = draw.size
    height = side * draw.between(0.5, 0.9)
    mesh = draw.box((side, side * draw.between(1, 1.4), height), (3, 3, 2))
    shear, stretch = draw.pick(0, draw.between(0.2, 0.7)), draw.pick(-0.2, -0.1, 0.2, 0.5)
    supports, keys = [{"on": "zmin"}], draw.end("zmax", "rigid")[1]
    if draw.chance(0.6):
        move = height * np.array([shear, 0, stretch * draw.between(0.6, 1)])
        turn = (0, 0, draw.pick(0, draw.between(0.1, 0.5)))
        supports += [{"on": "end"}]
        stage = {"supports": [{"on": "end", "move": move, "turn": turn}]}
    else:
        supports += [{"on": "end", "fix_rotation": "xyz"}]
        force = draw.shear * side**2 * np.array([0.6 * shear, 0, 3 * stretch])
        stage = {"loads": [{"on": "end", "force": force}]}
    return Model(mesh, side**2, [draw.rubber()], supports, [stage], keys)


def rubber_tube(draw):
    """A short hose. A long neo-Hookean one bears up to mu ln(ratio), and this gets half of that."""
    ratio = draw.between(1.2, 2)
    mesh, section, supports = quarter_tube(draw, ratio, draw.between(1, 3))
    supports += [{"on": "zmin", "fix": "z"}, {"on": "zmax", "fix": draw.pick("z", "xyz")}]
    pressure = draw.between(0.3, 0.6) * draw.shear * np.log(ratio)
    stages = [{"loads": [{"on": "xmin", "pressure": pressure}]}]
    return Model(mesh, section, [draw.rubber()], supports, stages)


def rubber_band(draw):
    """A bar that is stretched to as much as three times its length, and may then be twisted."""
    side = draw.size
    length = side * draw.between(3, 6)
    mesh = draw.box((length, side * draw.between(1, 2), side), (5, 2, 1))
    pull = {"on": "end", "move": (length * draw.between(0.5, 2), 0, 0)}
    twist = pull | {"turn": (draw.between(0.5, 2), 0, 0)}
    stages = [{"supports": [each]} for each in draw.pick([pull], [twist], [pull, twist])]
    supports, keys = [{"on": "xmin"}, {"on": "end"}], draw.end("xmax", "rigid")[1]
    return Model(mesh, side**2, [draw.rubber()], supports, stages, keys)


FAMILIES = (
    *(cantilever, bent_bar, rubber_block, plate, tube, column, wrung_bar, rubber_tube),
    *(notched_block, lever, heated_pair, rubber_band, cantilever, plate, rubber_block),
)


def random_model(seed):
    draw, family = Draw(seed), FAMILIES[seed % len(FAMILIES)]
    model = family(draw)
    model.keys["order"] = ORDERS[draw.element]
    model.title = f"{family.__name__}, {draw.element}"
    return model


def answers(run, length):
    """Each stage's figures in mm-t-s, from a report whose unit of length is so many mm."""
    return [
        {
            "displacement": result["max_displacement"] * length,
            "reactions": np.array(list(result["reactions"].values())),
            "reaction moments": np.array(list(result["reaction_moments"].values())) * length,
            "stress": result["max_von_mises"] / length**2,
            "plastic strain": result.get("max_plastic_strain", 0),
        }
        for result in run.report["results"]
    ]


def largest_difference(model, found, reference):
    """Its share, and words that say where it is."""
    peaks, differences = {}, []
    for stage, (ours, theirs) in enumerate(zip(found, reference, strict=True)):
        # Heat may leave no reactions at all, and a torque no forces.
        slight = 1e-3 * theirs["stress"] * model.section
        lever = np.ptp(model.mesh.points, axis=0).max()
        least = {
            "reactions": max(slight, np.max(np.abs(theirs["reaction moments"])) / lever),
            "reaction moments": slight * np.sqrt(model.section),
        }
        for name, value in theirs.items():
            size = np.max(np.abs(value))
            peaks[name] = max(peaks.get(name, 0), size)
            scale = size if size > SMALL_RESIDUE * peaks[name] else peaks[name]
            scale = max(scale, least.get(name, 0))
            share = np.max(np.abs(ours[name] - value)) / max(scale, 1e-12)
            differences.append((share, f"{name} of stage {stage}"))
    return max(differences)


@dataclass
class Outcome:
    is_solved: bool = False
    difference: float = 0
    increments: int = 0
    iterations: int = 0
    faults: list = field(default_factory=list)


def check(seed, folder):
    model, outcome = random_model(seed), Outcome()

    def solved(label, **keywords):
        name = f"{seed}-{label}"
        case = model.write(folder, name, **keywords)
        run = program.Program(folder).run(case, name=name, status=None)
        if run.status != 0:
            outcome.faults.append(f"{label}: status {run.status}, {run.stderr.strip()[-300:]!r}")
        return run if run.status == 0 else None

    runs = {1: solved("mm"), 1000: solved("m", metres=True)}
    outcome.is_solved = all(runs.values())
    runs = {length: run for length, run in runs.items() if run}
    if not runs:
        return outcome
    results = next(iter(runs.values())).report["results"]
    counts = [result.get("increments", 1) for result in results]
    outcome.increments = sum(counts)
    outcome.iterations = sum(result.get("newton_iterations", 0) for result in results)
    fine = solved("fine", increments=[min(10 * max(count, 1), MOST_INCREMENTS) for count in counts])
    outcome.is_solved &= fine is not None
    for length, run in runs.items() if fine else ():
        share, where = largest_difference(model, answers(run, length), answers(fine, 1))
        outcome.difference = max(outcome.difference, share)
        if share > ALLOWED:
            outcome.faults.append(f"{run.name}: {where} differs by {share:.2%}")
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=program.FESOLVE)
    parser.add_argument("--seeds", nargs="+", default=["0-99"], help="such as 7 20-29")
    parser.add_argument("--folder", type=Path, help="keep the models and results there")
    arguments = parser.parse_args()
    program.FESOLVE = arguments.program.resolve()
    ranges = [[int(end) for end in word.split("-")] for word in arguments.seeds]
    outcomes = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in (seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)):
            outcomes[seed] = check(seed, folder)
            if faults := outcomes[seed].faults:
                print(f"seed {seed} ({random_model(seed).title}):", "; ".join(faults), flush=True)
    solved = sum(each.is_solved for each in outcomes.values())
    wrong = sum(each.difference > ALLOWED for each in outcomes.values())
    worst = max(outcomes, key=lambda seed: outcomes[seed].difference)
    print(
        f"{solved} of {len(outcomes)} solved, with",
        f"{sum(each.increments for each in outcomes.values())} increments and",
        f"{sum(each.iterations for each in outcomes.values())} iterations;",
        f"{wrong} differ by more than {ALLOWED:.0%};",
        f"the largest difference is {outcomes[worst].difference:.2%} (seed {worst})",
    )
    return int(wrong > 0 or solved < SOLVED_SHARE * len(outcomes))


if __name__ == "__main__":
    raise SystemExit(main())
