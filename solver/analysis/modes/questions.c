#include "solver/analysis/modes/questions.h"

#include "solver/analysis/modes/couples.h"
#include "solver/analysis/modes/motion.h"
#include "solver/model/doubts.h"

// Of the first value: as much may be the mesh's error.
static const double NOTABLE_SHARE_OF_COUPLES = 0.02;

// The other pair of forces changes the mode too much for an estimate from the first one, so it
// takes a search of its own.
fs_status fs_question_couples(fs_tangent *t, const fs_modes *modes, fs_first_value_finder *find,
                              void *context, fs_error *error)
{
    const fs_mode_request *request = t->request;
    fs_lever_stiffness *of_load = &t->load.couples, *of_preload = &t->preload.couples;
    if (modes->count == 0 || of_load->levers.count + of_preload->levers.count == 0)
        return FS_OK;
    fs_turn_couples(of_load);
    fs_turn_couples(of_preload);
    const double first = modes->items[0].value;
    double other;
    FS_TRY(find(t, context, &other, error));
    if (other >= (1 - NOTABLE_SHARE_OF_COUPLES) * first)
        return FS_OK;
    const fs_doubt doubt = {"moment_by_forces", request->result, FS_OF_MODES,
                            fs_place_of_largest(request->step->model->mesh, modes->items[0].shape),
                            "Give the forces that make the moment, each at its own point."};
    return fs_raise_doubt(
        t->solver->warnings, doubt, error,
        "moments on reference points act in \"%s\" as stress on the coupled faces; as pairs of "
        "forces on cranks they lower the first %s from %.4g to %.4g",
        request->step->load_case.name,
        request->analysis->kind == FS_MODAL ? "frequency" : "buckling factor", first, other);
}

static void question_factors(const fs_mode_request *request, const fs_modes *modes, bool is_short,
                             fs_warnings *warnings)
{
    const char *name = request->step->load_case.name;
    if (modes->count == 0 && modes->reversed_factor < 0)
        fs_warn(warnings, request->where,
                "only the reversed load of \"%s\" buckles the part, at a factor of %.6g\n"
                "If the load should press, check its sign.",
                name, modes->reversed_factor);
    else if (modes->count == 0)
        fs_warn(warnings, request->where,
                "no multiple of the load of \"%s\" buckles the part, in either direction", name);
    else if (is_short)
        fs_warn(
            warnings, request->where,
            "the load of \"%s\" has only %d of the %d buckling factors that were asked for; any "
            "others are hundreds of times as large as the first",
            name, modes->count, request->analysis->mode_count);
}

// The rigid modes are turned so that the last has least of the motion of the whole.
static fs_status doubt_mechanism(const fs_mode_request *request, const fs_modes *modes,
                                 fs_warnings *warnings, fs_error *error)
{
    const fs_mode *last = modes->items;
    while (last + 1 < modes->items + modes->count && last[1].value == 0)
        last++;
    const fs_doubt doubt = {"mechanism", request->result, 1 << FS_FREQUENCY,
                            fs_place_of_largest(request->step->model->mesh, last->shape),
                            "Hold or join what moves. Only one body without any support counts as "
                            "free by intent."};
    return fs_raise_doubt(
        warnings, doubt, error,
        "the part can move without strain in \"%s\", so its lowest frequency is 0",
        request->step->load_case.name);
}

fs_status fs_question_modes(const fs_mode_request *request, const fs_modes *modes,
                            fs_warnings *warnings, fs_error *error)
{
    const fs_analysis *wanted = request->analysis;
    const bool is_short = modes->count < wanted->mode_count && wanted->highest_frequency == 0;
    if (wanted->kind == FS_BUCKLING)
        question_factors(request, modes, is_short, warnings);
    else if (modes->count > 0 && modes->rigid_count >= wanted->mode_count &&
             wanted->lowest_frequency == 0)
        fs_warn(warnings, request->where,
                "every mode that was asked for is a motion without strain, of which the model has "
                "%d\nAsk for more modes, or add supports.",
                modes->rigid_count);
    else if (is_short)
        fs_warn(warnings, request->where,
                "the model has only %d modes, as no more of its masses can move", modes->count);
    return modes->is_mechanism && modes->count > 0
               ? doubt_mechanism(request, modes, warnings, error)
               : FS_OK;
}
