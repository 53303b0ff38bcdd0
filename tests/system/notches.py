"""Notched shafts in tension, with their peak stress from an axisymmetric model.

Run as a program, this prints how the error bars of hot spots cover the true peaks.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import axisymmetric
import meshes
import numpy as np
from axisymmetric import POISSON, YOUNG
from program import Program

TENSION = 100


@dataclass(frozen=True)
class Notch:
    kind: str  # "shoulder", "groove", "cavity", "inner_shoulder" or "inner_groove"
    outer: float  # radii: of the shaft, at the notch's root, and of the notch
    root: float
    radius: float
    bore: float = 0

    @property
    def length(self):
        """Along y, to each side."""
        return 3 * self.outer

    def section(self):
        """Surface 1 of a Gmsh script."""
        outer, root, r, length = self.outer, self.root, self.radius, self.length
        cuts = {
            "shoulder": f"Disk(3) = {{{root + r}, {r}, 0, {r}}};"
            f"Rectangle(4) = {{{root + r}, 0, 0, {outer}, {2 * length}}};"
            f"Rectangle(5) = {{{root}, {r}, 0, {outer}, {2 * length}}};",
            "groove": f"Disk(3) = {{{root + r}, 0, 0, {r}}};"
            f"Rectangle(4) = {{{root + r}, {-r}, 0, {outer}, {2 * r}}};",
            "cavity": f"Disk(3) = {{0, 0, 0, {r}}};",
            "inner_shoulder": f"Disk(3) = {{{root - r}, {r}, 0, {r}}};"
            f"Rectangle(4) = {{0, 0, 0, {root - r}, {2 * length}}};"
            f"Rectangle(5) = {{0, {r}, 0, {root}, {2 * length}}};",
            "inner_groove": f"Disk(3) = {{{root - r}, 0, 0, {r}}};"
            f"Rectangle(4) = {{0, {-r}, 0, {root - r}, {2 * r}}};",
        }[self.kind]
        # A disk's seam would split the groove's face at its root.
        turn = f"Rotate {{{{0, 0, 1}}, {{{root - r}, 0, 0}}, Pi}} {{ Surface{{3}}; }}"
        return f"""SetFactory("OpenCASCADE");
            Rectangle(2) = {{{self.bore}, {-length}, 0, {outer - self.bore}, {2 * length}}};
            {cuts} {turn if self.kind == "inner_groove" else ""}
            BooleanDifference(1) = {{Surface{{2}}; Delete;}}
                                   {{Surface{{3:{2 + cuts.count(";")}}}; Delete;}};
        """


NOTCHES = [
    Notch("shoulder", 20, 15, 3),
    Notch("shoulder", 50, 40, 1),
    Notch("shoulder", 22.5, 15, 0.6),
    Notch("shoulder", 20, 12, 6),
    Notch("groove", 20, 15, 2),
    Notch("groove", 20, 17, 0.8),
    Notch("groove", 20, 12, 5),
    Notch("cavity", 20, 4, 4),
]
# Elements across the shaft, and round a full circle.
MESHES = [(5, 6), (8, 12), (8, 20), (12, 32)]


def section_stress(folder, notch, load, fineness=25):
    """Points (r, y) and their von Mises stress under a unit load.

    `fineness` is the number of elements to the notch's radius.
    """
    distance = f"sqrt((x - {notch.root})^2 + y^2) - {1.2 * notch.radius}"
    script = f"""{notch.section()} Field[1] = MathEval; Background Field = 1;
        Field[1].F = "{notch.radius / fineness} + 0.15 * max(0, {distance})";
        Mesh.MeshSizeMax = {notch.outer / 4}; Mesh.MeshSizeExtendFromBoundary = 0;
    """
    points, triangles, lines = axisymmetric.mesh_section(folder, script)
    return points, axisymmetric.von_mises(points, triangles, lines, load)


def true_peak(folder, notch):
    points, stress = section_stress(folder, notch, "tension")
    end_radius = notch.root if notch.kind == "shoulder" else notch.outer
    return TENSION * np.pi * end_radius**2 * stress[abs(points[:, 1]) < notch.length / 2].max()


def mesh_quarter(folder, notch, across, around):
    """Graded as a CAD file's mesh is, or with the finer ones faster."""
    size, is_coarse = 2 * notch.outer / across, around <= 12
    (folder / "quarter.geo").write_text(
        f"""{notch.section()} Extrude {{{{0, 1, 0}}, {{0, 0, 0}}, Pi / 2}} {{ Surface{{1}}; }}
        Physical Volume(1) = {{1}}; Mesh.MeshSizeMax = {size};
        Mesh.MeshSizeMin = {size / (5 if is_coarse else 8)}; Mesh.MeshSizeFromCurvature = {around};
        Mesh.MeshSizeExtendFromBoundary = {int(is_coarse)};
        """
    )
    return meshes.gmsh(folder / "quarter.geo", folder / "quarter.msh", "-v", 1)


def case(notch):
    return f"""
        materials = ( {{ young = {YOUNG}; poisson = {POISSON}; }} );
        supports = ( {{ on = {{ x = 0; }}; kind = "symmetry"; }},
                     {{ on = {{ z = 0; }}; kind = "symmetry"; }},
                     {{ on = {{ y = {-notch.length}; }}; kind = "sliding"; }} );
        loads = ( {{ on = {{ y = {notch.length}; }}; pressure = {-TENSION}; }} );
    """


def print_table(folder):
    for notch in NOTCHES:
        peak = true_peak(folder, notch)
        for across, around in MESHES:
            mesh = mesh_quarter(folder, notch, across, around)
            spot = (
                Program(folder).solve(case(notch), mesh, "--format", "none").result["hot_spots"][0]
            )
            miss = peak / spot["von_mises"] - 1
            print(
                f"{notch} {across:2} {around:2}: {peak:.1f}, {miss:+.1%}, bar {spot['error']:.1%}"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(Path(name))
