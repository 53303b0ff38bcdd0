"""f·u of the rubber mount by an independent solver: the reference of its tests and benchmarks.

CalculiX has no element with our mean dilatation. With --pointwise this solves CalculiX's C3D10
instead, which checks the script. It takes only the mesh from the VTU file.
"""

import argparse

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from meshes import EDGES, FACES
from reference import pointwise_lame, shape_derivatives
from vtu import read_vtu

FORCE, RUBBER_FROM, RUBBER_TO, TOP = np.array([300, 0, -1000]), 6, 36, 42


def stiffness(points, elements, is_pointwise):
    by_barycentric = shape_derivatives(2).astype(float)
    derivatives = by_barycentric[:, 1:] - by_barycentric[:, :1]
    jacobians = derivatives @ points[elements][:, None]
    volumes = np.linalg.det(jacobians) / 24
    g = np.linalg.solve(jacobians, derivatives[None]).swapaxes(2, 3)  # element, point, node, axis
    height = points[elements, 2].mean(axis=1)
    is_rubber = (height > RUBBER_FROM) & (height < RUBBER_TO)
    young, poisson = np.where(is_rubber, 5, 210e3), np.where(is_rubber, 0.49, 0.3)
    shear, lame = young / (2 + 2 * poisson), 2 * poisson / (1 - 2 * poisson)
    pointwise = np.where(is_rubber & (not is_pointwise), pointwise_lame(poisson), lame)

    flat = g.reshape(-1, 4, 30)
    pairs = ((flat * volumes[:, :, None]).swapaxes(1, 2) @ flat).reshape(-1, 10, 3, 10, 3)
    dots = np.einsum("eakbk->eab", pairs)[:, :, None, :, None] * np.eye(3)[:, None]
    blocks = pointwise.reshape(-1, 1, 1, 1, 1) * pairs + pairs.swapaxes(2, 4) + dots
    total = np.einsum("eq,eqai->eai", volumes, g)
    blocks += np.einsum("e,eai,ebj->eaibj", (lame - pointwise) / volumes.sum(axis=1), total, total)
    unknowns = (3 * elements[:, :, None] + np.arange(3)).reshape(-1, 30).astype(np.int32)
    places = np.repeat(unknowns, 30, axis=1).ravel(), np.tile(unknowns, 30).ravel()
    values = shear[:, None] * blocks.reshape(-1, 900)
    return sparse.csr_matrix((values.ravel(), places), (points.size, points.size))


def nodal_loads(points, elements):
    faces = elements[:, FACES].reshape(-1, 6)
    faces = faces[(abs(points[faces, 2] - TOP) < 1e-6).all(axis=1)]
    areas = np.zeros(len(points))
    places, weights = np.polynomial.legendre.leggauss(4)
    for s, s_weight in zip((places + 1) / 2, weights):
        for t, t_weight in zip((places + 1) / 2, weights):
            a, b, c = (1 - s) * (1 - t), s, (1 - s) * t
            shapes = [a * (2 * a - 1), b * (2 * b - 1), c * (2 * c - 1), 4 * a * b, 4 * b * c]
            shapes.append(4 * a * c)
            slopes = [
                [1 - 4 * a, 4 * b - 1, 0, 4 * (a - b), 4 * c, -4 * c],
                [1 - 4 * a, 0, 4 * c - 1, -4 * b, 4 * b, 4 * (a - c)],
            ]
            area = abs(np.linalg.det(slopes @ points[faces, :2])) * (1 - s) * s_weight * t_weight
            np.add.at(areas, faces, np.outer(area, shapes))
    return np.outer(areas / areas.sum(), FORCE).ravel()


def from_corners(elements, is_free):
    """The linear interpolation between free unknowns."""
    ends = np.repeat(np.arange(len(is_free))[:, None], 2, axis=1)
    ends[elements[:, 4:]] = elements[:, EDGES]
    places = np.repeat(np.arange(len(ends)), 2), ends.ravel()
    matrix = sparse.csr_matrix((np.full(ends.size, 0.5), places), (len(ends),) * 2)
    return sparse.kron(matrix[is_free][:, is_free & (ends[:, 0] == ends[:, 1])], np.eye(3), "csr")


def work(points, elements, is_pointwise):
    is_free = points[:, 2] > 1e-6
    free = np.repeat(is_free, 3)
    chunks = np.array_split(elements, 1 + len(elements) // 30000)
    matrix = sum(stiffness(points, chunk, is_pointwise) for chunk in chunks)[free][:, free]
    loads, diagonal = nodal_loads(points, elements)[free], matrix.diagonal()
    up = from_corners(elements, is_free)
    coarse = splu((up.T @ matrix @ up).tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    inverse = LinearOperator(matrix.shape, lambda r: r / diagonal + up @ coarse.solve(up.T @ r))
    displacement, failed = cg(matrix, loads, tol=1e-6, atol=0, M=inverse)
    assert not failed
    return displacement @ (2 * loads - matrix @ displacement)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vtu", help="a result of cases/mount.cfg")
    parser.add_argument("--pointwise", action="store_true")
    arguments = parser.parse_args()
    grid = read_vtu(arguments.vtu)
    places, nodes = np.unique(grid.points, axis=0, return_inverse=True)  # materials split them
    print(work(places, nodes[grid.cells], arguments.pointwise))
