#include "solver/results/verdict/decision.h"

#include "mesh/label.h"
#include "solver/model/doubts.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/verdict/path_doubts.h"
#include "solver/results/verdict/path_ends.h"

#include <string.h>

// Real corners, with their unknown radius, seldom raise the stress by more than this.
static const double CORNER_FACTOR = 3;

typedef struct {
    fs_pool *pool;
    const fs_checks *checks;
    const fs_mesh *mesh;
    fs_warnings *warnings;
    fs_error *error;
} deliberation;

const char *fs_verdict_name(fs_verdict verdict)
{
    return (const char *const[]){"", "pass", "undecided", "fail"}[verdict];
}

double fs_check_margin(const fs_check *check)
{
    return fs_severity(check->quantity) * (fs_check_bound(check) - check->worst.peak.value) /
           fs_check_bound(check);
}

double fs_check_error(const fs_check *check)
{
    const double value = check->worst.peak.value,
                 end = (check->worst.usage > 1 ? check->at_best : check->at_worst).peak.value;
    return end == value || value == 0 ? 0 : fabs(end / value - 1);
}

// "230 against max_von_mises = 200, in "lift", node 7 at (1, 2, 3)"
static const char *describe(const deliberation *d, const fs_check *check,
                            const fs_limit_reading *reading)
{
    const bool has_place = fs_is_field(check->quantity),
               is_singular = reading->peak.singularity != FS_SMOOTH;
    const char *because = check->quantity == FS_PLASTIC_STRAIN ? ", which is singular at "
                          : check->quantity == FS_CONTACT_PRESSURE
                              ? ", by the local mean at "
                              : ", by the structural stress at ";
    return fs_format(d->pool, "%g against %s = %g, in \"%s\"%s%s%s%s", reading->peak.value,
                     fs_quantity_key(check->quantity), fs_check_bound(check),
                     fs_result_name(d->checks->study, reading->result), has_place ? ", " : "",
                     has_place ? fs_node_label(d->mesh, reading->peak.node).text : "",
                     is_singular ? because : "",
                     is_singular ? fs_singularity_name(reading->peak.singularity) : "");
}

// The stability is that of the result's state, which need not be the one under its case's loads.
static double buckling_factor(const fs_checks *checks, int result)
{
    const fs_load_path *path = checks->paths[result];
    const bool scales_loads = path && !fs_result_analysis(checks->study, result)->loading.continues;
    return checks->stability[result].factor * (scales_loads ? path->load_factor : 1);
}

// Of those that the check judges, the static result with the lowest buckling factor; or -1. With
// `at_worst`, a factor counts without its error.
static int find_unstable(const fs_checks *checks, const fs_check *check, bool at_worst)
{
    int found = -1;
    double lowest = check->quantity == FS_COLLAPSE_FACTOR ? fs_check_bound(check) : 1;
    for (int result = 0;
         FS_OF_STATICS >> check->quantity & 1 && result < fs_result_count(checks->study);
         result++) {
        const fs_found_stability *stability = &checks->stability[result];
        const double factor =
            buckling_factor(checks, result) * (at_worst ? 1 - stability->error : 1);
        if (stability->buckles && factor < lowest && fs_check_concerns(checks, check, result) &&
            !fs_is_ingredient(checks->study, result)) {
            found = result;
            lowest = factor;
        }
    }
    return found;
}

// Of those that the check judges, a result without an answer; or -1. One in which the part gives
// way comes first.
static int find_unanswered(const fs_checks *checks, const fs_check *check)
{
    int found = -1;
    for (int result = fs_result_count(checks->study); result-- > 0;)
        if (FS_OF_MECHANICS >> check->quantity & 1 && fs_lacks_answer(checks, result) &&
            fs_check_concerns(checks, check, result) &&
            (found < 0 || fs_part_gives_way(checks->paths[result]) ||
             !fs_part_gives_way(checks->paths[found])))
            found = result;
    return found;
}

static bool gives_way(const fs_checks *checks, const fs_check *check)
{
    const int unanswered = find_unanswered(checks, check);
    return unanswered >= 0 && fs_part_gives_way(checks->paths[unanswered]);
}

