"""Meshes for tests: boxes built in numpy, and Gmsh run on a .geo file."""

import itertools
import subprocess
from dataclasses import dataclass, field, replace

import numpy as np

# Nodes 4 to 9 of an element lie between these corners, in VTK's order.
EDGES = np.array([(0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3)])
# Face f lies opposite corner f: its corners, anticlockwise from outside, then its mid-edge nodes.
FACES = np.array([(1, 2, 3, 5, 9, 8), (0, 3, 2, 7, 9, 6), (0, 1, 3, 4, 8, 7), (0, 2, 1, 6, 5, 4)])
GMSH_NODE_ORDER = [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]
GMSH_TYPES = {3: 2, 6: 9, 4: 4, 10: 11}  # by the number of nodes


@dataclass
class Mesh:
    """Methods return a changed copy. Ids count from 1 unless given."""

    points: np.ndarray
    elements: np.ndarray  # 4 or 10 point indices each, in VTK's order
    volumes: dict = field(default_factory=dict)  # name: element indices
    surfaces: dict = field(default_factory=dict)  # name: (element, face) pairs
    node_ids: np.ndarray = None
    element_ids: np.ndarray = None

    def centres(self):
        return self.points[self.elements[:, :4]].mean(axis=1)

    def outer_faces(self):
        """The (element, face) pairs that no other element shares."""
        corners = np.sort(self.elements[:, FACES[:, :3]].reshape(-1, 3), axis=1)
        keys = np.ravel_multi_index(corners.T, [len(self.points)] * 3)
        _, first, uses = np.unique(keys, return_index=True, return_counts=True)
        return np.column_stack(np.divmod(np.sort(first[uses == 1]), 4))

    def face_nodes(self, faces):
        count = 3 if self.elements.shape[1] == 4 else 6
        return self.elements[faces[:, :1], FACES[faces[:, 1], :count]]

    def with_volume(self, name, test):
        """Groups the elements whose centres pass test(x, y, z)."""
        members = np.flatnonzero(test(*self.centres().T))
        return replace(self, volumes={**self.volumes, name: members})

    def with_surface(self, name, test):
        """Groups the outer faces whose corners all pass test(x, y, z)."""
        faces = self.outer_faces()
        members = faces[test(*self.points.T)[self.face_nodes(faces)[:, :3]].all(axis=1)]
        return replace(self, surfaces={**self.surfaces, name: members})

    def quadratic(self):
        """Adds a node at the middle of each edge."""
        ends = np.sort(self.elements[:, EDGES].reshape(-1, 2), axis=1)
        keys = np.ravel_multi_index(ends.T, [len(self.points)] * 2)
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return replace(
            self,
            points=np.vstack([self.points, self.points[ends[first]].mean(axis=1)]),
            elements=np.hstack([self.elements, len(self.points) + numbers.reshape(-1, 6)]),
        )

    def mapped(self, function):
        """Moves every node to function(x, y, z), which curves the edges of 10-node elements."""
        return replace(self, points=np.column_stack(function(*self.points.T)))

    def transformed(self, matrix=np.eye(3), shift=(0, 0, 0)):
        return replace(self, points=self.points @ np.transpose(matrix) + shift)

    def shuffled(self, seed=0):
        """The same mesh with its nodes and elements in another order."""
        random = np.random.default_rng(seed)
        nodes = random.permutation(len(self.points))
        elements = random.permutation(len(self.elements))
        new_element = np.argsort(elements)
        return Mesh(
            self.points[nodes],
            np.argsort(nodes)[self.elements[elements]],
            {name: new_element[members] for name, members in self.volumes.items()},
            {
                name: np.column_stack([new_element[faces[:, 0]], faces[:, 1]])
                for name, faces in self.surfaces.items()
            },
        )

    def gmsh_text(self):
        """Gmsh 2.2. As in Gmsh's own files, an element is repeated for each further group."""
        node_ids = ids_or_count(self.node_ids, len(self.points))
        element_ids = ids_or_count(self.element_ids, len(self.elements))
        spare_ids = itertools.count(int(element_ids.max()) + 1)
        names, rows = [], []

        def add_row(number, group, nodes):
            listed = " ".join(map(str, node_ids[nodes]))
            rows.append(f"{number} {GMSH_TYPES[len(nodes)]} 2 {group} {max(group, 1)} {listed}")

        for name, faces in self.surfaces.items():
            names.append(f'2 {len(names) + 1} "{name}"')
            for nodes in self.face_nodes(faces):
                add_row(next(spare_ids), len(names), nodes)
        groups_of = [[] for _ in self.elements]
        for name, members in self.volumes.items():
            names.append(f'3 {len(names) + 1} "{name}"')
            for element in members:
                groups_of[element].append(len(names))
        elements = self.elements[:, GMSH_NODE_ORDER[: self.elements.shape[1]]]
        for number, nodes, groups in zip(element_ids, elements, groups_of):
            add_row(number, groups[0] if groups else 0, nodes)
            for group in groups[1:]:
                add_row(next(spare_ids), group, nodes)

        points = [f"{i} {x!r} {y!r} {z!r}" for i, (x, y, z) in zip(node_ids, self.points.tolist())]
        lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
        for section, body in (("PhysicalNames", names), ("Nodes", points), ("Elements", rows)):
            lines += [f"${section}", str(len(body)), *body, f"$End{section}"]
        return "\n".join(lines) + "\n"

    def write(self, path):
        path.write_text(self.gmsh_text(), encoding="utf-8")
        return path


