#include "solver/fem/element_stress.h"

#include "solver/fem/initial_strain.h"
#include "solver/fem/reliability.h"

// u = sum of La u(a) + sum of 4 La Lb bulge(ab), relative to corner 0 so that a large rigid
// translation costs no digits.
typedef struct {
    fs_vector3 bulges[4][4];
    fs_vector3 slopes[4]; // du/dL where every L is FS_GAUSS_FAR
} displacement_field;

static void gather_displacements(const fs_mesh *mesh, const fs_vector3 displacements[],
                                 fs_index element, displacement_field *field)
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
            mesh->nodes_per_element == 4
                ? zero
                : fs_add_scaled(fs_subtract(displacements[nodes[4 + edge]], origin), -0.5,
                                fs_add(corners[a], corners[b]));
        field->bulges[a][b] = field->bulges[b][a] = bulge;
        field->slopes[a] = fs_add_scaled(field->slopes[a], 4 * FS_GAUSS_FAR, bulge);
        field->slopes[b] = fs_add_scaled(field->slopes[b], 4 * FS_GAUSS_FAR, bulge);
    }
}

static fs_strain gauss_point_strain(const displacement_field *field, int point,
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
    return (fs_strain){{x.x, y.y, z.z, (x.y + y.x) / 2, (y.z + z.y) / 2, (x.z + z.x) / 2}};
}

// Where the Jacobian is small at a Gauss point the strain there means little, and extrapolation
// would double it. The mean over the volume stays sound, so the field fades into that.
static void temper_folded(const double volumes[FS_GAUSS_POINTS], fs_element_stress *stress)
{
    const double folding = fs_folding(volumes, stress->volume);
    if (folding == 0)
        return;
    fs_stress mean = {0};
    for (int q = 0; q < FS_GAUSS_POINTS; q++)
        fs_stress_accumulate(&mean, volumes[q] / (4 * stress->volume), &stress->at_nodes[q]);
    for (int q = 0; q < FS_GAUSS_POINTS; q++)
        stress->at_nodes[q] = fs_stress_between(&stress->at_nodes[q], &mean, folding);
    stress->reliability *= fs_folded_reliability(folding);
}

// From the Gauss points, whose values stand in the corners' places. Each lies on the line from the
// centre to its corner.
static void extrapolate(fs_stress values[FS_MAX_ELEMENT_NODES])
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

static inline void sample_gauss_points(const fs_model *model, const fs_vector3 displacements[],
                                       fs_index element, fs_stress stresses[FS_GAUSS_POINTS],
                                       double volumes[FS_GAUSS_POINTS])
{
    const fs_mesh *mesh = model->mesh;
    const fs_material *material = &model->materials[model->element_materials[element]];
    displacement_field field;
    gather_displacements(mesh, displacements, element, &field);

    fs_element_map map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[0]);
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        if (q > 0 && mesh->curved[element])
            map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[q]);
        volumes[q] = map.volume;
        fs_strain strain = gauss_point_strain(&field, q, &map);
        if (fs_has_initial_strain(model)) {
            const fs_strain initial = fs_initial_strain(model, element, q, &map);
            fs_stress_accumulate(&strain, -1, &initial);
        }
        stresses[q] = fs_stress_from_strain(material, &strain);
    }
}

void fs_gauss_point_stresses(const fs_model *model, const fs_vector3 displacements[],
                             fs_index element, fs_stress stresses[FS_GAUSS_POINTS])
{
    double volumes[FS_GAUSS_POINTS];
    sample_gauss_points(model, displacements, element, stresses, volumes);
}

void fs_element_forces_of(const fs_model *model, const fs_vector3 displacements[], fs_index element,
                          fs_vector3 forces[FS_MAX_ELEMENT_NODES])
{
    const fs_mesh *mesh = model->mesh;
    fs_element_stress stress;
    double volumes[FS_GAUSS_POINTS];
    sample_gauss_points(model, displacements, element, stress.at_nodes, volumes);
    for (int a = 0; a < mesh->nodes_per_element; a++)
        forces[a] = (fs_vector3){0};
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        const fs_element_map map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[q]);
        fs_vector3 gradients[FS_MAX_ELEMENT_NODES];
        fs_shape_gradients(mesh->nodes_per_element, FS_GAUSS_COORDINATES[q], &map, gradients);
        for (int a = 0; a < mesh->nodes_per_element; a++)
            forces[a] = fs_add_scaled(forces[a], volumes[q] / FS_GAUSS_POINTS,
                                      fs_traction(&stress.at_nodes[q], gradients[a]));
    }
}

void fs_element_stress_of(const fs_model *model, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *stress)
{
    const fs_mesh *mesh = model->mesh;
    double volumes[FS_GAUSS_POINTS];
    sample_gauss_points(model, displacements, element, stress->at_nodes, volumes);
    stress->volume = (volumes[0] + volumes[1] + volumes[2] + volumes[3]) / 4;
    stress->reliability = fs_shape_reliability(model, element, stress->volume);
    if (mesh->curved[element])
        temper_folded(volumes, stress);
    extrapolate(stress->at_nodes);
}
