"""Seeded random jobs for modes: two tied pieces of a plate, a tube or a ball's shell.

Some are half models. Their expected values are those of the whole part.
"""

from dataclasses import dataclass

import meshes
import numpy as np
from energy_model import EnergyModel, Round, Unsound, Y, unit
from random_models import case_text, direction, log_uniform
from whole_part import doubled, whole_mesh, with_image

YOUNG, DENSITY = 210e3, 7.85e-9
RADIUS, WIDTH, THICKNESS, LENGTHS = 50, 16, 3, (36, 16)
MODES = 3
SIDE = ["a.ymin", "b.ymin"]
SIZES = ("force", "moment", "gravity", "spin", "temperature_change", "pressure", "bearing", "move")

# The most by which one load may change the stiffness of any motion. All together stay stable.
SHARE_OF_A_LOAD = 0.1


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def some(random, items, least=1):
    kept = np.sort(random.permutation(len(items))[: random.integers(least, len(items) + 1)])
    return [items[k] for k in kept]


def draw_mesh(random, shape, is_half):
    """The length x runs around the axis y. The sides xmin and ymin are flat, and square."""
    order, seed = pick(random, 1, 2, 2, 2) if shape == "plate" else 2, random.integers(1000)
    cells = 3 if shape == "ball" else 2  # fewer would count as a strip
    a = meshes.box(
        (LENGTHS[0], WIDTH, THICKNESS), (cells, 2 - is_half, 1), order, (0, 0, 0), 0.15, seed
    )
    b = meshes.box((LENGTHS[1], WIDTH, THICKNESS), (1, 2 - is_half, 1), order, (LENGTHS[0], 0, 0))
    a.points[a.points[:, 0] == LENGTHS[0]] = b.points[b.points[:, 0] == LENGTHS[0]]

    def bend(x, y, z):
        radius, angle = RADIUS + z, x / RADIUS
        if shape == "ball":
            radius, y = radius * np.cos(y / RADIUS), radius * np.sin(y / RADIUS)
        return (
            (x, y, z) if shape == "plate" else (radius * np.sin(angle), y, radius * np.cos(angle))
        )

    is_tied = random.random() < 0.6
    mesh = meshes.join(merge=not is_tied, a=a, b=b).mapped(bend)
    axes = meshes.rotation(Y if is_half else direction(random), random.uniform(0, 360))
    centre = 30 * direction(random) * (1 - is_half * Y)
    seat = Round(centre, axes @ Y * (shape == "tube"))
    return mesh.transformed(axes, centre), seat, is_tied


