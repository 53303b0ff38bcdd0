// Rigid bodies, couplings and ties.
#include "io/inp/reader.h"

typedef struct {
    fs_inp_reader *reader;
    const fs_inp_placed *placed;
    fs_coupling_entry coupling;
    const fs_inp_system *system; // of the components
    FS_GROWING(fs_coupling_member) members;
} coupling_draft;

static fs_status axes_of(coupling_draft *draft, fs_index node, const fs_vector3 **axes)
{
    if (!draft->system)
        return FS_OK;
    fs_vector3 *own = FS_NEW(draft->reader->kept, fs_vector3, 3);
    FS_CHECK_MEMORY(draft->reader->kept, draft->reader->error);
    fs_inp_axes_at(draft->system, draft->reader->mesh.positions[node], own);
    *axes = own;
    return FS_OK;
}

static fs_status begin_coupling(fs_inp_reader *reader, const fs_inp_placed *placed, fs_index centre,
                                bool is_rigid, coupling_draft *draft)
{
    fs_entry *entry;
    FS_TRY(fs_inp_entry_of(reader, placed, "CONSTRAINTNAME", &entry));
    *draft = (coupling_draft){
        reader, placed, {*entry, is_rigid, {fs_inp_node_id(reader, centre), FS_ALL_COMPONENTS}}};
    FS_TRY(fs_inp_find_orientation(reader, placed, &draft->system));
    return axes_of(draft, centre, &draft->coupling.centre.axes);
}

static fs_status add_member(coupling_draft *draft, fs_index node, unsigned components,
                            double weight)
{
    fs_coupling_member member = {fs_inp_node_id(draft->reader, node), components, .weight = weight};
    if (draft->coupling.is_rigid)
        FS_TRY(axes_of(draft, node, &member.axes));
    FS_APPEND(draft->reader->kept, draft->reader->error, draft->members, member);
    return FS_OK;
}

static fs_status add_members(coupling_draft *draft, const fs_inp_members *nodes,
                             unsigned components, double weight)
{
    for (size_t i = 0; i < nodes->count; i++)
        FS_TRY(add_member(draft, fs_inp_member(nodes, i), components, weight));
    return FS_OK;
}

// Each node of the elements, or of the faces, once.
static fs_status add_nodes_of(coupling_draft *draft, const fs_inp_set *set, unsigned components)
{
    FS_SCRATCH(scratch);
    const fs_inp_assembly *mesh = &draft->reader->mesh;
    bool *is_taken = FS_NEW(&scratch, bool, mesh->tables[FS_INP_NODES].count);
    FS_CHECK_MEMORY(&scratch, draft->reader->error);
    for (size_t i = 0; i < set->members.count; i++) {
        const fs_index member = set->members.items[i];
        fs_index on_face[FS_MAX_FACE_NODES];
        const int count = set->has_faces ? fs_inp_face_nodes(mesh, member, on_face)->node_count
                                         : mesh->types[member]->node_count;
        for (int a = 0; a < count; a++) {
            const fs_index node =
                (set->has_faces ? on_face : fs_inp_element_nodes(mesh, member))[a];
            if (!is_taken[node])
                FS_TRY(add_member(draft, node, components, 1));
            is_taken[node] = true;
        }
    }
    return FS_OK;
}

static fs_status end_coupling(coupling_draft *draft)
{
    draft->coupling.member_count = draft->members.count;
    draft->coupling.members = draft->members.items;
    FS_APPEND(draft->reader->kept, draft->reader->error, draft->reader->couplings, draft->coupling);
    return FS_OK;
}

static fs_status add_rigid_members(coupling_draft *draft)
{
    static const char *const SETS[] = {"NSET", "TIENSET", "PINNSET", "ELSET"};
    for (int i = 0; i < 4; i++) {
        fs_inp_members members;
        if (!fs_inp_option(draft->placed->card, SETS[i]))
            continue;
        FS_TRY(fs_inp_named_members(&draft->reader->mesh, draft->placed, SETS[i],
                                    i < 3 ? FS_INP_NODES : FS_INP_ELEMENTS, &members));
        FS_TRY(i < 3 ? add_members(draft, &members, i == 1 ? FS_ALL_COMPONENTS : FS_TRANSLATIONS, 1)
                     : add_nodes_of(draft, members.set, FS_TRANSLATIONS));
    }
    if (draft->members.count > 0)
        return FS_OK;
    return FS_REJECT(draft->reader->error, draft->placed->card->where,
                     "the rigid body has no nodes\nName them with NSET= or ELSET=.");
}

