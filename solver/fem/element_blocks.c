#include "solver/fem/element_blocks.h"

#include "base/simd.h"
#include "mesh/element/map.h"

#include <string.h>

// The rule of a linear element has no more points.
enum { MOST_POINTS = FS_MAX_CORNERS, MOST_ENTRIES = FS_SLOT * FS_SLOT };

typedef double quad __attribute__((vector_size(32), aligned(8), may_alias));

FS_SPECIALISED quad quad_of(fs_vector3 v)
{
    return (quad){v.x, v.y, v.z, 0};
}

// Whether the functions are those of the linear element on the corners.
static bool takes_corners(const fs_mesh *mesh, const fs_interpolation *p, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    return p && !mesh->curved[element] && !fs_is_coarsened(type);
}

static void note_places(fs_element_functions f)
{
    for (int k = 0; k < f.count; k++)
        f.places[f.rows[k]] = (uint8_t)k;
}

int fs_list_functions(const fs_mesh *mesh, const fs_interpolation *p, fs_index element,
                      uint8_t marks[], fs_index rows[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    if (!p) {
        memcpy(rows, nodes, (size_t)type->node_count * sizeof *rows);
        return type->node_count;
    }
    if (takes_corners(mesh, p, element)) {
        for (int a = 0; a < type->corner_count; a++)
            rows[a] = p->coarse_numbers[nodes[a]];
        return type->corner_count;
    }
    const fs_lists *sources = &p->weights.pattern;
    int count = 0;
    for (int a = 0; a < type->node_count; a++)
        for (fs_index k = sources->start[nodes[a]]; k < sources->start[nodes[a] + 1]; k++) {
            rows[count] = sources->items[k];
            count += !marks[sources->items[k]];
            marks[sources->items[k]] = true;
        }
    for (int k = 0; k < count; k++)
        marks[rows[k]] = false;
    return count;
}

// The functions' gradients at each point, times the root of its volume.
typedef quad weighted_gradients[FS_MOST_FUNCTIONS][MOST_POINTS];

// Their slopes along the reference coordinates, at first.
FS_SPECIALISED void find_slopes(const fs_mesh *mesh, fs_element_functions f, int points,
                                weighted_gradients slopes)
{
    const fs_element_type *type = fs_element_type_of(mesh, f.element);
    const fs_quadrature_point *rule = f.p->rules[type->id].points;
    if (takes_corners(mesh, f.p, f.element)) {
        for (int a = 0; a < f.count; a++)
            for (int q = 0; q < points; q++)
                slopes[a][q] = quad_of(fs_type(type->linear)->gauss.points[q].basis.slopes[a]);
        return;
    }
    const fs_index *nodes = fs_element_nodes(mesh, f.element);
    const fs_lists *sources = &f.p->weights.pattern;
    note_places(f);
    for (int k = 0; k < f.count; k++)
        for (int q = 0; q < points; q++)
            slopes[k][q] = (quad){0};
    for (int a = 0; a < type->node_count; a++) {
        quad own[MOST_POINTS];
        for (int q = 0; q < points; q++)
            own[q] = quad_of(rule[q].basis.slopes[a]);
        for (fs_index k = sources->start[nodes[a]]; k < sources->start[nodes[a] + 1]; k++) {
            quad *sum = slopes[f.places[sources->items[k]]];
            for (int q = 0; q < points; q++)
                sum[q] += f.p->weights.values[k] * own[q];
        }
    }
}

// An affine tetrahedron's functions have the same gradients at all points.
FS_SPECIALISED void find_gradients(const fs_mesh *mesh, fs_element_functions f, int points,
                                   weighted_gradients gradients)
{
    const fs_quadrature *rule = &f.p->rules[fs_element_type_of(mesh, f.element)->id];
    const bool is_affine = !mesh->curved[f.element], is_uniform = points == 1;
    find_slopes(mesh, f, points, gradients);
    fs_element_map map = {0};
    for (int q = 0; q < points; q++) {
        if (q == 0 || !is_affine)
            map = is_uniform ? fs_element_map_at(mesh, f.element, rule->points->point)
                             : fs_element_map_from(mesh, f.element, &rule->points[q].basis);
        const double root = sqrt(fabs(map.volume) * (is_uniform ? 1 : rule->points[q].weight));
        const quad x = root * quad_of(map.gradients[1]), y = root * quad_of(map.gradients[2]),
                   z = root * quad_of(map.gradients[3]);
        for (int k = 0; k < f.count; k++)
            gradients[k][q] =
                gradients[k][q][0] * x + gradients[k][q][1] * y + gradients[k][q][2] * z;
    }
}

// Of each pair of functions, the block below the diagonal. Asking for all of them at once lets
// their misses in the cache overlap.
FS_SPECIALISED void fetch_blocks(fs_element_functions f, int size, const fs_block_matrix *matrix,
                                 double *blocks[])
{
    for (int a = 0; a < f.count; a++)
        for (int b = 0; b <= a; b++, blocks++) {
            *blocks =
                matrix->values + (size_t)size * fs_block_position(&matrix->pattern,
                                                                  FS_MAX(f.rows[a], f.rows[b]),
                                                                  FS_MIN(f.rows[a], f.rows[b]));
            __builtin_prefetch(*blocks, 1);
            __builtin_prefetch(*blocks + size - 1, 1);
        }
}

// The block of functions A and B is the sum over k and l of moduli[k][l] times the integral of
// dA/dx_k dB/dx_l.
FS_SPECIALISED void add_pairs(fs_element_functions f, int size, int points,
                              weighted_gradients gradients, const double *restrict moduli,
                              double *const blocks[])
{
    for (int a = 0; a < f.count; a++)
        for (int b = 0; b <= a; b++) {
            const int row = f.rows[a] > f.rows[b] ? a : b, column = a + b - row;
            quad products[3] = {{0}};
            for (int q = 0; q < points; q++)
                for (int k = 0; k < 3; k++)
                    products[k] += ((const double *)&gradients[row][q])[k] * gradients[column][q];
            double *restrict block = *blocks++;
            int i = 0;
            for (; i + 4 <= size; i += 4) {
                quad sums[3] = {{0}}; // apart, so that few additions wait for each other
                FS_UNROLL
                for (int kl = 0; kl < 9; kl++)
                    sums[kl / 3] +=
                        products[kl / 3][kl % 3] * *(const quad *)(moduli + (kl * size + i));
                *(quad *)(block + i) += sums[0] + sums[1] + sums[2];
            }
            for (; i < size; i++) {
                quad sum = {0};
                for (int k = 0; k < 3; k++) {
                    const double *c = moduli + (3 * k * size + i);
                    sum += products[k] * (quad){c[0], c[size], c[size + size], 0};
                }
                block[i] += sum[0] + sum[1] + sum[2];
            }
        }
}

FS_SPECIALISED void integrate(const fs_element_term *term, fs_element_functions f, int size,
                              int points, fs_block_matrix *matrix)
{
    _Alignas(32) weighted_gradients gradients;
    double moduli[9 * MOST_ENTRIES], *blocks[FS_MOST_FUNCTIONS * (FS_MOST_FUNCTIONS + 1) / 2];
    fetch_blocks(f, size, matrix, blocks);
    term->moduli(term, f.element, moduli);
    find_gradients(term->model->mesh, f, points, gradients);
    add_pairs(f, size, points, gradients, moduli, blocks);
}

FS_SIMD_CLONES void fs_add_integrated_blocks(const fs_element_term *term,
                                             fs_element_functions functions,
                                             fs_block_matrix *matrix)
{
    const fs_element_type *type = term->block.type;
    const bool is_uniform =
        fs_is_tetrahedron(type) && !term->model->mesh->curved[functions.element];
    const int points = is_uniform ? 1 : functions.p->rules[type->id].count,
              size = matrix->height * matrix->width;
    if (size == 9 && points == 1)
        integrate(term, functions, 9, 1, matrix);
    else if (size == 9 && points == 4)
        integrate(term, functions, 9, 4, matrix);
    else if (size == 9)
        integrate(term, functions, 9, points, matrix);
    else
        integrate(term, functions, size, points, matrix);
}

// An element's matrix is a square of blocks, each row by row.
void fs_probe_batch(const fs_element_term *term, int width, fs_index first, double matrices[])
{
    const fs_element_block *block = &term->block;
    const fs_elements *set = &term->elements;
    const size_t nodes = (size_t)block->type->node_count, w = (size_t)width;
    const fs_index *start = set->data_start + (first - block->first) / FS_BATCH;
    _Alignas(64) double values[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT],
        results[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT];
    for (size_t a = 0; a < nodes; a++)
        for (size_t i = 0; i < w; i++) {
            memset(values, 0, nodes * sizeof *values);
            for (int lane = 0; lane < FS_BATCH; lane++)
                values[a][lane][i] = 1;
            set->in_double(set->data + (size_t)start[0] * FS_BATCH, start[1] - start[0], values,
                           results);
            for (size_t lane = 0; lane < FS_BATCH; lane++)
                for (size_t b = 0; b < nodes; b++) {
                    double *row = matrices + (((lane * nodes + a) * nodes + b) * w + i) * w;
                    for (size_t j = 0; j < w; j++)
                        row[j] = results[b][lane][j];
                }
        }
}

FS_SPECIALISED void add_scaled_block(size_t size, double factor, const double *restrict from,
                                     double *restrict to)
{
    for (size_t i = 0; i < size; i++)
        to[i] += factor * from[i];
}

// P' K P: each node's row of K P is added to the rows of the node's sources.
FS_SPECIALISED void add_projection(const fs_index nodes[], size_t node_count, size_t size,
                                   fs_element_functions f, const double *own,
                                   fs_block_matrix *matrix)
{
    const fs_lists *sources = &f.p->weights.pattern;
    const double *weights = f.p->weights.values;
    note_places(f);
    for (size_t a = 0; a < node_count; a++) {
        double row[FS_MOST_FUNCTIONS * MOST_ENTRIES];
        memset(row, 0, f.count * size * sizeof *row);
        for (size_t b = 0; b < node_count; b++)
            for (fs_index k = sources->start[nodes[b]]; k < sources->start[nodes[b] + 1]; k++)
                add_scaled_block(size, weights[k], own + (a * node_count + b) * size,
                                 row + f.places[sources->items[k]] * size);
        for (fs_index k = sources->start[nodes[a]]; k < sources->start[nodes[a] + 1]; k++)
            for (int column = 0; column < f.count; column++)
                if (f.rows[column] <= sources->items[k])
                    add_scaled_block(
                        size, weights[k], row + column * size,
                        fs_block(matrix, fs_block_position(&matrix->pattern, sources->items[k],
                                                           f.rows[column])));
    }
}

FS_SPECIALISED void add_probed(const fs_mesh *mesh, size_t size, fs_element_functions f, int lane,
                               const double matrices[], fs_block_matrix *matrix)
{
    const size_t count = (size_t)fs_element_type_of(mesh, f.element)->node_count;
    const double *own = matrices + lane * count * count * size;
    if (f.p) {
        add_projection(fs_element_nodes(mesh, f.element), count, size, f, own, matrix);
        return;
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            if (f.rows[b] <= f.rows[a])
                add_scaled_block(
                    size, 1, own + (a * count + b) * size,
                    fs_block(matrix, fs_block_position(&matrix->pattern, f.rows[a], f.rows[b])));
}

FS_SIMD_CLONES void fs_add_probed_blocks(const fs_mesh *mesh, fs_element_functions functions,
                                         int lane, const double matrices[], fs_block_matrix *matrix)
{
    if (matrix->width == 3)
        add_probed(mesh, 9, functions, lane, matrices, matrix);
    else
        add_probed(mesh, (size_t)matrix->height * matrix->width, functions, lane, matrices, matrix);
}
