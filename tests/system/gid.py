"""Strict readers of GiD's text files for post-processing, written from the format's grammar."""

import re
from dataclasses import dataclass

import numpy as np


@dataclass
class Block:
    name: str
    elements: dict  # id: node ids
    materials: set


@dataclass
class Result:
    kind: str
    on_nodes: bool
    component_names: list
    unit: str
    values: dict  # id: numbers


def sections(path, start, pattern):
    """The matches of `pattern`, which must make up all of the file behind `start`."""
    text = path.read_text(encoding="utf-8")
    at = re.match(start, text).end()
    while at < len(text):
        section = re.compile(pattern).match(text, at)
        assert section, text[at : at + 200]
        yield section.groups()
        at = section.end()


def add_rows(table, text, number_type, width):
    for line in text.splitlines():
        key, *numbers = line.split(" ")
        assert 1 <= int(key) < 2**31 and int(key) not in table and len(numbers) == width, line
        table[int(key)] = np.array([number_type(number) for number in numbers])
    return table


def read_mesh(path):
    """The nodes' positions by id, and the MESH blocks."""
    pattern = (
        r'MESH "([^"\n]*)" dimension 3 ElemType Tetrahedra Nnode (4|10)\n(?:Unit "\w+"\n)?'
        r"Coordinates\n([^E]*)End Coordinates\nElements\n([^E]*)End Elements\n"
    )
    nodes, blocks = {}, []
    for name, size, coordinates, elements in sections(path, "# encoding utf-8\n", pattern):
        add_rows(nodes, coordinates, float, 3)
        rows = add_rows({}, elements, int, int(size) + 1)
        materials = {row[-1] for row in rows.values()}
        blocks.append(Block(name, {key: row[:-1] for key, row in rows.items()}, materials))
    return nodes, blocks


def read_results(path):
    start = (
        r'GiD Post Results File 1\.0\nGaussPoints "centre" ElemType Tetrahedra\n'
        r"Number Of Gauss Points: 1\nNatural Coordinates: Internal\nEnd GaussPoints\n"
    )
    pattern = (
        r'Result "(\w+)" "[^"]+" 1 (Scalar|Vector|Matrix) (OnNodes|OnGaussPoints "centre")\n'
        r'(?:ComponentNames ((?:"\w+", )*"\w+")\n)?(?:Unit "(\w+)"\n)?Values\n([^E]*)End Values\n'
    )
    results = {}
    for name, kind, place, names, unit, rows in sections(path, start, pattern):
        values = add_rows({}, rows, float, {"Scalar": 1, "Vector": 3, "Matrix": 6}[kind])
        names = re.findall(r"\w+", names or "")
        results[name] = Result(kind, place == "OnNodes", names, unit, values)
    return results
