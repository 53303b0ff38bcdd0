// *STEP with its procedure. Each step, or each *LOAD CASE or stage in one, becomes a load case.
#include "io/inp/reader.h"

enum { BEFORE_PERTURBATION, BEFORE_LOAD_CASE };

// With a highest frequency, the count may be left out.
static fs_status read_modes(const fs_inp_card *card, fs_analysis *analysis, fs_error *error)
{
    fs_inp_rows rows;
    int64_t count = 0;
    FS_TRY(fs_inp_first_row(card, &rows, error));
    if (analysis->kind == FS_BUCKLING || !fs_inp_take_empty(&rows))
        FS_TRY(fs_inp_take_integer(&rows, "the number of modes", 1, FS_MAX_MODES, &count));
    analysis->mode_count = (int)count;
    if (analysis->kind == FS_BUCKLING)
        return FS_OK;
    if (!fs_inp_is(fs_inp_option(card, "EIGENSOLVER"), "SUBSPACE"))
        FS_TRY(fs_inp_take_optional(&rows, "the lowest frequency", &analysis->lowest_frequency));
    FS_TRY(fs_inp_take_optional(&rows, "the highest frequency", &analysis->highest_frequency));
    analysis->lowest_frequency = fmax(analysis->lowest_frequency, 0);
    analysis->highest_frequency = fmax(analysis->highest_frequency, 0);
    if (count == 0 && analysis->highest_frequency == 0)
        return FS_REJECT(error, rows.where, "the number of modes is missing\nComplete the line.");
    analysis->mode_count = count > 0 ? (int)count : FS_MAX_MODES;
    return FS_OK;
}

static fs_status read_procedure(fs_inp_reader *reader, const fs_inp_card *card)
{
    fs_inp_step *step = &reader->step;
    const char *keyword = card->keyword;
    step->procedure = card;
    step->conducts = fs_inp_is_listed(keyword, FS_INP_CONDUCTING);
    step->analysis.kind = fs_inp_is(keyword, "FREQUENCY")      ? FS_MODAL
                          : fs_inp_is(keyword, "BUCKLE")       ? FS_BUCKLING
                          : fs_inp_is(keyword, "HEATTRANSFER") ? FS_HEAT
                                                               : FS_STATIC;
    if (step->conducts && !fs_inp_option(card, "STEADYSTATE"))
        return FS_REJECT(reader->error, card->where,
                         "%s over time is not supported\nAdd STEADY STATE for the final state.",
                         card->text);
    step->analysis.has_sampled_mass = !reader->is_for_abaqus;
    step->analysis.counts_within_band = reader->is_for_abaqus;
    step->analysis.follows_if_lower = reader->is_for_abaqus;
    step->analysis.leaves_rims_open = !reader->is_for_abaqus && step->analysis.kind == FS_MODAL;
    step->is_perturbation |= step->analysis.kind == FS_BUCKLING ||
                             (step->analysis.kind == FS_MODAL && reader->is_for_abaqus);
    return step->analysis.kind == FS_MODAL || step->analysis.kind == FS_BUCKLING
               ? read_modes(card, &step->analysis, reader->error)
               : fs_inp_read_times(card, step, reader->error);
}

static void note_no_analysis(fs_inp_reader *reader, const fs_inp_card *card)
{
    if (!reader->input->honours_requests)
        fs_warn(
            reader->warnings, card->where,
            "%s is passed over, and the step is solved\nTo only check a deck, run fesolve check.",
            card->text);
    else if (reader->unsolved == 0)
        reader->unsolved = (int)reader->cases.count + 1;
}

