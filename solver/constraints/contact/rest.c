#include "solver/constraints/contact/rest.h"

#include "mesh/measure.h"
#include "solver/constraints/discrete.h"
#include "solver/model/references.h"

#include <stdlib.h>

// Shares of a face's width: a gap that only rounding leaves, and one that a fit may have.
static const double NO_GAP = 1e-6, NEAR = 0.1;
// Of the distance from the origin, in a file with few digits.
static const double FEW_DIGITS = 2e-5;
// Faceting strays to both sides, so this share of it is left in the mean.
static const double MEAN_FACETING = 0.2;
static const double MUCH_OF_FIT = 0.5;

static bool conforms(const fs_point_geometry *geometry)
{
    return geometry->conformity > 0.5;
}

static void set_gap(fs_pairing *pairing, fs_index j, double gap)
{
    pairing->geometry[j].shift += gap - pairing->state.points[j].gap;
    pairing->state.points[j].gap = gap;
}

// Where parallel surfaces are neither flat nor round, gaps that differ by no more than the mesh
// explains are the same.
static void level_faceting(fs_pairing *pairing, fs_index first, fs_index end)
{
    const fs_contact_point *points = pairing->state.points;
    fs_point_geometry *geometry = pairing->geometry;
    double least = INFINITY, area = 0, mean = 0, faceting = 0;
    for (fs_index j = first; j < end; j++)
        if (conforms(&geometry[j]))
            least = fmin(least, points[j].gap + geometry[j].faceting);
    for (fs_index j = first; j < end; j++)
        if (conforms(&geometry[j]) && points[j].gap <= least + geometry[j].faceting) {
            area += points[j].area;
            mean += points[j].area * points[j].gap;
            faceting += points[j].area * geometry[j].faceting;
        }
    mean = fabs(mean) > MEAN_FACETING * faceting ? mean / area : 0;
    for (fs_index j = first; j < end; j++)
        if (conforms(&geometry[j]) && fabs(points[j].gap - mean) <= geometry[j].faceting) {
            const double change = fabs(points[j].gap - mean);
            geometry[j].levelled = mean < 0 && change > -MUCH_OF_FIT * mean ? change : 0;
            set_gap(pairing, j, mean);
        }
}

static void remove_flaws(const fs_mesh *mesh, double within, fs_pairing *pairing)
{
    const fs_contact_point *points = pairing->state.points;
    const fs_index count = pairing->state.point_count;
    for (fs_index first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].patches[0] == points[first].patches[0] &&
               points[end].patches[1] == points[first].patches[1])
            end++;
        level_faceting(pairing, first, end);
    }
    for (fs_index j = 0; j < count; j++) {
        const fs_vector3 position = mesh->positions[points[j].node];
        const double rounding = NO_GAP * pairing->geometry[j].width +
                                (mesh->has_few_digits ? FEW_DIGITS * fs_length(position)
                                                      : 100 * fs_position_rounding(position));
        if (fabs(points[j].gap) <= rounding || (within > 0 && points[j].gap <= within))
            set_gap(pairing, j, 0);
    }
}

// Parallel surfaces take it wherever they are about as near as anywhere. Others keep their shapes,
// and take it where they are nearest.
static void give_interference(double interference, fs_rest_pairing *rest)
{
    fs_pairing *pairing = &rest->pairing;
    const fs_contact_point *points = pairing->state.points;
    double least = INFINITY;
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        least = fmin(least, points[j].gap);
    bool is_fit = false;
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        if (conforms(&pairing->geometry[j]) &&
            points[j].gap <= 2 * fmax(least, 0) + NEAR * pairing->geometry[j].width) {
            set_gap(pairing, j, -interference);
            pairing->geometry[j].levelled = 0;
            is_fit = true;
        }
    rest->shift = is_fit || isinf(least) ? 0 : -least - interference;
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        set_gap(pairing, j, points[j].gap + rest->shift);
}

