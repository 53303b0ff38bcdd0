// Galerkin's blocks of a tangent that differs from point to point, four points at a time.
#include "solver/fem/element_blocks.h"
#include "solver/fem/gauss_gradients.h"
#include "solver/fem/kernels/kernels.h"

#include <string.h>

#define FORMS (~0)
#define WIDTH 3
#define POINTS (shape->points)
#define PRESSURES (shape->pressures)

enum { MOST_PAIRS = FS_MOST_FUNCTIONS * (FS_MOST_FUNCTIONS + 1) / 2 };

typedef struct {
    const fs_kernel_shape *shape;
    int form;
    const double *data;
    const fs_index *nodes;
    fs_element_functions functions;
} element_data;

// A number of each of a group's points; beyond the last point, that one's.
FS_SPECIALISED fs_four gather(const double *const at_points[FS_GROUP], size_t index)
{
    return (fs_four){at_points[0][index * FS_BATCH], at_points[1][index * FS_BATCH],
                     at_points[2][index * FS_BATCH], at_points[3][index * FS_BATCH]};
}

FS_SPECIALISED void find_gradients(const element_data *e, const fs_gauss_table *table, int group,
                                   fs_four gradients[][3])
{
    const int form = e->form;
    const fs_block_matrix *weights = &e->functions.p->weights;
    for (int k = 0; k < e->functions.count; k++)
        fs_clear_fours(3, gradients[k]);
    for (int a = 0; a < e->shape->nodes; a++)
        for (fs_index k = weights->pattern.start[e->nodes[a]];
             k < weights->pattern.start[e->nodes[a] + 1]; k++) {
            fs_four *sum = gradients[e->functions.places[weights->pattern.items[k]]];
            FS_UNROLL
            for (int j = 0; j < 3; j++)
                sum[j] += weights->values[k] * table->slopes[group][a][j];
        }
    const double *maps[FS_GROUP];
    for (int lane = 0; lane < FS_GROUP; lane++)
        maps[lane] =
            e->data +
            (size_t)GRADIENTS_AT(FS_MIN(group * FS_GROUP + lane, e->shape->points - 1)) * FS_BATCH;
    fs_four map[9];
    FS_UNROLL
    for (size_t k = 0; k < 9; k++)
        map[k] = gather(maps, k);
    for (int k = 0; k < e->functions.count; k++) {
        const fs_four x = gradients[k][0], y = gradients[k][1], z = gradients[k][2];
        FS_UNROLL
        for (int j = 0; j < 3; j++)
            gradients[k][j] = x * map[j] + y * map[3 + j] + z * map[6 + j];
    }
}

// Entry (i, j) of a pair's block is the sum over k and l of a_k C(ik, jl) b_l, and a . stress b on
// the diagonal.
FS_SPECIALISED void add_group(const element_data *e, int group, fs_four gradients[][3],
                              double *const blocks[])
{
    const fs_kernel_shape *shape = e->shape;
    const int form = e->form;
    const double *at_points[FS_GROUP];
    fs_four weight, numbers[27];
    for (int lane = 0; lane < FS_GROUP; lane++) {
        const int q = group * FS_GROUP + lane;
        at_points[lane] = e->data + (size_t)MODULI_AT(FS_MIN(q, POINTS - 1)) * FS_BATCH;
        weight[lane] = q < POINTS ? shape->weights[q] : 0;
    }
    FS_UNROLL
    for (size_t k = 0; k < 27; k++)
        numbers[k] = k < 21 || HAS(FS_STRESSED) ? gather(at_points, k) * weight : 0 * weight;
    for (int a = 0; a < e->functions.count; a++) {
        const fs_four *g = gradients[a];
        fs_four rows[3][6], traction[3];
        FS_UNROLL
        for (int n = 0; n < 18; n++)
            rows[n / 6][n % 6] = g[0] * numbers[SYMMETRIC(VOIGT(n / 6, 0), n % 6)] +
                                 g[1] * numbers[SYMMETRIC(VOIGT(n / 6, 1), n % 6)] +
                                 g[2] * numbers[SYMMETRIC(VOIGT(n / 6, 2), n % 6)];
        FS_UNROLL
        for (int l = 0; l < 3; l++)
            traction[l] = g[0] * numbers[21 + VOIGT(0, l)] + g[1] * numbers[21 + VOIGT(1, l)] +
                          g[2] * numbers[21 + VOIGT(2, l)];
        for (int b = 0; b < e->functions.count; b++) {
            if (e->functions.rows[b] > e->functions.rows[a])
                continue;
            const fs_four *h = gradients[b], stiffening = DOT(traction, h);
            double *block = blocks[SYMMETRIC(a, b)];
            FS_UNROLL
            for (int n = 0; n < 9; n++) {
                const fs_four *row = rows[n / 3];
                fs_four sum = row[VOIGT(n % 3, 0)] * h[0] + row[VOIGT(n % 3, 1)] * h[1] +
                              row[VOIGT(n % 3, 2)] * h[2];
                if (n % 4 == 0)
                    sum += stiffening;
                block[n] += FS_SUM_OF_FOUR(sum);
            }
        }
    }
}

