// Hands a deck's nodes and elements to the builder. The members of node sets and surfaces follow
// the elements, as cells of their own.
#include "mesh/read/formats.h"
#include "mesh/read/inp/assembly.h"

enum { FEWEST_THREADED = 16384, LINES_THAT_TELL = 100 };

typedef struct {
    const fs_inp_assembly *assembly;
    FS_GROWING(const fs_inp_set *) with_cells;
} source;

static fs_status fill_nodes(void *context, fs_builder *builder)
{
    const fs_inp_assembly *assembly = ((const source *)context)->assembly;
    const fs_inp_table *table = &assembly->tables[FS_INP_NODES];
#pragma omp parallel for if (table->count > FEWEST_THREADED)
    for (fs_index node = 0; node < table->count; node++) {
        builder->mesh->node_ids[node] = table->ids[node];
        builder->mesh->positions[node] = assembly->positions[node];
    }
    return FS_OK;
}

static fs_location locate_node(const void *context, fs_index row)
{
    return ((const source *)context)->assembly->tables[FS_INP_NODES].places[row];
}

static fs_location locate_cell(const void *context, fs_index row)
{
    const fs_inp_table *table = &((const source *)context)->assembly->tables[FS_INP_ELEMENTS];
    return table->places[FS_MIN(row, table->count - 1)];
}

// The builder merges nodes that are defined twice.
static fs_index node_in_mesh(const fs_inp_assembly *assembly, const fs_builder *builder,
                             fs_index row)
{
    const fs_inp_table *table = &assembly->tables[FS_INP_NODES];
    return table->map.has_repeats ? fs_id_map_find(&builder->node_map, table->ids[row]) : row;
}

static void fill_member(const fs_inp_assembly *assembly, const fs_inp_set *set, fs_index member,
                        fs_builder *builder, fs_index cell)
{
    fs_index nodes[FS_MAX_FACE_NODES] = {member};
    const int count = set->has_faces ? fs_inp_face_nodes(assembly, member, nodes)->corner_count : 1;
    for (int a = 0; a < count; a++)
        nodes[a] = node_in_mesh(assembly, builder, nodes[a]);
    const fs_shape shape = count == 1 ? FS_POINT : count == 3 ? FS_TRIANGLE : FS_QUADRANGLE;
    fs_store_cell(&builder->cells, cell, shape, nodes, &FS_ABAQUS_ORDER);
}

static fs_status fill_cells(void *context, fs_builder *builder)
{
    const source *from = context;
    const fs_inp_assembly *assembly = from->assembly;
    const fs_inp_table *table = &assembly->tables[FS_INP_ELEMENTS];
#pragma omp parallel for if (table->count > FEWEST_THREADED)
    for (fs_index cell = 0; cell < table->count; cell++) {
        const fs_inp_type *type = assembly->types[cell];
        fs_index nodes[FS_MAX_NODES_PER_ELEMENT];
        builder->cells.ids[cell] = table->ids[cell];
        for (int a = 0; a < FS_MIN(type->node_count, FS_MAX_NODES_PER_ELEMENT); a++)
            nodes[a] = node_in_mesh(assembly, builder, fs_inp_element_nodes(assembly, cell)[a]);
        if (type->shape == FS_LINE)
            nodes[1] = nodes[type->node_count - 1]; // a middle node stands between the ends
        fs_store_cell(&builder->cells, cell, type->shape, nodes, &FS_ABAQUS_ORDER);
    }
    fs_index cell = table->count;
    for (size_t i = 0; i < from->with_cells.count; i++) {
        const fs_inp_set *set = from->with_cells.items[i];
        for (size_t k = 0; k < set->members.count; k++)
            fill_member(assembly, set, set->members.items[k], builder, cell++);
    }
    return FS_OK;
}

// Whether a node set or a surface of the same name leaves out some of the elements' nodes. Under
// one name, a support meant for those would hold the whole elements.
static bool has_narrower_namesake(const fs_inp_assembly *assembly, const fs_inp_set *set)
{
    const fs_inp_set *nodes = fs_inp_find_name(&assembly->set_names[FS_INP_NODES], set->key);
    bool is_narrower = fs_inp_find_name(&assembly->set_names[FS_INP_SURFACES], set->key) != NULL;
    int32_t *holders = assembly->holders[FS_INP_NODES];
    for (size_t i = 0; nodes && i < nodes->members.count; i++)
        holders[nodes->members.items[i]] = nodes->number;
    for (size_t i = 0; nodes && i < set->members.count; i++)
        for (int a = 0; a < assembly->types[set->members.items[i]]->node_count; a++)
            is_narrower |=
                holders[fs_inp_element_nodes(assembly, set->members.items[i])[a]] != nodes->number;
    return is_narrower;
}

