// Let phi be 1 at a bolt's nodes ahead of its plane and 0 at the others. The displacement
// u + d phi axis strains only the cut elements more than u does, and strains them as u would if the
// bolt were cut there and shortened by d. So the initial strain is -d sym(grad phi axis'), and the
// force that does work on d is the axial force.
#include "solver/fem/initial_strain.h"

#include "solver/fem/gather.h"
#include "solver/loads/bolts.h"

static fs_strain symmetric_dyad(fs_vector3 a, fs_vector3 b)
{
    return (fs_strain){{a.x * b.x, a.y * b.y, a.z * b.z, (a.x * b.y + a.y * b.x) / 2,
                        (a.y * b.z + a.z * b.y) / 2, (a.x * b.z + a.z * b.x) / 2}};
}

static const fs_material *material_of(const fs_model *model, fs_index element)
{
    return &model->materials[model->element_materials[element]];
}

// The bolt whose plane cuts the element, or -1.
static int cutting_bolt(const fs_model *model, fs_index element)
{
    return model->load_case.bolts ? model->element_cuts[element] - 1 : -1;
}

// grad phi
static fs_vector3 slope_of_cut(const fs_mesh *mesh, const fs_bolt *bolt, fs_index element,
                               int point, const fs_element_map *map)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_vector3 slope = {0};
    for (int a = 0; a < mesh->nodes_per_element; a++)
        if (fs_is_ahead_of_cut(mesh, bolt, nodes[a]))
            slope = fs_add(slope, fs_shape_gradient(mesh->nodes_per_element, a,
                                                    FS_GAUSS_COORDINATES[point], map));
    return slope;
}

// sym(grad phi axis')
static fs_strain opening_strain(const fs_mesh *mesh, const fs_bolt *bolt, fs_index element,
                                int point, const fs_element_map *map)
{
    return symmetric_dyad(slope_of_cut(mesh, bolt, element, point, map), bolt->axis);
}

void fs_remove_bolt_jump(const fs_model *model, fs_index element, int point,
                         const fs_element_map *map, fs_vector3 derivatives[3])
{
    const int index = cutting_bolt(model, element);
    if (index < 0)
        return;
    const fs_bolt *bolt = &model->bolts[index];
    const fs_vector3 slope = fs_scale(model->load_case.bolts[index].shortening,
                                      slope_of_cut(model->mesh, bolt, element, point, map));
    for (int j = 0; j < 3; j++)
        derivatives[j] = fs_add_scaled(derivatives[j], fs_component(slope, j), bolt->axis);
}

fs_strain fs_initial_strain(const fs_model *model, fs_index element, int point,
                            const fs_element_map *map)
{
    const fs_load_case *loads = &model->load_case;
    fs_strain strain = {0};
    if (loads->temperature_rises) {
        const fs_strain per_degree = fs_thermal_strain(material_of(model, element));
        fs_stress_accumulate(&strain,
                             loads->temperature_rises[FS_GAUSS_POINTS * (size_t)element + point],
                             &per_degree);
    }
    const int bolt = cutting_bolt(model, element);
    if (bolt >= 0) {
        const fs_strain opening =
            opening_strain(model->mesh, &model->bolts[bolt], element, point, map);
        fs_stress_accumulate(&strain, -loads->bolts[bolt].shortening, &opening);
    }
    return strain;
}

static bool is_strained(const fs_model *model, fs_index element)
{
    return model->load_case.temperature_rises || cutting_bolt(model, element) >= 0;
}

// Steps through the Gauss points in their order.
static void move_map(const fs_mesh *mesh, fs_index element, int point, fs_element_map *map)
{
    if (point == 0 || mesh->curved[element])
        *map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[point]);
}

static bool element_forces(const void *context, fs_index element, fs_vector3 forces[])
{
    const fs_model *model = context;
    const int node_count = model->mesh->nodes_per_element;
    if (!is_strained(model, element))
        return false;
    fs_element_map map;
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        move_map(model->mesh, element, q, &map);
        const fs_strain strain = fs_initial_strain(model, element, q, &map);
        const fs_stress stress = fs_stress_from_strain(material_of(model, element), &strain);
        for (int a = 0; a < node_count; a++)
            forces[a] = fs_add_scaled(
                forces[a], map.volume / FS_GAUSS_POINTS,
                fs_traction(&stress,
                            fs_shape_gradient(node_count, a, FS_GAUSS_COORDINATES[q], &map)));
    }
    return true;
}

fs_status fs_find_initial_forces(fs_pool *pool, fs_model *model, fs_error *error)
{
    model->load_case.initial_forces = FS_NEW(pool, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(pool, error);
    fs_gather_element_forces(model->mesh, element_forces, model, model->load_case.initial_forces);
    return FS_OK;
}

static double element_energy(const fs_model *model, fs_index element)
{
    double energy = 0;
    fs_element_map map;
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        move_map(model->mesh, element, q, &map);
        const fs_strain strain = fs_initial_strain(model, element, q, &map);
        const fs_stress stress = fs_stress_from_strain(material_of(model, element), &strain);
        energy += map.volume / FS_GAUSS_POINTS * fs_contract(&stress, &strain) / 2;
    }
    return energy;
}

double fs_initial_energy(const fs_model *model)
{
    enum { CHUNKS = 256 };
    double sums[CHUNKS], energy = 0;
    const fs_index count = model->mesh->element_count, size = count / CHUNKS + 1;
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        double sum = 0;
        for (fs_index element = chunk * size; element < FS_MIN((chunk + 1) * size, count);
             element++)
            sum += is_strained(model, element) ? element_energy(model, element) : 0;
        sums[chunk] = sum;
    }
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        energy += sums[chunk];
    return energy;
}

static fs_strain displacement_strain(const fs_mesh *mesh, const fs_vector3 displacements[],
                                     fs_index element, int point, const fs_element_map *map)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_strain strain = {0};
    for (int a = 1; a < mesh->nodes_per_element; a++) {
        const fs_strain term = symmetric_dyad(
            fs_subtract(displacements[nodes[a]], displacements[nodes[0]]),
            fs_shape_gradient(mesh->nodes_per_element, a, FS_GAUSS_COORDINATES[point], map));
        fs_stress_accumulate(&strain, 1, &term);
    }
    return strain;
}

double fs_bolt_force(const fs_model *model, int bolt, const fs_vector3 displacements[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_bolt *cut = &model->bolts[bolt];
    double force = 0;
    fs_element_map map;
    for (fs_index i = 0; i < cut->cut_count; i++)
        for (int q = 0; q < FS_GAUSS_POINTS; q++) {
            const fs_index element = cut->cut_elements[i];
            move_map(mesh, element, q, &map);
            const fs_strain initial = fs_initial_strain(model, element, q, &map),
                            opening = opening_strain(mesh, cut, element, q, &map);
            fs_strain strain = {0};
            if (displacements)
                strain = displacement_strain(mesh, displacements, element, q, &map);
            fs_stress_accumulate(&strain, -1, &initial);
            const fs_stress stress = fs_stress_from_strain(material_of(model, element), &strain);
            force += map.volume / FS_GAUSS_POINTS * fs_contract(&stress, &opening);
        }
    return force;
}
