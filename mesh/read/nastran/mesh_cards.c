#include "mesh/read/nastran/mesh_cards.h"

#include "mesh/read/formats.h"

#include <inttypes.h>

enum { FEWEST_THREADED_GRIDS = 8192, LINES_THAT_TELL = 1000 };

static int32_t take_number(fs_card *card, const char *name, int32_t otherwise)
{
    const int64_t number = fs_card_integer(card, name, otherwise);
    if (number >= 0 && number <= INT32_MAX)
        return (int32_t)number;
    fs_card_fail(card, "needs a number from 0 to %d as %s, not %" PRId64 "\nCorrect the field.",
                 INT32_MAX, name, number);
    return 0;
}

static void refuse_superelement(fs_card *card)
{
    if (fs_card_integer(card, "SEID", 0) != 0)
        fs_card_fail(card, "names a superelement, and those are not supported\nBlank its SEID.");
}

static fs_status read_defaults(fs_nastran_mesh *source, fs_error *error)
{
    bool is_set = false;
    for (size_t i = 0; i < source->bulk.others.count; i++) {
        const fs_card_word name = fs_first_word(source->bulk.others.items[i].at);
        if (!fs_is_word(&name, "GRDSET"))
            continue;
        fs_card card;
        fs_card_open(&card, source->bulk.others.items[i], error);
        if (is_set)
            fs_card_fail(&card, "stands here for the second time\nKeep only one.");
        is_set = true;
        fs_card_skip(&card, 1);
        source->defaults.position_system = take_number(&card, "CP", 0);
        fs_card_skip(&card, 3);
        source->defaults.motion_system = take_number(&card, "CD", 0);
        source->defaults.fixed = fs_card_components(&card, "PS");
        refuse_superelement(&card);
        FS_TRY(fs_card_close(&card));
    }
    return FS_OK;
}

static void read_grid(fs_card *card, fs_index node, void *context)
{
    fs_nastran_mesh *source = context;
    fs_mesh *mesh = source->builder->mesh;
    mesh->node_ids[node] = fs_card_id(card, "ID");
    source->position_systems[node] = take_number(card, "CP", source->defaults.position_system);
    mesh->positions[node] = fs_card_vector(card, "a coordinate");
    source->motion_systems[node] = take_number(card, "CD", source->defaults.motion_system);
    const bool is_blank = fs_card_peek(card) == FS_BLANK_FIELD;
    const unsigned fixed = fs_card_components(card, "PS");
    source->fixed[node] = (uint8_t)(is_blank ? source->defaults.fixed : fixed);
    refuse_superelement(card);
}

static fs_location locate(const fs_card_table *table, fs_index row)
{
    const fs_line line = fs_card_table_line(table, row);
    return fs_line_location(&line);
}

static fs_location locate_grid(const void *source, fs_index row)
{
    return locate(&((const fs_nastran_mesh *)source)->bulk.grids, row);
}

static fs_location locate_cell(const void *source, fs_index row)
{
    return locate(&((const fs_nastran_mesh *)source)->bulk.cells, row);
}

// The CP or CD of a grid that names no system, or else 0.
static int32_t missing_system(const fs_nastran_mesh *source, fs_index node)
{
    if (!fs_find_frame(&source->frames, source->position_systems[node]))
        return source->position_systems[node];
    const int32_t motion = source->is_deck ? source->motion_systems[node] : 0;
    return fs_find_frame(&source->frames, motion) ? 0 : motion;
}

static fs_status move_to_basic_system(const fs_nastran_mesh *source, fs_error *error)
{
    const fs_mesh *mesh = source->builder->mesh;
    fs_index lost = mesh->node_count;
#pragma omp parallel for reduction(min : lost) if (mesh->node_count >= FEWEST_THREADED_GRIDS)
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const int32_t system = source->position_systems[node];
        if (missing_system(source, node) != 0)
            lost = FS_MIN(lost, node);
        else if (system != 0)
            mesh->positions[node] =
                fs_frame_position(fs_find_frame(&source->frames, system), mesh->positions[node]);
    }
    if (lost == mesh->node_count)
        return FS_OK;
    return FS_REJECT(error, locate_grid(source, lost),
                     "GRID %" PRId64 " names coordinate system %d, which no CORD card defines\n"
                     "Add that card, or correct the grid's CP or CD.",
                     mesh->node_ids[lost], missing_system(source, lost));
}

