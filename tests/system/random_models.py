"""Seeded random models that are hard on a solver: bars and plates cut from a grid of cells."""

from dataclasses import dataclass, field, replace

import numpy as np

import meshes

MECHANISMS = ["unsupported", "sliding", "one pin", "two pins", "loose piece", "hinge", "ball joint"]
LAYOUTS = ["uniform", "layers", "stiff islands", "soft link", "soft appendage"]


@dataclass
class Model:
    """Element e is of materials[material_of[e]]; supports and loads are the case file's entries."""

    traits: dict
    mesh: meshes.Mesh  # with 4-node elements
    materials: list
    material_of: np.ndarray
    supports: list = field(default_factory=list)
    loads: list = field(default_factory=list)

    @property
    def difficulty(self):
        return self.traits["slenderness"] ** 4 * self.traits["contrast"]

    def write(self, folder, name, tolerance=None):
        mesh = self.mesh.quadratic() if self.traits["mid_edge_nodes_in_file"] else self.mesh
        mesh.write(folder / f"{name}.msh")
        keys = {"mesh": f"{name}.msh", "order": self.traits["order"], "materials": self.materials}
        keys |= {"supports": self.supports, "loads": self.loads, "solver_tolerance": tolerance}
        lines = [f"# {key}: {value}" for key, value in self.traits.items()]
        lines += [f"{key} = {case_text(value)};" for key, value in keys.items() if value]
        lines.append("large_displacement = false;")
        (folder / f"{name}.cfg").write_text("\n".join(lines) + "\n")


def case_text(value):
    if isinstance(value, dict):
        return "{ " + " ".join(f"{key} = {case_text(item)};" for key, item in value.items()) + " }"
    if isinstance(value, (list, np.ndarray)):
        return "(" + ", ".join(map(case_text, value)) + ")"
    return f'"{value}"' if isinstance(value, str) else f"{value:.17g}"


def log_uniform(random, low, high):
    return float(low * (high / low) ** random.random())


def up_to(random, low, high):
    """Log-uniform, but one draw in six is the limit itself."""
    return high if random.random() < 1 / 6 else log_uniform(random, low, high)


def direction(random):
    vector = random.normal(size=3)
    return vector / np.linalg.norm(vector)


