#include "solver/fem/tetrahedron_stress.h"

#include "mesh/element/tetrahedron.h"
#include "solver/fem/extrapolation.h"

// u = sum of La u(a) + sum of 4 La Lb bulge(ab), relative to corner 0 so that a large rigid
// translation costs no digits.
typedef struct {
    fs_vector3 bulges[4][4];
    fs_vector3 slopes[4]; // du/dL where every L is FS_GAUSS_FAR
} displacement_field;

FS_SPECIALISED void gather_displacements(const fs_mesh *mesh, const fs_vector3 displacements[],
                                         fs_index element, bool is_quadratic,
                                         displacement_field *field)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = displacements[nodes[0]], zero = {0};
    fs_vector3 corners[4];
    for (int a = 0; a < 4; a++) {
        field->slopes[a] = corners[a] = fs_subtract(displacements[nodes[a]], origin);
        field->bulges[a][a] = zero;
    }
#pragma GCC unroll 6
    for (int edge = 0; edge < 6; edge++) {
        const int a = FS_EDGE_CORNERS[edge][0], b = FS_EDGE_CORNERS[edge][1];
        const fs_vector3 bulge =
            !is_quadratic ? zero
                          : fs_add_scaled(fs_subtract(displacements[nodes[4 + edge]], origin), -0.5,
                                          fs_add(corners[a], corners[b]));
        field->bulges[a][b] = field->bulges[b][a] = bulge;
        field->slopes[a] = fs_add_scaled(field->slopes[a], 4 * FS_GAUSS_FAR, bulge);
        field->slopes[b] = fs_add_scaled(field->slopes[b], 4 * FS_GAUSS_FAR, bulge);
    }
}

FS_SPECIALISED fs_material_point gauss_point(const displacement_field *field, int point,
                                             const fs_element_map *map)
{
    fs_vector3 x = {0}, y = {0}, z = {0}; // the gradients of the displacement's components
#pragma GCC unroll 4
    for (int a = 0; a < 4; a++) {
        const fs_vector3 slope = fs_add_scaled(field->slopes[a], 4 * (FS_GAUSS_NEAR - FS_GAUSS_FAR),
                                               field->bulges[point][a]);
        x = fs_add_scaled(x, slope.x, map->gradients[a]);
        y = fs_add_scaled(y, slope.y, map->gradients[a]);
        z = fs_add_scaled(z, slope.z, map->gradients[a]);
    }
    return (fs_material_point){{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}};
}

// From the Gauss points, whose values stand in the corners' places. Each lies on the line from the
// centre to its corner.
FS_SPECIALISED void extrapolate(fs_stress values[FS_MAX_ELEMENT_NODES])
{
    const fs_stress front = fs_stress_between(&values[0], &values[1], 0.5),
                    back = fs_stress_between(&values[2], &values[3], 0.5),
                    centre = fs_stress_between(&front, &back, 0.5);
    for (int a = 0; a < 4; a++)
        values[a] = fs_stress_between(&centre, &values[a], 1 / (FS_GAUSS_NEAR - FS_GAUSS_FAR));
#pragma GCC unroll 6
    for (int edge = 0; edge < 6; edge++)
        values[4 + edge] = fs_stress_between(&values[FS_EDGE_CORNERS[edge][0]],
                                             &values[FS_EDGE_CORNERS[edge][1]], 0.5);
}

FS_SIMD_CLONES bool fs_find_plain_tetrahedron_stress(const fs_step *step,
                                                     const fs_vector3 displacements[],
                                                     fs_index element, fs_element_stress *stress)
{
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_material material = model->materials[model->element_materials[element]];
    if (!fs_is_tetrahedron(type) || mesh->curved[element] || material.cylindrical ||
        fs_projects_pressure(&material) || (step->load_case.bolts && model->element_cuts[element]))
        return false;
    const double *rises = step->load_case.temperature_rises;
    if (rises)
        rises += (size_t)fs_most_gauss_points(mesh) * (size_t)element;
    const fs_element_map map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[0]);
    displacement_field field;
    gather_displacements(mesh, displacements, element, fs_is_quadratic(type), &field);
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        fs_material_point point = gauss_point(&field, q, &map);
        point.temperature_rise = rises ? rises[q] : 0;
        stress->at_nodes[q] = fs_material_stress(&material, &point);
    }
    extrapolate(stress->at_nodes);
    stress->volume = map.volume;
    stress->flattened = 0;
    stress->reliability = fs_shape_reliability(model, element, type, map.volume);
    return true;
}
