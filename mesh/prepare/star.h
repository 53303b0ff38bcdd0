// Matches up edges and faces. Each is looked for in the star of its highest corner, the elements
// around that corner, so that threads work on different corners and share nothing.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    uint64_t key;
    fs_index owner; // the corner plus one; entries of other corners count as empty
    fs_index value;
} fs_star_entry;

// A hash table for each thread, with room for four entries for each element of the largest star.
typedef struct {
    fs_star_entry *entries;
    int bits;
} fs_star_table;

fs_status fs_star_tables_create(fs_pool *pool, const fs_mesh *mesh, fs_star_table *tables,
                                fs_error *error);

fs_star_table fs_star_table_of_thread(fs_star_table tables);

// The value under a key in a corner's star, which starts as -1.
static inline fs_index *fs_star_value(fs_star_table table, fs_index corner, uint64_t key)
{
    // Fibonacci hashing, then linear probing.
    size_t at = key * 0x9E3779B97F4A7C15U >> (64 - table.bits);
    while ((table.entries[at].owner == corner + 1) & (table.entries[at].key != key))
        at = (at + 1) & (((size_t)1 << table.bits) - 1);
    fs_star_entry *entry = &table.entries[at];
    *entry = (fs_star_entry){key, corner + 1, entry->value | -(entry->owner != corner + 1)};
    return &entry->value;
}

// An element as one of its corners sees it.
typedef struct {
    int own;        // that corner's place
    unsigned lower; // a bit for each corner with a lower number
} fs_corner_view;

static inline fs_corner_view fs_view_from_corner(const fs_index corners[], int count,
                                                 fs_index corner)
{
    fs_corner_view view = {(corners[1] == corner) + 2 * (corners[2] == corner) +
                               3 * (corners[3] == corner),
                           (corners[0] < corner) | (corners[1] < corner) << 1 |
                               (corners[2] < corner) << 2 | (corners[3] < corner) << 3};
    for (int a = 4; a < count; a++) {
        view.own += a * (corners[a] == corner);
        view.lower |= (unsigned)(corners[a] < corner) << a;
    }
    return view;
}