def draw_traits(random, seed):
    layout, order = random.choice(LAYOUTS), int(random.choice([1, 2, 2]))
    return {
        "mechanism": MECHANISMS[seed // 7 % len(MECHANISMS)] if seed % 7 == 6 else None,
        "shape": random.choice(["bar", "plate"]),
        "layout": layout,
        "order": order,
        "mid_edge_nodes_in_file": order == 2 and random.random() < 0.5,
        "slenderness": up_to(random, 2, 1000),
        "contrast": 1 if layout == "uniform" else up_to(random, 10, 1e6),
        "poisson": random.choice([0, 0.3, 0.3, 0.45, 0.49, 0.499]),
        "grading": random.choice([1, log_uniform(random, 3, 1000)]),
        "sliver_flatness": random.choice([1, log_uniform(random, 1e-5, 1e-1)]),
        "skew": random.random() < 0.7,
        "thickness": log_uniform(random, 1e-4, 1e3),
        "origin_in_lengths": random.choice([0, log_uniform(random, 1, 1000)]),
    }


def cut_grid(random, traits, nodes):
    """About so many nodes at whole coordinates, and the cells across the thinnest member."""
    order, mechanism = traits["order"], traits["mechanism"]
    stepped = traits["layout"] == "soft appendage" or mechanism in ("hinge", "ball joint")
    across = max(1 + stepped, random.integers(1, 1 + max(1, int(nodes ** (1 / 3) / order / 1.5))))
    in_plane = nodes / (order * across + 1)
    wide = across if traits["shape"] == "bar" else max(2, round((in_plane**0.5 - 1) / order))
    cells = np.array([max(4, round((in_plane / (order * wide + 1) - 1) / order)), wide, across])
    box = meshes.box(cells, cells)

    half = np.maximum(cells // 2, 1)
    far, left, top = (box.centres() > half).T
    if mechanism == "loose piece":
        kept = box.centres()[:, 0].astype(int) != half[0]
    elif mechanism == "hinge":
        kept = far == top
    elif mechanism == "ball joint":
        kept = (far == top) & (far == left)
    else:
        kept = ~(far & (top | left) & stepped)
    used, elements = np.unique(box.elements[kept], return_inverse=True)
    mesh = meshes.Mesh(np.rint(box.points[used]).astype(int), elements.reshape(-1, 4))
    for name, test in {
        "root": lambda x, y, z: x == 0,
        "tip": lambda x, y, z: x == cells[0],
        "side": lambda x, y, z: y == 0,
        "bottom": lambda x, y, z: z == 0,
        "top": lambda x, y, z: z == cells[2],
    }.items():
        mesh = mesh.with_surface(name, test)
    return mesh, half[2] if stepped else across


def soft_elements(random, layout, grid):
    cell, cells = grid.centres().astype(int), grid.points.max(axis=0)
    if layout == "layers":
        axis = random.choice(np.flatnonzero(cells > 1))
        width = random.integers(1, max(1, cells[axis] // 3) + 1)
        return cell[:, axis] // width % 2 == random.integers(2)
    if layout == "stiff islands":
        return (random.random(cells) > 0.25)[tuple((cell // random.integers(1, 3)).T)]
    if layout == "soft link":
        return cell[:, 0] == random.integers(cells[0] - 1)
    return (cell[:, 0] >= cells[0] // 2) & (layout == "soft appendage")


def volumes(points, elements):
    return np.linalg.det(points[elements[:, 1:]] - points[elements[:, :1]])


def grade(random, traits, grid, thinnest):
    """Positions in units of the thinnest member's thickness, and each node's smallest spacings."""
    ticks = []
    for axis, count in enumerate(grid.points.max(axis=0)):
        ratio = traits["grading"] ** (random.choice([-1, 1]) / (1 + axis))
        ends = np.cumsum([0, *np.geomspace(1, ratio, count)])
        ticks.append(ends / ends[-1])
    ticks[0] *= traits["slenderness"]
    ticks[1] *= traits["slenderness"] if traits["shape"] == "plate" else 1 / ticks[1][thinnest]
    ticks[2] /= ticks[2][thinnest]
    gaps = [np.diff(at, prepend=-np.inf, append=np.inf) for at in ticks]
    spacings = [np.minimum(gap[i], gap[i + 1]) for gap, i in zip(gaps, grid.points.T)]
    return np.transpose([at[i] for at, i in zip(ticks, grid.points.T)]), np.transpose(spacings)


def distort(random, grid, points, spacings, flatness):
    """Moves nodes at random, some until an element is nearly flat. Outer faces stay plane."""
    faces = grid.face_nodes(grid.outer_faces())
    spacings[faces, np.ptp(grid.points[faces], axis=1).argmin(axis=1)[:, None]] = 0
    points = points + random.choice([0, 0.15]) * random.uniform(-1, 1, points.shape) * spacings
    untouched = spacings.any(axis=1) & (flatness < 1)
    for node in random.permutation(len(points))[: random.integers(3, 40)]:
        if untouched[node]:
            around = grid.elements[(grid.elements == node).any(axis=1)]
            untouched[around] = False
            step, before = direction(random) * spacings[node], volumes(points, around)
            points[node] += step
            # A volume is linear in each corner's position.
            shrinkage = (1 - volumes(points, around) / before).max()
            points[node] += ((1 - flatness) / shrinkage - 1) * step
    return points


def draw_supports(random, model, deflection):
    mechanism, points = model.traits["mechanism"], model.mesh.points
    pins = [{"on": {"near": points[node]}} for node in random.choice(len(points), 2, False)]
    loose = {
        "unsupported": [],
        "sliding": [{"on": "root", "fix": random.choice(["xy", "yz", "xz"])}],
        "one pin": pins[:1],
        "two pins": pins,
    }
    if mechanism:
        return loose.get(mechanism, [{"on": "root"}])
    move = deflection * log_uniform(random, 1e-3, 10) * direction(random)
    choices = [
        [{"on": "root"}],
        [{"on": "root"}],
        [{"on": "root", "move": move}],
        [{"on": "root"}, {"on": "tip"}],
        [{"on": "root"}, {"on": "tip", "move": move}],
        [{"on": "root"}, {"on": "tip", "fix": "z", "move": move * (0, 0, 1)}],
        [{"on": "root", "fix": "x"}, {"on": "side", "fix": "y"}, {"on": "bottom", "fix": "z"}],
    ]
    if model.traits["layout"] == "soft appendage":
        return choices[random.integers(3)]
    return choices[random.integers(len(choices) - model.traits["skew"])]


def draw_loads(random, model, force, size, axes):
    traits = model.traits
    if traits["layout"] == "soft appendage":
        tiny = force / traits["contrast"] * log_uniform(random, 1e-6, 1)
        return [
            {"on": "top", "force": force * direction(random)},
            {"on": "tip", "force": tiny * direction(random)},
        ]
    nearly_axial = axes[:, 0] + log_uniform(random, 1e-8, 1e-2) * direction(random)
    choices = [
        {"on": "tip", "force": force * direction(random)},
        {"on": "tip", "force": force * nearly_axial},
        {"on": "top", "pressure": force / size[0] / size[1]},
        {"gravity": force / size.prod() * direction(random)},
    ]
    loads = [choices[k] for k in random.choice(4, random.choice([1, 1, 2, 3]), False)]
    # A load on a clamped tip is refused. If the tip rests too, gravity strains the part instead.
    if any(support["on"] == "tip" and "fix" not in support for support in model.supports):
        loads = [load for load in loads if load.get("on") != "tip"]
    return loads + choices[3:] * (model.supports[-1:] == [{"on": "tip"}])


def draw_candidate(random, traits):
    grid, thinnest = cut_grid(random, traits, log_uniform(random, 100, 2700))
    soft = soft_elements(random, traits["layout"], grid)
    points, spacings = grade(random, traits, grid, thinnest)
    points = distort(random, grid, points, spacings, traits["sliver_flatness"])
    points *= traits["thickness"]
    size = np.ptp(points, axis=0)
    axes = meshes.rotation(direction(random), random.uniform(0, 360) * traits["skew"])
    origin = traits["origin_in_lengths"] * size[0] * direction(random)

    young = log_uniform(random, 1, 1e12)
    materials = [
        {"on": "stiff", "young": young, "poisson": random.choice([0.3, traits["poisson"]])},
        {"on": "soft", "young": young / traits["contrast"], "poisson": traits["poisson"]},
    ]
    if not soft.any():
        materials[0]["poisson"] = traits["poisson"]
    groups = {"stiff": np.flatnonzero(~soft), "soft": np.flatnonzero(soft)}
    present, material_of = np.unique(soft.astype(int), return_inverse=True)
    materials = [materials[k] | {"density": random.uniform(0.5, 2)} for k in present]
    mesh = replace(grid, points=points, volumes={m["on"]: groups[m["on"]] for m in materials})
    model = Model(traits, mesh.transformed(axes, origin), materials, material_of)

    deflection = size[0] * log_uniform(random, 1e-9, 1e-2)
    force = deflection * young / traits["contrast"] ** 0.5 * size[1] * (size[2] / size[0]) ** 3
    model.supports = draw_supports(random, model, deflection)
    model.loads = draw_loads(random, model, force, size, axes)
    return model


def random_model(seed):
    """Every seventh has a mechanism."""
    random = np.random.default_rng(seed)
    traits = draw_traits(random, seed)
    while True:
        model = draw_candidate(random, traits)
        mesh = model.mesh.quadratic() if traits["order"] == 2 else model.mesh
        traits["unknowns"] = mesh.points.size
        is_mixed = len(model.materials) == 2 or traits["layout"] == "uniform"
        if is_mixed and 300 <= traits["unknowns"] <= 8500:
            return model
