#include "solver/constraints/joints/buried.h"

#include "mesh/box_tree.h"
#include "mesh/measure.h"
#include "solver/constraints/face_geometry.h"

#include <stdlib.h>

// As a share of its depth, how far the planes through the corners of a curved element may stand
// out.
static const double CURVED_MARGIN = 0.1;

typedef struct {
    const fs_mesh *mesh;
    const fs_index *labels;
    fs_index guest, host;
    fs_vector3 centre;
} host_search;

static bool contains(const fs_mesh *mesh, fs_index element, fs_vector3 x)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const double margin = fs_has_curved_edges(mesh, element) ? CURVED_MARGIN : -1e-9;
    for (fs_face face = {element}; face.side < type->side_count; face.side++) {
        const fs_element_side *side = &type->sides[face.side];
        const fs_vector3 area = fs_corner_area(mesh, face);
        double inside = INFINITY; // times the area; a warped face counts by its innermost corner
        for (int a = 0; a < side->corner_count; a++)
            inside =
                fmin(inside, fs_dot(area, fs_subtract(mesh->positions[nodes[side->nodes[a]]], x)));
        if (inside < margin * fs_length(area) * fs_depth_behind(mesh, face))
            return false;
    }
    return true;
}

static double distance_to(const void *context, fs_bounds box)
{
    return fs_distance_to_bounds(box, ((const host_search *)context)->centre);
}

static double visit_run(void *context, fs_index run)
{
    host_search *search = context;
    const fs_index end = fs_run_end(run, search->mesh->element_count),
                   own = search->labels[search->guest];
    for (fs_index element = run * FS_RUN; element < end && search->host < 0; element++)
        if (search->labels[element] != own && contains(search->mesh, element, search->centre))
            search->host = element;
    return search->host < 0 ? 0 : -INFINITY;
}

fs_index fs_find_host(const fs_mesh *mesh, const fs_index labels[], fs_index guest,
                      fs_vector3 position)
{
    host_search search = {mesh, labels, guest, -1, position};
    fs_search_runs(mesh, 0, (fs_run_search){distance_to, visit_run, &search});
    return search.host;
}

static fs_index host_of(const fs_model *model, fs_index guest)
{
    return fs_find_host(model->mesh, model->joints->bodies.components.of_elements, guest,
                        fs_element_centre(model->mesh, guest));
}

static int outer_side(const fs_mesh *mesh, fs_index element)
{
    int side = FS_MAX_SIDES - 1;
    while (side >= 0 && mesh->neighbours[element][side] >= 0)
        side--;
    return side;
}

static fs_bounds common_bounds(const fs_named_body *a, const fs_named_body *b)
{
    return (fs_bounds){
        {fmax(a->lower.x, b->lower.x), fmax(a->lower.y, b->lower.y), fmax(a->lower.z, b->lower.z)},
        {fmin(a->upper.x, b->upper.x), fmin(a->upper.y, b->upper.y), fmin(a->upper.z, b->upper.z)}};
}

// Negative if the bounds are empty.
static double least_width(fs_bounds box)
{
    const fs_vector3 widths = fs_subtract(box.upper, box.lower);
    return fmin(widths.x, fmin(widths.y, widths.z));
}

static fs_facet buried_facet(const fs_model *model, fs_index guest, fs_index host)
{
    const fs_named_bodies *bodies = &model->joints->bodies;
    const fs_face face = {guest, outer_side(model->mesh, guest)};
    const int side = bodies->of_elements[guest] > bodies->of_elements[host];
    fs_facet facet = {.centre = fs_element_centre(model->mesh, guest),
                      .area = fs_face_area(model->mesh, face) / 2}; // each body has its own
    facet.faces[side] = face;
    facet.faces[!side] = (fs_face){host};
    for (int i = 0; i < 2; i++) {
        facet.bodies[i] = bodies->of_elements[facet.faces[i].element];
        fs_centre_point(fs_side_of(model->mesh, facet.faces[i])->type, facet.points[i]);
    }
    facet.normal =
        fs_scale(side ? -1 : 1, fs_unit(fs_face_normal(model->mesh, face, facet.points[side])));
    facet.gap = -least_width(
        common_bounds(&bodies->items[facet.bodies[0]], &bodies->items[facet.bodies[1]]));
    return facet;
}

static int64_t pair_key(const fs_index bodies[2])
{
    return ((int64_t)FS_MIN(bodies[0], bodies[1]) << 32) + FS_MAX(bodies[0], bodies[1]);
}