// The builder keeps the first of the grids with one id.
static fs_status drop_repeats(fs_nastran_mesh *source, const fs_id_map *map, fs_error *error)
{
    const fs_mesh *mesh = source->builder->mesh;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_index first = fs_id_map_find(map, mesh->node_ids[node]);
        if (source->motion_systems[node] != source->motion_systems[first] ||
            source->fixed[node] != source->fixed[first])
            return FS_REJECT(error, locate_grid(source, node),
                             "GRID %" PRId64 " is defined again, with another CD or PS\n"
                             "Remove one of the two.",
                             mesh->node_ids[node]);
    }
    for (fs_index node = 0, kept = 0; node < mesh->node_count; node++) {
        if (fs_id_map_find(map, mesh->node_ids[node]) != node)
            continue;
        source->position_systems[kept] = source->position_systems[node];
        source->motion_systems[kept] = source->motion_systems[node];
        source->fixed[kept++] = source->fixed[node];
    }
    return FS_OK;
}

static fs_status fill_nodes(void *context, fs_builder *builder)
{
    FS_SCRATCH(scratch);
    fs_nastran_mesh *source = context;
    const fs_mesh *mesh = builder->mesh;
    fs_error *error = builder->error;
    source->position_systems = FS_NEW(builder->scratch, int32_t, mesh->node_count);
    source->motion_systems = FS_NEW(builder->scratch, int32_t, mesh->node_count);
    source->fixed = FS_NEW(builder->scratch, uint8_t, mesh->node_count);
    FS_CHECK_MEMORY(builder->scratch, error);
    FS_TRY(read_defaults(source, error));
    FS_TRY(fs_card_table_parse(&source->bulk.grids, read_grid, source, error));

    fs_id_map map;
    FS_TRY(fs_id_map_build(&scratch, mesh->node_ids, mesh->node_count, &map, error));
    const fs_local_grids grids = {&map, mesh->positions, source->position_systems};
    FS_TRY(fs_read_frames(builder->scratch, &source->bulk, &grids, &source->frames, error));
    FS_TRY(move_to_basic_system(source, error));
    return map.has_repeats ? drop_repeats(source, &map, error) : FS_OK;
}

static fs_index take_node(fs_card *card, const fs_builder *builder, fs_index cell, bool is_needed)
{
    const int64_t id = is_needed ? fs_card_id(card, "a grid") : fs_card_integer(card, "a grid", 0);
    const fs_index node = fs_id_map_find(&builder->node_map, id);
    if (node < 0 && id != 0)
        fs_card_fail(card,
                     "%" PRId64 " uses grid %" PRId64 ", which no GRID defines\n"
                     "Save the whole mesh again, or include the file of its grids.",
                     builder->cells.ids[cell], id);
    return node;
}

// With any mid-edge grid a solid is quadratic, and those that it lacks are -1. A mesh alone has no
// way to keep their edges straight, so there it counts as linear.
static fs_shape take_mid_edge_nodes(fs_card *card, const fs_nastran_mesh *source, fs_index cell,
                                    fs_shape linear, fs_index nodes[])
{
    const fs_element_type *type = fs_solid_type(linear);
    int count = 0;
    for (int a = type->corner_count; a < type->corner_count + type->edge_count; a++) {
        nodes[a] = take_node(card, source->builder, cell, false);
        count += nodes[a] >= 0;
    }
    if (fs_card_has_more(card))
        fs_card_fail(card,
                     "%" PRId64
                     " has more than %d grids\nMesh without nodes inside faces: in Gmsh, "
                     "set Mesh.SecondOrderIncomplete = 1.",
                     source->builder->cells.ids[cell], type->corner_count + type->edge_count);
    const int needed = source->is_deck ? 1 : type->edge_count;
    return count >= needed ? FS_SOLID_SHAPE(type->quadratic) : linear;
}

