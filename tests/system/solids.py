"""Boxes of hexahedra, wedges, pyramids and tetrahedra, alone or mixed, built in numpy.

    solids.box("hex", (10, 1, 1), (5, 1, 1), order=2, distortion=0.2)

The result can be given to `solve`. Its groups are those of meshes.box.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np


def pairs(text):
    return [tuple(map(int, word)) for word in text.split()]


# By the number of corners, in Abaqus's order: edges, and faces anticlockwise from outside.
EDGES = {
    4: pairs("01 12 20 03 13 23"),
    5: pairs("01 12 23 30 04 14 24 34"),
    6: pairs("01 12 20 34 45 53 03 14 25"),
    8: pairs("01 12 23 30 45 56 67 74 04 15 26 37"),
}
FACES = {
    4: pairs("021 013 123 032"),
    5: pairs("0321 014 124 234 304"),
    6: pairs("021 345 0143 1254 2035"),
    8: pairs("0321 4567 0154 1265 2376 3047"),
}
GMSH_EDGES = {
    4: pairs("01 12 20 30 32 31"),
    5: pairs("01 03 04 12 14 23 24 34"),
    6: pairs("01 02 03 12 14 25 34 35 45"),
    8: pairs("01 03 04 12 15 23 26 37 45 47 56 67"),
}
GMSH_SOLIDS = {4: 4, 10: 11, 5: 7, 13: 19, 6: 6, 15: 18, 8: 5, 20: 17}  # by the number of nodes
GMSH_FACES = {3: 2, 6: 9, 4: 3, 8: 16}
KINDS = ("hex", "wedge", "pyramid", "mixed")
CUBE = np.array(pairs("000 100 110 010 001 101 111 011"))


@dataclass
class Solids:
    """Methods return a changed copy. Ids count from 1."""

    points: np.ndarray
    cells: list  # the corners of each element
    volumes: dict  # name: element indices
    surfaces: dict  # name: (element, face) pairs
    middles: dict = None  # the node on each edge, by its sorted ends; None in a linear mesh

    def nodes(self, corners, edges):
        ends = [tuple(sorted((corners[a], corners[b]))) for a, b in edges]
        return [*corners, *(self.middles[edge] for edge in ends if self.middles)]

    def element_nodes(self, element):
        """In Abaqus's order."""
        return self.nodes(self.cells[element], EDGES[len(self.cells[element])])

    def face_corners(self, element, face):
        return [self.cells[element][a] for a in FACES[len(self.cells[element])][face]]

    def face_nodes(self, element, face):
        corners = self.face_corners(element, face)
        return self.nodes(corners, [(a, (a + 1) % len(corners)) for a in range(len(corners))])

    def with_volume(self, name, test):
        """Groups the elements whose centres pass test(x, y, z)."""
        centres = np.array([self.points[list(cell)].mean(axis=0) for cell in self.cells])
        return replace(self, volumes={**self.volumes, name: np.flatnonzero(test(*centres.T))})

    def with_surface(self, name, test):
        """Groups the faces whose corners all pass test(x, y, z)."""
        passes = test(*self.points.T)
        members = [
            (element, face)
            for element, cell in enumerate(self.cells)
            for face in range(len(FACES[len(cell)]))
            if passes[self.face_corners(element, face)].all()
        ]
        return replace(self, surfaces={**self.surfaces, name: members})

    def quadratic(self):
        """Adds a node at the middle of each edge."""
        ends = sorted({tuple(sorted((c[a], c[b]))) for c in self.cells for a, b in EDGES[len(c)]})
        return replace(
            self,
            points=np.vstack([self.points, self.points[np.array(ends)].mean(axis=1)]),
            middles={edge: len(self.points) + i for i, edge in enumerate(ends)},
        )

    def mapped(self, function):
        """Moves every node to function(x, y, z), which curves the edges of quadratic elements."""
        return replace(self, points=np.column_stack(function(*self.points.T)))

    def transformed(self, matrix=np.eye(3), shift=(0, 0, 0)):
        return replace(self, points=self.points @ np.transpose(matrix) + shift)

    def gmsh_text(self):
        """Gmsh 2.2. As in Gmsh's own files, an element is repeated for each further group."""
        names, rows, spare_ids = [], [], itertools.count(len(self.cells) + 1)

        def add_row(number, kind, group, nodes):
            listed = " ".join(str(node + 1) for node in nodes)
            rows.append(f"{number} {kind} 2 {group} {max(group, 1)} {listed}")

        for name, faces in self.surfaces.items():
            names.append(f'2 {len(names) + 1} "{name}"')
            for nodes in itertools.starmap(self.face_nodes, faces):
                add_row(next(spare_ids), GMSH_FACES[len(nodes)], len(names), nodes)
        groups_of = [[] for _ in self.cells]
        for name, members in self.volumes.items():
            names.append(f'3 {len(names) + 1} "{name}"')
            for element in members:
                groups_of[element].append(len(names))
        for element, (cell, groups) in enumerate(zip(self.cells, groups_of)):
            nodes = self.nodes(cell, GMSH_EDGES[len(cell)])
            for i, group in enumerate(groups or [0]):
                add_row(
                    next(spare_ids) if i else element + 1, GMSH_SOLIDS[len(nodes)], group, nodes
                )

        points = [f"{i} {x!r} {y!r} {z!r}" for i, (x, y, z) in enumerate(self.points.tolist(), 1)]
        lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
        for section, body in (("PhysicalNames", names), ("Nodes", points), ("Elements", rows)):
            lines += [f"${section}", str(len(body)), *body, f"$End{section}"]
        return "\n".join(lines) + "\n"

    def write(self, path):
        path.write_text(self.gmsh_text(), encoding="utf-8")
        return path


