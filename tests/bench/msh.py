"""Gmsh 4.1 text files as Gmsh writes the benchmark's parts: named surface and volume groups."""

from pathlib import Path
from typing import TextIO

import numpy as np

from tetrahedra import Group, Indices, Mesh, Reals

LINEAR_TYPES = {2: 2, 3: 4}  # Gmsh's element type by dimension
ROWS_AT_ONCE = 100_000


def section(text: str, name: str) -> list[str]:
    return text.partition(f"${name}\n")[2].partition(f"$End{name}")[0].splitlines()


def read_group_names(text: str) -> dict[tuple[int, int], list[str]]:
    """The groups of each surface and volume, by its dimension and tag."""
    names = {}
    for line in section(text, "PhysicalNames")[1:]:
        dimension, tag, name = line.split(maxsplit=2)
        names[int(dimension), int(tag)] = name.strip('"')
    counts, *rows = (line.split() for line in section(text, "Entities"))
    dimensions = [d for d, count in enumerate(counts) for _ in range(int(count))]
    return {
        (d, int(row[0])): [names[d, abs(int(tag))] for tag in row[8 : 8 + int(row[7])]]
        for d, row in zip(dimensions, rows)
        if d >= 2
    }


def read_nodes(text: str) -> tuple[Reals, Indices]:
    """The points, and the index of the point for each node tag."""
    lines = section(text, "Nodes")
    tags: list[str] = []
    coordinates: list[str] = []
    at = 1
    while at < len(lines):
        count = int(lines[at].split()[3])
        tags += lines[at + 1 : at + 1 + count]
        coordinates += lines[at + 1 + count : at + 1 + 2 * count]
        at += 1 + 2 * count
    index = np.zeros(int(lines[0].split()[3]) + 1, dtype=np.int64)
    index[np.loadtxt(tags, dtype=np.int64)] = np.arange(len(tags))
    return np.loadtxt(coordinates), index


def read(path: Path) -> Mesh:
    text = path.read_text(encoding="utf-8", errors="replace")
    if section(text, "MeshFormat") != ["4.1 0 8"]:
        raise ValueError(f"{path} is not a Gmsh 4.1 text file. Remove it to have it made anew.")
    names = read_group_names(text)
    points, index = read_nodes(text)
    lines = section(text, "Elements")
    blocks: dict[tuple[str, int], list[Indices]] = {}
    at = 1
    while at < len(lines):
        dimension, entity, _, count = map(int, lines[at].split())
        rows = np.loadtxt(lines[at + 1 : at + 1 + count], dtype=np.int64, ndmin=2)
        for name in names.get((dimension, entity), []):
            blocks.setdefault((name, dimension), []).append(index[rows[:, 1:]])
        at += 1 + count
    return Mesh(points, {name: Group(d, np.vstack(cells)) for (name, d), cells in blocks.items()})


def write_rows(file: TextIO, row_format: str, rows: Reals | Indices) -> None:
    for start in range(0, len(rows), ROWS_AT_ONCE):
        chunk = rows[start : start + ROWS_AT_ONCE]
        file.write(f"{row_format}\n" * len(chunk) % tuple(chunk.ravel().tolist()))


def write(mesh: Mesh, path: Path) -> None:
    """Writes a 4-node mesh with one entity for each group."""
    named = list(enumerate(sorted(mesh.groups.items(), key=lambda item: item[1].dimension), 1))
    surfaces = sum(group.dimension == 2 for group in mesh.groups.values())
    box = " ".join(map(str, [*mesh.points.min(axis=0), *mesh.points.max(axis=0)]))
    nodes = len(mesh.points)
    cells = sum(len(group.cells) for group in mesh.groups.values())
    with path.open("w", encoding="utf-8") as file:
        file.write(f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n{len(named)}\n")
        file.writelines(f'{group.dimension} {tag} "{name}"\n' for tag, (name, group) in named)
        file.write(f"$EndPhysicalNames\n$Entities\n0 0 {surfaces} {len(named) - surfaces}\n")
        file.writelines(f"{tag} {box} 1 {tag} 0\n" for tag, _ in named)
        file.write(f"$EndEntities\n$Nodes\n1 {nodes} 1 {nodes}\n3 {len(named)} 0 {nodes}\n")
        write_rows(file, "%d", np.arange(1, nodes + 1))
        write_rows(file, "%.16g %.16g %.16g", mesh.points)
        file.write(f"$EndNodes\n$Elements\n{len(named)} {cells} 1 {cells}\n")
        first = 1
        for tag, (_, group) in named:
            count, corners = group.cells.shape
            file.write(f"{group.dimension} {tag} {LINEAR_TYPES[group.dimension]} {count}\n")
            rows = np.column_stack([first + np.arange(count), group.cells + 1])
            write_rows(file, "%d" + " %d" * corners, rows)
            first += count
        file.write("$EndElements\n")
