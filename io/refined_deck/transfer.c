#include "io/refined_deck/transfer.h"

#include "io/refined_deck/entries.h"
#include "io/refined_deck/id_lists.h"
#include "io/refined_deck/requests.h"

// Refinement numbers on from the solid elements, but a deck has springs and masses too.
static void avoid_given_elements(int64_t largest_given, fs_mesh *mesh)
{
    const int64_t largest_solid = mesh->first->mesh->element_map.largest;
    int64_t shift = 0;
    for (fs_index part = 0; part < mesh->element_count; part++)
        if (mesh->element_ids[part] > largest_solid)
            shift = FS_MAX(shift, largest_given + 1 - mesh->element_ids[part]);
    for (fs_index part = 0; part < mesh->element_count; part++)
        mesh->element_ids[part] += mesh->element_ids[part] > largest_solid ? shift : 0;
}

// `before` and `after` are another description as read and as carried over. What the two had in
// common, they still have.
static fs_status carry_case(const fs_lineage *lineage, const fs_description *before,
                            const fs_description *after, fs_description *own)
{
    own->materials = after->materials;
    own->ties = after->ties;
    own->bolts = after->bolts;
    own->couplings = after->couplings;
    own->discrete = after->discrete;
    own->contacts = FS_COPY(lineage, own->contacts, own->contact_count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (int i = 0; i < own->contact_count; i++) {
        own->contacts[i].entry = after->contacts[i].entry;
        own->contacts[i].other_side = after->contacts[i].other_side;
    }
    if (own->supports == before->supports && own->support_count == before->support_count)
        own->supports = after->supports;
    else
        FS_TRY(fs_carry_supports(lineage, own));
    if (own->thermal == before->thermal)
        own->thermal = after->thermal;
    else
        FS_TRY(fs_carry_thermal(lineage, own));
    if (own->removed.place_count > 0)
        FS_TRY(fs_carry_region(lineage, &own->removed, NULL));
    return fs_carry_loads(lineage, own);
}

static fs_status carry_descriptions(const fs_lineage *lineage, const fs_deck_transfer *as_read,
                                    fs_case *input)
{
    fs_load_case_entry *cases = FS_COPY(lineage, as_read->cases, input->study.case_count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    input->study.cases = cases;
    FS_TRY(fs_carry_part(lineage, &input->description));
    FS_TRY(fs_carry_supports(lineage, &input->description));
    FS_TRY(fs_carry_thermal(lineage, &input->description));
    for (int i = 0; i < input->study.case_count; i++)
        FS_TRY(carry_case(
            lineage, i > 0 ? &as_read->cases[i - 1].description : &as_read->description,
            i > 0 ? &cases[i - 1].description : &input->description, &cases[i].description));
    return FS_OK;
}

fs_status fs_transfer_deck(fs_deck_transfer *transfer, fs_case *input, fs_mesh *mesh,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    if (!transfer->cases)
        *transfer = (fs_deck_transfer){.description = input->description,
                                       .cases = input->study.cases,
                                       .requests = input->deck_requests};
    input->description = transfer->description;
    input->study.cases = transfer->cases;
    input->deck_requests = transfer->requests;
    fs_pool_release(&transfer->pool);

    avoid_given_elements(input->largest_element_id, mesh);
    FS_TRY(fs_mesh_map_ids(mesh, error));
    fs_lineage lineage = {&transfer->pool, error, mesh->first->mesh, mesh, input->largest_node_id};
    FS_TRY(fs_list_parts(&scratch, mesh, &lineage.parts, error));
    FS_TRY(carry_descriptions(&lineage, transfer, input));
    return input->honours_requests
               ? fs_carry_requests(&lineage, input->study.case_count, &input->deck_requests)
               : FS_OK;
}
