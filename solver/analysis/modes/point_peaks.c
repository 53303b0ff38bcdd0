#include "solver/analysis/modes/point_peaks.h"

#include "solver/fem/element_stress.h"

// The layers of elements around a point that are blunted.
enum { LAYERS = 2 };

// Of Young's modulus. Single elements buckle from about a tenth.
static const double HARMLESS_STRESS = 0.03;

static bool is_at_point(int count, const fs_loaded_state states[], fs_index node)
{
    for (int i = 0; i < count; i++)
        if (states[i].step->singularities[node] == FS_AT_POINT_LOAD ||
            states[i].step->singularities[node] == FS_AT_POINT_SUPPORT)
            return true;
    return false;
}

// Numbers the elements that touch a reached node, and then reaches their nodes.
static void add_layer(const fs_mesh *mesh, uint8_t number, bool is_reached[], uint8_t layers[])
{
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count && layers[element] == 0;
             a++)
            layers[element] = is_reached[fs_element_nodes(mesh, element)[a]] ? number : 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0;
             a < fs_element_type_of(mesh, element)->node_count && layers[element] == number; a++)
            is_reached[fs_element_nodes(mesh, element)[a]] = true;
}

// The largest norm of the states' summed stress, over Young's modulus.
static double peak_in(int count, const fs_loaded_state states[], fs_index element)
{
    const fs_model *model = states->step->model;
    const int points = fs_element_type_of(model->mesh, element)->gauss.count;
    fs_stress sums[FS_MAX_RULE_POINTS] = {0}, own[FS_MAX_RULE_POINTS];
    for (int i = 0; i < count; i++) {
        fs_gauss_point_stresses(states[i].step, states[i].equilibrium->displacements, element, own);
        for (int q = 0; q < points; q++)
            fs_stress_accumulate(
                &sums[q], 1 / model->materials[model->element_materials[element]].young, &own[q]);
    }
    double peak = 0;
    for (int q = 0; q < points; q++)
        peak = fmax(peak, sqrt(fs_contract(&sums[q], &sums[q])));
    return peak;
}

fs_status fs_blunt_point_peaks(fs_stress_stiffness *stress, int count,
                               const fs_loaded_state states[], double factor, bool *is_blunted,
                               fs_error *error)
{
    if (count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = states->step->model->mesh;
    bool *is_reached = FS_NEW(&scratch, bool, mesh->node_count), has_points = false;
    uint8_t *layers = FS_NEW(&scratch, uint8_t, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index node = 0; node < mesh->node_count; node++)
        has_points |= is_reached[node] = is_at_point(count, states, node);
    for (uint8_t number = 1; has_points && number <= LAYERS + 1; number++)
        add_layer(mesh, number, is_reached, layers);

    double most = HARMLESS_STRESS / factor;
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (layers[element] == LAYERS + 1)
            most = fmax(most, peak_in(count, states, element));
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (layers[element] == 0 || layers[element] > LAYERS)
            continue;
        const double share = fmin(most / peak_in(count, states, element), 1);
        *is_blunted |= share < 1;
        fs_stress_stiffness_scale(stress, element, share);
    }
    return FS_OK;
}
