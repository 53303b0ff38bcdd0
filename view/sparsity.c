#include "view/sparsity.h"

#include "base/numeric/ordering.h"
#include "view/colouring.h"
#include "view/lettering.h"
#include "view/round_numbers.h"

#include <stdlib.h>

enum { PANEL = 440, GAP = 45, TOP = 160, FOOT = 135 };

typedef struct {
    int64_t id;
    fs_index node;
} numbered_node;

static int by_id(const void *first, const void *second)
{
    const numbered_node *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static fs_status order_by_id(const fs_mesh *mesh, fs_index order[], fs_error *error)
{
    FS_SCRATCH(scratch);
    numbered_node *nodes = FS_NEW(&scratch, numbered_node, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index node = 0; node < mesh->node_count; node++)
        nodes[node] = (numbered_node){mesh->node_ids[node], node};
    qsort(nodes, mesh->node_count, sizeof *nodes, by_id);
    for (fs_index i = 0; i < mesh->node_count; i++)
        order[i] = nodes[i].node;
    return FS_OK;
}

// Nodes are joined if they share an element.
static fs_status find_pattern(fs_pool *pool, const fs_mesh *mesh, fs_lists *pattern,
                              fs_error *error)
{
    fs_lists nodes = {mesh->element_count, FS_NEW(pool, fs_index, mesh->element_count + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        nodes.start[element + 1] = fs_element_type_of(mesh, element)->node_count;
    FS_TRY(fs_lists_allocate_items(pool, &nodes, error));
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_index k = nodes.start[element]; k < nodes.start[element + 1]; k++)
            nodes.items[k] = fs_element_nodes(mesh, element)[k - nodes.start[element]];
    fs_lists elements;
    FS_TRY(fs_lists_transpose(pool, &nodes, mesh->node_count, &elements, NULL, error));
    return fs_lists_compose(pool, &elements, &nodes, mesh->node_count, pattern, error);
}

// A cell's colour shows the logarithm of its count, from one entry to the fullest cell.
static void draw_cells(const fs_canvas *canvas, int left, const fs_index counts[], int cells)
{
    fs_index fullest = 2;
    for (int i = 0; i < cells * cells; i++)
        fullest = FS_MAX(fullest, counts[i]);
    for (int y = 0; y < PANEL; y++)
        for (int x = 0; x < PANEL; x++) {
            const fs_index count = counts[y * cells / PANEL * cells + x * cells / PANEL];
            if (count > 0)
                fs_canvas_blend(canvas, left + x, TOP + y,
                                fs_map_colour(0.62 * (1 - log(count) / log(fullest))), 1);
        }
    fs_canvas_frame(canvas, (fs_box){left, TOP, left + PANEL, TOP + PANEL}, FS_INK);
}

static fs_status draw_pattern(const fs_canvas *canvas, int left, const fs_lists *pattern,
                              const fs_index order[], fs_numbering_cost *cost, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = pattern->count;
    const int64_t cells = FS_MIN(count, PANEL);
    fs_index *places = FS_NEW(&scratch, fs_index, count);
    fs_index *counts = FS_NEW(&scratch, fs_index, cells * cells);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < count; i++)
        places[order[i]] = i;
    for (fs_index node = 0; node < count; node++) {
        fs_index reach = 0;
        for (fs_index k = pattern->start[node]; k < pattern->start[node + 1]; k++) {
            const fs_index row = places[node], column = places[pattern->items[k]];
            counts[row * cells / count * cells + column * cells / count]++;
            reach = FS_MAX(reach, row - column);
        }
        cost->bandwidth = fmax(cost->bandwidth, 3.0 * reach + 2);
        cost->mean_bandwidth += (3.0 * reach + 1) / count;
    }
    draw_cells(canvas, left, counts, (int)cells);

    // Each block has 9 entries, of which a diagonal block's triangle has 6.
    int64_t blocks;
    FS_TRY(fs_count_factor_entries(pattern, order, &blocks, error));
    cost->factor_entries = 9.0 * (double)blocks - 3.0 * count;
    cost->fill = cost->factor_entries / (4.5 * pattern->start[count] + 1.5 * count);
    return FS_OK;
}

static void draw_cost(const fs_canvas *canvas, int left, const fs_numbering_cost *cost)
{
    const char *const titles[] = {"Bandwidth", "Mean bandwidth", "Entries of a Cholesky factor",
                                  "Fill, against the matrix"};
    const double values[] = {cost->bandwidth, round(cost->mean_bandwidth), cost->factor_entries,
                             cost->fill};
    fs_letter(canvas, (fs_spot){left, TOP - 22}, (fs_pen){18, FS_INK}, "%s", cost->name);
    for (int i = 0; i < 4; i++) {
        const double y = TOP + PANEL + 28 + 25 * i;
        fs_letter(canvas, (fs_spot){left, y}, (fs_pen){16, FS_FAINT_INK}, "%s", titles[i]);
        fs_letter(canvas, (fs_spot){left + PANEL, y}, (fs_pen){16, FS_INK, FS_ALIGN_RIGHT}, "%s%s",
                  i == 3 ? "× " : "", fs_numeral_of(values[i]).text);
    }
}

fs_status fs_draw_sparsity(fs_pool *pool, const fs_mesh *mesh, const char *title, fs_canvas *canvas,
                           fs_numbering_cost costs[FS_NUMBERINGS], fs_error *error)
{
    static const char *const NAMES[FS_NUMBERINGS] = {
        "The file's numbering", "METIS partition, corners first", "METIS nested dissection"};
    FS_SCRATCH(scratch);
    fs_lists pattern;
    FS_TRY(find_pattern(&scratch, mesh, &pattern, error));
    fs_index *orders[FS_NUMBERINGS] = {FS_NEW(&scratch, fs_index, mesh->node_count),
                                       FS_NEW(&scratch, fs_index, mesh->node_count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(order_by_id(mesh, orders[0], error));
    for (fs_index node = 0; node < mesh->node_count; node++)
        orders[1][node] = node;
    FS_TRY(fs_dissect(&scratch, &pattern, &orders[2], error));

    FS_TRY(fs_canvas_create(pool, GAP + FS_NUMBERINGS * (PANEL + GAP), TOP + PANEL + FOOT, canvas,
                            error));
    fs_letter(canvas, (fs_spot){GAP, 42}, (fs_pen){24, FS_INK}, "Pattern of the stiffness matrix");
    fs_letter(canvas, (fs_spot){GAP, 75},
              (fs_pen){16, FS_FAINT_INK, .room = canvas->width - 2 * GAP},
              "%s  ·  %.0f unknowns  ·  %s entries  ·  darker is denser", title,
              3.0 * mesh->node_count, fs_numeral_of(9.0 * pattern.start[pattern.count]).text);
    for (int i = 0; i < FS_NUMBERINGS; i++) {
        const int left = GAP + i * (PANEL + GAP);
        costs[i] = (fs_numbering_cost){NAMES[i]};
        FS_TRY(draw_pattern(canvas, left, &pattern, orders[i], &costs[i], error));
        draw_cost(canvas, left, &costs[i]);
    }
    return FS_OK;
}