// The first that undermines the check: in one result, or in any.
static const fs_doubt *find_doubt(const deliberation *d, const fs_check *check, int result)
{
    const fs_doubts doubts = fs_doubts_of(d->warnings);
    for (int i = 0; i < doubts.count; i++) {
        const fs_doubt *doubt = &doubts.items[i];
        if (doubt->quantities >> check->quantity & 1 &&
            (doubt->result == FS_ALL_RESULTS ||
             ((result == FS_ALL_RESULTS || result == doubt->result) &&
              fs_check_concerns(d->checks, check, doubt->result) &&
              !fs_is_ingredient(d->checks->study, doubt->result))))
            return doubt;
    }
    return NULL;
}

// Whatever else is in doubt, a mode that has been found exists.
static bool is_exceeded(const deliberation *d, const fs_check *check)
{
    return check->at_best.usage > 1 &&
           (!fs_is_field(check->quantity) || !find_doubt(d, check, check->at_best.result));
}

static const char *describe_buckling(const deliberation *d, int result)
{
    const fs_found_stability *stability = &d->checks->stability[result];
    return fs_format(
        d->pool,
        "the part buckles under the loads of \"%s\", at %.3g times them, most of all at %s",
        fs_result_name(d->checks->study, result), buckling_factor(d->checks, result),
        fs_position_label(stability->position).text);
}

static const char *describe_possible_buckling(const deliberation *d, int result)
{
    const fs_found_stability *stability = &d->checks->stability[result];
    return fs_format(
        d->pool,
        "the mesh is too coarse to rule out buckling near %s: it buckles at %.3g times "
        "the loads of \"%s\", but it is too stiff in that shape, and the true factor "
        "may be as low as %.2g",
        fs_position_label(stability->position).text, buckling_factor(d->checks, result),
        fs_result_name(d->checks->study, result),
        buckling_factor(d->checks, result) * (1 - stability->error));
}

static fs_status blame_error_bar(const deliberation *d, fs_check *check)
{
    const fs_limit_reading *far = check->worst.usage > 1 ? &check->at_best : &check->at_worst;
    const char *value = describe(d, check, &check->worst);
    FS_CHECK_MEMORY(d->pool, d->error);
    check->reason =
        fs_format(d->pool, "the bound lies within the error bar: %s, but it may be %.4g", value,
                  far->peak.value);
    if (!fs_is_field(check->quantity))
        return FS_OK;
    const bool is_singular =
        check->quantity == FS_PLASTIC_STRAIN && check->at_worst.peak.singularity != FS_SMOOTH;
    return fs_raise_doubt(
        d->warnings,
        (fs_doubt){
            "coarse_mesh", check->at_worst.result, 0, d->mesh->positions[check->at_worst.peak.node],
            is_singular ? "Round the part or spread the load there, since refinement will not "
                          "settle a singular strain. Or leave the place out with `except`."
                        : "Refine the mesh there, or leave a wider margin."},
        d->error, "the result is not accurate enough to decide limit \"%s\"",
        check->limit->entry.name);
}

static fs_status blame_corner(const deliberation *d, fs_check *check)
{
    const char *value = describe(d, check, &check->at_corner);
    FS_CHECK_MEMORY(d->pool, d->error);
    check->reason = fs_format(
        d->pool, "a corner whose real peak is unknown uses more than a third of the bound: %s",
        value);
    return fs_raise_doubt(
        d->warnings,
        (fs_doubt){
            "sharp_corner", check->at_corner.result, 0,
            d->mesh->positions[check->at_corner.peak.node],
            "Model the real radius. If the structural stress is what counts, as at a weld or "
            "in a ductile part under a steady load, give the limit except = { singular = "
            "true; }."},
        d->error, "%s has no finite stress, and is loaded too highly to pass limit \"%s\"",
        fs_singularity_name(check->at_corner.peak.singularity), check->limit->entry.name);
}

