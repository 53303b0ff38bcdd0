#include "sparse/core/operator_check.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/noise.h"
#include "sparse/core/csr.h"
#include "sparse/core/elements.h"

#include <math.h>

typedef enum { ANY_PATTERN, SYMMETRIC, WITH_DIAGONAL } pattern_kind;

// A hash that cancels with that of the mirrored block, and hardly ever with others.
static uint64_t signature(fs_index row, fs_index column)
{
    const uint64_t hash =
        fs_scramble((uint64_t)FS_MIN(row, column) << 32 | (uint64_t)FS_MAX(row, column));
    return column == row ? 0 : column > row ? hash : 0 - hash;
}

static fs_status check_pattern(const char *name, const fs_csr *csr, pattern_kind kind,
                               fs_error *error)
{
    fs_index unsorted = csr->rows, without_diagonal = csr->rows;
    uint64_t surplus = 0;
#pragma omp parallel for reduction(min : unsorted, without_diagonal) reduction(+ : surplus) if (csr->rows > FS_SMALLEST_THREADED)
    for (fs_index row = 0; row < csr->rows; row++) {
        bool has_diagonal = false;
        for (fs_index k = csr->row_start[row], last = -1; k < csr->row_start[row + 1]; k++) {
            const fs_index column = csr->column_indices[k];
            unsorted = column > last ? unsorted : FS_MIN(unsorted, row);
            has_diagonal |= column == row;
            surplus += signature(row, column);
            last = column;
        }
        without_diagonal = has_diagonal ? without_diagonal : FS_MIN(without_diagonal, row);
    }
    if (unsorted < csr->rows)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the columns in row %d of %s do not ascend\nSort them, and add up repeats.",
                       unsorted, name);
    if (kind != ANY_PATTERN && surplus != 0)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the pattern of %s is not symmetric\nGive both triangles, with a block of "
                       "zeros where only its mirror has entries.",
                       name);
    if (kind == WITH_DIAGONAL && without_diagonal < csr->rows)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "row %d of %s has no diagonal block\nGive one, of zeros if the node is held.",
            without_diagonal, name);
    return FS_OK;
}

static fs_status check_blocks(const char *name, fs_blocks blocks, fs_index rows, fs_index columns,
                              int size, pattern_kind kind, fs_error *error)
{
    const fs_csr *csr = &blocks.csr;
    if (csr->rows != rows || csr->columns != columns || blocks.size != size)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "%s has %d x %d blocks of size %d\nGive %d x %d of size %d.", name,
                       csr->rows, csr->columns, blocks.size, rows, columns, size);
    fs_error cause;
    if (fs_csr_check(csr, &cause) != FS_OK)
        return FS_FAIL(error, FS_BAD_INPUT, "in %s, %s", name, cause.message);
    return check_pattern(name, csr, kind, error);
}

static fs_status check_elements(const fs_elements *elements, bool needs_glsl, fs_error *error)
{
    if (!elements->layout || !elements->data_start || !elements->data || !elements->in_double ||
        !elements->in_float)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the elements' layout, data_start, data, in_double or in_float is NULL");
    if (needs_glsl && !elements->glsl)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "the elements have no GLSL\nGive it, or open the device with FS_BACKEND_CPU.");
    const fs_index *start = elements->data_start;
    for (fs_index batch = 0; batch < fs_batch_count(elements->layout); batch++)
        if (start[batch] < 0 || start[batch + 1] < start[batch])
            return FS_FAIL(error, FS_BAD_INPUT,
                           "data_start goes from %d to %d at batch %d\nGive each batch's start, "
                           "and last the end.",
                           start[batch], start[batch + 1], batch);
    return FS_OK;
}

