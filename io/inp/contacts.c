// *CONTACT PAIR, and the cards that name a pair. All types of pair are solved by the same method.
#include "io/inp/reader.h"

#include <float.h>

static bool *mark_nodes(fs_pool *pool, const fs_inp_assembly *mesh, const fs_inp_set *set)
{
    bool *is_marked = FS_NEW(pool, bool, mesh->tables[FS_INP_NODES].count);
    for (size_t i = 0; is_marked && i < set->members.count; i++)
        is_marked[set->members.items[i]] = true;
    return is_marked;
}

typedef struct {
    bool any, all; // of its nodes, and of its corners
} face_marks;

static face_marks marks_on(const fs_inp_assembly *mesh, fs_index face, const bool is_marked[])
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const fs_element_side *side = fs_inp_face_nodes(mesh, face, nodes);
    face_marks marks = {.all = true};
    for (int a = 0; a < side->node_count; a++) {
        marks.any |= is_marked[nodes[a]];
        marks.all &= is_marked[nodes[a]] || a >= side->corner_count;
    }
    return marks;
}

// Nodes stand for the faces that they cover. Lone nodes and edges stand for the faces around them.
static fs_status region_of_surface(fs_inp_reader *reader, const fs_inp_set *surface,
                                   fs_location where, fs_region *region)
{
    FS_SCRATCH(scratch);
    const fs_inp_assembly *mesh = &reader->mesh;
    if (surface->has_faces)
        return fs_inp_region_of_set(reader, surface, where, region);
    const bool *is_marked = mark_nodes(&scratch, mesh, surface);
    FS_CHECK_MEMORY(&scratch, reader->error);
    FS_TRY(fs_inp_spend(&reader->mesh, (size_t)mesh->tables[FS_INP_ELEMENTS].count, where));
    FS_GROWING(fs_index) around = {0};
    for (fs_face face = {0}; face.element < mesh->tables[FS_INP_ELEMENTS].count; face.element++)
        for (face.side = 0; mesh->types[face.element]->role == FS_INP_SOLID &&
                            face.side < fs_inp_solid_type(mesh, face.element)->side_count;
             face.side++) {
            const face_marks marks = marks_on(mesh, (fs_index)fs_face_key(face), is_marked);
            if (marks.all)
                return fs_inp_region_of_set(reader, surface, where, region);
            if (marks.any)
                FS_APPEND(&scratch, reader->error, around, (fs_index)fs_face_key(face));
        }
    if (around.count == 0)
        return FS_REJECT(reader->error, where,
                         "surface \"%s\" has no node of a solid element\n"
                         "Define it by the elements' faces, or use gap elements.",
                         surface->name);
    fs_warn(reader->warnings, where,
            "the nodes of surface \"%s\" cover no face, so the faces around them make contact",
            surface->name);
    return fs_inp_region_of(reader, FS_INP_SURFACES, around.items, around.count, where, region);
}

// No node is moved: what ADJUST would bring into contact counts as just touching.
static fs_status read_adjustment(fs_inp_reader *reader, const fs_inp_placed *placed,
                                 fs_inp_pair *pair)
{
    FS_SCRATCH(scratch);
    const char *given = fs_inp_option(placed->card, "ADJUST");
    fs_contact_entry *entry = &pair->entry;
    if (!given)
        return FS_OK;
    if (strchr("0123456789+-.", *given)) {
        FS_TRY(fs_inp_real_option(placed->card, "ADJUST", &entry->adjusts_within, reader->error));
        entry->adjusts_within = fmax(entry->adjusts_within, DBL_MIN);
        return FS_OK;
    }
    fs_inp_members nodes;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ADJUST", FS_INP_NODES, &nodes));
    const bool *is_marked = mark_nodes(&scratch, &reader->mesh, nodes.set);
    FS_CHECK_MEMORY(&scratch, reader->error);
    const fs_inp_set *surface = pair->surfaces[0];
    for (size_t i = 0; i < surface->members.count; i++) {
        const fs_index member = surface->members.items[i];
        if (!(surface->has_faces ? marks_on(&reader->mesh, member, is_marked).all
                                 : is_marked[member]))
            return FS_REJECT(reader->error, placed->card->where,
                             "set \"%s\" has only a part of surface \"%s\", and adjusting a part "
                             "is not supported\nGive ADJUST a distance, or give that part a pair "
                             "of its own.",
                             nodes.set->name, surface->name);
    }
    entry->has_interference = true;
    return FS_OK;
}