static fs_status blame_material(const deliberation *d, fs_check *check)
{
    check->reason = fs_format(
        d->pool, "the safety factor leaves out material \"%s\", which has no `yield_strength`",
        check->without_strength);
    FS_CHECK_MEMORY(d->pool, d->error);
    return fs_raise_doubt(
        d->warnings,
        (fs_doubt){"unknown_strength", FS_ALL_RESULTS, 0, check->without_strength_at,
                   "Give it one, or leave it out of the limit with `on` or `except`."},
        d->error, "%s", check->reason);
}

static fs_status decide(const deliberation *d, fs_check *check)
{
    const int unstable = find_unstable(d->checks, check, false),
              nearly_unstable = find_unstable(d->checks, check, true);
    const fs_doubt *doubt = find_doubt(d, check, FS_ALL_RESULTS);
    const int unanswered = find_unanswered(d->checks, check);
    const bool is_unborne = gives_way(d->checks, check);
    check->verdict = is_unborne || unstable >= 0 || is_exceeded(d, check) ? FS_FAILS : FS_UNDECIDED;
    if (is_unborne || (unanswered >= 0 && check->verdict == FS_UNDECIDED)) {
        check->reason = fs_describe_incomplete_path(d->pool, d->checks, unanswered);
    } else if (check->worst.result < 0) {
        check->reason = "none of the results that it judges has been solved to its end";
    } else if (unstable >= 0) {
        check->reason = describe_buckling(d, unstable);
    } else if (check->verdict == FS_FAILS) {
        check->reason = describe(d, check, &check->worst);
    } else if (doubt) {
        check->reason = doubt->message;
    } else if (nearly_unstable >= 0) {
        check->reason = describe_possible_buckling(d, nearly_unstable);
    } else if (check->without_strength) {
        return blame_material(d, check);
    } else if (check->at_worst.usage > 1) {
        return blame_error_bar(d, check);
    } else if (CORNER_FACTOR * check->at_corner.usage > 1 && !check->limit->excepts_corners) {
        return blame_corner(d, check);
    } else {
        check->verdict = FS_PASSES;
        check->reason = "the value is within the bound by more than its error";
    }
    return FS_OK;
}

static const char *outcome_of(const fs_checks *checks, const fs_check *check)
{
    return check->verdict == FS_UNDECIDED                                         ? "is undecided"
           : gives_way(checks, check) || find_unstable(checks, check, false) >= 0 ? "fails"
                                                                                  : "is exceeded";
}

// Those that fail come first.
static void list_unmet(const fs_checks *checks, fs_error *error)
{
    enum { MOST_LISTED = 8 };
    int listed = 0;
    for (fs_verdict verdict = FS_FAILS; verdict > FS_PASSES; verdict--)
        for (const fs_check *check = checks->items; check < checks->items + checks->count;
             check++) {
            const fs_entry *entry = &check->limit->entry;
            const bool repeats = check > checks->items && check[-1].limit == check->limit &&
                                 strcmp(check[-1].reason, check->reason) == 0;
            if (check->verdict != verdict || repeats || ++listed > MOST_LISTED)
                continue;
            if (listed == 1)
                fs_error_set(error, entry->where, "%s", "");
            else
                fs_error_append(error, "\n%s:%ld: ", entry->where.file, entry->where.line);
            fs_error_append(error, "limit \"%s\" %s: %s", entry->name, outcome_of(checks, check),
                            check->reason);
        }
    fs_error_append(error, "\nThe results are complete, and the report lists every limit.");
}

fs_status fs_decide_checks(fs_pool *pool, fs_checks *checks, const fs_mesh *mesh,
                           fs_warnings *warnings, fs_error *error)
{
    const deliberation d = {pool, checks, mesh, warnings, error};
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++) {
        FS_TRY(decide(&d, check));
        FS_CHECK_MEMORY(pool, error);
        if (check->verdict <= checks->verdict)
            continue;
        checks->verdict = check->verdict;
        checks->reason = check->verdict == FS_PASSES
                             ? "every limit is met"
                             : fs_format(pool, "limit \"%s\" %s: %s", check->limit->entry.name,
                                         outcome_of(checks, check), check->reason);
    }
    FS_CHECK_MEMORY(pool, error);
    if (checks->verdict <= FS_PASSES)
        return FS_OK;
    list_unmet(checks, error);
    return FS_LIMIT_EXCEEDED;
}
