#include "io/inp/inp.h"

#include "io/inp/reader.h"
#include "mesh/read/formats.h"

#include <inttypes.h>

static fs_status read_heading(fs_inp_reader *reader, const fs_inp_card *card)
{
    FS_GROWING(const char *) lines = {0};
    for (fs_inp_rows rows = fs_inp_rows_of(card, reader->error); fs_inp_next_row(&rows);) {
        const char *start = rows.at, *end = rows.row_end;
        while (end > start && fs_ends_word(end[-1]))
            end--;
        FS_APPEND(reader->kept, reader->error, lines,
                  fs_format(reader->kept, "%.*s", (int)(end - start), start));
    }
    FS_CHECK_MEMORY(reader->kept, reader->error);
    reader->input->deck_requests.heading_count = lines.count;
    reader->input->deck_requests.heading = lines.items;
    return FS_OK;
}

// What the readers of single cards must know of the whole deck.
static fs_status survey(fs_inp_reader *reader)
{
    bool has_step = false;
    for (size_t i = 0; i < reader->mesh.cards.count; i++) {
        const fs_inp_card *card = reader->mesh.cards.items[i].card;
        const char *keyword = card->keyword;
        has_step |= fs_inp_is(keyword, "STEP");
        reader->is_for_abaqus |= fs_inp_is(keyword, "ASSEMBLY") || fs_inp_is(keyword, "PREPRINT");
        reader->conducts |= fs_inp_is_listed(keyword, FS_INP_CONDUCTING);
        reader->deforms |= fs_inp_is_listed(keyword, "STATIC,FREQUENCY,BUCKLE") ||
                           strstr(keyword, "TEMPERATURE-DISPLACEMENT");
        reader->has_contact |= fs_inp_is_listed(keyword, "CONTACTPAIR,GAP");
        reader->has_history |=
            reader->has_contact || fs_inp_is_listed(keyword, "PLASTIC,MODELCHANGE");
        reader->has_large_strain_law |=
            fs_inp_is_listed(keyword, "HYPERELASTIC,HYPERFOAM,DEFORMATIONPLASTICITY");
        reader->has_timing |= fs_inp_is(keyword, "TIMEPOINTS") || fs_inp_option(card, "AMPLITUDE");
        reader->has_temperatures |=
            reader->conducts ||
            (card->block_count > 0 && fs_inp_is_listed(keyword, "TEMPERATURE,INITIALCONDITIONS"));
        if (fs_inp_is(keyword, "HEADING") && reader->input->deck_requests.heading_count == 0)
            FS_TRY(read_heading(reader, card));
    }
    // Whoever calls for CalculiX expects its rules.
    reader->is_for_abaqus &= !reader->input->honours_requests;
    if (has_step)
        return FS_OK;
    return FS_REJECT(reader->error, (fs_location){reader->input->path},
                     "the deck has no *STEP, so there is nothing to solve\nIf it is only a mesh, "
                     "name it in a case file (see fesolve --help). Otherwise it is cut short.");
}

static fs_status build_mesh(fs_inp_reader *reader, fs_builder *builder)
{
    const fs_inp_table *elements = &reader->mesh.tables[FS_INP_ELEMENTS];
    FS_TRY(fs_inp_queue_mesh(&reader->mesh, false, builder));
    FS_TRY(fs_builder_finish(builder));
    reader->input->largest_element_id = elements->map.largest;
    for (fs_index element = 0; element < elements->count; element++) {
        const fs_index original = builder->cells.originals[element];
        if (reader->mesh.types[element]->variant == FS_INP_WITH_INNER_NODES)
            return FS_REJECT(
                reader->error, elements->places[element],
                "elements of 27 nodes cannot be solved as they are\nUse C3D20, or name "
                "the deck as the `mesh` of a case file, which keeps 20 of the nodes.");
        if (original != element && reader->mesh.types[element]->role == FS_INP_SOLID)
            return FS_REJECT(reader->error, elements->places[element],
                             "element %" PRId64 " has the same nodes as element %" PRId64
                             "\nRemove one of the two.",
                             elements->ids[element], elements->ids[original]);
    }
    return FS_OK;
}

