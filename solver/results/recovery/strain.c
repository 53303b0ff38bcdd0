// Total strain: that of the recovered stress by Hooke's law, and the thermal strain. A bolt's
// shortening stands for its nut's travel, and strains no material.
#include "solver/results/recovery/steps.h"

#include "mesh/element/tetrahedron.h"

// Extrapolated from the Gauss points, as the stress is.
static double rise_at_node(const double rises[FS_GAUSS_POINTS], int place)
{
    const double centre = (rises[0] + rises[1] + rises[2] + rises[3]) / FS_GAUSS_POINTS;
    const double towards =
        place < 4
            ? rises[place]
            : (rises[FS_EDGE_CORNERS[place - 4][0]] + rises[FS_EDGE_CORNERS[place - 4][1]]) / 2;
    return centre + (towards - centre) / (FS_GAUSS_NEAR - FS_GAUSS_FAR);
}

// The mean over the elements that have the point.
static double temperature_rise(const fs_model *model, const fs_stress_points *points,
                               fs_index point)
{
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, fs_point_node(mesh, points, point));
    double sum = 0, count = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k];
        const int place =
            fs_place_in_element(mesh, fs_element_points(mesh, points, element), point);
        if (place < 0)
            continue;
        sum += rise_at_node(model->load_case.temperature_rises + FS_GAUSS_POINTS * (size_t)element,
                            place);
        count++;
    }
    return sum / count;
}

fs_strain fs_total_strain(const fs_model *model, const fs_results *results, fs_index point)
{
    const fs_material *material = &model->materials[fs_point_material(&results->points, point)];
    fs_strain strain = fs_strain_from_stress(material, &results->stresses[point]);
    if (model->load_case.temperature_rises) {
        const fs_strain per_degree = fs_thermal_strain(material);
        fs_stress_accumulate(&strain, temperature_rise(model, &results->points, point),
                             &per_degree);
    }
    return strain;
}
