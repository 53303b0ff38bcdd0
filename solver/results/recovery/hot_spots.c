// Hot spots are the local maxima of the von Mises stress. One that a ridge of nearly its height
// joins to a higher one, as round a fillet, is part of that.
#include "solver/results/contact/rims.h"
#include "solver/results/recovery/local_error.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"

#include <stdlib.h>

static const double RIDGE_HEIGHT = 0.8;

// Lower spots are not listed: a share of the highest regular one, and of the highest of all.
static const double SHARE_OF_REGULAR = 0.5, SHARE_OF_HIGHEST = 1e-3;

// So many singular spots leave room for regular ones.
enum { MOST_SINGULAR = FS_MAX_HOT_SPOTS / 2 };

typedef struct {
    double von_mises;
    int64_t node_id;
    fs_index point;
} summit;

static int compare_summits(const void *left, const void *right)
{
    const summit *a = left, *b = right;
    if (a->von_mises != b->von_mises)
        return a->von_mises < b->von_mises ? 1 : -1;
    return a->node_id != b->node_id ? (a->node_id > b->node_id) - (a->node_id < b->node_id)
                                    : a->point - b->point;
}

// The points that no point of their elements exceeds, by falling stress.
static fs_status list_summits(fs_pool *pool, const fs_mesh *mesh, const fs_results *results,
                              summit **summits, fs_index *count, fs_error *error)
{
    const double *von_mises = results->von_mises,
                 lowest = SHARE_OF_HIGHEST * results->max_von_mises.value;
    atomic_bool *is_lower = FS_NEW(pool, atomic_bool, results->points.count);
    *summits = FS_NEW(pool, summit, results->points.count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *points = fs_element_points(mesh, &results->points, element);
        const int node_count = fs_element_node_count(mesh, element);
        double highest = 0;
        for (int a = 0; a < node_count; a++)
            highest = FS_MAX(highest, von_mises[points[a]]);
        for (int a = 0; a < node_count; a++)
            if (von_mises[points[a]] < highest)
                atomic_store_explicit(&is_lower[points[a]], true, memory_order_relaxed);
    }
    *count = 0;
    for (fs_index point = 0; point < results->points.count; point++)
        if (!atomic_load_explicit(&is_lower[point], memory_order_relaxed) &&
            von_mises[point] > lowest)
            (*summits)[(*count)++] =
                (summit){von_mises[point],
                         mesh->node_ids[fs_point_node(mesh, &results->points, point)], point};
    qsort(*summits, (size_t)*count, sizeof(summit), compare_summits);
    return FS_OK;
}

typedef struct {
    const fs_mesh *mesh;
    const fs_results *results;
    fs_index *reached_by; // for each corner: 1 + the summit whose ridge has reached it, or 0
    fs_index *queue;
} ridges;

// Follows the ridge from corner to corner, over the elements that reach its height.
static bool joins_higher_spot(const ridges *r, const summit summits[], fs_index index)
{
    const fs_mesh *mesh = r->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_stress_points *all = &r->results->points;
    const double top = summits[index].von_mises;
    r->queue[0] = fs_node_corner(mesh, fs_point_node(mesh, all, summits[index].point));
    if (r->reached_by[r->queue[0]] > 0)
        return true;
    r->reached_by[r->queue[0]] = index + 1;
    for (fs_index done = 0, count = 1; done < count; done++)
        for (fs_index k = around->start[r->queue[done]]; k < around->start[r->queue[done] + 1];
             k++) {
            const fs_index *points = fs_element_points(mesh, all, around->items[k]),
                           *nodes = fs_element_nodes(mesh, around->items[k]);
            for (int a = 0; a < fs_element_node_count(mesh, around->items[k]); a++) {
                if (r->results->von_mises[points[a]] < RIDGE_HEIGHT * top)
                    continue;
                const fs_index corner = fs_node_corner(mesh, nodes[a]);
                if (r->reached_by[corner] == index + 1)
                    continue;
                if (r->reached_by[corner] > 0 || r->results->von_mises[points[a]] > top)
                    return true;
                r->reached_by[corner] = index + 1;
                r->queue[count++] = corner;
            }
        }
    return false;
}

fs_singularity fs_singularity_of_peak(const fs_step *step, fs_index node)
{
    const fs_singularity near = fs_singularity_near(step, node);
    return near != FS_SMOOTH && fs_is_free_notch(step, node) ? FS_SMOOTH : near;
}

// The peak beside a pin may be no summit, because a ridge leads from it to the rim of the contact.
static void add_peak_of_open_bore(const fs_step *step, fs_results *results)
{
    const fs_mesh *mesh = step->model->mesh;
    fs_hot_spot *spots = results->hot_spots;
    double highest = 0;
    for (int i = 0; i < results->hot_spot_count; i++)
        highest =
            spots[i].peak.singularity == FS_SMOOTH ? fmax(highest, spots[i].peak.value) : highest;
    fs_index top = -1;
    for (fs_index point = 0; point < results->points.count; point++)
        if (results->von_mises[point] > highest && fs_is_in_open_bore(step, results, point)) {
            highest = results->von_mises[point];
            top = point;
        }
    int place = 0;
    bool is_below_rim = false;
    for (; place < results->hot_spot_count && spots[place].peak.value >= highest; place++)
        is_below_rim |= spots[place].peak.singularity == FS_AT_CONTACT_RIM;
    if (top < 0 || !is_below_rim || place == FS_MAX_HOT_SPOTS)
        return;
    results->hot_spot_count = FS_MIN(results->hot_spot_count + 1, FS_MAX_HOT_SPOTS);
    for (int i = results->hot_spot_count - 1; i > place; i--)
        spots[i] = spots[i - 1];
    spots[place] = (fs_hot_spot){{highest, fs_point_node(mesh, &results->points, top)},
                                 fs_point_stress_error(step, results, NULL, top) / highest};
}

fs_status fs_find_hot_spots(const fs_step *step, const uint8_t shown[], fs_results *results,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    const ridges r = {mesh, results, FS_NEW(&scratch, fs_index, mesh->corner_count),
                      FS_NEW(&scratch, fs_index, mesh->corner_count)};
    summit *summits;
    fs_index count;
    FS_TRY(list_summits(&scratch, mesh, results, &summits, &count, error));
    double lowest = 0;
    results->hot_spot_count = 0;
    for (fs_index i = 0, singular_count = 0;
         i < count && summits[i].von_mises >= lowest && results->hot_spot_count < FS_MAX_HOT_SPOTS;
         i++) {
        if (joins_higher_spot(&r, summits, i))
            continue;
        const fs_index node = fs_point_node(mesh, &results->points, summits[i].point);
        fs_peak peak = {summits[i].von_mises, node, fs_singularity_of_peak(step, node)};
        if (shown && peak.singularity == FS_SMOOTH)
            peak.singularity = shown[fs_node_corner(mesh, node)];
        if (node == results->max_von_mises.node)
            results->max_von_mises.singularity = peak.singularity;
        if (peak.singularity == FS_SMOOTH)
            lowest = fmax(lowest, SHARE_OF_REGULAR * peak.value);
        else if (++singular_count > MOST_SINGULAR)
            continue;
        results->hot_spots[results->hot_spot_count++] = (fs_hot_spot){
            peak, fs_point_stress_error(step, results, NULL, summits[i].point) / peak.value};
    }
    if (results->contact)
        add_peak_of_open_bore(step, results);
    if (results->plastic_strains)
        fs_limit_errors_of_hot_spots(step->model, results);
    return FS_OK;
}
