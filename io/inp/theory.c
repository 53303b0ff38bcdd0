// Whether a step is linear, what state it starts from, and in which increments it is taken.
#include "io/inp/reader.h"

// The smallest increment is passed over, since the solver knows when to give up.
fs_status fs_inp_read_times(const fs_inp_card *card, fs_inp_step *step, fs_error *error)
{
    fs_inp_clock *clock = &step->clock;
    double first = 0, smallest = 0, largest = 0;
    fs_inp_rows rows = fs_inp_rows_of(card, error);
    if (fs_inp_next_row(&rows)) {
        FS_TRY(fs_inp_take_optional(&rows, "a time increment", &first));
        FS_TRY(fs_inp_take_optional(&rows, "the step's time", &clock->period));
        FS_TRY(fs_inp_take_optional(&rows, "the smallest time increment", &smallest));
        FS_TRY(fs_inp_take_optional(&rows, "the largest time increment", &largest));
    }
    const char *direct = fs_inp_option(card, "DIRECT");
    step->is_direct = direct && !fs_inp_is(direct, "NO");
    clock->period = clock->period > 0 ? clock->period : 1;
    first = first > 0 ? first : clock->period;
    clock->largest_increment = step->is_direct ? first : largest > 0 ? largest : clock->period;
    clock->first_increment = fmin(first, clock->largest_increment);
    return FS_OK;
}

// In Abaqus only a buckling step feels the stress of a geometrically linear one, but all take its
// contact. In CalculiX every step does that says PERTURBATION.
static fs_status find_preload(fs_inp_reader *reader)
{
    fs_inp_step *step = &reader->step;
    const bool feels = reader->is_for_abaqus ? step->analysis.kind == FS_BUCKLING ||
                                                   (step->is_perturbation &&
                                                    (reader->is_large || reader->has_contact))
                                             : fs_inp_option(step->card, "PERTURBATION") != NULL;
    if (reader->last_static == 0 || !feels)
        return FS_OK;
    if (!fs_has_modes(&step->analysis))
        return FS_REJECT(reader->error, step->card->where,
                         "PERTURBATION of a preloaded static step is not supported\n"
                         "Leave it out, unless the preload changes the stiffness.");
    step->analysis.has_preload = true;
    step->analysis.preload = reader->last_static - 1;
    return FS_OK;
}

// NLGEOM stays on. CalculiX turns it off at NLGEOM=NO, and at a step with modes or PERTURBATION; we
// do so only where that does not change the meaning of the material's law or of its history.
static void switch_geometry(fs_inp_reader *reader)
{
    const fs_inp_step *step = &reader->step;
    const char *given = fs_inp_option(step->card, "NLGEOM");
    const bool is_general = !step->is_perturbation && !fs_has_modes(&step->analysis);
    if ((!reader->is_for_abaqus && reader->has_large_strain_law) ||
        (given && !fs_inp_is(given, "NO") && is_general))
        reader->is_large = true;
    else if (!reader->is_for_abaqus && !reader->has_history && (given || !is_general))
        reader->is_large = false;
    else if (reader->is_large && fs_inp_is(given, "NO") && is_general)
        fs_warn(reader->warnings, step->card->where,
                "NLGEOM stays on, since this step goes on from one that has it");
}

fs_status fs_inp_choose_theory(fs_inp_reader *reader)
{
    fs_inp_step *step = &reader->step;
    FS_TRY(find_preload(reader));
    switch_geometry(reader);
    if (step->analysis.kind == FS_MODAL && !step->analysis.has_preload && reader->varies_at_rest)
        return FS_REJECT(reader->error, step->procedure->where,
                         "the materials depend on the initial temperature, which is not uniform\n"
                         "Put a *STATIC step first, and give this one PERTURBATION.");
    if (step->analysis.kind != FS_STATIC)
        return FS_OK;
    if (step->is_perturbation && reader->has_history)
        return FS_REJECT(
            reader->error, step->card->where,
            "a static PERTURBATION is not supported in a deck with contact, *PLASTIC or *MODEL "
            "CHANGE\nMake it a general step, or solve it in a deck without them.");
    step->is_incremental = !step->is_perturbation && (reader->is_large || reader->has_history);
    if (step->is_incremental &&
        step->clock.period > FS_MAX_INCREMENTS * step->clock.largest_increment)
        return FS_REJECT(reader->error, step->procedure->where,
                         "the step would take more than %d increments\nAllow longer ones.",
                         FS_MAX_INCREMENTS);
    return FS_OK;
}

// A stage that takes no time is a jump of the loads.
void fs_inp_set_loading(fs_inp_reader *reader)
{
    fs_inp_step *step = &reader->step;
    const fs_inp_clock *clock = &step->clock;
    const double duration = clock->stage_end.time - clock->stage_start,
                 first = clock->stage_start > 0 ? clock->largest_increment : clock->first_increment;
    if (!step->is_incremental)
        return;
    step->analysis.loading = (fs_loading){
        reader->is_large ? FS_LARGE_DISPLACEMENT : FS_SMALL_DISPLACEMENT,
        .continues = reader->last_static != 0, .first_increment = first / fmax(duration, first),
        .largest_increment = clock->largest_increment / fmax(duration, clock->largest_increment),
        .has_fixed_increments = step->is_direct && duration > 0};
    step->analysis.has_preload = step->analysis.loading.continues;
    step->analysis.preload = FS_MAX(reader->last_static - 1, 0);
}
