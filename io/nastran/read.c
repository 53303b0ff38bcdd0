// Makes a load case of each subcase.
#include "io/nastran/read.h"

#include "io/nastran/reader.h"

static int find_subcase(const fs_bdf *deck, int64_t id)
{
    int index = (int)deck->subcases.count - 1;
    while (index >= 0 && deck->subcases.items[index].id != id)
        index--;
    return index;
}

// A METHOD above the subcases does not reach those that others take their load from.
static fs_analysis_kind kind_of(const fs_bdf *deck, int index)
{
    const fs_bdf_subcase *subcases = deck->subcases.items, *own = &subcases[index];
    if (own->has_analysis)
        return own->analysis;
    if (own->method.id == 0)
        return FS_STATIC;
    const size_t count = deck->subcases.count;
    bool gives_load = deck->solution == FS_BUCKLING && count > 1 &&
                      (index == 0 || (own->load.subcase == own->id && own->statsub.id == 0));
    for (size_t i = 0; i < count && own->id != 0; i++)
        gives_load |= subcases[i].statsub.id == own->id || subcases[i].preload.id == own->id;
    return gives_load && own->method.subcase != own->id ? FS_STATIC : deck->solution;
}

static fs_status find_static(const fs_bdf *deck, fs_bdf_choice choice, int user, int *index)
{
    *index = find_subcase(deck, choice.id);
    if (*index < 0 || *index >= user || deck->input->study.cases[*index].analysis.kind != FS_STATIC)
        return FS_REJECT(deck->error, choice.where,
                         "STATSUB names %" PRId64 ", which is no static subcase above this one\n"
                         "Put the subcase with the load first.",
                         choice.id);
    return FS_OK;
}

// The subcase whose load may buckle the part: its STATSUB, or the first if that is static.
static fs_status find_buckling_load(fs_bdf *deck, int index, int *source)
{
    const fs_bdf_subcase *subcases = deck->subcases.items, *own = &subcases[index];
    *source = deck->input->study.cases[0].analysis.kind == FS_STATIC ? 0 : index;
    if (own->statsub.id != 0)
        FS_TRY(find_static(deck, own->statsub, index, source));
    bool are_alike;
    FS_TRY(fs_bdf_compare(deck, FS_SPC_SETS, subcases[*source].spc, own->spc, &are_alike));
    if (!are_alike)
        return FS_REJECT(deck->error, own->where,
                         "this subcase has another SPC than subcase %" PRId64 ", which gives its "
                         "load, and that is not supported\nGive both the same SPC.",
                         subcases[*source].id);
    return FS_OK;
}

// Sets `source` to the subcase whose loads act, or to -1.
static fs_status read_analysis(fs_bdf *deck, int index, fs_analysis *analysis, int *source)
{
    const fs_bdf_subcase *own = &deck->subcases.items[index];
    analysis->kind = kind_of(deck, index);
    *source = analysis->kind == FS_STATIC ? index : -1;
    if (analysis->kind == FS_STATIC) {
        if (own->preload.id != 0 && own->preload.id != own->id)
            return FS_REJECT(deck->error, own->preload.where,
                             "STATSUB would stiffen a static subcase, which is not supported\n"
                             "Use it in a subcase with a METHOD, in SOL 103 or 105.");
        return FS_OK;
    }
    if (own->method.id == 0)
        return FS_REJECT(deck->error, own->where,
                         "this subcase asks for modes, but has no METHOD\nName an EIGRL there.");
    analysis->has_preload = own->preload.id != 0;
    if (analysis->has_preload)
        FS_TRY(find_static(deck, own->preload, index, &analysis->preload));
    if (analysis->kind == FS_BUCKLING)
        FS_TRY(find_buckling_load(deck, index, source));
    return fs_bdf_read_method(deck, own->method, analysis);
}