// A node's stiffness is about a modulus times the size of its elements.
static fs_status pair_gaps(fs_pool *pool, const fs_model *model, const fs_contact_entry *entry,
                           fs_pairing *pairing, fs_error *error)
{
    const fs_index count = (fs_index)entry->gap_count;
    const double width = cbrt(model->volume / model->mesh->element_count);
    double modulus = 0;
    for (int m = 0; m < model->material_count; m++)
        modulus = fmax(modulus, model->materials[m].young);
    FS_TRY(fs_new_pairing(pool, model, count, 2 * count, pairing, error));
    for (fs_index j = 0; j < count; j++) {
        const fs_gap_entry *gap = &entry->gaps[j];
        const fs_index nodes[2] = {fs_find_deck_node(model, gap->nodes[0], false),
                                   fs_find_deck_node(model, gap->nodes[1], false)};
        if (nodes[0] < 0 || nodes[1] < 0 || nodes[0] == nodes[1])
            return FS_REJECT(
                error, entry->entry.where,
                "a gap of \"%s\" does not join two nodes of the model\nCheck its nodes.",
                entry->entry.name);
        pairing->state.points[j] = (fs_contact_point){
            0, {j, j}, nodes[0], {FS_GROUND, FS_GROUND}, 1, gap->direction, gap->clearance};
        pairing->geometry[j] =
            (fs_point_geometry){4 * modulus * width, .width = width, .thickness = INFINITY};
        pairing->tilts.pattern.start[j + 1] = 2 * (j + 1);
        for (int end = 0; end < 2; end++) {
            const fs_index at = 2 * j + (nodes[end] > nodes[!end]);
            pairing->tilts.pattern.items[at] = nodes[end];
            pairing->state.dependent_weights.values[at] = end - 1;
            for (int i = 0; i < 9; i += 4)
                fs_block(&pairing->state.motion, at)[i] = pairing->state.weights.values[at] =
                    2 * end - 1;
        }
    }
    return FS_OK;
}

fs_status fs_pair_contact_at_rest(fs_pool *pool, const fs_model *model, fs_contact *contact,
                                  fs_error *error)
{
    const fs_contact_entry *entry = contact->entry;
    fs_rest_pairing *rest = FS_NEW(pool, fs_rest_pairing, 1);
    FS_CHECK_MEMORY(pool, error);
    fs_pairing *pairing = &rest->pairing;
    if (contact->face_count == 0) {
        FS_TRY(pair_gaps(pool, model, entry, pairing, error));
    } else {
        FS_TRY(fs_pair_faces(pool, model, model->mesh, contact, pairing, error));
        for (fs_index j = 0; j < pairing->state.point_count; j++)
            rest->deepest = fmax(rest->deepest, -pairing->state.points[j].gap);
        remove_flaws(model->mesh, entry ? entry->adjusts_within : 0, pairing);
    }
    if (entry && entry->has_interference)
        give_interference(entry->interference, rest);
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        pairing->geometry[j].gap_at_rest = pairing->state.points[j].gap;
    contact->at_rest = rest;
    return FS_OK;
}

void fs_shift_as_at_rest(const fs_contact *contact, fs_pairing *pairing)
{
    const fs_pairing *rest = &contact->at_rest->pairing;
    for (fs_index j = 0; j < pairing->state.point_count; j++) {
        const fs_index same = fs_find_point(&rest->state, &pairing->state.points[j]);
        set_gap(pairing, j,
                pairing->state.points[j].gap +
                    (same < 0 ? contact->at_rest->shift : rest->geometry[same].shift));
        if (same >= 0) {
            pairing->geometry[j].gap_at_rest = rest->geometry[same].gap_at_rest;
            pairing->geometry[j].levelled = rest->geometry[same].levelled;
        }
    }
}

bool fs_has_interference(const fs_contacts *contacts)
{
    for (int i = 0; contacts && i < contacts->count; i++) {
        const fs_contact_state *rest = &contacts->items[i].at_rest->pairing.state;
        for (fs_index j = 0; j < rest->point_count && !contacts->items[i].is_removed; j++)
            if (rest->points[j].gap < 0 && !contacts->items[i].law.is_tied)
                return true;
    }
    return false;
}