// *NO ANALYSIS may stand beside the procedure, or in its place.
static fs_status find_procedure(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_placed *end = reader->mesh.cards.items + reader->mesh.cards.count;
    const fs_inp_card *no_analysis = NULL;
    for (placed++; placed < end && !fs_inp_is_listed(placed->card->keyword, "STEP,ENDSTEP");
         placed++) {
        const fs_inp_card *card = placed->card;
        no_analysis = fs_inp_is(card->keyword, "NOANALYSIS") ? card : no_analysis;
        if (!fs_inp_is_listed(card->keyword, "STATIC,FREQUENCY,BUCKLE," FS_INP_CONDUCTING))
            continue;
        if (reader->step.procedure)
            return FS_REJECT(reader->error, card->where,
                             "the step has %s already\nGive %s a step of its own.",
                             reader->step.procedure->text, card->text);
        FS_TRY(read_procedure(reader, card));
    }
    if (placed == end || !fs_inp_is(placed->card->keyword, "ENDSTEP"))
        return FS_REJECT(reader->error, reader->step.card->where,
                         "the step has no *END STEP\nAdd one, unless the file is cut short.");
    if (!reader->step.procedure && !no_analysis)
        return FS_REJECT(reader->error, reader->step.card->where,
                         "the step has no procedure\nAdd *STATIC, *FREQUENCY or *BUCKLE.");
    if (no_analysis)
        note_no_analysis(reader, no_analysis);
    return reader->step.procedure ? FS_OK : read_procedure(reader, no_analysis);
}

// In CalculiX the loads on elements outlast a frequency step, in which they do not act.
static bool enters_perturbation(const fs_inp_reader *reader, fs_inp_list list)
{
    if (list == FS_INP_DISPLACEMENTS ||
        (list == FS_INP_FIXED_TEMPERATURES && !reader->is_for_abaqus))
        return true;
    return reader->step.analysis.kind == FS_MODAL && list != FS_INP_FORCES &&
           list != FS_INP_FLOWS && list != FS_INP_TEMPERATURES;
}

// Keeps the lists aside, and goes on with copies.
static fs_status save_records(fs_inp_reader *reader, int moment)
{
    fs_inp_history *history = &reader->history;
    for (fs_inp_list list = 0; list < FS_INP_LIST_COUNT; list++) {
        const fs_inp_records saved = history->saved[moment][list] = history->lists[list];
        history->lists[list] = (fs_inp_records){0};
        if (moment == BEFORE_PERTURBATION && !enters_perturbation(reader, list))
            continue;
        FS_TRY(fs_inp_spend(&reader->mesh, saved.count, reader->step.card->where));
        for (size_t i = 0; i < saved.count; i++)
            FS_APPEND(reader->scratch, reader->error, history->lists[list], saved.items[i]);
    }
    return FS_OK;
}

fs_status fs_inp_begin_step(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_step *step = &reader->step;
    *step = (fs_inp_step){
        placed->card,
        .number = step->number + 1,
        .earlier_static = reader->last_static,
        .clock = {.total_time = step->clock.total_time,
                  .is_stepped = fs_inp_is(fs_inp_option(placed->card, "AMPLITUDE"), "STEP")},
        .is_perturbation = fs_inp_option(placed->card, "PERTURBATION") != NULL,
        .is_free_body = step->is_free_body};
    reader->contacts.interaction = NULL;
    FS_TRY(find_procedure(reader, placed));
    FS_TRY(fs_inp_choose_theory(reader));
    step->clock.total_time += step->is_perturbation ? 0 : step->clock.period;
    step->clock.stage_end.time = step->clock.period;
    memset(reader->history.is_opened, 0, sizeof reader->history.is_opened);
    memset(reader->requests.is_renewed, 0, sizeof reader->requests.is_renewed);
    if (step->is_perturbation)
        FS_TRY(save_records(reader, BEFORE_PERTURBATION));
    // CalculiX zeroes the prescribed displacements for good.
    const fs_inp_records *fixed = &reader->history.lists[FS_INP_DISPLACEMENTS];
    for (size_t i = 0; i < fixed->count && step->analysis.kind == FS_MODAL; i++)
        fixed->items[i].values[0] = 0;
    return FS_OK;
}

