#include "io/case/deck.h"

#include "io/case/deck_refinement.h"
#include "io/inp/inp.h"
#include "io/nastran/read.h"
#include "mesh/read/growing.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *extension;
    fs_deck_reader *read;
} FORMATS[] = {
    {".bdf", fs_read_nastran_deck},
    {".nas", fs_read_nastran_deck},
    {".dat", fs_read_nastran_deck},
    {".inp", fs_inp_read_deck},
};

fs_deck_reader *fs_find_deck_reader(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0)
            return FORMATS[i].read;
    return NULL;
}

enum { UNUSED, IN_ELEMENT, POINT };

typedef struct {
    fs_id_map nodes;
    uint8_t *roles; // of each node
    fs_error *error;
} point_search;

static fs_status name_node(point_search *search, const fs_entry *entry, int64_t id, bool is_centre)
{
    const fs_index node = fs_id_map_find(&search->nodes, id);
    if (node < 0)
        return FS_REJECT(search->error, entry->where,
                         "\"%s\" names node %" PRId64 ", which the deck does not define\n"
                         "Check the node's number.",
                         entry->name, id);
    if (is_centre || search->roles[node] == UNUSED)
        search->roles[node] = POINT;
    return FS_OK;
}

static fs_status name_values(point_search *search, const fs_entry *entry, fs_nodal_values values)
{
    for (size_t i = 0; i < values.count; i++)
        FS_TRY(name_node(search, entry, values.items[i].node, false));
    return FS_OK;
}

static fs_status name_nodes(point_search *search, const fs_description *description)
{
    const fs_discrete_parts *parts = &description->discrete;
    for (int i = 0; i < description->coupling_count; i++) {
        const fs_coupling_entry *coupling = &description->couplings[i];
        FS_TRY(name_node(search, &coupling->entry, coupling->centre.node, true));
        for (size_t k = 0; k < coupling->member_count; k++)
            FS_TRY(name_node(search, &coupling->entry, coupling->members[k].node, false));
    }
    for (size_t i = 0; i < parts->equation_count; i++)
        FS_TRY(name_values(search, parts->equations[i].entry, parts->equations[i].terms));
    for (size_t i = 0; i < parts->spring_count; i++) {
        const fs_spring_entry *spring = &parts->springs[i];
        FS_TRY(name_values(search, spring->entry,
                           (fs_nodal_values){(size_t)spring->end_count, spring->ends}));
    }
    for (size_t i = 0; i < parts->mass_count; i++)
        FS_TRY(name_node(search, parts->masses[i].entry, parts->masses[i].node, false));
    for (int i = 0; i < description->contact_count; i++) {
        const fs_contact_entry *contact = &description->contacts[i];
        for (size_t k = 0; k < 2 * contact->gap_count; k++)
            FS_TRY(name_node(search, &contact->entry, contact->gaps[k / 2].nodes[k % 2], false));
    }
    return FS_OK;
}

static int compare_points(const void *first, const void *second)
{
    const fs_point_entry *a = first, *b = second;
    return (a->node > b->node) - (a->node < b->node);
}

// The mesh drops the nodes that no solid element uses, so those that matter become points.
static fs_status find_points(fs_pool *pool, const fs_mesh *mesh, fs_description *description,
                             fs_error *error)
{
    fs_discrete_parts *parts = &description->discrete;
    if (description->coupling_count + description->contact_count == 0 &&
        parts->equation_count + parts->spring_count + parts->mass_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    point_search search = {.roles = FS_NEW(&scratch, uint8_t, mesh->node_count), .error = error};
    FS_TRY(fs_id_map_build(&scratch, mesh->node_ids, mesh->node_count, &search.nodes, error));
    for (size_t i = 0; i < (size_t)mesh->element_count * (size_t)mesh->nodes_per_element; i++)
        if (mesh->element_nodes[i] >= 0)
            search.roles[mesh->element_nodes[i]] = IN_ELEMENT;
    FS_TRY(name_nodes(&search, description));

    FS_GROWING(fs_point_entry) points = {0};
    for (fs_index node = 0; node < mesh->node_count; node++)
        if (search.roles[node] == POINT)
            FS_APPEND(pool, error, points,
                      (fs_point_entry){mesh->node_ids[node], mesh->positions[node]});
    if (points.items)
        qsort(points.items, points.count, sizeof *points.items, compare_points);
    parts->point_count = (int)points.count;
    parts->points = points.items;
    return FS_OK;
}

fs_status fs_deck_read(const char *path, fs_case *input, fs_warnings *warnings, fs_error *error)
{
    input->is_deck = true;
    input->path = input->description.path = fs_format(&input->pool, "%s", path);
    input->order = FS_ORDER_AS_READ;
    input->description.solver_tolerance = FS_DEFAULT_TOLERANCE;
    input->description.trusts_slivers = input->honours_requests;
    FS_CHECK_MEMORY(&input->pool, error);
    FS_TRY(fs_check_deck_overrides(input, error));
    FS_TRY(fs_find_deck_reader(path)(input, warnings, error));
    FS_TRY(find_points(&input->pool, &input->mesh, &input->description, error));
    for (int i = 0; i < input->study.case_count; i++) {
        fs_description *own = &input->study.cases[i].description;
        own->discrete = input->description.discrete;
        own->coupling_count = input->description.coupling_count;
        own->couplings = input->description.couplings;
    }
    return fs_choose_deck_refinement(input, warnings, error);
}