static fs_status name_group(fs_builder *builder, const fs_inp_set *set, int dimension,
                            const char *suffix)
{
    const char *name = fs_format(&builder->mesh->pool, "%s%s", set->name, suffix);
    FS_CHECK_MEMORY(&builder->mesh->pool, builder->error);
    FS_APPEND(builder->scratch, builder->error, builder->group_names,
              (fs_group_name){fs_tag_key(dimension, set->number), name});
    return FS_OK;
}

static fs_status group_elements(const fs_inp_assembly *assembly, const fs_inp_set *set,
                                fs_builder *builder)
{
    bool is_named[4] = {0};
    const fs_index *cells = set->members.items;
    for (size_t first = 0, end = 0; first < set->members.count; first = end) {
        const fs_inp_type *type = assembly->types[cells[first]];
        while (end < set->members.count && assembly->types[cells[end]] == type &&
               cells[end] - cells[first] == (fs_index)(end - first))
            end++;
        const int dimension = fs_shape_dimension(type->shape);
        if (dimension == 0)
            continue;
        FS_APPEND(builder->scratch, builder->error, builder->group_spans,
                  (fs_cell_span){fs_tag_key(dimension, set->number), cells[first],
                                 (fs_index)(end - first)});
        if (!is_named[dimension])
            FS_TRY(name_group(builder, set, dimension,
                              dimension == 3 && has_narrower_namesake(assembly, set) ? " elements"
                                                                                     : ""));
        is_named[dimension] = true;
    }
    return FS_OK;
}

static fs_status group_members(source *from, const fs_inp_set *set, fs_builder *builder)
{
    fs_table *cells = &builder->cell_rows;
    const int dimension = set->has_faces ? 2 : 0;
    const fs_index count = (fs_index)set->members.count;
    if (count > cells->limit - cells->count)
        return FS_REJECT(builder->error, (fs_location){builder->mesh->path},
                         "the sets have more than %d members\nRemove some.", cells->limit);
    FS_APPEND(builder->scratch, builder->error, from->with_cells, set);
    FS_APPEND(builder->scratch, builder->error, builder->group_spans,
              (fs_cell_span){fs_tag_key(dimension, set->number), cells->count, count});
    cells->count += count;
    return name_group(builder, set, dimension, "");
}

fs_status fs_inp_queue_mesh(fs_inp_assembly *assembly, bool with_groups, fs_builder *builder)
{
    source *from = FS_NEW(builder->scratch, source, 1);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    from->assembly = assembly;
    builder->mesh->format = "Abaqus";
    builder->mesh->has_few_digits = true;
    builder->points_are_nodes = true;
    builder->volume_remedy = "Mesh the volume with solid elements, such as C3D10 or C3D20R.";
    builder->node_rows.count = assembly->tables[FS_INP_NODES].count;
    builder->node_rows.own = (fs_own_rows){from, fill_nodes, locate_node};
    builder->cell_rows.count = assembly->tables[FS_INP_ELEMENTS].count;
    builder->cell_rows.own = (fs_own_rows){from, fill_cells, locate_cell};
    for (size_t i = 0; with_groups && i < assembly->sets.count; i++) {
        const fs_inp_set *set = assembly->sets.items[i];
        if (set->kind == FS_INP_ELEMENTS)
            FS_TRY(group_elements(assembly, set, builder));
        else if (set->members.count > 0)
            FS_TRY(group_members(from, set, builder));
    }
    return FS_OK;
}

// Text may stand before the first keyword.
bool fs_inp_recognise(fs_scanner scanner)
{
    const char *line = scanner.at;
    for (int seen = 0; seen < LINES_THAT_TELL && line < scanner.end; seen++) {
        const char *first = fs_skip_blanks(line);
        if (*first == '*' && (seen == 0 || first[1] != '*'))
            return seen == 0 || fs_inp_is_listed(fs_inp_word_of(first, strcspn(first, ",\n")).text,
                                                 "*HEADING,*NODE,*PART,*INCLUDE");
        line += strcspn(line, "\n") + 1;
    }
    return false;
}

fs_status fs_inp_read_mesh(fs_builder *builder)
{
    fs_inp_assembly *assembly = FS_NEW(builder->scratch, fs_inp_assembly, 1);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    assembly->text = (fs_inp_text){builder->scratch, builder->scratch, builder->error};
    assembly->warnings = builder->warnings;
    FS_TRY(fs_inp_assemble(assembly, builder->scanner.file));
    for (size_t i = 0; i < assembly->cards.count; i++) {
        const fs_inp_card *card = assembly->cards.items[i].card;
        builder->mesh->lacks_masses |= fs_inp_is_listed(card->keyword, "MASS");
        if (fs_inp_is_listed(card->keyword, "TIE,EQUATION,MPC,RIGIDBODY,COUPLING,SPRING"))
            fs_warn(builder->warnings, (fs_location){builder->mesh->path},
                    "only the deck's mesh and sets are read here, and not its %s", card->text);
    }
    return fs_inp_queue_mesh(assembly, true, builder);
}