class Draw:
    def __init__(self, random):
        self.random, self.shape = random, pick(random, "plate", "tube", "tube", "ball")
        self.is_half = self.shape != "ball" and random.random() < 0.4
        self.symmetric = 1 - self.is_half * Y  # keeps a vector in the plane of symmetry
        self.mesh, self.seat, is_tied = draw_mesh(random, self.shape, self.is_half)
        self.case = {"order": 1 if self.mesh.elements.shape[1] == 4 else 2}
        self.case["materials"] = {"young": YOUNG, "poisson": random.uniform(0, 0.4)}
        self.case["materials"] |= {"density": DENSITY, "expansion": 1e-5}
        self.case["ties"] = [{"between": ["a.xmax", "b.xmin"]}] * is_tied
        self.case["couplings"] = [
            {
                "name": name,
                "on": face,
                "kind": pick(random, "rigid", "distributing"),
                "at": self.near(face),
            }
            for name, face in (
                ("hub", pick(random, "a.xmin", "a.zmin")),
                ("tip", pick(random, "b.xmax", "b.zmax")),
            )
            if random.random() < 0.5
        ]
        self.points = [coupling["name"] for coupling in self.case["couplings"]]
        self.faces = ["a.zmin", pick(random, "b.xmax", "b.ymax")]
        self.case["masses"] = [
            {"on": on, "mass": log_uniform(random, 2e-6, 5e-5), "at": self.near_tip(on)}
            for on in some(random, self.points + self.faces[1:], 0)
        ]
        self.supports = [support for support in self.draw_supports() if support]
        self.place_of_mirror = random.integers(len(self.supports) + 1)
        self.model = self.model_of_whole()

    def stands_apart(self, on):
        """Whether a half model's face carries its loads without its image."""
        return self.is_half and on == "b.ymax"

    def in_whole(self, entry):
        """The entries that one stands for."""
        on = entry.get("on")
        if self.stands_apart(on) or self.is_half and "moment" in entry and on in self.faces:
            return with_image(entry)
        return [doubled(entry) if self.is_half else entry]

    def model_of_whole(self):
        carriers = [{"on": face} for face in self.faces]
        case = self.case | {
            "supports": [self.in_whole(support)[0] for support in self.supports],
            "masses": [each for mass in self.case["masses"] for each in self.in_whole(mass)],
            "carriers": [each["on"] for face in carriers for each in self.in_whole(face)],
        }
        return EnergyModel(whole_mesh(self.mesh) if self.is_half else self.mesh, case, self.seat)

    def near_tip(self, on):
        return self.near("b.xmax") + self.stands_apart(on) * self.random.uniform(5, 25) * Y

    def near(self, face):
        nodes = self.mesh.face_nodes(self.mesh.surfaces[face])
        centre = self.mesh.points[nodes].mean(axis=(0, 1))
        return (centre + 15 * direction(self.random)) * self.symmetric

    def axes(self, least=1):
        return "".join(some(self.random, "xyz", least))

    def rates(self, typical):
        return typical * 10 ** self.random.uniform(-1, 1, 3)

    def draw_seat(self):
        random, side = self.random, pick(self.random, "zmin", "zmax")
        # A mere strip of a sphere has averaged normals.
        on = [f"{body}.{side}" for body in pick(random, "a", "a" if self.shape == "ball" else "ab")]
        bed = {"kind": "foundation", "normal_stiffness": log_uniform(random, 10, 1e4)}
        kinds = [{"kind": "sliding"}, bed | {"tangential_stiffness": pick(random, 0, 1, 100)}]
        if self.shape == "tube":
            fix = ["radial"] * (random.random() < 0.8) + some(random, ["tangential", "axial"], 0)
            axis = {"axis": self.seat.axis, "at": self.seat.centre}
            kinds += [{"kind": "cylindrical", "fix": fix or ["tangential"]} | axis] * 2
        return {"on": on} | pick(random, *kinds)

    def draw_supports(self):
        random = self.random
        spring = {"kind": "spring", "stiffness": self.rates(1e3)}
        flat = [{"kind": "sliding"}, {"fix": self.axes()}, spring]
        supports = [
            {"on": "a.xmin"} | pick(random, {"fix": "xyz"}, *flat),
            not self.is_half and random.random() < 0.3 and {"on": SIDE} | pick(random, *flat),
            random.random() < 0.75 and self.draw_seat(),
        ]
        for point in self.points:
            held = {"fix": self.axes(0), "fix_rotation": self.axes(0)}
            held = {key: axes for key, axes in held.items() if axes}
            sprung = spring | {"rotational_stiffness": self.rates(1e5)}
            supports += [{"on": point} | kind for kind in some(random, [held, sprung], 0) if kind]
        return [supports[k] for k in random.permutation(len(supports))]

    def draw_load(self):
        random, on = self.random, pick(self.random, *self.faces[1:], *self.points)
        skew = direction(random)
        vector = skew * self.symmetric
        arm = pick(random, {}, {"at": self.near_tip(on)})
        part = pick(random, {}, {}, {"on": "a"}, {"on": "b"})
        loads = [
            {"on": on, "force": skew if self.stands_apart(on) else vector} | arm,
            {"on": on, "moment": skew * Y if self.is_half and on in self.points else skew},
            part | {"gravity": vector},
            part | {"spin": 1, "axis": pick(random, vector, Y), "at": self.near("a.xmin")},
            part | {"temperature_change": pick(random, -1, 1)},
            {"on": pick(random, "a.zmax", ["a.zmin", "b.zmin"]), "pressure": pick(random, -1, 1)},
        ]
        if self.shape == "tube":
            # So skew to the sector that the pressure keeps its lateral force.
            middle = unit(self.seat.radius(self.model.points["a.zmin"].position))
            loads.append({"on": "a.zmin", "bearing": middle + np.cross(self.seat.axis, middle)})
        number = random.integers(len(self.supports))
        move = np.zeros(3)
        for _, component in self.model.moved[number]:
            move[component] = vector[component]
        return pick(random, *loads, {"support": number, "move": move})

    def added_stiffness(self, load, follows):
        return sum(self.model.added_stiffness(each, follows) for each in self.in_whole(load))

    def draw_sized_load(self, follows):
        """Returns it with the stiffness that it adds: as `lowest_values` takes them."""
        while True:
            load = self.draw_load()
            (key,) = set(load).intersection(SIZES)
            try:
                added = [self.added_stiffness(load, follows or None)]
            except Unsound:
                continue
            if key == "pressure":
                added.append(self.added_stiffness(load, False))
            true = added[0]
            if key == "pressure" and not follows:
                true = added[1] + sum(map(self.model.turning_stiffness, self.in_whole(load)))
            share = max(map(self.model.largest_share, added))
            if share > (1e-7 if key in ("move", "temperature_change") else 1e-16):
                factor = self.random.uniform(0.5, 1) * SHARE_OF_A_LOAD / share
                load[key] = load[key] * (factor**0.5 if key == "spin" else factor)
                return load, factor * np.array([added[0], added[-1], true])

    def case_entries(self, loads):
        supports = [dict(support) for support in self.supports]
        for load in loads:
            if "support" in load:
                support = supports[load["support"]]
                move = load["move"][0] if support.get("kind") == "sliding" else load["move"]
                support["move"] = support.get("move", 0) + move
        if self.is_half:
            supports.insert(self.place_of_mirror, {"on": SIDE, "kind": "symmetry"})
        return {"supports": supports, "loads": [load for load in loads if "support" not in load]}


