"""A seeded family of whole notched parts along y, each with one load and its true peak stress.

A part's `where` locates its notch, by ranges of the distance from an axis through the origin
(`radius`) and of the absolute coordinate on that axis (`along`).
"""

from dataclasses import dataclass

import meshes
import notches
import numpy as np
from axisymmetric import LOADS, POISSON, YOUNG
from program import Program, triple

NOMINAL = 100
MATERIAL = f'units = "mm-t-s"; materials = ( {{ young = {YOUNG}; poisson = {POISSON}; }} );'
KINDS = """shoulder groove bar_hole inner_groove shoulder round_groove cross_hole groove
    shoulder inner_shoulder bar_hole round_groove shoulder groove cross_hole inner_groove""".split()
SHARP = [
    ("step", "tension"),
    ("step", "torsion"),
    ("v_groove", "bending"),
    ("v_groove", "torsion"),
    ("square_groove", "tension"),
    ("square_groove", "bending"),
    ("cone", "tension"),
    ("cone", "bending"),
]


def lies_at(where, positions):
    positions = np.asarray(positions)
    along = abs(positions[..., "xyz".index(where["axis"])])
    radius = np.sqrt(np.maximum((positions**2).sum(axis=-1) - along**2, 0))
    (inner, outer), (near, far) = where["radius"], where["along"]
    return (inner <= radius) & (radius <= outer) & (near <= along) & (along <= far)


def ring(radius, along, reach):
    return {
        "axis": "y",
        "radius": [radius - reach, radius + reach],
        "along": [max(along - reach, 0), along + reach],
    }


def tube_load(load, outer, inner=0):
    """The force or moment that gives the nominal normal or shear stress."""
    if load == "tension":
        return NOMINAL * np.pi * (outer**2 - inner**2)
    return NOMINAL * np.pi * (outer**4 - inner**4) / outer / (4 if load == "bending" else 2)


def revolved(section):
    return f"""{section} Extrude {{{{0, 1, 0}}, {{0, 0, 0}}, 2 * Pi}} {{ Surface{{1}}; }}
        Recursive Delete {{ Surface{{1}}; }}"""


class Shaft:
    def __init__(self, notch, load):
        self.notch, self.load, self.length, self.outer = notch, load, notch.length, notch.outer
        net = (notch.outer, notch.root) if notch.bore else (notch.root,)
        self.amount = tube_load(load, *net)
        self.solid = revolved(notch.section())
        self.where = ring(notch.root, 0, 1.5 * notch.radius)
        if notch.bore:
            self.where["radius"][1] = notch.root + 0.1 * (notch.outer - notch.root)

    def reference(self, folder):
        """With the peak on a coarser mesh, and the outer surface's stress over a bore's peak."""
        peaks = []
        for fineness in (15, 30):
            points, stress = notches.section_stress(folder, self.notch, self.load, fineness)
            at_notch = lies_at(self.where, np.pad(points, ((0, 0), (0, 1))))
            peaks.append(self.amount * stress[at_notch].max())
        is_rival = np.isclose(points[:, 0], self.outer) & (abs(points[:, 1]) < 0.8 * self.length)
        rival = self.amount * stress[is_rival].max() / peaks[1]
        assert rival < 0.9, f"{self.notch} is hardly the highest peak in {self.load}"
        return {"peak": peaks[1], "coarser": peaks[0], "rival": rival}