static fs_status check_properties(const fs_inp_reader *reader)
{
    static const char *const CARDS[] = {[FS_INP_SOLID] = "*SOLID SECTION",
                                        [FS_INP_AXIAL_SPRING] = "*SPRING",
                                        [FS_INP_SPRING] = "*SPRING",
                                        [FS_INP_MASS] = "*MASS",
                                        [FS_INP_GAP] = "*GAP",
                                        [FS_INP_COUPLING_POINT] = "*DISTRIBUTING COUPLING"};
    const fs_inp_table *elements = &reader->mesh.tables[FS_INP_ELEMENTS];
    for (fs_index element = 0; element < elements->count; element++) {
        const char *card = CARDS[reader->mesh.types[element]->role];
        if (card && !reader->has_property[element])
            return FS_REJECT(reader->error, elements->places[element],
                             "element %" PRId64 " has no %s\nAdd it to the set of one.",
                             elements->ids[element] % elements->stride, card);
    }
    return FS_OK;
}

static void describe_part(const fs_inp_reader *reader, fs_description *description)
{
    description->material_count = (int)reader->sections.count;
    description->materials = reader->sections.items;
    description->tie_count = (int)reader->ties.count;
    description->ties = reader->ties.items;
    description->bolt_count = (int)reader->bolts.count;
    description->bolts = reader->bolts.items;
    description->coupling_count = (int)reader->couplings.count;
    description->couplings = reader->couplings.items;
    description->discrete =
        (fs_discrete_parts){reader->equations.count, reader->springs.count, reader->masses.count,
                            reader->equations.items, reader->springs.items, reader->masses.items};
}

// A lone step's supports are the common ones, so that they are built only once.
static void describe_study(const fs_inp_reader *reader, fs_case *input)
{
    fs_load_case_entry *cases = reader->cases.items;
    input->study =
        (fs_study_description){reader->cases.count > 1, (int)reader->cases.count, .cases = cases};
    if (reader->cases.count == 1) {
        cases->name = "default";
        cases->has_own_supports = false;
        input->description = cases->description;
        input->description.load_count = 0;
        input->description.removed = (fs_region){0};
    }
    input->deck_requests.steps = reader->case_requests.items;
    input->deck_requests.split_node_count = reader->split_nodes.count;
    input->deck_requests.split_nodes = reader->split_nodes.items;
    input->deck_requests.section_axes = reader->section_axes.items;
    input->deck_requests.rotation_node_count = reader->rotation_nodes.count;
    input->deck_requests.rotation_nodes = reader->rotation_nodes.items;
}

static fs_status read_steps(fs_inp_reader *reader)
{
    FS_TRY(fs_inp_read_round(reader, FS_INP_HISTORY));
    // CalculiX stops at the first step with *NO ANALYSIS.
    reader->input->deck_requests.only_checks = reader->unsolved == 1;
    if (reader->unsolved > 1)
        reader->cases.count = (size_t)reader->unsolved - 1;
    describe_study(reader, reader->input);
    return FS_OK;
}

static fs_status read_model(fs_inp_reader *reader)
{
    const fs_index node_count = reader->mesh.tables[FS_INP_NODES].count;
    reader->rotated_centres = FS_NEW(reader->scratch, fs_index, node_count);
    reader->bolt_numbers = FS_NEW(reader->scratch, fs_index, node_count);
    reader->has_property =
        FS_NEW(reader->scratch, bool, reader->mesh.tables[FS_INP_ELEMENTS].count);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    FS_TRY(fs_inp_find_last_sections(reader));
    for (fs_inp_round round = FS_INP_DEFINITIONS; round < FS_INP_HISTORY; round++)
        FS_TRY(fs_inp_read_round(reader, round));
    FS_TRY(check_properties(reader));
    fs_inp_find_rest_temperatures(reader);
    describe_part(reader, &reader->input->description);
    FS_TRY(fs_inp_describe_contacts(reader, &reader->input->description));
    FS_TRY(read_steps(reader));
    fs_inp_list_skipped(reader);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    return fs_inp_list_node_axes(reader);
}

fs_status fs_inp_read_deck(fs_case *input, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_inp_reader reader = {{{&scratch, &input->pool, error}, warnings},
                            input,
                            &scratch,
                            &input->pool,
                            warnings,
                            error};
    fs_file file;
    fs_builder builder;
    FS_TRY(fs_file_read(&scratch, input->path, (fs_location){0}, &file, error));
    FS_TRY(fs_builder_open(&builder, &scratch, &file, &input->mesh, warnings, error));
    const fs_status assembled =
        (input->is_outline ? fs_inp_outline : fs_inp_assemble)(&reader.mesh, &file);
    input->file_count = (int)reader.mesh.text.files.count;
    input->files = reader.mesh.text.files.items;
    FS_TRY(assembled);
    FS_TRY(fs_inp_check_keywords(&reader));
    FS_TRY(survey(&reader));
    if (input->is_outline)
        return read_steps(&reader);
    FS_TRY(build_mesh(&reader, &builder));
    return read_model(&reader);
}