fs_status fs_inp_read_inertia_relief(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error);
    unsigned directions = fs_inp_next_row(&rows) ? 0 : FS_ALL_COMPONENTS;
    for (int64_t direction; fs_inp_has_more(&rows); directions |= 1U << (direction - 1))
        FS_TRY(fs_inp_take_integer(&rows, "a free direction", 1, 6, &direction));
    if (directions != FS_ALL_COMPONENTS)
        return FS_REJECT(reader->error, rows.where,
                         "%s in some directions only is not supported\nFree all six.",
                         placed->card->text);
    reader->step.is_free_body = true;
    return FS_OK;
}

// An inner stage is named after its time too. A name that is taken gains the case's number.
static fs_status name_case(fs_inp_reader *reader, const fs_inp_card *card, const char **name)
{
    const fs_inp_parameter *given = fs_inp_parameter_of(card, "NAME");
    const fs_inp_clock *clock = &reader->step.clock;
    *name = given && *given->value
                ? fs_name_as_utf8(reader->kept, given->value, strlen(given->value))
                : fs_format(reader->kept, "step-%d", reader->result_count + 1);
    if (*name && clock->is_inner_stage)
        *name = fs_format(reader->kept, "%s-at-%g", *name, clock->stage_end.time);
    for (size_t i = 0; i < reader->cases.count && *name; i++)
        if (strcmp(reader->cases.items[i].name, *name) == 0)
            *name = fs_format(reader->kept, "%s-%zu", *name, reader->cases.count + 1);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    return FS_OK;
}

// In CalculiX the solved temperatures stay for the static steps that follow.
static fs_status describe(fs_inp_reader *reader, fs_description *description)
{
    const fs_inp_step *step = &reader->step;
    FS_TRY(fs_inp_describe_removal(reader, description));
    FS_TRY(fs_inp_describe_contacts(reader, description));
    if (step->conducts) {
        FS_TRY(fs_inp_describe_heat(reader, description));
        reader->last_conducting = (int)reader->cases.count + 1;
    } else if (reader->last_conducting && step->analysis.kind == FS_STATIC &&
               !step->is_perturbation) {
        const fs_description *earlier =
            &reader->cases.items[reader->last_conducting - 1].description;
        description->thermal_count = earlier->thermal_count;
        description->thermal = earlier->thermal;
    }
    if (step->analysis.kind == FS_HEAT)
        return FS_OK;
    description->inertia_relief = step->is_free_body && step->analysis.kind != FS_MODAL;
    description->inertia_relief_at = step->card->where;
    FS_TRY(fs_inp_describe_supports(reader, description));
    return step->analysis.kind == FS_MODAL ? FS_OK : fs_inp_describe_loads(reader, description);
}

static fs_step_requests requests_of_stage(const fs_inp_reader *reader)
{
    const fs_inp_clock *clock = &reader->step.clock;
    return (fs_step_requests){
        reader->result_count + 1,    reader->printed_time,
        clock->stage_start,          clock->stage_end.time - clock->stage_start,
        reader->step.is_incremental, reader->step.frequency,
        !clock->is_inner_stage,      clock->stage_end.is_time_point,
        (int)reader->requests.count, reader->requests.items};
}

static fs_status add_case(fs_inp_reader *reader, const fs_inp_card *card)
{
    const fs_inp_step *step = &reader->step;
    if (reader->cases.count == FS_MAX_LOAD_CASES)
        return FS_REJECT(reader->error, card->where,
                         "there are more than %d steps and load cases\nSplit the deck.",
                         FS_MAX_LOAD_CASES);
    fs_load_case_entry entry = {card->where, .has_own_supports = true,
                                .description = reader->input->description};
    FS_TRY(name_case(reader, card, &entry.name));
    fs_inp_set_loading(reader);
    if (!reader->input->is_outline)
        FS_TRY(describe(reader, &entry.description));
    entry.analysis = step->analysis;
    FS_APPEND(reader->kept, reader->error, reader->cases, entry);
    FS_APPEND(reader->kept, reader->error, reader->case_requests, requests_of_stage(reader));
    if (!step->clock.is_inner_stage) {
        reader->result_count++;
        reader->printed_time += step->clock.period;
    }
    if (step->analysis.kind == FS_STATIC && !step->is_perturbation)
        reader->last_static = (int)reader->cases.count;
    return FS_OK;
}