class SharpShaft:
    """The angle is that between a flank and the axis."""

    def __init__(self, kind, load, outer, root, angle):
        depth = outer - root
        run = 0 if kind in ("step", "square_groove") else depth / np.tan(angle)
        floor = 0.75 * depth if kind == "square_groove" else 0
        self.load, self.length, self.outer = load, 3 * outer + run, outer
        self.amount = tube_load(load, root)
        self.where = ring(root, floor, depth / 4)
        lower = [(0, -self.length), (outer, -self.length), (outer, -floor - run), (root, -floor)]
        upper = [(root, self.length), (0, self.length)]
        if "groove" in kind:
            upper = [(r, -y) for r, y in reversed(lower) if y < 0]
        count = len(lower + upper)
        points = (f"Point({i}) = {{{r}, {y}, 0}};" for i, (r, y) in enumerate(lower + upper, 1))
        lines = (f"Line({i}) = {{{i}, {i % count + 1}}};" for i in range(1, count + 1))
        self.solid = revolved(
            f"""SetFactory("OpenCASCADE"); {"".join(points)} {"".join(lines)}
            Curve Loop(1) = {{1:{count}}}; Plane Surface(1) = {{1}};"""
        )

    def reference(self, folder):
        return {"peak": None}


class Drilled:
    """A hole along z, through a flat bar or, without a thickness, through a shaft."""

    # What the planes x = 0, y = 0 and z = 0 fix: by symmetry the normal, by antisymmetry the rest.
    FIXED = {"tension": "x y z", "bending": "x y xy", "torsion": "yz xz xy"}

    def __init__(self, load, outer, radius, thickness=None):
        self.load, self.outer, self.radius = load, outer, radius
        length = self.length = (4 if thickness else 3) * outer
        self.where = {"axis": "z", "radius": [0, 1.5 * radius], "along": [0, 2 * outer]}
        if thickness:
            width, area = 2 * outer, 2 * outer * thickness
            body = f"""Box(2) = {{{-outer}, {-length}, {-thickness / 2},
                                  {width}, {2 * length}, {thickness}}};"""
            bending, polar = area * thickness**2 / 12, area * (thickness**2 + width**2) / 12
            twisting = area * thickness / (3 + 1.8 * thickness / width)
            moduli = {"tension": area, "bending": area * thickness / 6, "torsion": twisting}
            self.amount = NOMINAL * moduli[load]
        else:
            body = f"Cylinder(2) = {{0, {-length}, 0, 0, {2 * length}, 0, {outer}}};"
            area, bending, polar = (
                np.pi * outer**2,
                np.pi * outer**4 / 4,
                np.pi * outer**4 / 2,
            )
            self.amount = tube_load(load, outer)
        self.traction = {
            "tension": f"0, {self.amount / area}, 0",
            "bending": f'0, "{-self.amount / bending} * z", 0',
            "torsion": f'"{self.amount / polar} * z", 0, "{-self.amount / polar} * x"',
        }[load]
        self.solid = f"""SetFactory("OpenCASCADE"); {body}
            Cylinder(3) = {{0, 0, {-2 * outer}, 0, 0, {4 * outer}, {radius}}};
            BooleanDifference(1) = {{Volume{{2}}; Delete;}}{{Volume{{3}}; Delete;}};"""

    def solve_eighth(self, folder, size):
        """Nodes and their von Mises stress, on a mesh no coarser than the formula `size`."""
        r, reach = self.radius, 2 * self.length
        (folder / "eighth.geo").write_text(
            f"""{self.solid} Box(4) = {{0, 0, 0, {reach}, {reach}, {reach}}};
            BooleanIntersection(5) = {{Volume{{1}}; Delete;}}{{Volume{{4}}; Delete;}};
            Physical Volume(1) = {{5}}; Field[1] = MathEval; Background Field = 1;
            Field[1].F = "min({size}, {r / 4} + 0.3 * abs(sqrt(x^2 + y^2) - {r}))";
            Mesh.MeshSizeMax = {self.outer / 4}; Mesh.MeshSizeExtendFromBoundary = 0;
            """
        )
        mesh = meshes.gmsh(folder / "eighth.geo", folder / "eighth.msh", "-v", 1)
        supports = [
            f'{{ on = {{ {axis} = 0; }}; fix = "{fixed}"; }}'
            for axis, fixed in zip("xyz", self.FIXED[self.load].split())
        ]
        if self.load == "bending":  # Stops the shift along z, and carries nothing.
            supports.append(f'{{ on = {{ x = 0; y = {self.length}; z = 0; }}; fix = "z"; }}')
        case = f"""{MATERIAL} supports = ( {", ".join(supports)} );
            loads = ( {{ on = {{ y = {self.length}; }}; traction = ({self.traction}); }} );"""
        vtu = Program(folder).solve(case, mesh).vtu
        return vtu.points, vtu.point_data["von_mises"].ravel()

    def reference(self, folder):
        """A coarse mesh finds the peak; two more have 20 and 40 elements to the radius there."""
        points, stress = self.solve_eighth(folder, self.radius * 100)
        is_near, peaks = lies_at(self.where, points), []
        for fineness in (20, 40):
            centre = points[np.argmax(stress * is_near)]
            square = " + ".join(f"({axis} - {abs(at):.9f})^2" for axis, at in zip("xyz", centre))
            size = f"{self.radius / fineness} + 0.15 * sqrt({square})"
            points, stress = self.solve_eighth(folder, size)
            is_near = np.linalg.norm(points - centre, axis=1) < 0.3 * self.radius
            peaks.append(float(stress[is_near].max()))
        assert stress.max() < 1.01 * peaks[1], "the highest peak lies outside the finest elements"
        return {"peak": peaks[1], "coarser": peaks[0], "highest": float(stress.max())}