// Without a reference node, one of the body's own serves.
fs_status fs_inp_read_rigid_body(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    coupling_draft draft;
    fs_index centre = 0, rotation;
    const bool has_centre = fs_inp_option(placed->card, "REFNODE") != NULL;
    if (has_centre)
        FS_TRY(fs_inp_named_node(reader, placed, "REFNODE", &centre));
    FS_TRY(begin_coupling(reader, placed, centre, true, &draft));
    FS_TRY(add_rigid_members(&draft));
    if (!has_centre) {
        draft.coupling.centre.node = draft.members.items[0].node;
        centre = fs_id_map_find(&reader->mesh.tables[FS_INP_NODES].map, draft.coupling.centre.node);
    }
    if (fs_inp_option(placed->card, "ROTNODE")) {
        FS_TRY(fs_inp_named_node(reader, placed, "ROTNODE", &rotation));
        if (rotation == centre ||
            (reader->rotated_centres[rotation] && reader->rotated_centres[rotation] != centre + 1))
            return FS_REJECT(reader->error, placed->card->where,
                             "the ROT NODE serves another purpose already\n"
                             "Give the body a node of its own for its rotation.");
        reader->rotated_centres[rotation] = centre + 1;
        FS_APPEND(reader->kept, reader->error, reader->rotation_nodes,
                  (fs_rotation_node){fs_inp_node_id(reader, rotation), draft.coupling.centre.node});
    }
    return end_coupling(&draft);
}

// "first, last" of the degrees of freedom; nothing stands for all.
static fs_status take_components(fs_inp_rows *rows, unsigned *components)
{
    int64_t first = 1, last = 6;
    if (fs_inp_has_more(rows)) {
        FS_TRY(fs_inp_take_integer(rows, "a degree of freedom", 1, 6, &first));
        last = first;
    }
    if (fs_inp_has_more(rows))
        FS_TRY(fs_inp_take_integer(rows, "the last degree of freedom", first, 6, &last));
    *components |= (1U << last) - (1U << (first - 1));
    return fs_inp_end_row(rows);
}

fs_status fs_inp_read_coupling(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_placed *end = reader->mesh.cards.items + reader->mesh.cards.count;
    if (placed + 1 == end || !fs_inp_is_listed(placed[1].card->keyword, "KINEMATIC,DISTRIBUTING"))
        return FS_REJECT(reader->error, placed->card->where,
                         "the coupling has no kind\nPut *KINEMATIC or *DISTRIBUTING after it.");
    const fs_inp_card *kind = placed[1].card;
    const bool is_rigid = fs_inp_is(kind->keyword, "KINEMATIC");
    unsigned components = kind->block_count == 0 ? FS_ALL_COMPONENTS
                          : is_rigid             ? 0
                                                 : FS_TRANSLATIONS;
    for (fs_inp_rows rows = fs_inp_rows_of(kind, reader->error); fs_inp_next_row(&rows);)
        FS_TRY(take_components(&rows, &components));

    coupling_draft draft;
    fs_index centre;
    fs_inp_members surface;
    FS_TRY(fs_inp_named_node(reader, placed, "REFNODE", &centre));
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "SURFACE", FS_INP_SURFACES, &surface));
    FS_TRY(begin_coupling(reader, placed, centre, is_rigid, &draft));
    draft.coupling.centre.components = components;
    if (!surface.set->has_faces)
        FS_TRY(add_members(&draft, &surface, is_rigid ? components : FS_TRANSLATIONS, 1));
    else if (is_rigid)
        FS_TRY(add_nodes_of(&draft, surface.set, components));
    else
        FS_TRY(
            fs_inp_region_of_set(reader, surface.set, kind->where, &draft.coupling.entry.region));
    return end_coupling(&draft);
}