static fs_status check_sets(const fs_operator *a, bool needs_glsl, fs_error *error)
{
    if (a->set_count < 1 || !a->sets || a->pieces.layout)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "set_count is negative, sets is NULL, or pieces is given beside them");
    int64_t total = 0;
    for (int s = 0; s < a->set_count; s++) {
        const fs_layout *layout = a->sets[s].layout;
        FS_TRY(check_elements(&a->sets[s], needs_glsl, error));
        bool fits = layout->row_count == fs_node_count_of(a) && layout->width == fs_width_of(a);
        for (int other = 0; other < s; other++)
            fits &= a->sets[other].layout != layout;
        if (!fits)
            return FS_FAIL(error, FS_BAD_INPUT,
                           "the layout of set %d does not fit\nGive each set one of its own, with "
                           "the same node_count and width.",
                           s);
        total += (int64_t)layout->rows.count * layout->rows.length + 1;
    }
    return total < INT32_MAX ? FS_OK
                             : FS_FAIL(error, FS_BAD_INPUT,
                                       "the sets list 2^31 nodes or more in all\nGive fewer.");
}

// F F = F = F', as far as rounding allows.
static bool is_projector(int width, const double *block)
{
    double square[FS_MAX_BLOCK];
    fs_block_multiply(width, width, width, block, block, square);
    bool holds = true;
    for (int k = 0; k < width * width; k++)
        holds &= fabs(square[k] - block[k]) < 1e-10 &&
                 fabs(block[k % width * width + k / width] - block[k]) < 1e-10;
    return holds;
}

static fs_status check_held(const fs_operator *a, fs_error *error)
{
    const fs_layout *layout = a->sets->layout;
    if (a->held_count < 0 || (a->held_count > 0 && !a->held_nodes))
        return FS_FAIL(error, FS_BAD_INPUT, "held_count is negative, or held_nodes is NULL");
    for (fs_index h = 0, last = -1; h < a->held_count; last = a->held_nodes[h++]) {
        if (a->held_nodes[h] <= last || a->held_nodes[h] >= layout->row_count)
            return FS_FAIL(error, FS_BAD_INPUT,
                           "held_nodes[%d] is %d\nGive each once, ascending, from 0 to %d.", h,
                           a->held_nodes[h], layout->row_count - 1);
        if (a->projectors &&
            !is_projector(layout->width, a->projectors + (size_t)h * layout->width * layout->width))
            return FS_FAIL(error, FS_BAD_INPUT,
                           "the block of held node %d is no orthogonal projector\nGive I - d d' "
                           "for a held direction d of length 1, in double.",
                           a->held_nodes[h]);
    }
    return FS_OK;
}

// The largest entry of F L for a follower, or of L (I - F) for a master. Both must vanish.
static double leak(const fs_operator *a, const double *link, fs_index place, bool is_follower)
{
    const int width = a->links.size, size = width * width;
    double projector[FS_SLOT * FS_SLOT] = {0}, product[FS_MAX_BLOCK];
    for (int k = 0; k < size; k++) {
        const double identity = k % (width + 1) == 0,
                     entry = place < 0       ? identity
                             : a->projectors ? a->projectors[(size_t)place * size + k]
                                             : 0;
        projector[k] = is_follower ? entry : identity - entry;
    }
    fs_block_multiply(width, width, width, is_follower ? projector : link,
                      is_follower ? link : projector, product);
    double largest = 0;
    for (int k = 0; k < size; k++)
        largest = FS_MAX(largest, fabs(product[k]));
    return largest;
}

static fs_status check_links(const fs_operator *a, fs_error *error)
{
    const fs_csr *links = &a->links.csr;
    const size_t size = (size_t)a->links.size * a->links.size;
    FS_SCRATCH(scratch);
    fs_index *places = FS_NEW(&scratch, fs_index, links->rows); // among the held nodes, plus one
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index h = 0; h < a->held_count; h++)
        places[a->held_nodes[h]] = h + 1;
    const double allowed =
        1e-6 * fmax(1, fs_largest_magnitude(size * links->row_start[links->rows], links->values));
    fs_index wrong = links->rows;
#pragma omp parallel for schedule(static, 256) reduction(min : wrong)
    for (fs_index node = 0; node < links->rows; node++)
        for (fs_index k = links->row_start[node]; k < links->row_start[node + 1]; k++) {
            const double *link = links->values + size * k;
            const fs_index master = places[links->column_indices[k]] - 1;
            if (leak(a, link, places[node] - 1, true) > allowed ||
                (master >= 0 && leak(a, link, master, false) > allowed))
                wrong = FS_MIN(wrong, node);
        }
    if (wrong < links->rows)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "a link of node %d sets a free direction, or follows a held one\nList each "
                       "follower among the held nodes, and resolve chains of links.",
                       wrong);
    return FS_OK;
}