@dataclass
class Draw:
    generator: np.random.Generator

    def __call__(self, low, high, times=1):
        """Log-uniform, to three digits."""
        return float(f"{times * low * (high / low) ** self.generator.random():.3g}")


def draw_part(draw, kind, load):
    net = draw(4, 100)
    if kind == "bar_hole":
        radius = draw(0.02, 0.3, 2 * net)
        return Drilled(load, net + radius, radius, draw(0.15, 0.4, 2 * net))
    if kind == "cross_hole":
        radius = draw(0.02, 0.3, 2 * net)
        return Drilled(load, net + radius, radius)
    if kind.startswith("inner"):  # A blunter notch would not fit, or not exceed the outer stress.
        radius = draw(0.02, 0.1 if kind == "inner_groove" else 0.04, 2 * net)
        bore = net - radius - draw(0.1, 0.25, net)
        return Shaft(notches.Notch(kind, net + draw(0.15, 0.3, net), net, radius, bore), load)
    radius = draw(0.02, 0.3, 2 * net)
    flank = 0 if kind == "round_groove" else draw(0.08, 0.5, net)
    notch = notches.Notch(kind.removeprefix("round_"), net + radius + flank, net, radius)
    return Shaft(notch, load)


def draw_sharp(draw, kind, load):
    root = draw(4, 100)
    angle = np.radians(draw(15, 25) if kind == "cone" else draw(45, 60))
    return SharpShaft(kind, load, draw(1.2, 1.6, root), root, angle)


def family(seed, count):
    """`count` rounded parts and the sharp ones, by name. No part depends on the count."""
    parts = {}
    for index in range(count):
        kind, load = KINDS[index // 3 % len(KINDS)], list(LOADS)[index % 3]
        draw = Draw(np.random.default_rng([seed, 0, index]))
        parts[f"s{seed}_{index:02}_{kind}_{load}"] = draw_part(draw, kind, load)
    for index, (kind, load) in enumerate(SHARP):
        draw = Draw(np.random.default_rng([seed, 1, index]))
        parts[f"s{seed}_sharp_{kind}_{load}"] = draw_sharp(draw, kind, load)
    return parts


def case(name, part):
    key = "force" if part.load == "tension" else "moment"
    vector = triple(part.amount * np.eye(3)[0 if part.load == "bending" else 1])
    return (
        f'mesh = "{name}.step";\n{MATERIAL}\n'
        f"supports = ( {{ on = {{ y = {-part.length}; }}; }} );\n"
        f"loads = ( {{ on = {{ y = {part.length}; }}; {key} = {vector}; }} );\n"
    )