def divide(kind, corners, centre):
    """The elements of one cell. Wedges have their triangles, and tetrahedra their outer faces,
    across z; so any columns of cells along z conform."""
    if kind == "hex":
        return [corners]
    if kind in ("wedge", "tet"):
        halves = [[corners[a] for a in half] for half in pairs("012456 023467")]
        if kind == "wedge":
            return halves
    sides = [[corners[a] for a in face] for face in FACES[8]]
    if kind == "tet":
        sides[:2] = [[half[a] for a in face] for half in halves for face in FACES[6][:2]]
    return [[*side[::-1], centre] for side in sides]


def box(
    kind="hex", size=(1, 1, 1), cells=(2, 2, 2), order=1, origin=(0, 0, 0), distortion=0.0, seed=0
):
    """A cell is a "hex", two "wedge"s, six "pyramid"s, or ("tet") four tetrahedra and four
    pyramids. In a "mixed" box the four take turns. Distortion, up to about 0.2, moves each corner
    by that share of a cell at random; the sides stay flat."""
    cells = np.array(cells)
    grid = np.indices(cells + 1).reshape(3, -1).T
    strides = np.array([(cells[1] + 1) * (cells[2] + 1), cells[2] + 1, 1])
    moves = np.random.default_rng(seed).uniform(-distortion, distortion, grid.shape)
    points, elements = list(grid + moves * ((grid > 0) & (grid < cells))), []
    for place in np.indices(cells).reshape(3, -1).T:
        corners = ((place + CUBE) @ strides).tolist()
        turn = (place[0] + 2 * place[1]) % 4
        own = ("hex", "wedge", "pyramid", "tet")[turn] if kind == "mixed" else kind
        elements += divide(own, corners, len(points))
        if own in ("pyramid", "tet"):
            points.append(np.mean([points[corner] for corner in corners], axis=0))

    mesh = Solids(np.array(points), elements, {"body": np.arange(len(elements))}, {})
    for axis, letter in enumerate("xyz"):
        mesh = mesh.with_surface(f"{letter}min", lambda *index: index[axis] == 0)
        mesh = mesh.with_surface(f"{letter}max", lambda *index: index[axis] == cells[axis])
    mesh.points = np.array(origin) + mesh.points / cells * np.array(size)
    return mesh.quadratic() if order == 2 else mesh


def split_column(cells=(3, 3), distortion=0.2, height=2):
    """Hexahedra under tetrahedra and pyramids, with the corners between them in common."""
    grid = box("hex", (1, 1, 2), (*cells, 2), distortion=distortion)
    grid.points[:, 2] = np.round(grid.points[:, 2])
    points, elements = list(grid.points), []
    for corners in grid.cells:
        centre = grid.points[corners].mean(axis=0)
        elements += divide("tet" if centre[2] > 1 else "hex", corners, len(points))
        points += [centre] * bool(centre[2] > 1)
    return Solids(
        np.array(points) * (1, 1, height / 2), elements, {"all": np.arange(len(elements))}, {}
    )


def join(**bodies):
    """Several meshes of one order as one, with no node merged: join(a=box(), b=box(...)).

    Each body is a volume group, and its own groups become "a.xmin" and so on.
    """
    whole = Solids(np.empty((0, 3)), [], {}, {}, {})
    for body, mesh in bodies.items():
        nodes, first = len(whole.points), len(whole.cells)
        whole.points = np.vstack([whole.points, mesh.points])
        whole.cells += [[corner + nodes for corner in cell] for cell in mesh.cells]
        whole.volumes[body] = first + np.arange(len(mesh.cells))
        for name, members in mesh.volumes.items():
            whole.volumes[f"{body}.{name}"] = first + members
        for name, faces in mesh.surfaces.items():
            whole.surfaces[f"{body}.{name}"] = [(first + element, face) for element, face in faces]
        for (a, b), middle in (mesh.middles or {}).items():
            whole.middles[a + nodes, b + nodes] = middle + nodes
    return whole