static fs_status read_subcase(fs_bdf *deck, int index, bool shares_supports)
{
    const fs_bdf_subcase *own = &deck->subcases.items[index];
    fs_load_case_entry *entry = &deck->input->study.cases[index];
    *entry = (fs_load_case_entry){
        own->where, own->id == 0 ? "default" : fs_format(deck->pool, "subcase_%" PRId64, own->id),
        !shares_supports, deck->input->description};
    FS_CHECK_MEMORY(deck->pool, deck->error);
    bool are_alike;
    FS_TRY(fs_bdf_compare(deck, FS_MPC_SETS, deck->subcases.items[0].mpc, own->mpc, &are_alike));
    if (!are_alike)
        return FS_REJECT(deck->error, own->where,
                         "this subcase has another MPC than the first, which is not supported\n"
                         "Put subcases with different MPC into decks of their own.");
    int source;
    FS_TRY(read_analysis(deck, index, &entry->analysis, &source));
    if (deck->input->is_outline)
        return FS_OK;
    const fs_bdf_subcase *loaded =
        source < 0 ? &(fs_bdf_subcase){0} : &deck->subcases.items[source];
    FS_TRY(fs_bdf_read_loads(deck, loaded, &entry->description));
    if (own->load.id != 0 && own->load.id != loaded->load.id)
        FS_TRY(fs_bdf_skip(deck, "LOAD in a subcase of modes"));
    if (source == index && loaded->load.id == 0 && loaded->temperature.id == 0)
        fs_warn(deck->warnings, own->where, "the case control selects no LOAD and no TEMP(LOAD)");
    return shares_supports
               ? FS_OK
               : fs_bdf_read_supports(deck, own->spc, loaded->load, &entry->description);
}

// Subcases that all have the same supports build them once.
static fs_status compare_supports(fs_bdf *deck, bool *are_alike)
{
    const fs_bdf_subcase *subcases = deck->subcases.items;
    *are_alike = !deck->enforces;
    for (size_t i = 1; i < deck->subcases.count && *are_alike; i++)
        FS_TRY(fs_bdf_compare(deck, FS_SPC_SETS, subcases[0].spc, subcases[i].spc, are_alike));
    return FS_OK;
}

static fs_status check_solution(const fs_bdf *deck)
{
    const fs_study_description *study = &deck->input->study;
    bool is_met = deck->solution == FS_STATIC;
    for (int i = 0; i < study->case_count; i++)
        is_met |= study->cases[i].analysis.kind == deck->solution;
    if (!is_met)
        return FS_REJECT(deck->error, (fs_location){deck->input->path},
                         "the SOL asks for modes, but no subcase has a METHOD\n"
                         "Add a line such as METHOD = 1, and an EIGRL with that number.");
    for (const fs_combination_entry *sum = study->combinations;
         sum && sum < study->combinations + study->combination_count; sum++)
        for (int i = 0; i < sum->term_count; i++)
            if (study->cases[sum->terms[i].load_case].analysis.kind != FS_STATIC)
                return FS_REJECT(deck->error, sum->where,
                                 "this SUBCOM has a factor for a subcase of modes\n"
                                 "Give that subcase the factor 0.");
    return FS_OK;
}

static fs_status read_subcases(fs_bdf *deck)
{
    fs_case *input = deck->input;
    const fs_bdf_subcase *first = deck->subcases.items;
    bool shares_supports;
    FS_TRY(compare_supports(deck, &shares_supports));
    if (shares_supports && !input->is_outline)
        FS_TRY(fs_bdf_read_supports(deck, first->spc, (fs_bdf_choice){0}, &input->description));
    input->study = (fs_study_description){
        .lists_cases = first->id != 0,
        .combination_count = (int)deck->combinations.count,
        .cases = FS_NEW(deck->pool, fs_load_case_entry, deck->subcases.count),
        .combinations = deck->combinations.items};
    FS_CHECK_MEMORY(deck->pool, deck->error);
    for (; input->study.case_count < (int)deck->subcases.count; input->study.case_count++)
        FS_TRY(read_subcase(deck, input->study.case_count, shares_supports));
    return check_solution(deck);
}

