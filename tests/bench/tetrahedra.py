"""Tetrahedral meshes with named groups: mid-edge nodes and uniform refinement."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Reals = NDArray[np.float64]

# By dimension, the corners that each mid-edge node lies between, in Gmsh's order.
EDGES = {2: [(0, 1), (1, 2), (2, 0)], 3: [(0, 1), (1, 2), (2, 0), (3, 0), (3, 2), (3, 1)]}

TRIANGLE_CHILDREN = [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]
CORNER_CHILDREN = [(0, 4, 6, 7), (4, 1, 5, 9), (6, 5, 2, 8), (7, 9, 8, 3)]
# The octahedron between the corner children has three diagonals, each with a ring of four nodes.
DIAGONALS = [((4, 8), (5, 6, 7, 9)), ((5, 7), (4, 9, 8, 6)), ((6, 9), (4, 5, 8, 7))]


@dataclass
class Group:
    dimension: int
    cells: Indices  # a row of indices into the points for each triangle or tetrahedron


@dataclass
class Mesh:
    points: Reals
    groups: dict[str, Group]


def quadratic(mesh: Mesh) -> Mesh:
    """The mesh with a node in the middle of each edge, unless it has those already."""
    if all(group.cells.shape[1] > group.dimension + 1 for group in mesh.groups.values()):
        return mesh
    count = len(mesh.points)
    keys = {}
    for name, group in mesh.groups.items():
        ends = group.cells[:, np.array(EDGES[group.dimension])]
        keys[name] = ends.min(axis=2) * count + ends.max(axis=2)
    edges = np.unique(np.concatenate([each.ravel() for each in keys.values()]))
    middles = (mesh.points[edges // count] + mesh.points[edges % count]) / 2
    groups = {
        name: Group(
            group.dimension, np.hstack([group.cells, count + np.searchsorted(edges, keys[name])])
        )
        for name, group in mesh.groups.items()
    }
    return Mesh(np.vstack([mesh.points, middles]), groups)


def split_tetrahedra(points: Reals, cells: Indices) -> Indices:
    """Cutting each octahedron along its shortest diagonal keeps the shapes from degrading."""
    children = np.array(
        [
            CORNER_CHILDREN + [(*diagonal, ring[k - 1], ring[k]) for k in range(4)]
            for diagonal, ring in DIAGONALS
        ]
    )
    spans = [points[cells[:, a]] - points[cells[:, b]] for (a, b), _ in DIAGONALS]
    shortest = np.argmin([np.linalg.norm(span, axis=1) for span in spans], axis=0)
    return np.take_along_axis(cells, children[shortest].reshape(-1, 32), axis=1).reshape(-1, 4)


def refined(mesh: Mesh) -> Mesh:
    """Eight 4-node tetrahedra for each one, and four triangles for each one."""
    mesh = quadratic(mesh)
    groups = {}
    for name, group in mesh.groups.items():
        if group.dimension == 3:
            groups[name] = Group(3, split_tetrahedra(mesh.points, group.cells))
        else:
            groups[name] = Group(2, group.cells[:, np.array(TRIANGLE_CHILDREN)].reshape(-1, 3))
    return Mesh(mesh.points, groups)