// A lone surface meets itself.
static fs_status take_surfaces(fs_inp_reader *reader, const fs_inp_placed *placed,
                               fs_inp_rows *rows, const fs_inp_set *surfaces[2])
{
    fs_inp_members named;
    for (int side = 0; side < 2; side++) {
        if (side == 0 || fs_inp_has_more(rows))
            FS_TRY(
                fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_SURFACES, rows, &named));
        surfaces[side] = named.set;
    }
    return fs_inp_end_row(rows);
}

// In either order. NULL if there is none.
static fs_inp_pair *find_pair(const fs_inp_reader *reader, const fs_inp_set *const surfaces[2])
{
    for (size_t i = 0; i < reader->contacts.pairs.count; i++) {
        fs_inp_pair *pair = &reader->contacts.pairs.items[i];
        for (int first = 0; first < 2; first++)
            if (pair->surfaces[first] == surfaces[0] && pair->surfaces[1 - first] == surfaces[1])
                return pair;
    }
    return NULL;
}

// Decks give a pair in both orders to keep each side's nodes out of the other. Once is enough here.
static fs_status add_pair(fs_inp_reader *reader, const fs_inp_placed *placed, fs_inp_pair pair)
{
    const fs_inp_set *const *surfaces = pair.surfaces;
    fs_entry *entry = &pair.entry.entry;
    FS_TRY(fs_inp_spend(&reader->mesh, reader->contacts.pairs.count, entry->where));
    const fs_inp_pair *earlier = find_pair(reader, surfaces);
    if (earlier && earlier->interaction == pair.interaction)
        return FS_OK;
    if (earlier)
        return FS_REJECT(reader->error, entry->where,
                         "these surfaces are a pair already, with another interaction\n"
                         "Remove one of the two pairs.");
    entry->name = fs_format(reader->kept, "%s/%s", surfaces[0]->name, surfaces[1]->name);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    if (reader->conducts && pair.interaction->conductance == 0)
        return FS_REJECT(reader->error, entry->where,
                         "the deck solves for heat, but contact \"%s\" has no conductance\nAdd "
                         "*GAP CONDUCTANCE to its interaction; with 0, no heat crosses it.",
                         entry->name);
    FS_TRY(region_of_surface(reader, surfaces[0], entry->where, &entry->region));
    if (surfaces[1] != surfaces[0])
        FS_TRY(region_of_surface(reader, surfaces[1], entry->where, &pair.entry.other_side));
    FS_TRY(read_adjustment(reader, placed, &pair));
    FS_APPEND(reader->scratch, reader->error, reader->contacts.pairs, pair);
    return FS_OK;
}

fs_status fs_inp_read_contact_pair(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    fs_inp_rows rows;
    FS_TRY(fs_inp_name_interaction(reader, placed));
    fs_inp_pair pair = {{.has_name = true, .law.is_tied = fs_inp_option(card, "TIED") != NULL},
                        reader->contacts.interaction};
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    do {
        pair.entry.entry.where = rows.where;
        FS_TRY(take_surfaces(reader, placed, &rows, pair.surfaces));
        FS_TRY(add_pair(reader, placed, pair));
    } while (fs_inp_next_row(&rows));
    return FS_OK;
}

