// Finds the cells that have the same nodes, in any order. Files repeat a cell for each of its
// groups, and a solid counted twice would be twice as stiff.
#include "mesh/read/builder.h"

enum { BATCH = 64, FEWEST_THREADED_CELLS = 8192 };

// A slot holds the upper half of a cell's hash above its index plus 1, or 0 if it is free.
typedef struct {
    const fs_cells *cells;
    _Atomic(uint64_t) *slots;
    uint64_t mask;
} cell_set;

// The corners tell nearly all cells apart.
static uint64_t hash_cell(const fs_cells *cells, fs_index cell)
{
    const fs_shape shape = cells->shapes[cell];
    if (shape >= FS_FIRST_REFUSED_SHAPE)
        return fs_hash((uint64_t)cell);
    uint64_t sum = shape;
    const int corners =
        fs_is_solid(shape) ? fs_solid_type(shape)->corner_count : fs_kept_node_count(shape);
    for (int a = 0; a < corners; a++)
        sum += fs_hash((uint64_t)cells->nodes[cell][a]);
    return sum;
}

static bool same_cells(const fs_cells *cells, fs_index a, fs_index b)
{
    if (cells->shapes[a] != cells->shapes[b])
        return false;
    const int count = fs_kept_node_count(cells->shapes[a]);
    if (count == 0)
        return a == b;
    fs_index nodes[2][FS_MAX_NODES_PER_ELEMENT];
    for (int i = 0; i < count; i++) {
        nodes[0][i] = fs_cell_node(cells, a, i);
        nodes[1][i] = fs_cell_node(cells, b, i);
    }
    fs_indices_sort(nodes[0], count);
    fs_indices_sort(nodes[1], count);
    return memcmp(nodes[0], nodes[1], (size_t)count * sizeof(fs_index)) == 0;
}

// Enters the cell unless an earlier one like it is there. Returns the like cell that it met, or -1.
static fs_index insert(const cell_set *set, fs_index cell, uint64_t hash)
{
    const uint64_t entry = (hash >> 32 << 32) + (uint64_t)cell + 1;
    uint64_t slot = hash & set->mask, held = 0;
    while (!atomic_compare_exchange_strong(&set->slots[slot], &held, entry)) {
        if ((held ^ entry) >> 32 != 0 || !same_cells(set->cells, (fs_index)held - 1, cell)) {
            slot = (slot + 1) & set->mask;
            held = 0;
        } else if (held <= entry) {
            break;
        }
    }
    return (fs_index)held - 1;
}

// Returns whether any cell met its like. A batch's slots are fetched ahead, all at once.
static bool insert_all(const cell_set *set, fs_index count)
{
    bool met = false;
#pragma omp parallel for reduction(| : met) if (count >= FEWEST_THREADED_CELLS)
    for (fs_index first = 0; first < count; first += BATCH) {
        const int length = FS_MIN(BATCH, count - first);
        uint64_t hashes[BATCH];
        for (int i = 0; i < length; i++) {
            hashes[i] = hash_cell(set->cells, first + i);
            __builtin_prefetch((const void *)&set->slots[hashes[i] & set->mask], 1);
        }
        for (int i = 0; i < length; i++) {
            const fs_index like = insert(set, first + i, hashes[i]);
            set->cells->originals[first + i] = like < 0 ? first + i : like;
            met |= like >= 0;
        }
    }
    return met;
}

fs_status fs_builder_find_repeated_cells(fs_builder *builder)
{
    FS_SCRATCH(scratch);
    const fs_index count = builder->cell_rows.count;
    cell_set set = {.cells = &builder->cells, .mask = fs_hash_slot_count(count) - 1};
    set.slots = fs_allocate(&scratch, set.mask + 1, sizeof *set.slots);
    FS_CHECK_MEMORY(&scratch, builder->error);
    // Whom a cell meets in the first round depends on the threads; in the second, the earliest.
    if (insert_all(&set, count))
        insert_all(&set, count);
    return FS_OK;
}
