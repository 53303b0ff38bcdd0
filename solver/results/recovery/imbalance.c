#include "solver/results/recovery/imbalance.h"

#include "mesh/element/map.h"
#include "solver/material/law.h"
#include "solver/results/recovery/steps.h"

static bool ends_material(const fs_model *model, fs_index element, int side)
{
    const fs_index other = model->mesh->neighbours[element][side];
    return other < 0 || model->element_materials[other] != model->element_materials[element];
}

static fs_vector3 side_centre(const fs_element_type *type, int side)
{
    fs_vector3 sum = {0};
    for (int a = 0; a < type->sides[side].corner_count; a++)
        sum = fs_add(sum, type->coordinates[type->sides[side].nodes[a]]);
    return fs_scale(1.0 / type->sides[side].corner_count, sum);
}

// The precise rule has a point between the element's centre and that of each such side.
static const fs_quadrature_point *point_near(const fs_element_type *type, fs_vector3 coordinates)
{
    const fs_quadrature_point *nearest = type->precise.points;
    double least = INFINITY;
    for (int q = 0; q < type->precise.count; q++) {
        const fs_vector3 gap = fs_subtract(type->precise.points[q].coordinates, coordinates);
        if (fs_dot(gap, gap) < least) {
            least = fs_dot(gap, gap);
            nearest = &type->precise.points[q];
        }
    }
    return nearest;
}

static fs_vector3 divergence(const fs_element_map *map, const fs_basis *basis, int node_count,
                             const fs_index points[], int width, const double recovered[])
{
    fs_vector3 sum = {0};
    for (int a = 0; a < node_count; a++) {
        const fs_vector3 gradient = fs_spatial_gradient(map, basis->slopes[a]);
        if (width == FS_STRESS_COMPONENTS)
            sum = fs_add(sum, fs_traction((const fs_stress *)recovered + points[a], gradient));
        else
            sum.x += fs_dot(((const fs_vector3 *)recovered)[points[a]], gradient);
    }
    return sum;
}

int fs_find_imbalances(const fs_model *model, const fs_stress_points *points, int width,
                       const double recovered[], fs_index element, fs_imbalance found[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    int count = 0;
    for (int first = 0; first < type->side_count; first++)
        for (int second = first + 1; second < type->side_count; second++) {
            if (type->sides[first].corner_bits & type->sides[second].corner_bits)
                continue;
            const int ends =
                ends_material(model, element, first) + ends_material(model, element, second);
            if (ends < 2)
                continue;
            const fs_vector3 from = side_centre(type, first), to = side_centre(type, second);
            const fs_quadrature_point *at[2] = {point_near(type, from), point_near(type, to)};
            fs_vector3 residuals[2], slope = {0};
            for (int k = 0; k < 2; k++) {
                const fs_element_map map = fs_element_map_from(mesh, element, &at[k]->basis);
                residuals[k] =
                    divergence(&map, &at[k]->basis, type->node_count,
                               fs_element_points(mesh, points, element), width, recovered);
                slope =
                    fs_add(slope, fs_spatial_gradient(&map, fs_scale(0.25, fs_subtract(to, from))));
            }
            // The sides lie at s = -1 and 1, and so 2 / |grad s| apart.
            const double half_depth = 1 / fs_length(slope),
                         step = fs_length(fs_subtract(at[1]->coordinates, at[0]->coordinates));
            found[count++] = (fs_imbalance){
                fs_scale(half_depth, slope),
                fs_scale(fs_is_quadratic(type) ? 0 : -half_depth / 2,
                         fs_add(residuals[0], residuals[1])),
                fs_scale(half_depth / (3 * step), fs_subtract(residuals[0], residuals[1]))};
        }
    return count;
}
