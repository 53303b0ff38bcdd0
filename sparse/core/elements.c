#include "sparse/core/elements.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER double
#define KERNEL fs_double_kernel
#include "sparse/cpu/elements_template.h"

enum { HASH_BITS = 15 };
_Static_assert(FS_CHUNK *FS_MAX_NODES_IN_ELEMENT < 1 << HASH_BITS,
               "a chunk's rows must fit the table");

// Gives the rows of a chunk their slots, in order of first use. Returns the number of slots.
static fs_index assign_chunk(const fs_index *rows, fs_index count, uint16_t *slots)
{
    uint16_t first_use[1 << HASH_BITS] = {0}; // position in `rows`, plus one
    uint16_t slot_count = 0;
    for (fs_index k = 0; k < count; k++) {
        uint32_t at = ((uint32_t)rows[k] * 2654435761U) >> (32 - HASH_BITS);
        while (first_use[at] && rows[first_use[at] - 1] != rows[k])
            at = (at + 1) % (1 << HASH_BITS);
        if (first_use[at]) {
            slots[k] = slots[first_use[at] - 1];
        } else {
            first_use[at] = (uint16_t)(k + 1);
            slots[k] = slot_count++;
        }
    }
    return slot_count;
}

static fs_status split_row_slots(fs_pool *pool, const fs_lists *row_slots, fs_layout *layout,
                                 fs_error *error)
{
    const fs_index rows = row_slots->count, slot_count = row_slots->start[rows];
    fs_lists *further = &layout->further_slots;
    *further = (fs_lists){rows, FS_NEW(pool, fs_index, rows + 1)};
    layout->first_slots = FS_NEW(pool, fs_index, rows);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        const fs_index length = row_slots->start[row + 1] - row_slots->start[row];
        layout->first_slots[row] =
            length > 0 ? row_slots->items[row_slots->start[row]] : slot_count;
        further->start[row + 1] = FS_MAX(length - 1, 0);
    }
    FS_TRY(fs_lists_allocate_items(pool, further, error));
    layout->further_rows = FS_NEW(pool, fs_index, further->start[rows]);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++)
        for (fs_index k = further->start[row]; k < further->start[row + 1]; k++) {
            further->items[k] =
                row_slots->items[row_slots->start[row] + 1 + k - further->start[row]];
            layout->further_rows[k] = row;
        }
    return FS_OK;
}

static fs_status assign_slots(fs_layout *layout, fs_error *error)
{
    fs_pool *pool = &layout->pool;
    const fs_index total = fs_list_start(&layout->rows, layout->rows.count);
    const fs_index per_chunk = FS_CHUNK * layout->rows.length, chunks = fs_chunk_count(layout);
    layout->slots = FS_NEW(pool, uint16_t, total);
    layout->chunk_start = FS_NEW(pool, fs_index, chunks + 1);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunks; chunk++) {
        const fs_index first = chunk * per_chunk;
        layout->chunk_start[chunk + 1] = assign_chunk(
            layout->rows.items + first, FS_MIN(per_chunk, total - first), layout->slots + first);
    }

    FS_SCRATCH(scratch);
    fs_lists chunk_rows = {.count = chunks, .start = layout->chunk_start};
    FS_TRY(fs_lists_allocate_items(&scratch, &chunk_rows, error));
#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunks; chunk++)
        for (fs_index k = chunk * per_chunk; k < FS_MIN(total, (chunk + 1) * per_chunk); k++)
            chunk_rows.items[chunk_rows.start[chunk] + layout->slots[k]] = layout->rows.items[k];

    const fs_lists slot_rows = {chunk_rows.start[chunks], .items = chunk_rows.items, .length = 1};
    fs_lists row_slots;
    FS_TRY(fs_lists_transpose(&scratch, &slot_rows, layout->row_count, &row_slots, NULL, error));
    layout->sums = FS_NEW(pool, double[FS_SLOT], fs_slot_count(layout));
    return split_row_slots(pool, &row_slots, layout, error);
}

static fs_status check_nodes(const fs_layout *layout, fs_error *error)
{
    const fs_lists *rows = &layout->rows;
    if (rows->length < 1 || rows->length > FS_MAX_NODES_IN_ELEMENT || layout->width < 1 ||
        layout->width > FS_SLOT)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "an element has %d nodes of %d unknowns\nGive 1 to %d nodes of 1 to %d.",
                       rows->length, layout->width, FS_MAX_NODES_IN_ELEMENT, FS_SLOT);
    if (rows->count < 1 || layout->row_count < 1 || !rows->items ||
        rows->count > INT32_MAX / rows->length - FS_CHUNK ||
        layout->row_count > INT32_MAX / FS_SLOT)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "there are %d elements on %d nodes%s\nGive at least one of each, fewer than "
                       "2^29 nodes, and a list of fewer than 2^31.",
                       rows->count, layout->row_count,
                       rows->items ? "" : ", and their list is NULL");
    const fs_index total = rows->count * rows->length,
                   wrong = fs_first_outside(rows->items, total, layout->row_count);
    if (wrong < total)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "element %d has node %d, and there are %d nodes\nCount from 0.",
                       wrong / rows->length, rows->items[wrong], layout->row_count);
    return FS_OK;
}

fs_status fs_layout_new(int32_t element_count, int nodes_per_element, const int32_t *nodes,
                        int32_t node_count, int width, fs_layout **layout, fs_error *error)
{
    *layout = NULL;
    const fs_layout given = {
        .rows = {element_count, .items = (fs_index *)nodes, .length = nodes_per_element},
        node_count,
        width};
    FS_TRY(check_nodes(&given, error));
    fs_layout *made = malloc(sizeof *made);
    if (!made)
        return FS_OUT_OF_MEMORY(error);
    *made = given;
    const fs_status status = assign_slots(made, error);
    if (status == FS_OK)
        *layout = made;
    else
        fs_layout_free(made);
    return status;
}

void fs_layout_free(fs_layout *layout)
{
    if (layout)
        fs_pool_release(&layout->pool);
    free(layout);
}

void fs_elements_multiply(int set_count, const fs_elements sets[], const double *x, double *y)
{
    const fs_layout *nodes = sets->layout;
#pragma omp parallel if (nodes->rows.count > FS_CHUNK || nodes->row_count > 4 * FS_CHUNK)
    {
        for (const fs_elements *set = sets; set < sets + set_count; set++) {
#pragma omp for nowait
            for (fs_index chunk = 0; chunk < fs_chunk_count(set->layout); chunk++)
                multiply_chunk(set, set->in_double, set->data, chunk, x, set->layout->sums);
        }
#pragma omp barrier
#pragma omp for nowait
        for (fs_index first = 0; first < nodes->row_count; first += FS_STRIP) {
            slot_value padded[FS_STRIP];
            double sums[FS_STRIP * FS_SLOT];
            const fs_index count = FS_MIN(FS_STRIP, nodes->row_count - first);
            for (int s = 0; s < set_count; s++)
                gather_slots(sets[s].layout, sets[s].layout->sums, first, count, s > 0, padded);
            pack_rows(padded, count, (size_t)nodes->width, sums);
            memcpy(y + (size_t)first * nodes->width, sums,
                   (size_t)count * nodes->width * sizeof *y);
        }
    }
}
