#include "io/refined_deck/obstacles.h"

#include <inttypes.h>

// Things of one kind that stay on their nodes.
typedef struct {
    const fs_mesh *mesh;
    fs_id_map nodes;
    const fs_entry **entries; // for each node: one that names it, or NULL
    fs_error *error;
} pointwise;

static void mark(const pointwise *p, const fs_entry *entry, int64_t id)
{
    const fs_index node = fs_id_map_find(&p->nodes, id);
    if (node >= 0)
        p->entries[node] = entry;
}

// One of the entries, if all these nodes of the element have one.
static const fs_entry *entry_over(const pointwise *p, const fs_index nodes[], const int places[],
                                  int count)
{
    for (int a = 0; a < count; a++)
        if (!p->entries[nodes[places[a]]])
            return NULL;
    return p->entries[nodes[places[0]]];
}

// On the corners or the mid-edge nodes of a face, or on the three nodes of an edge, they stand for
// something that acts between the nodes too. Clears the marks.
static fs_status refuse_field(const pointwise *p, const char *plural, const char *remedy)
{
    const fs_mesh *mesh = p->mesh;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_element_type *type = fs_element_type_of(mesh, element);
        const fs_index *nodes = fs_element_nodes(mesh, element);
        const fs_entry *on_face = NULL, *on_edge = NULL;
        for (const fs_element_side *side = type->sides; side < type->sides + 4; side++)
            for (int from = 0; !on_face && from < side->node_count; from += 3)
                on_face = entry_over(p, nodes, side->nodes + from, 3);
        for (int edge = 0; !on_edge && edge < type->node_count - 4; edge++)
            on_edge = entry_over(p, nodes,
                                 (int[]){4 + edge, type->edges[edge][0], type->edges[edge][1]}, 3);
        if (on_face || on_edge)
            return FS_REJECT(p->error, (on_face ? on_face : on_edge)->where,
                             "%s act all over %s of element %" PRId64
                             ", and the new nodes of a refined mesh would have none\n"
                             "%s, or solve the mesh as it is.",
                             plural, on_face ? "a face" : "an edge", mesh->element_ids[element],
                             remedy);
    }
    for (fs_index node = 0; node < mesh->node_count; node++)
        p->entries[node] = NULL;
    return FS_OK;
}

static fs_status check_discrete_parts(const pointwise *p, const fs_discrete_parts *parts)
{
    for (size_t i = 0; i < parts->equation_count; i++)
        for (size_t k = 0; !parts->equations[i].is_mean && k < parts->equations[i].terms.count; k++)
            mark(p, parts->equations[i].entry, parts->equations[i].terms.items[k].node);
    FS_TRY(refuse_field(p, "equations", "Use a tie or a coupling in their place"));
    for (size_t i = 0; i < parts->spring_count; i++)
        for (int end = 0; end < parts->springs[i].end_count; end++)
            mark(p, parts->springs[i].entry, parts->springs[i].ends[end].node);
    FS_TRY(refuse_field(p, "springs", "Put one spring on the reference node of a coupling"));
    for (size_t i = 0; i < parts->mass_count; i++)
        mark(p, parts->masses[i].entry, parts->masses[i].node);
    return refuse_field(p, "point masses", "Put one mass on the reference node of a coupling");
}

fs_status fs_check_deck_for_refinement(const fs_case *input, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = &input->mesh;
    const fs_description *description = &input->description;
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (fs_element_type_of(mesh, element)->corner_count != 4)
            return FS_REJECT(error, input->study.refinement.where,
                             "only tetrahedra can be refined, and the deck has %s\n"
                             "Mesh the part with tetrahedra, or solve the mesh as it is.",
                             fs_element_type_of(mesh, element)->plural);
    pointwise p = {mesh, .entries = FS_NEW(&scratch, const fs_entry *, mesh->node_count), error};
    FS_TRY(fs_id_map_build(&scratch, mesh->node_ids, mesh->node_count, &p.nodes, error));
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(check_discrete_parts(&p, &description->discrete));
    for (int i = 0; i < description->contact_count; i++) {
        const fs_contact_entry *contact = &description->contacts[i];
        for (size_t k = 0; k < 2 * contact->gap_count; k++)
            mark(&p, &contact->entry, contact->gaps[k / 2].nodes[k % 2]);
    }
    FS_TRY(refuse_field(&p, "gap elements", "Use a contact pair in their place"));
    for (int i = 0; i < description->coupling_count; i++) {
        const fs_coupling_entry *coupling = &description->couplings[i];
        for (size_t k = 0; !coupling->is_rigid && k < coupling->member_count; k++)
            if (coupling->members[k].axes)
                mark(&p, &coupling->entry, coupling->members[k].node);
    }
    return refuse_field(&p, "weights in local directions", "Couple all three translations");
}
