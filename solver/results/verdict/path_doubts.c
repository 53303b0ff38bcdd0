#include "solver/results/verdict/path_doubts.h"

#include "mesh/label.h"
#include "solver/model/doubts.h"
#include "solver/results/verdict/path_ends.h"
#include "solver/results/verdict/plastic_errors.h"

// From here on, design codes let a limit load leave out the displacement.
static const double SAFE_FACTOR = 10;

// A case that continues from one that failed does not begin.
static bool follows_failure(const fs_checks *checks, int result)
{
    const fs_analysis *analysis = fs_result_analysis(checks->study, result);
    return analysis->loading.continues && !fs_is_complete(checks, analysis->preload);
}

const char *fs_describe_incomplete_path(fs_pool *pool, const fs_checks *checks, int result)
{
    const fs_study_description *study = checks->study;
    const fs_analysis *analysis = fs_result_analysis(study, result);
    const fs_load_path *path = checks->paths[result];
    const char *name = fs_result_name(study, result);
    if (follows_failure(checks, result))
        return fs_format(pool, "\"%s\" is not solved: it follows \"%s\", which did not end", name,
                         fs_result_name(study, analysis->preload));
    const char *loads =
        !study->lists_cases ? "the loads" : fs_format(pool, "the loads of \"%s\"", name);
    if (!loads)
        return NULL;
    const char *cause = path->cause;
    const fs_label place = fs_position_label(path->position);
    if (analysis->loading.seeks_collapse)
        return fs_format(pool, "no collapse is found up to %.4g times %s: %s, near %s",
                         path->highest_factor, loads, cause, place.text);
    return fs_format(pool, "%s %.4g of %s%s: %s, near %s",
                     fs_part_gives_way(path) ? "the part bears only" : "the solution ends at",
                     path->highest_factor, analysis->loading.continues ? "the way to " : "", loads,
                     cause, place.text);
}

static const char *remedy_for(const fs_checks *checks, int result)
{
    return follows_failure(checks, result)
               ? "Mend the earlier case first."
               : fs_words_for_path_end(checks->paths[result]->end).remedy;
}

static fs_status question_collapse(const fs_checks *checks, int result, double collapse_error,
                                   fs_warnings *warnings, fs_error *error)
{
    const fs_load_path *path = checks->paths[result];
    if (collapse_error > FS_UNRESOLVED_COLLAPSE)
        FS_TRY(fs_raise_doubt(
            warnings,
            (fs_doubt){"coarse_mesh", result, 1 << FS_COLLAPSE_FACTOR, path->position,
                       "Refine the mesh where the part gives way. A plastic hinge needs quadratic "
                       "elements that are shorter than half of its depth."},
            error,
            "the mesh is too coarse for the collapse: its factor of %.4g may be as low as %.3g, or "
            "lower still",
            path->highest_factor, path->highest_factor * (1 - collapse_error)));
    if (path->end == FS_AT_BIFURCATION)
        return fs_raise_doubt(
            warnings,
            (fs_doubt){"bifurcation", result, FS_OF_STATICS, path->position,
                       "Give the case an `imperfection` of the size that the real part may have."},
            error,
            "the collapse factor of %.4g is that at which the perfect shape buckles; a real part "
            "may bear much less, or more",
            path->highest_factor);
    // Merchant and Rankine: the reciprocals of the factors for collapse and for buckling add up.
    const fs_found_stability *stability = &checks->stability[result];
    if (!stability->buckles || stability->factor <= 1 || stability->factor >= SAFE_FACTOR)
        return FS_OK;
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"large_displacement", result, FS_OF_STATICS, stability->position,
                   "Solve it with large_displacement = true, and an `imperfection`."},
        error,
        "the part buckles at %.3g times its limit load, so it may collapse about %.0f%% earlier",
        stability->factor, 100 / (1 + stability->factor));
}

fs_status fs_question_path(const fs_checks *checks, int result, double collapse_error,
                           fs_warnings *warnings, fs_error *error)
{
    const fs_load_path *path = checks->paths[result];
    const fs_analysis *analysis = fs_result_analysis(checks->study, result);
    if (!path)
        return FS_OK;
    if (path->snap_factor > 0)
        FS_TRY(fs_raise_doubt(
            warnings,
            (fs_doubt){"snap_through", result, FS_OF_STATICS, path->position,
                       "The result is the state after the snap, without the overshoot and the "
                       "impact of the real one. If the part must not snap, stiffen it."},
            error, "the part snaps through at %.4g times its loads", path->snap_factor));
    if (fs_is_complete(checks, result))
        return analysis->loading.seeks_collapse
                   ? question_collapse(checks, result, collapse_error, warnings, error)
                   : FS_OK;
    if (!fs_is_ingredient(checks->study, result))
        return FS_OK;
    FS_SCRATCH(scratch);
    const char *message = fs_describe_incomplete_path(&scratch, checks, result);
    FS_CHECK_MEMORY(&scratch, error);
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"incomplete", result, FS_OF_MECHANICS, path->position,
                   "That does no harm if these loads never act alone. No limit judges this case."},
        error, "%s", message);
}

fs_status fs_require_complete_paths(const fs_checks *checks, fs_error *error)
{
    enum { MOST_LISTED = 3 };
    FS_SCRATCH(scratch);
    const fs_study_description *study = checks->study;
    int count = 0;
    for (int result = 0; result < fs_result_count(study); result++) {
        if (!fs_lacks_answer(checks, result) || ++count > MOST_LISTED)
            continue;
        const fs_location where = fs_result_location(study, result);
        const char *message = fs_describe_incomplete_path(&scratch, checks, result);
        FS_CHECK_MEMORY(&scratch, error);
        if (count == 1)
            fs_error_set(error, where, "%s", "");
        else
            fs_error_append(error, "\n%s:%ld: ", where.file, where.line);
        fs_error_append(error, "%s\n%s", message, remedy_for(checks, result));
    }
    if (count == 0)
        return FS_OK;
    if (count > MOST_LISTED)
        fs_error_append(error, "\nThe report marks %d more.", count - MOST_LISTED);
    fs_error_append(error, "\nThe results are written, with the last equilibrium that was found.");
    return FS_NO_ANSWER;
}
