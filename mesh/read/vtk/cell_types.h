// VTK's types of cells, and the order of their points. Inline, since it runs for every cell.
#pragma once

#include "mesh/read/vtk/pieces.h"

enum {
    FS_VTK_POLY_VERTEX = 2,
    FS_VTK_POLY_LINE = 4,
    FS_VTK_PIXEL = 8,
    FS_VTK_VOXEL = 11,
    FS_VTK_PYRAMID = 14,
    FS_VTK_LAGRANGE_HEXAHEDRON = 72
};

// FS_SHAPE_COUNT if a cell of that type cannot have so many points.
static inline fs_shape fs_vtk_shape_of(int64_t type, int64_t points)
{
    // Without `most` there is no limit. Lagrange solids, 71 to 74, have any order. Gmsh writes
    // every pyramid as a linear one, with all its nodes and in its own order.
    // clang-format off
    static const struct { fs_shape shape; int least, most; } TYPES[] = {
        [1] = {FS_POINT, 1, 1}, [2] = {FS_POINT, 1, 1},
        [3] = {FS_LINE, 2, 2}, [4] = {FS_LINE, 2, 2}, [21] = {FS_LINE, 3, 3},
        [35] = {FS_LINE, 4, 4}, [68] = {FS_LINE, 2},
        [5] = {FS_TRIANGLE, 3, 3}, [22] = {FS_TRIANGLE, 6, 6}, [34] = {FS_TRIANGLE, 7, 7},
        [69] = {FS_TRIANGLE, 3},
        [8] = {FS_QUADRANGLE, 4, 4}, [9] = {FS_QUADRANGLE, 4, 4}, [23] = {FS_QUADRANGLE, 8, 8},
        [28] = {FS_QUADRANGLE, 9, 9}, [30] = {FS_QUADRANGLE, 6, 6}, [70] = {FS_QUADRANGLE, 4},
        [10] = {FS_TETRAHEDRON_4, 4, 4}, [24] = {FS_TETRAHEDRON_10, 10, 10},
        [11] = {FS_HEXAHEDRON_8, 8, 8}, [12] = {FS_HEXAHEDRON_8, 8, 8},
        [25] = {FS_HEXAHEDRON_20, 20, 20}, [29] = {FS_HEXAHEDRON_20, 27, 27},
        [33] = {FS_HEXAHEDRON_20, 24, 24},
        [13] = {FS_WEDGE_6, 6, 6}, [26] = {FS_WEDGE_15, 15, 15}, [32] = {FS_WEDGE_15, 18, 18},
        [14] = {FS_PYRAMID_5, 5}, [27] = {FS_PYRAMID_13, 13, 13}, [37] = {FS_PYRAMID_13, 19, 19},
        [71] = {FS_TETRAHEDRON_4, 4}, [72] = {FS_HEXAHEDRON_8, 8}, [73] = {FS_WEDGE_6, 6},
        [74] = {FS_PYRAMID_5, 5},
        [6] = {FS_POLYGON, 1}, [7] = {FS_POLYGON, 1}, [15] = {FS_POLYHEDRON, 1},
        [16] = {FS_POLYHEDRON, 1}, [41] = {FS_POLYHEDRON, 1}, [42] = {FS_POLYHEDRON, 1},
    };
    // clang-format on
    if ((uint64_t)type >= sizeof TYPES / sizeof *TYPES || TYPES[type].least == 0)
        return FS_OTHER_SHAPE;
    const fs_shape shape = TYPES[type].shape;
    if (points < TYPES[type].least || (TYPES[type].most > 0 && points > TYPES[type].most))
        return type == FS_VTK_POLY_VERTEX || type == FS_VTK_POLY_LINE ? FS_OTHER_SHAPE
                                                                      : FS_SHAPE_COUNT;
    return fs_is_solid(shape) && TYPES[type].most == 0 ? fs_solid_like(shape, points) : shape;
}

static inline void fs_vtk_swap_points(fs_index points[], int a, int b)
{
    const fs_index kept = points[a];
    points[a] = points[b];
    points[b] = kept;
}

// Which of the last two edges comes first depends on the release of VTK that a file was meant for.
static inline bool fs_vtk_has_last_edges_swapped(const fs_vtk_piece *piece, const fs_index points[])
{
    double agreement = 0;
    for (int axis = 0; axis < 3; axis++) {
        double x[FS_MAX_NODES_PER_ELEMENT];
        for (int a = 0; a < FS_MAX_NODES_PER_ELEMENT; a++)
            x[a] = fs_vtk_real(&piece->points, 3 * (int64_t)points[a] + axis);
        agreement += (x[18] - x[19]) * (x[2] - x[3] + x[6] - x[7]);
    }
    return agreement < 0;
}

// The shape of a decoded cell, and the piece's points that it keeps, in our order. FS_SHAPE_COUNT
// if a point is missing, or the cell has more or fewer than its type.
static inline fs_shape fs_vtk_cell_points(const fs_vtk_piece *piece, fs_index cell,
                                          fs_index *restrict points)
{
    const int64_t start = (cell > 0 ? fs_vtk_integer(&piece->ends, cell - 1) : 0) + piece->lead;
    const int64_t type = fs_vtk_integer(&piece->types, cell);
    const fs_shape shape = fs_vtk_shape_of(type, fs_vtk_integer(&piece->ends, cell) - start);
    const int count = fs_kept_node_count(shape);
    const uint8_t *places = type == FS_VTK_PYRAMID ? FS_GMSH_ORDER.places[count] : NULL;
    for (int a = 0; a < count; a++) {
        const int64_t point =
            fs_vtk_integer(&piece->connectivity, start + (places ? places[a] : a));
        if (point < 0 || point >= piece->point_count)
            return FS_SHAPE_COUNT;
        points[a] = (fs_index)point;
    }
    // Pixels and voxels list their corners row by row.
    if (type == FS_VTK_PIXEL || type == FS_VTK_VOXEL)
        fs_vtk_swap_points(points, 2, 3);
    if (type == FS_VTK_VOXEL)
        fs_vtk_swap_points(points, 6, 7);
    if (type == FS_VTK_LAGRANGE_HEXAHEDRON && shape == FS_HEXAHEDRON_20 &&
        fs_vtk_has_last_edges_swapped(piece, points))
        fs_vtk_swap_points(points, 18, 19);
    return shape;
}