// CalculiX allows a step 100 increments, or INC. A FREQUENCY that high asks only for the last.
static fs_status find_frequency(fs_inp_reader *reader)
{
    const fs_inp_requests *requests = &reader->requests;
    const double frequency = fmax(requests->frequency, 1);
    double most = 100;
    FS_TRY(fs_inp_real_option(reader->step.card, "INC", &most, reader->error));
    if (reader->step.is_incremental && !reader->step.conducts && requests->count > 0 &&
        !requests->time_points && frequency < fmin(most, FS_MAX_INCREMENTS))
        reader->step.frequency = (int)frequency;
    return FS_OK;
}

static fs_status add_stages(fs_inp_reader *reader)
{
    FS_SCRATCH(scratch);
    fs_inp_step *step = &reader->step;
    fs_inp_moments ends = {0};
    FS_TRY(find_frequency(reader));
    FS_TRY(fs_inp_find_stages(reader, &scratch, &ends));
    if (ends.count > 1 && reader->cases.count + ends.count > FS_MAX_LOAD_CASES)
        return FS_REJECT(reader->error, step->card->where,
                         "amplitudes and time points divide this step into %zu stages, and a deck "
                         "may have %d in all\nGive them fewer points, or split the deck.",
                         ends.count, FS_MAX_LOAD_CASES);
    for (size_t i = 0; i < ends.count; i++) {
        step->clock.stage_start = i > 0 ? ends.items[i - 1].time : 0;
        step->clock.stage_end = ends.items[i];
        step->clock.is_inner_stage = i + 1 < ends.count;
        FS_TRY(add_case(reader, step->card));
    }
    return reader->has_timing && reader->last_static != step->earlier_static
               ? fs_inp_note_reached(reader)
               : FS_OK;
}

static void restore_records(fs_inp_history *history, int moment)
{
    for (fs_inp_list list = 0; list < FS_INP_LIST_COUNT; list++)
        history->lists[list] = history->saved[moment][list];
}

static fs_status reject_nesting(const fs_inp_reader *reader, const fs_inp_card *card)
{
    return FS_REJECT(reader->error, card->where,
                     "%s is out of place\nClose each *LOAD CASE with *END LOAD CASE, in its step.",
                     card->text);
}

fs_status fs_inp_begin_load_case(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    if (reader->step.load_case)
        return reject_nesting(reader, placed->card);
    if (reader->step.is_incremental)
        return FS_REJECT(
            reader->error, placed->card->where,
            "%s is not supported in a nonlinear step\nGive each case a deck of its own.",
            placed->card->text);
    reader->step.load_case = placed->card;
    reader->step.has_load_cases = true;
    memset(reader->history.is_opened, 0, sizeof reader->history.is_opened);
    return save_records(reader, BEFORE_LOAD_CASE);
}

fs_status fs_inp_end_load_case(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    if (!reader->step.load_case)
        return reject_nesting(reader, placed->card);
    FS_TRY(add_case(reader, reader->step.load_case));
    restore_records(&reader->history, BEFORE_LOAD_CASE);
    reader->step.load_case = NULL;
    return FS_OK;
}

fs_status fs_inp_end_step(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    if (reader->step.load_case)
        return reject_nesting(reader, placed->card);
    if (!reader->step.has_load_cases)
        FS_TRY(add_stages(reader));
    // CalculiX goes on from the perturbation's loads, and Abaqus from those before it.
    if (reader->step.is_perturbation && reader->is_for_abaqus)
        restore_records(&reader->history, BEFORE_PERTURBATION);
    reader->step.card = NULL;
    return FS_OK;
}