static void read_cell(fs_card *card, fs_index cell, void *context)
{
    const fs_nastran_mesh *source = context;
    fs_cells *cells = &source->builder->cells;
    fs_shape shape = (fs_shape)fs_find_cell_card(&card->name)->shape;
    fs_index nodes[FS_MAX_NODES_PER_ELEMENT];
    cells->ids[cell] = fs_card_id(card, "EID");
    cells->tags[cell] = take_number(card, "PID", 0);
    for (int a = 0; a < fs_kept_node_count(shape); a++)
        nodes[a] = take_node(card, source->builder, cell, true);
    if (fs_is_solid(shape))
        shape = take_mid_edge_nodes(card, source, cell, shape, nodes);
    fs_store_cell(cells, cell, shape, nodes, &FS_NASTRAN_ORDER);
    if (fs_is_solid(shape))
        return;
    if (source->is_deck)
        fs_card_fail(card,
                     "%" PRId64 " is a %s element, and those are not supported\nRemove it, or "
                     "name this file as the `mesh` of a case file, where it only marks a place.",
                     cells->ids[cell], shape == FS_LINE ? "beam or rod" : "shell");
    while (fs_card_has_more(card))
        fs_card_skip(card, 1);
}

static fs_status fill_cells(void *context, fs_builder *builder)
{
    fs_nastran_mesh *source = context;
    return fs_card_table_parse(&source->bulk.cells, read_cell, source, builder->error);
}

fs_status fs_nastran_queue(fs_builder *builder, fs_nastran_mesh *source)
{
    source->builder = builder;
    builder->mesh->format = "Nastran";
    builder->mesh->has_few_digits = true;
    builder->tags_are_materials = true;
    builder->volume_remedy = "Mesh the volume with solids, such as CTETRA or CHEXA.";
    FS_TRY(fs_bulk_index(builder->scratch, builder->scanner.file, source->is_deck, &source->bulk,
                         builder->error));
    builder->node_rows.count = source->bulk.grids.count;
    builder->node_rows.own = (fs_own_rows){source, fill_nodes, locate_grid};
    builder->cell_rows.count = source->bulk.cells.count;
    builder->cell_rows.own = (fs_own_rows){source, fill_cells, locate_cell};
    return FS_OK;
}

bool fs_nastran_recognise(fs_scanner scanner)
{
    static const char TELLING[] = "GRID CTETRA CEND INCLUDE MAT1 PSOLID CORD2R";
    fs_line line = {scanner.file, scanner.at};
    for (int seen = 0; seen < LINES_THAT_TELL && fs_lines_remain(&line); fs_pass_line(&line)) {
        const fs_card_word name = fs_first_word(line.at);
        if (fs_is_among(name.text, TELLING) || fs_find_cell_card(&name) || fs_begins_bulk(line.at))
            return true;
        seen += fs_kind_of_line(line.at) != FS_EMPTY_LINE;
    }
    return false;
}

// Without them the mesh is another structure than the deck's.
static void warn_of_joints(const fs_bulk *bulk, fs_warnings *warnings)
{
    static const char JOINTS[] =
        "RBE1 RBE2 RBE3 RBAR RROD MPC CELAS1 CELAS2 CBUSH CONROD CGAP CWELD CFAST BGSET";
    for (size_t i = 0; i < bulk->others.count; i++) {
        const fs_card_word name = fs_first_word(bulk->others.items[i].at);
        if (fs_is_among(name.text, JOINTS)) {
            fs_warn(warnings, fs_line_location(&bulk->others.items[i]),
                    "only the mesh is taken from this file, so %s and the other joints "
                    "are left out\nTo keep them, run the file itself as a deck.",
                    name.text);
            return;
        }
    }
}

fs_status fs_nastran_read(fs_builder *builder)
{
    fs_nastran_mesh *source = FS_NEW(builder->scratch, fs_nastran_mesh, 1);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    source->bulk.path_pool = builder->scratch;
    FS_TRY(fs_nastran_queue(builder, source));
    for (size_t i = 0; i < source->bulk.others.count; i++) {
        const fs_line *line = &source->bulk.others.items[i];
        const fs_card_word name = fs_first_word(line->at);
        if (fs_is_word(&name, "BEGIN") || !*name.text)
            return FS_REJECT(builder->error, fs_line_location(line),
                             "this line is no card, or starts a superelement or a replication\n"
                             "Write the mesh out in full, as one part.");
    }
    for (size_t i = 0; i < source->bulk.others.count; i++)
        builder->mesh->lacks_masses |= fs_is_among(
            fs_first_word(source->bulk.others.items[i].at).text, "CONM1 CONM2 CMASS1 CMASS2");
    warn_of_joints(&source->bulk, builder->warnings);
    return FS_OK;
}
