"""A VTU file as numpy arrays, through VTK's own reader."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader


@dataclass
class Vtu:
    grid: object  # the vtkUnstructuredGrid
    points: np.ndarray
    cells: np.ndarray  # a row of point indices for each cell; a list if their sizes differ
    cell_types: np.ndarray
    point_data: dict
    cell_data: dict

    def __getitem__(self, name):
        return {**self.point_data, **self.cell_data}[name]


def named_arrays(data):
    arrays = (data.GetArray(i) for i in range(data.GetNumberOfArrays()))
    return {array.GetName(): vtk_to_numpy(array).copy() for array in arrays}


def read_vtu(path):
    in_pieces = str(path).endswith(".pvtu")
    reader = vtkXMLPUnstructuredGridReader() if in_pieces else vtkXMLUnstructuredGridReader()
    complaints = []
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda _, kind: complaints.append(kind))
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    if complaints or grid.GetNumberOfCells() == 0:
        raise ValueError(f"VTK cannot read {path}")
    connectivity = vtk_to_numpy(grid.GetCells().GetConnectivityArray())
    starts = vtk_to_numpy(grid.GetCells().GetOffsetsArray())
    if np.ptp(np.diff(starts)) == 0:
        cells = connectivity.reshape(grid.GetNumberOfCells(), -1).copy()
    else:
        cells = np.split(connectivity.copy(), starts[1:-1])
    return Vtu(
        grid=grid,
        points=vtk_to_numpy(grid.GetPoints().GetData()).copy(),
        cells=cells,
        cell_types=vtk_to_numpy(grid.GetCellTypesArray()).copy(),
        point_data=named_arrays(grid.GetPointData()),
        cell_data=named_arrays(grid.GetCellData()),
    )