@dataclass
class Job:
    mesh: meshes.Mesh
    text: str
    expected: dict  # for each result with modes: what `lowest_values` returns


def lowest_factors(model, own, preload):
    """Those far beyond the first, or beyond that of the reversed load, may be left out."""
    inverses = model.inverse_values(-own, preload)
    lowest = inverses[:MODES]
    return 1 / lowest[lowest > abs(inverses).max() / 100]


def lowest_values(draw, analysis, follows, own, preloads):
    """`own` and `preloads` are stiffnesses: with following pressure, with fixed, and the true one.

    Returns the report's key and the values that it must have. Where free rims make the true
    stiffness unsymmetric, each may instead be any of the third result.
    """
    model, preload = draw.model, sum(preloads, 0 * own)
    skews = (model.basis.T @ (each[2] - each[2].T) @ model.basis for each in (own, preload))
    has_rims = follows is not True and any(abs(skew).max() > 1e-7 for skew in skews)
    if analysis == "modal":
        inverses = [model.inverse_values(model.mass, own[0] + preload[0])[: 2 * MODES]]
        if has_rims:
            inverses.append(model.true_inverse_values(model.mass, own[2] + preload[2])[: 2 * MODES])
        values = 1 / (2 * np.pi * np.sqrt(inverses))
        return "frequencies", values[0, :MODES], values.ravel() if has_rims else []
    following, fixed = map(lowest_factors, [model] * 2, own[:2], preload[:2])
    others = []
    if follows is None:  # the default
        follows = min(following, default=np.inf) < 0.999 * min(fixed, default=np.inf)
        if has_rims:
            capped = model.inverse_values(-own[0], preload[0])
            true = model.true_inverse_values(-own[2], preload[2])
            others = np.concatenate([1 / capped[: 2 * MODES], 1 / true[: 2 * MODES], fixed])
    return "buckling_factors", following if follows else fixed, others


def draw_job(random):
    draw, follows = Draw(random), pick(random, True, False, None, None)
    cases, added, chains, expected = [], {}, {}, {}

    def expect(name, analysis, own, preloads):
        stiffnesses = [added[preload] for preload in sorted(preloads)]
        expected[name] = lowest_values(draw, analysis, follows, own, stiffnesses)

    for name in ("dead", "live", "wind"):
        loads, stiffnesses = zip(
            *(draw.draw_sized_load(follows) for _ in range(pick(random, 1, 2)))
        )
        case = {"name": name, "analysis": pick(random, "static", "modal", "buckling", "buckling")}
        chains[name] = set()
        if added and case["analysis"] != "static" and random.random() < 0.7:
            case["preload"] = pick(random, *added)
            chains[name] = {case["preload"]} | chains[case["preload"]]
        added[name] = sum(stiffnesses)
        if case["analysis"] != "static":
            expect(name, case["analysis"], added[name], chains[name])
        cases.append(
            case | {key: value for key, value in draw.case_entries(loads).items() if value}
        )

    analysis = pick(random, "buckling", "buckling", "modal")
    factors = {name: random.uniform(-1.5, 1.5) for name in some(random, list(added))}
    inherited = set().union(*(chains[name] for name in factors)) - set(factors)
    expect("sum", analysis, sum(factors[name] * added[name] for name in factors), inherited)

    keys = draw.case | {"analysis": analysis, "modes": MODES, "load_cases": cases}
    keys["combinations"] = {"name": "sum", "factors": factors}
    text = "".join(f"{key} = {case_text(value)};\n" for key, value in keys.items() if value)
    if follows or follows is not None and '"buckling"' in text:
        text += f"follower_pressure = {str(follows).lower()};\n"
    return Job(draw.mesh, text, expected)


def random_job(seed):
    random = np.random.default_rng(seed)
    while True:
        try:
            return draw_job(random)
        except Unsound:
            pass