def ids_or_count(ids, count):
    return np.arange(1, count + 1) if ids is None else np.asarray(ids)


def box(size=(1, 1, 1), cells=(2, 2, 2), order=1, origin=(0, 0, 0), distortion=0.0, seed=0):
    """A box of six straight-sided tetrahedra to a cell.

    Its groups are the volume "body" and the sides "xmin", "xmax", ... "zmax". Distortion, up to
    about 0.2, moves each corner by that share of a cell at random; the sides stay flat.
    """
    cells = np.array(cells)
    grid = np.indices(cells + 1).reshape(3, -1).T
    strides = np.array([(cells[1] + 1) * (cells[2] + 1), cells[2] + 1, 1])
    # Each tetrahedron walks along a cell's edges from its first corner to the opposite one.
    walks = []
    for axes in itertools.permutations(range(3)):
        walk = np.cumsum([0, *strides[list(axes)]])
        right_handed = np.linalg.det(np.eye(3)[list(axes)]) > 0
        walks.append(walk if right_handed else walk[[0, 2, 1, 3]])
    first_corners = np.indices(cells).reshape(3, -1).T @ strides
    elements = (first_corners[:, None, None] + np.array(walks)).reshape(-1, 4)

    mesh = Mesh(grid, elements, {"body": np.arange(len(elements))})
    for axis, letter in enumerate("xyz"):
        mesh = mesh.with_surface(f"{letter}min", lambda *index: index[axis] == 0)
        mesh = mesh.with_surface(f"{letter}max", lambda *index: index[axis] == cells[axis])
    movable = (grid > 0) & (grid < cells)
    moves = np.random.default_rng(seed).uniform(-distortion, distortion, grid.shape) * movable
    mesh.points = np.array(origin) + (grid + moves) / cells * np.array(size)
    return mesh.quadratic() if order == 2 else mesh


def join(merge=True, **bodies):
    """Several meshes of one order as one: join(a=box(), b=box(origin=(1, 0, 0))).

    Each body is a volume group, and its own groups become "a.xmin" and so on. With `merge`, nodes
    that coincide become one.
    """
    points, elements, volumes, surfaces = [], [], {}, {}
    for body, mesh in bodies.items():
        first = sum(map(len, elements))
        elements.append(mesh.elements + sum(map(len, points)))
        points.append(mesh.points)
        volumes[body] = first + np.arange(len(mesh.elements))
        volumes |= {f"{body}.{name}": first + members for name, members in mesh.volumes.items()}
        surfaces |= {f"{body}.{name}": faces + (first, 0) for name, faces in mesh.surfaces.items()}
    points, elements = np.vstack(points), np.vstack(elements)
    if merge:
        keys = np.rint((points - points.min(axis=0)) / np.ptp(points) * 999999937).astype(np.int64)
        _, kept, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        points, elements = points[kept], numbers.reshape(-1)[elements]
    return Mesh(points, elements, volumes, surfaces)


def rotation(axis, degrees):
    """Rodrigues' matrix."""
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def gmsh(geometry, output, *options, order=2, **numbers):
    """Meshes a .geo file into `output` and returns that path; h=3.2 sets the file's constant h."""
    constants = [word for name, value in numbers.items() for word in ("-setnumber", name, value)]
    command = ["gmsh", "-3", "-order", order, *constants, *options, geometry, "-o", output]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return output