static fs_status check_conditions(const fs_csr *conditions, size_t unknowns, fs_error *error)
{
    fs_error cause;
    if (conditions->rows == 0)
        return FS_OK;
    if (fs_csr_check(conditions, &cause) != FS_OK)
        return FS_FAIL(error, FS_BAD_INPUT, "in the conditions, %s", cause.message);
    if ((size_t)conditions->columns != unknowns ||
        !isfinite(fs_largest_magnitude((size_t)conditions->row_start[conditions->rows],
                                       conditions->values)))
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the conditions do not fit\nGive them %zu columns, and finite values.",
                       unknowns);
    return FS_OK;
}

fs_operator fs_operator_in_sets(const fs_operator *given)
{
    fs_operator a = given ? *given : (fs_operator){0};
    if (given && a.set_count == 0) {
        a.set_count = 1;
        a.sets = &given->pieces;
        a.pieces = (fs_elements){0};
    }
    return a;
}

fs_status fs_check_operator(const fs_operator *a, bool needs_glsl, fs_error *error)
{
    if (!a->find_diagonal || !a->assemble)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the operator, its find_diagonal or its assemble is NULL");
    FS_TRY(check_sets(a, needs_glsl, error));
    const fs_index nodes = fs_node_count_of(a);
    const int width = fs_width_of(a);
    if (a->coarse_node_count < 0 || a->coarse_node_count > nodes)
        return FS_FAIL(error, FS_BAD_INPUT, "coarse_node_count is %d\nGive one from 0 to %d.",
                       a->coarse_node_count, nodes);
    FS_TRY(check_held(a, error));
    FS_TRY(check_conditions(&a->conditions, (size_t)nodes * width, error));
    if (a->added.size != 0 || a->added.csr.values)
        FS_TRY(check_blocks("the added matrix", a->added, nodes, nodes, width, SYMMETRIC, error));
    if (a->links.size == 0 && !a->links.csr.values)
        return FS_OK;
    FS_TRY(check_blocks("the matrix of links", a->links, nodes, nodes, width, ANY_PATTERN, error));
    return check_links(a, error);
}

fs_status fs_check_assembly(const fs_operator *a, bool may_coarsen, const fs_assembly *assembly,
                            fs_error *error)
{
    const fs_index nodes = fs_node_count_of(a);
    const int width = fs_width_of(a);
    const fs_blocks *p = &assembly->interpolation;
    const bool is_coarse = p->size != 0;
    if (is_coarse && !may_coarsen)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the assembly has an interpolation, where the whole matrix is needed\nHeed "
                       "may_coarsen.");
    if (!is_coarse && may_coarsen && a->coarse_node_count % nodes != 0)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "the assembly has no interpolation\nGive one, or leave coarse_node_count at 0.");
    const fs_index rows = is_coarse ? p->csr.columns : nodes;
    if (is_coarse)
        FS_TRY(check_blocks("the interpolation", *p, nodes, rows, p->size == 1 ? 1 : width,
                            ANY_PATTERN, error));
    FS_TRY(check_blocks("the assembled matrix", assembly->matrix, rows, rows, width, WITH_DIAGONAL,
                        error));
    const fs_blocks *second = &assembly->second_interpolation;
    if (second->size != 0) {
        if (assembly->near_null_count == 0)
            return FS_FAIL(error, FS_BAD_INPUT,
                           "a second interpolation needs a near-null space on both levels");
        FS_TRY(check_blocks("the second interpolation", *second, rows, second->csr.columns, width,
                            ANY_PATTERN, error));
        FS_TRY(fs_check_near_null_space(assembly->near_null_count,
                                        (size_t)second->csr.columns * width,
                                        assembly->second_near_null_space, error));
    }
    return fs_check_near_null_space(assembly->near_null_count, (size_t)rows * width,
                                    assembly->near_null_space, error);
}
