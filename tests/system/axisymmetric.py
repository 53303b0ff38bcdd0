"""Stress in a body of revolution about y, by one Fourier harmonic on 6-node triangles.

The radial and axial displacements go as cos nθ. The hoop displacement goes as sin nθ in bending
(n = 1), and is constant in torsion (n = 0). The lower end is clamped and the upper one is loaded.
"""

import subprocess

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

YOUNG, POISSON = 210e3, 0.3
RADIAL, AXIAL, HOOP = range(3)
# The harmonic, the direction of the end's traction, and the power of r in that traction.
LOADS = {"tension": (0, AXIAL, 0), "bending": (1, AXIAL, 1), "torsion": (0, HOOP, 1)}


def mesh_section(folder, script):
    """Points (r, y), 6-node triangles and 3-node lines."""
    (folder / "section.geo").write_text(script)
    command = "gmsh -2 -order 2 -format msh22 section.geo".split()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    text = (folder / "section.msh").read_text()
    nodes, elements = (
        [line.split() for line in text.split(f"${name}\n")[1].split("$")[0].splitlines()[1:]]
        for name in ("Nodes", "Elements")
    )
    triangles = np.array([row[-6:] for row in elements if row[1] == "9"], int) - 1
    lines = np.array([row[-3:] for row in elements if row[1] == "8"], int) - 1
    return np.array(nodes, float)[:, 1:3], triangles, lines


def strain_matrices(corners, harmonic, a, b):
    """For rr, yy, θθ, ry, rθ and yθ at one point of each triangle, and r det J there.

    A node's third unknown is its hoop plus n times its radial amplitude, which is 0 on the axis.
    """
    c = 1 - a - b
    shapes = np.array(
        [c * (2 * c - 1), a * (2 * a - 1), b * (2 * b - 1), 4 * a * c, 4 * a * b, 4 * b * c]
    )
    slopes = np.array(
        [
            [1 - 4 * c, 4 * a - 1, 0, 4 * (c - a), 4 * b, -4 * b],
            [1 - 4 * c, 0, 4 * b - 1, -4 * a, 4 * a, 4 * (c - b)],
        ]
    )
    jacobians = slopes @ corners
    by_r, by_y = (np.linalg.inv(jacobians) @ slopes).swapaxes(0, 1)
    radii = np.maximum(corners[:, :, 0] @ shapes, 1e-9)
    over_r, zero, n = shapes / radii[:, None], np.zeros_like(by_r), harmonic
    radial = np.stack([by_r, zero, over_r, by_y, -n * over_r, zero], 1)
    axial = np.stack([zero, by_y, zero, by_r, zero, -n * over_r], 1)
    hoop = np.stack([zero, zero, n * over_r, zero, by_r - over_r, by_y], 1)
    matrices = np.stack([radial - n * hoop, axial, hoop], 3).reshape(-1, 6, 18)
    return matrices, abs(np.linalg.det(jacobians)) * radii


def end_forces(points, lines, load):
    """Nodal forces of a unit force or moment, without the integral round the circumference."""
    harmonic, direction, power = LOADS[load]
    lines = lines[np.isclose(points[lines, 1], points[:, 1].max()).all(axis=1)]
    radii, forces = points[lines, 0], np.zeros((len(points), 3))
    simpson = abs(radii[:, :1] - radii[:, 1:2]) * (1, 1, 4)
    np.add.at(forces[:, direction], lines, simpson * radii ** (1 + power))
    resultant = 2 * np.pi / (1 + harmonic) * forces[:, direction] @ points[:, 0] ** power
    return forces.ravel() / resultant


def von_mises(points, triangles, lines, load):
    """At each corner node off the axis, the most round the circumference under a unit load."""
    harmonic, direction, _ = LOADS[load]
    size, shear = 3 * len(points), YOUNG / (2 + 2 * POISSON)
    hooke = np.diag([2 * shear] * 3 + [shear] * 3)
    hooke[:3, :3] += 2 * shear * POISSON / (1 - 2 * POISSON)
    blocks = 0
    for a, b in ((1 / 6, 1 / 6), (2 / 3, 1 / 6), (1 / 6, 2 / 3)):
        matrices, weights = strain_matrices(points[triangles], harmonic, a, b)
        blocks = blocks + matrices.swapaxes(1, 2) @ hooke @ matrices * weights[:, None, None] / 6
    rows = (3 * triangles[:, :, None] + np.arange(3)).reshape(-1, 18)
    places = np.repeat(rows, 18, 1).ravel(), np.tile(rows, 18).ravel()
    stiffness = scipy.sparse.csc_matrix((blocks.ravel(), places), (size, size))

    is_on_axis = points[:, 0] < 1e-6
    free = np.ones((len(points), 3), bool)
    if harmonic == 0:
        free[:, [RADIAL, AXIAL] if direction == HOOP else HOOP] = False
    free[np.ix_(is_on_axis, [AXIAL if harmonic else RADIAL, HOOP])] = False
    free[np.isclose(points[:, 1], points[:, 1].min())] = False
    free, displacements = free.ravel(), np.zeros(size)
    factors = scipy.sparse.linalg.splu(
        stiffness[free][:, free], "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
    )
    displacements[free] = factors.solve(end_forces(points, lines, load)[free])

    sums, counts = np.zeros((len(points), 6)), np.zeros(len(points))
    for corner, (a, b) in enumerate(((0, 0), (1, 0), (0, 1))):
        matrices = hooke @ strain_matrices(points[triangles], harmonic, a, b)[0]
        np.add.at(
            sums, triangles[:, corner], np.einsum("eij,ej->ei", matrices, displacements[rows])
        )
        np.add.at(counts, triangles[:, corner], 1)
    stress = sums / np.maximum(counts, 1)[:, None] * ~is_on_axis[:, None]
    differences = stress[:, :3] - np.roll(stress[:, :3], 1, axis=1)
    # The square is A cos² nθ + B sin² nθ, so the peak is the larger of the two.
    in_plane = (differences**2).sum(axis=1) / 2 + 3 * stress[:, 3] ** 2
    return np.sqrt(np.maximum(in_plane, 3 * (stress[:, 4:] ** 2).sum(axis=1)))