static fs_status require_pair(const fs_inp_reader *reader, const fs_inp_set *const surfaces[2],
                              fs_location where, fs_inp_pair **pair)
{
    *pair = find_pair(reader, surfaces);
    if (*pair)
        return FS_OK;
    return FS_REJECT(reader->error, where,
                     "surfaces \"%s\" and \"%s\" are no pair\nName two that share a line of a "
                     "*CONTACT PAIR.",
                     surfaces[0]->name, surfaces[1]->name);
}

fs_status fs_inp_named_pair(fs_inp_reader *reader, const fs_inp_placed *placed, fs_inp_pair **pair,
                            int *side)
{
    static const char *const NAMES[2][2] = {{"SLAVE", "MASTER"}, {"SECONDARY", "MAIN"}};
    const fs_inp_card *card = placed->card;
    const fs_inp_set *surfaces[2];
    for (int k = 0; k < 2; k++) {
        fs_inp_members named;
        FS_TRY(fs_inp_named_members(&reader->mesh, placed,
                                    NAMES[fs_inp_option(card, "MAIN") != NULL][k], FS_INP_SURFACES,
                                    &named));
        surfaces[k] = named.set;
    }
    FS_TRY(require_pair(reader, surfaces, card->where, pair));
    *side = (*pair)->surfaces[0] != surfaces[0];
    return FS_OK;
}

fs_status fs_inp_read_clearance(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    const fs_inp_parameter *given;
    fs_inp_pair *pair;
    int side;
    double clearance = 0;
    FS_TRY(fs_inp_named_pair(reader, placed, &pair, &side));
    FS_TRY(fs_inp_require(card, "VALUE", &given, reader->error));
    FS_TRY(fs_inp_real_option(card, "VALUE", &clearance, reader->error));
    pair->entry.has_interference = true;
    pair->entry.interference = -clearance;
    pair->entry.adjusts_within = 0;
    return FS_OK;
}

fs_status fs_inp_change_pairs(fs_inp_reader *reader, const fs_inp_placed *placed, bool removes)
{
    fs_inp_rows rows;
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    do {
        const fs_inp_set *surfaces[2];
        fs_inp_pair *pair;
        FS_TRY(take_surfaces(reader, placed, &rows, surfaces));
        FS_TRY(require_pair(reader, surfaces, rows.where, &pair));
        pair->entry.is_removed = removes;
    } while (fs_inp_next_row(&rows));
    return FS_OK;
}

// CalculiX finds contact for modes only if their step says PERTURBATION.
static bool step_lacks_contact(const fs_inp_reader *reader)
{
    const fs_inp_step *step = &reader->step;
    return !reader->is_for_abaqus && fs_has_modes(&step->analysis) &&
           !fs_inp_option(step->card, "PERTURBATION");
}

fs_status fs_inp_describe_contacts(fs_inp_reader *reader, fs_description *description)
{
    const size_t count = reader->contacts.pairs.count;
    if (count == 0)
        return FS_OK;
    FS_TRY(fs_inp_spend(&reader->mesh, count, reader->contacts.pairs.items->entry.entry.where));
    const bool lacks_contact = step_lacks_contact(reader);
    if (lacks_contact)
        fs_warn(reader->warnings, reader->step.card->where,
                "as in CalculiX, this step has no contact\nPut a *STATIC step first, and give this "
                "one PERTURBATION.");
    fs_analysis *analysis = &reader->step.analysis;
    description->contact_count = (int)count;
    description->contacts = FS_NEW(reader->kept, fs_contact_entry, count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (size_t i = 0; i < count; i++) {
        const fs_inp_pair *pair = &reader->contacts.pairs.items[i];
        fs_contact_entry *entry = &description->contacts[i];
        *entry = pair->entry;
        entry->law = pair->entry.law.is_tied ? pair->entry.law : pair->interaction->law;
        entry->is_removed |= lacks_contact;
        // Without a preload, modes are those of the fitted parts at rest, which takes a solution.
        analysis->is_loaded |=
            analysis->kind == FS_MODAL && !analysis->has_preload && !entry->is_removed;
        entry->conductance = pair->interaction->conductance;
    }
    return FS_OK;
}