static int compare_keys(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

// The pairs of bodies that need no search, ascending.
typedef struct {
    size_t count;
    int64_t *keys;
} known_pairs;

static bool is_known(known_pairs known, const fs_index bodies[2])
{
    const int64_t key = pair_key(bodies);
    return bsearch(&key, known.keys, known.count, sizeof key, compare_keys) != NULL;
}

static fs_status list_known(fs_pool *pool, const fs_model *model, const fs_facet facets[],
                            fs_index count, known_pairs *known, fs_error *error)
{
    *known = (known_pairs){0, FS_NEW(pool, int64_t, count + fs_joint_count(model))};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        known->keys[known->count++] = pair_key(facets[i].bodies);
    for (fs_index i = 0; i < fs_joint_count(model); i++)
        known->keys[known->count++] = pair_key(model->joints->list.items[i].bodies);
    qsort(known->keys, known->count, sizeof *known->keys, compare_keys);
    return FS_OK;
}

static int compare_starts(const void *left, const void *right)
{
    const fs_named_body *a = *(const fs_named_body *const *)left,
                        *b = *(const fs_named_body *const *)right;
    return (a->lower.x > b->lower.x) - (a->lower.x < b->lower.x);
}

static void enclose(fs_bounds *sum, fs_bounds box)
{
    const fs_vector3 low = sum->lower, high = sum->upper;
    *sum = (fs_bounds){
        {fmin(low.x, box.lower.x), fmin(low.y, box.lower.y), fmin(low.z, box.lower.z)},
        {fmax(high.x, box.upper.x), fmax(high.y, box.upper.y), fmax(high.z, box.upper.z)}};
}

// For each body, the bounds of where it may lie in another. A sweep along x finds the pairs.
static fs_status find_suspect_bounds(fs_pool *pool, const fs_model *model, known_pairs known,
                                     fs_bounds **suspect, fs_error *error)
{
    const fs_named_bodies *bodies = &model->joints->bodies;
    const fs_named_body **sorted = FS_NEW(pool, const fs_named_body *, bodies->count);
    *suspect = FS_NEW(pool, fs_bounds, bodies->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < bodies->count; i++) {
        sorted[i] = &bodies->items[i];
        (*suspect)[i] = (fs_bounds){model->mesh->upper, model->mesh->lower};
    }
    qsort((void *)sorted, (size_t)bodies->count, sizeof(const fs_named_body *), compare_starts);
    for (fs_index i = 0; i < bodies->count; i++)
        for (fs_index k = i + 1; k < bodies->count && sorted[k]->lower.x < sorted[i]->upper.x;
             k++) {
            const fs_index pair[2] = {(fs_index)(sorted[i] - bodies->items),
                                      (fs_index)(sorted[k] - bodies->items)};
            const fs_bounds common = common_bounds(sorted[i], sorted[k]);
            if (sorted[i]->component == sorted[k]->component || least_width(common) <= 0 ||
                is_known(known, pair))
                continue;
            enclose(&(*suspect)[pair[0]], common);
            enclose(&(*suspect)[pair[1]], common);
        }
    return FS_OK;
}

fs_status fs_add_buried_facets(fs_pool *pool, const fs_model *model, fs_facet **facets,
                               fs_index *count, fs_error *error)
{
    if (model->joints->bodies.components.count == 1)
        return FS_OK;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index *bodies = model->joints->bodies.of_elements;
    known_pairs known;
    fs_bounds *suspect;
    FS_TRY(list_known(&scratch, model, *facets, *count, &known, error));
    FS_TRY(find_suspect_bounds(&scratch, model, known, &suspect, error));
    fs_index *hosts = FS_NEW(&scratch, fs_index, mesh->element_count), buried_count = 0;
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : buried_count)
    for (fs_index guest = 0; guest < mesh->element_count; guest++) {
        const bool is_suspect =
            outer_side(mesh, guest) >= 0 &&
            fs_distance_to_bounds(suspect[bodies[guest]], fs_element_centre(mesh, guest)) < 0;
        const fs_index host = is_suspect ? host_of(model, guest) : -1;
        hosts[guest] =
            host >= 0 && !is_known(known, (fs_index[]){bodies[guest], bodies[host]}) ? host : -1;
        buried_count += hosts[guest] >= 0;
    }
    if (buried_count == 0)
        return FS_OK;
    fs_facet *all = FS_NEW(pool, fs_facet, *count + buried_count);
    FS_CHECK_MEMORY(pool, error);
    *facets = memcpy(all, *facets, (size_t)*count * sizeof *all);
    for (fs_index guest = 0; guest < mesh->element_count; guest++)
        if (hosts[guest] >= 0)
            all[(*count)++] = buried_facet(model, guest, hosts[guest]);
    return FS_OK;
}
