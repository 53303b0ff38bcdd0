// Where the cards of a Nastran file and of its includes are. All threads count the long stretches
// of grids and elements, so that the walk through the file can leap over them.
#pragma once

#include "base/lists.h"
#include "mesh/read/growing.h"
#include "mesh/read/nastran/card.h"

// Consecutive cards: one thread's work at a time.
typedef struct {
    fs_line start;
    fs_index first, count;
} fs_card_run;

typedef struct {
    fs_index count;
    FS_GROWING(fs_card_run) runs;
} fs_card_table;

typedef FS_GROWING(fs_line) fs_line_list;

// Starts zeroed but for the pool.
typedef struct {
    fs_pool *path_pool; // keeps the paths of the includes, which locations point to
    FS_GROWING(const char *) paths;
    fs_line_list control; // the lines before BEGIN BULK that are not empty
    fs_card_table grids, cells;
    fs_line_list others; // the first line of every other card
} fs_bulk;

// Only ENDDATA shows that a deck is whole. For a mesh, any card below its last will do.
fs_status fs_bulk_index(fs_pool *pool, const fs_file *file, bool is_deck, fs_bulk *bulk,
                        fs_error *error);

// Stores the card as number `row` of its table. Runs on any thread.
typedef void fs_card_reader(fs_card *card, fs_index row, void *context);

// Of several faults the first is reported.
fs_status fs_card_table_parse(const fs_card_table *table, fs_card_reader *read, void *context,
                              fs_error *error);

fs_line fs_card_table_line(const fs_card_table *table, fs_index row);

// The cards of elements that have a shape.
typedef struct {
    fs_card_word name;
    int shape; // an fs_shape; that of a solid without its mid-edge grids
} fs_cell_card;

// NULL for any other name.
const fs_cell_card *fs_find_cell_card(const fs_card_word *name);

// Whether the line says BEGIN BULK, and no more.
bool fs_begins_bulk(const char *line);

// Passes over an INCLUDE statement, and gives the path of its file. `top` is the first file.
fs_status fs_read_include(fs_pool *pool, fs_line *line, const fs_file *top, const char **path,
                          fs_error *error);