// Each function's dilatation, weighted by each pressure function.
static void add_dilatations(const element_data *e, int group, fs_four gradients[][3],
                            double dilatations[][FS_MOST_FUNCTIONS][3])
{
    const fs_kernel_shape *shape = e->shape;
    const int form = e->form;
    for (int q = group * FS_GROUP; q < FS_MIN((group + 1) * FS_GROUP, POINTS); q++)
        for (int p = 0; p < PRESSURES; p++)
            for (int k = 0; k < 3 * e->functions.count; k++)
                dilatations[p][k / 3][k % 3] += e->data[(size_t)(PRESSURES_AT(q) + p) * FS_BATCH] *
                                                gradients[k / 3][k % 3][q % FS_GROUP];
}

FS_SIMD_CLONES bool fs_add_pointwise_blocks(const fs_element_term *term, fs_element_functions f,
                                            fs_block_matrix *matrix)
{
    const fs_kernel_shape *shape = fs_kernel_shape_of(term->block.type, WIDTH);
    const fs_index index = f.element - term->block.first,
                   *start = term->elements.data_start + index / FS_BATCH;
    const double *data = term->elements.data + (size_t)start[0] * FS_BATCH + index % FS_BATCH;
    const int form = FS_FORM_OF(shape, data, start[1] - start[0]) | FS_ANISOTROPIC | FS_TURNING;
    if (HAS(FS_DENSE))
        return false;
    const element_data e = {shape, form, data, fs_element_nodes(term->model->mesh, f.element), f};
    double *blocks[MOST_PAIRS], dilatations[4][FS_MOST_FUNCTIONS][3];
    if (HAS(FS_PROJECTED))
        memset(dilatations, 0, sizeof dilatations);
    for (int a = 0; a < f.count; a++) {
        f.places[f.rows[a]] = (uint8_t)a;
        for (int b = 0; b <= a; b++)
            blocks[SYMMETRIC(a, b)] =
                fs_block(matrix, fs_block_position(&matrix->pattern, FS_MAX(f.rows[a], f.rows[b]),
                                                   FS_MIN(f.rows[a], f.rows[b])));
    }
    const fs_gauss_table *table = fs_gauss_table_of(term->block.type);
    for (int group = 0; group < table->groups; group++) {
        fs_four gradients[FS_MOST_FUNCTIONS][3];
        find_gradients(&e, table, group, gradients);
        add_group(&e, group, gradients, blocks);
        if (HAS(FS_PROJECTED))
            add_dilatations(&e, group, gradients, dilatations);
    }
    for (int p = 0; HAS(FS_PROJECTED) && p < PRESSURES; p++)
        for (int a = 0; a < f.count; a++)
            for (int b = 0; b < f.count; b++)
                for (int n = 0; n < 9 && f.rows[b] <= f.rows[a]; n++)
                    blocks[SYMMETRIC(a, b)][n] +=
                        dilatations[p][a][n / 3] * dilatations[p][b][n % 3];
    return true;
}
