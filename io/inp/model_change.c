// *MODEL CHANGE: elements that leave the model, and come back without strain.
#include "io/inp/reader.h"

#include <inttypes.h>

// A node is idle if it has solid elements, and all of them are removed.
static void take_stock(fs_inp_reader *reader)
{
    const fs_inp_assembly *mesh = &reader->mesh;
    fs_inp_removal *removal = &reader->removal;
    removal->count = 0;
    for (int removed = 1; removed >= 0; removed--)
        for (fs_index element = 0; element < mesh->tables[FS_INP_ELEMENTS].count; element++) {
            if (mesh->types[element]->role != FS_INP_SOLID || removal->elements[element] != removed)
                continue;
            removal->count += removed;
            for (int a = 0; a < mesh->types[element]->node_count; a++)
                removal->idle_nodes[fs_inp_element_nodes(mesh, element)[a]] = removed;
        }
}

static fs_status change_members(fs_inp_reader *reader, const fs_inp_members *elements, bool removes,
                                fs_location where)
{
    for (size_t i = 0; i < elements->count; i++) {
        const fs_index element = fs_inp_member(elements, i);
        const fs_inp_table *table = &reader->mesh.tables[FS_INP_ELEMENTS];
        const fs_inp_role role = reader->mesh.types[element]->role;
        if (role != FS_INP_SOLID && role != FS_INP_MARKER)
            return FS_REJECT(reader->error, where,
                             "element %" PRId64 " is no solid, and cannot be removed or added\n"
                             "Name only solid elements.",
                             table->ids[element] % table->stride);
        reader->removal.elements[element] = removes && role == FS_INP_SOLID;
    }
    return FS_OK;
}

fs_status fs_inp_read_model_change(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    const bool removes = fs_inp_option(card, "REMOVE") != NULL;
    const fs_inp_table *tables = reader->mesh.tables;
    fs_inp_removal *removal = &reader->removal;
    if (removes == (fs_inp_option(card, "ADD") != NULL))
        return FS_REJECT(reader->error, card->where,
                         "%s does not say what to do\nGive it either REMOVE or ADD.", card->text);
    if (fs_inp_is(fs_inp_option(card, "TYPE"), "CONTACTPAIR"))
        return fs_inp_change_pairs(reader, placed, removes);
    if (!removes && *fs_inp_option(card, "ADD") &&
        !fs_inp_is(fs_inp_option(card, "ADD"), "STRAINFREE"))
        return FS_REJECT(
            reader->error, card->where,
            "adding elements with their strain is not supported\nUse ADD=STRAIN FREE.");
    if (!removal->elements) {
        removal->elements = FS_NEW(reader->scratch, bool, tables[FS_INP_ELEMENTS].count);
        removal->idle_nodes = FS_NEW(reader->scratch, bool, tables[FS_INP_NODES].count);
        FS_CHECK_MEMORY(reader->scratch, reader->error);
    }
    removal->where = card->where;
    fs_inp_rows rows;
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    while (fs_inp_has_more(&rows) || fs_inp_next_row(&rows)) {
        fs_inp_members elements;
        FS_TRY(
            fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_ELEMENTS, &rows, &elements));
        FS_TRY(change_members(reader, &elements, removes, rows.where));
    }
    FS_TRY(fs_inp_spend(&reader->mesh, (size_t)tables[FS_INP_ELEMENTS].count, card->where));
    take_stock(reader);
    return FS_OK;
}

bool fs_inp_has_lapsed(const fs_inp_reader *reader, fs_inp_list list, const fs_inp_record *record)
{
    const fs_inp_removal *removal = &reader->removal;
    if (removal->count == 0)
        return false;
    if (list == FS_INP_FORCES)
        return removal->idle_nodes[record->target];
    return (list == FS_INP_FACE_LOADS || list == FS_INP_SURFACE_LOADS) &&
           removal->elements[fs_face_with_key(record->target).element];
}

fs_status fs_inp_describe_removal(fs_inp_reader *reader, fs_description *description)
{
    FS_SCRATCH(scratch);
    const fs_inp_removal *removal = &reader->removal;
    if (removal->count == 0)
        return FS_OK;
    if (!reader->step.is_incremental || reader->step.conducts)
        return FS_REJECT(reader->error, reader->step.procedure->where,
                         "elements are removed in this step, which only a general *STATIC step "
                         "supports\nAdd them again first, or solve it in a deck without them.");
    FS_GROWING(fs_index) removed = {0};
    bool has_solid = false;
    for (fs_index element = 0; element < reader->mesh.tables[FS_INP_ELEMENTS].count; element++)
        if (removal->elements[element])
            FS_APPEND(&scratch, reader->error, removed, element);
        else
            has_solid |= reader->mesh.types[element]->role == FS_INP_SOLID;
    if (!has_solid)
        return FS_REJECT(reader->error, removal->where,
                         "all solid elements are removed\nLeave some in the model.");
    return fs_inp_region_of(reader, FS_INP_ELEMENTS, removed.items, removed.count, removal->where,
                            &description->removed);
}
