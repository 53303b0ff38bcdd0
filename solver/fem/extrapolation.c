#include "solver/fem/extrapolation.h"

// Of the least Jacobian at a Gauss point to the mean. In a tetrahedron the Jacobian reaches zero at
// a corner near 0.55. Other shapes may taper to an edge and still be sound.
typedef struct {
    double sound, folded;
} jacobian_ratios;
static const jacobian_ratios OF_TETRAHEDRA = {0.7, 0.5}, OF_OTHERS = {0.15, 0.05};
static const double FOLDED_RELIABILITY = 0.01;

// Where the Jacobian is small at a Gauss point the gradient there means little, and extrapolation
// would double it. The mean over the volume stays sound, so the field fades into that.
static double temper_folded(const fs_gauss_gradients *at, double volume, int components,
                            double at_points[])
{
    const fs_gauss_table *table = at->table;
    const jacobian_ratios ratios = fs_is_tetrahedron(table->type) ? OF_TETRAHEDRA : OF_OTHERS;
    double least = volume;
    for (int q = 0; q < table->count; q++)
        least = FS_MIN(least, FS_AT_POINT(at->volumes, q) / FS_AT_POINT(table->weights, q));
    const double folding =
        FS_MIN((ratios.sound - least / volume) / (ratios.sound - ratios.folded), 1);
    if (folding <= 0)
        return 1;
    for (int c = 0; c < components; c++) {
        double mean = 0;
        for (int q = 0; q < table->count; q++)
            mean += FS_AT_POINT(at->volumes, q) / volume * at_points[q * components + c];
        for (int q = 0; q < table->count; q++)
            at_points[q * components + c] += folding * (mean - at_points[q * components + c]);
    }
    return FS_MAX(1 - folding, FOLDED_RELIABILITY);
}

// From differences, so that a uniform field stays exactly uniform. Six components are taken as the
// first four and the last four.
FS_SPECIALISED void extrapolate_six(const fs_element_type *type, const double *restrict at_points,
                                    double *restrict at_nodes)
{
    const fs_four front = *(const fs_four *)at_points, back = *(const fs_four *)(at_points + 2);
    for (size_t a = 0; a < (size_t)type->node_count; a++) {
        fs_four first = front, last = back;
        for (size_t q = 1; q < (size_t)type->gauss.count; q++) {
            first += type->extrapolation[a][q] * (*(const fs_four *)(at_points + 6 * q) - front);
            last += type->extrapolation[a][q] * (*(const fs_four *)(at_points + 6 * q + 2) - back);
        }
        *(fs_four *)(at_nodes + 6 * a + 2) = last;
        *(fs_four *)(at_nodes + 6 * a) = first;
    }
}

FS_SPECIALISED void extrapolate_three(const fs_element_type *type, const fs_vector3 at_points[],
                                      fs_vector3 at_nodes[])
{
    for (int a = 0; a < type->node_count; a++) {
        fs_vector3 sum = at_points[0];
        for (int q = 1; q < type->gauss.count; q++)
            sum = fs_add_scaled(sum, type->extrapolation[a][q],
                                fs_subtract(at_points[q], at_points[0]));
        at_nodes[a] = sum;
    }
}

FS_SIMD_CLONES double fs_extrapolate(const fs_model *model, fs_index element,
                                     const fs_gauss_gradients *at, int components,
                                     double at_points[], double at_nodes[])
{
    const fs_element_type *type = at->table->type;
    const double volume = fs_gauss_volume(at);
    double reliability = fs_shape_reliability(model, element, type, volume);
    if (model->mesh->curved[element])
        reliability *= temper_folded(at, volume, components, at_points);
    if (components == FS_STRESS_COMPONENTS)
        extrapolate_six(type, at_points, at_nodes);
    else
        extrapolate_three(type, (fs_vector3 *)at_points, (fs_vector3 *)at_nodes);
    return reliability;
}
