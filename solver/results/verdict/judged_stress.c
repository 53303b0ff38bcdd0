// A point belongs to a singularity if it lies within its reach, and the stress rises from it
// towards the singularity. A hill of its own, as under a pad or in a fillet, keeps its stress.
#include "solver/results/verdict/judged_stress.h"

#include "solver/results/contact/rims.h"
#include "solver/results/recovery/local_error.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/structural_stress.h"

// Elements twice as long as the wall is thick leave this share of a singular point's own error.
static const double SHARE_OF_OWN_ERROR = 0.25;

// In the elements at a singularity, a summit up to so much higher than it is a ripple of its peak.
static const double RIPPLE = 2;

typedef struct {
    const fs_mesh *mesh;
    const fs_results *results;
    uint8_t *singularities;           // at each node itself
    fs_structural_stress *structural; // this and the rest: for each stress point
    fs_index *owners;                 // the nearest singular point that reaches it, or -1
    fs_index *uphill;                 // the highest point of the elements around it
    bool *is_spoiled;                 // it lies in an element at a singularity
} survey;

static fs_index node_of(const survey *s, fs_index point)
{
    return fs_point_node(s->mesh, &s->results->points, point);
}

static double distance_between(const survey *s, fs_index point, fs_index other)
{
    return fs_length(
        fs_subtract(s->mesh->positions[node_of(s, point)], s->mesh->positions[node_of(s, other)]));
}

// A singular point reaches through the elements that touch it, at the least.
static void find_owners(const survey *s, fs_index queue[])
{
    const fs_mesh *mesh = s->mesh;
    const fs_lists *around = &mesh->corner_elements;
    fs_index count = 0, *owners = s->owners;
    for (fs_index point = 0; point < s->results->points.count; point++) {
        const bool is_singular =
            s->structural[point].is_on_line || s->singularities[node_of(s, point)];
        owners[point] = is_singular ? point : -1;
        if (is_singular)
            queue[count++] = point;
    }
    for (fs_index done = 0; done < count; done++) {
        const fs_index from = queue[done], owner = owners[from],
                       corner = fs_node_corner(mesh, node_of(s, from));
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
            const fs_index *points = fs_element_points(mesh, &s->results->points, around->items[k]);
            if (fs_place_in_element(mesh, points, from) < 0)
                continue;
            const fs_element_type *type = fs_element_type_of(mesh, around->items[k]);
            for (int a = 0; a < type->node_count; a++) {
                s->is_spoiled[points[a]] |= from == owner;
                const double distance = distance_between(s, points[a], owner);
                const fs_index rival = owners[points[a]];
                if ((from != owner && distance > s->structural[owner].reach) ||
                    (rival >= 0 && distance >= distance_between(s, points[a], rival)))
                    continue;
                if (rival < 0 && a < type->corner_count)
                    queue[count++] = points[a];
                owners[points[a]] = owner;
            }
        }
    }
}

static fs_index highest_around(const survey *s, fs_index point)
{
    const fs_mesh *mesh = s->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node_of(s, point));
    fs_index highest = point;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *points = fs_element_points(mesh, &s->results->points, around->items[k]);
        if (fs_place_in_element(mesh, points, point) < 0)
            continue;
        for (int a = 0; a < fs_element_node_count(mesh, around->items[k]); a++)
            if (s->results->von_mises[points[a]] > s->results->von_mises[highest])
                highest = points[a];
    }
    return highest;
}

// In the middle of an edge that ends at one.
static bool is_beside_singularity(const survey *s, fs_index node)
{
    const fs_index edge = node - s->mesh->corner_count;
    return edge >= 0 && (s->singularities[s->mesh->edge_ends[edge][0]] ||
                         s->singularities[s->mesh->edge_ends[edge][1]]);
}

static bool rises_to_singularity(const survey *s, const fs_step *step, fs_index point)
{
    while (s->owners[point] >= 0 && !s->is_spoiled[point] && s->uphill[point] != point)
        point = s->uphill[point];
    if (!s->is_spoiled[point] || s->uphill[point] != point)
        return s->is_spoiled[point];
    const double *von_mises = s->results->von_mises;
    return (is_beside_singularity(s, node_of(s, point)) ||
            von_mises[point] <= RIPPLE * von_mises[s->owners[point]]) &&
           !fs_is_free_notch(step, node_of(s, point));
}

static void take_structural_stress(const survey *s, fs_index point, const fs_judged_stress *judged)
{
    const fs_index owner = s->owners[point], node = node_of(s, owner);
    const fs_structural_stress *from = &s->structural[owner];
    double *value = &judged->von_mises[point], *error = &judged->errors[point];
    // That of a line's mid-edge node is its end's.
    judged->singularities[point] =
        s->singularities[s->singularities[node] ? node : fs_node_corner(s->mesh, node)];
    judged->across[point] = *value;
    if (!from->is_estimated) { // the faces around it are too narrow for their elements
        *error *= SHARE_OF_OWN_ERROR;
        return;
    }
    judged->coarseness[point] = point == owner ? (float)from->coarseness : 0;
    // Elements longer than the wall is thick show no singularity, and hide what lies near it.
    const double own_error = *error, excess = fmin(from->coarseness - 1, 1);
    *error = from->highest - from->von_mises;
    if (*value > from->von_mises ? excess <= 0 : point == owner)
        *value = from->von_mises;
    else
        *error = fmin(*error, own_error);
    *error = fmax(*error, excess * SHARE_OF_OWN_ERROR * own_error);
    judged->across[point] = from->meets_idealisation ? 0 : fmin(from->across, *value);
}

static fs_status find_errors(const fs_step *step, const fs_results *results,
                             const double added_errors[], double errors[], fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_element_error *of_elements =
        FS_NEW(&scratch, fs_element_error, step->model->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_element_errors(step, results, added_errors, of_elements);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index point = 0; point < results->points.count; point++)
        errors[point] = fs_point_stress_error(step, results, of_elements, point);
    return FS_OK;
}

fs_status fs_find_judged_stress(fs_pool *pool, const fs_step *step, const fs_results *results,
                                const double added_errors[], fs_judged_stress *judged,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    const fs_index count = results->points.count;
    *judged = (fs_judged_stress){FS_NEW(pool, double, count), FS_NEW(pool, double, count),
                                 FS_NEW(pool, double, count), FS_NEW(pool, uint8_t, count),
                                 FS_NEW(pool, float, count)};
    const survey s = {mesh,
                      results,
                      FS_NEW(&scratch, uint8_t, mesh->node_count),
                      FS_NEW(&scratch, fs_structural_stress, count),
                      FS_NEW(&scratch, fs_index, count),
                      FS_NEW(&scratch, fs_index, count),
                      FS_NEW(&scratch, bool, count)};
    fs_index *queue = FS_NEW(&scratch, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(find_errors(step, results, added_errors, judged->errors, error));
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < mesh->node_count; node++)
        s.singularities[node] = (uint8_t)fs_singularity_at(step, node);
    fs_find_structural_stresses(
        &(fs_singular_field){step, results, s.singularities, judged->errors}, s.structural);
    find_owners(&s, queue);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index point = 0; point < count; point++)
        s.uphill[point] = s.owners[point] >= 0 ? highest_around(&s, point) : point;
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index point = 0; point < count; point++) {
        judged->von_mises[point] = results->von_mises[point];
        if (rises_to_singularity(&s, step, point) && !fs_is_in_open_bore(step, results, point))
            take_structural_stress(&s, point, judged);
    }
    return FS_OK;
}