fs_status fs_inp_read_kinematic_coupling(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    coupling_draft draft;
    fs_index centre;
    FS_TRY(fs_inp_named_node(reader, placed, "REFNODE", &centre));
    FS_TRY(begin_coupling(reader, placed, centre, true, &draft));
    for (fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error); fs_inp_next_row(&rows);) {
        fs_inp_members nodes;
        unsigned components = 0;
        FS_TRY(fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_NODES, &rows, &nodes));
        FS_TRY(take_components(&rows, &components));
        FS_TRY(add_members(&draft, &nodes, components, 1));
    }
    return end_coupling(&draft);
}

// In CalculiX the centre follows the weighted mean of the displacements, wherever it lies.
static fs_status follow_plain_mean(const coupling_draft *draft)
{
    fs_inp_reader *reader = draft->reader;
    const size_t count = draft->members.count + 1;
    fs_entry *entry;
    FS_TRY(fs_inp_entry_of(reader, draft->placed, "ELSET", &entry));
    for (int axis = 0; axis < 3; axis++) {
        fs_nodal_value *terms = FS_NEW(reader->kept, fs_nodal_value, count);
        FS_CHECK_MEMORY(reader->kept, reader->error);
        terms[0] = (fs_nodal_value){draft->coupling.centre.node, fs_axis(axis)};
        for (size_t i = 1; i < count; i++) {
            const fs_coupling_member *member = &draft->members.items[i - 1];
            terms[i] = (fs_nodal_value){member->node, fs_axis(axis), -member->weight};
            terms[0].value += member->weight;
        }
        FS_APPEND(reader->kept, reader->error, reader->equations,
                  (fs_equation_entry){entry, {count, terms}, .is_mean = true});
    }
    return FS_OK;
}

fs_status fs_inp_read_distributing_coupling(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_members elements;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
    if (elements.count != 1 ||
        reader->mesh.types[fs_inp_member(&elements, 0)]->role != FS_INP_COUPLING_POINT)
        return FS_REJECT(
            reader->error, placed->card->where,
            "set \"%s\" is not one DCOUP3D element\nName the one at the reference node.",
            elements.set->name);
    const fs_index element = fs_inp_member(&elements, 0);
    reader->has_property[element] = true;
    coupling_draft draft;
    FS_TRY(begin_coupling(reader, placed, fs_inp_element_nodes(&reader->mesh, element)[0], false,
                          &draft));
    for (fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error); fs_inp_next_row(&rows);) {
        fs_inp_members nodes;
        double weight = 1;
        FS_TRY(fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_NODES, &rows, &nodes));
        FS_TRY(fs_inp_take_optional(&rows, "a weight", &weight));
        FS_TRY(fs_inp_end_row(&rows));
        FS_TRY(add_members(&draft, &nodes, FS_TRANSLATIONS, weight));
    }
    return reader->is_for_abaqus ? end_coupling(&draft) : follow_plain_mean(&draft);
}

fs_status fs_inp_read_tie(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_entry *entry;
    fs_inp_rows rows;
    FS_TRY(fs_inp_entry_of(reader, placed, "NAME", &entry));
    fs_tie_entry tie = {
        *entry, .default_reach = reader->is_for_abaqus ? FS_REACH_AS_ABAQUS : FS_REACH_AS_CALCULIX,
        .has_name = fs_inp_option(placed->card, "NAME") != NULL};
    FS_TRY(fs_inp_real_option(placed->card, "POSITIONTOLERANCE", &tie.within, reader->error));
    tie.within = fmax(tie.within, 0);
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    do {
        for (int side = 0; side < 2; side++) {
            fs_inp_members surface;
            FS_TRY(fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_SURFACES, &rows,
                                       &surface));
            FS_TRY(fs_inp_region_of_set(reader, surface.set, rows.where,
                                        side == 0 ? &tie.entry.region : &tie.other_side));
        }
        FS_TRY(fs_inp_end_row(&rows));
        FS_APPEND(reader->kept, reader->error, reader->ties, tie);
    } while (fs_inp_next_row(&rows));
    return FS_OK;
}