// For the modes of a free body, neither INREL nor SUPORT is needed.
static fs_status read_inertia_relief(fs_bdf *deck, fs_description *description)
{
    if (deck->solution == FS_MODAL)
        return deck->support_points_at.file ? fs_bdf_skip(deck, "SUPORT") : FS_OK;
    if (deck->support_points_at.file)
        return FS_REJECT(deck->error, deck->support_points_at,
                         "SUPORT is not supported in statics\nFor inertia relief, remove it and "
                         "write PARAM,INREL,-2.");
    description->inertia_relief = deck->inertia_relief_at.file != NULL;
    description->inertia_relief_at = deck->inertia_relief_at;
    return FS_OK;
}

// As a mesh, repeated elements are merged or renumbered. In a deck, that would change the model.
static fs_status check_elements(const fs_bdf *deck, const fs_builder *builder)
{
    const fs_cells *cells = &builder->cells;
    for (fs_index cell = 0; cell < builder->cell_rows.count; cell++) {
        const bool is_repeated = cells->originals[cell] != cell;
        if (!is_repeated && cells->tags[cell] != 0)
            continue;
        const fs_line line = fs_card_table_line(&deck->source.bulk.cells, cell);
        return FS_REJECT(deck->error, fs_line_location(&line), "%s %" PRId64 " %s",
                         fs_first_word(line.at).text, cells->ids[cell],
                         is_repeated ? "has the grids of an earlier one\nRemove one of the two."
                                     : "has no PID\nGive it the number of a PSOLID.");
    }
    if (memcmp(cells->ids, deck->mesh->element_ids,
               (size_t)deck->mesh->element_count * sizeof *cells->ids) != 0)
        return FS_REJECT(deck->error, (fs_location){deck->input->path},
                         "different elements have the same EID\nRenumber the elements.");
    return FS_OK;
}

// Supports and loads in curved systems point to them.
static fs_status keep_frames(fs_bdf *deck)
{
    fs_frames *frames = &deck->source.frames;
    fs_frame *kept = FS_NEW(deck->pool, fs_frame, frames->list.count);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    frames->list.items = memcpy(kept, frames->list.items, frames->list.count * sizeof *kept);
    return FS_OK;
}

static void list_skipped(const fs_bdf *deck)
{
    char names[FS_MESSAGE_SIZE] = "";
    for (size_t i = 0, used = 0; i < deck->skipped.count; i++, used = strlen(names))
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", deck->skipped.items[i]);
    if (*names)
        fs_warn(deck->warnings, (fs_location){deck->input->path},
                "skipped output requests and settings that do not change the model: %s", names);
}

fs_status fs_read_nastran_deck(fs_case *input, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_bdf deck = {&input->pool,
                   &scratch,
                   input,
                   &input->mesh,
                   {.is_deck = true, .bulk = {&input->pool}},
                   warnings,
                   error,
                   .mass_factor = 1};
    fs_file file;
    fs_builder builder;
    FS_TRY(fs_file_read(&scratch, input->path, (fs_location){0}, &file, error));
    input->mesh.path = file.path = input->path;
    fs_builder_start(&builder, &scratch, &file, &input->mesh, warnings, error);
    const fs_status queued = fs_nastran_queue(&builder, &deck.source);
    input->files = deck.source.bulk.paths.items;
    input->file_count = input->files ? (int)deck.source.bulk.paths.count : 0;
    FS_TRY(queued);
    const fs_status controlled = fs_bdf_read_control(&deck);
    FS_TRY(fs_report_refusals(&deck.refusals,
                              controlled == FS_OK ? fs_bdf_sort_cards(&deck) : controlled, error));
    if (input->is_outline)
        return read_subcases(&deck);
    FS_TRY(fs_builder_finish(&builder));
    FS_TRY(check_elements(&deck, &builder));
    FS_TRY(fs_bdf_find_missing_grids(&deck));
    FS_TRY(keep_frames(&deck));

    fs_description *common = &input->description;
    FS_TRY(fs_bdf_read_materials(&deck, common));
    FS_TRY(read_inertia_relief(&deck, common));
    FS_TRY(fs_bdf_read_constraints(&deck, deck.subcases.items->mpc, common));
    FS_TRY(fs_bdf_read_springs_and_masses(&deck, &common->discrete));
    FS_TRY(read_subcases(&deck));
    list_skipped(&deck);
    return fs_bdf_append_added_nodes(&deck);
}
