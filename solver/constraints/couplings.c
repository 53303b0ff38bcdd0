// A coupling joins a selection to a reference point. Rigid: each node follows the point, as
// u = u0 + rotation x (x - x0). Distributing: the point follows the nodes, with the weights by
// which they would carry a force and a moment from it.
#include "base/numeric/symmetric.h"
#include "solver/constraints/equations.h"
#include "solver/fem/distribution.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"
#include "solver/model/steps.h"

// In radii of the selection. A longer one would hide the rotation in the rounding of the rest.
enum { LONGEST_LEVER = 1000 };

static void set_row(double block[9], int row, fs_vector3 values)
{
    for (int column = 0; column < 3; column++)
        block[3 * row + column] = fs_component(values, column);
}

static fs_status couple_rigidly(const fs_entry *entry, int reference, const fs_selection *selection,
                                fs_model *model, fs_error *error)
{
    const fs_reference_point *point = &model->references[reference];
    fs_index *masters = FS_NEW(&model->pool, fs_index, 2);
    double(*weights)[2][9] = FS_NEW(&model->pool, double[2][9], selection->node_count);
    const fs_turning *turning =
        fs_turning_of_point(&model->pool, model, fs_reference_node(model, reference) + 1);
    FS_CHECK_MEMORY(&model->pool, error);
    masters[0] = fs_reference_node(model, reference);
    masters[1] = masters[0] + 1;
    for (fs_index i = 0; i < selection->node_count; i++) {
        const fs_index node = selection->nodes[i];
        // Held nodes that rounding has moved off a mirror would lock the point.
        const fs_vector3 position = fs_snap_to_mirrors(model, model->mesh->positions[node]),
                         lever =
                             fs_scale(1 / point->length, fs_subtract(position, point->position));
        for (int row = 0; row < 3; row++) {
            set_row(weights[i][0], row, fs_axis(row));
            set_row(weights[i][1], row, fs_cross(lever, fs_axis(row)));
        }
        fs_mark_singularity(model, node, FS_AT_CLAMP);
        FS_TRY(fs_add_relation(model->equations,
                               (fs_relation){"coupling", entry, node, .master_count = 2,
                                             .masters = masters, .has_blocks = true,
                                             .weights = weights[i][0], .turning = turning},
                               error));
    }
    return FS_OK;
}

// Leaves one share for each node, and returns their number. `places` starts zeroed.
static fs_index merge_shares(fs_carrier *carrier, fs_index places[])
{
    fs_index count = 0;
    for (fs_index i = 0; i < carrier->share_count; i++) {
        const fs_share share = carrier->shares[i];
        if (places[share.node] == 0) {
            carrier->shares[count] = (fs_share){share.node};
            places[share.node] = ++count;
        }
        fs_share *sum = &carrier->shares[places[share.node] - 1];
        sum->weight += share.weight;
        sum->lever = fs_add(sum->lever, share.lever);
    }
    return count;
}

static fs_status distribute(const fs_entry *entry, int reference, fs_carrier *carrier,
                            fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_reference_point *point = &model->references[reference];
    fs_index *places = FS_NEW(&scratch, fs_index, model->mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_index count = merge_shares(carrier, places);
    fs_index *masters = FS_NEW(&model->pool, fs_index, count);
    double(*weights)[9] = FS_NEW(&model->pool, double[9], 2 * (size_t)count);
    const fs_turning *turning =
        fs_turning_of_point(&model->pool, model, fs_reference_node(model, reference) + 1);
    FS_CHECK_MEMORY(&model->pool, error);

    const fs_vector3 offset = fs_subtract(point->position, carrier->centre);
    for (fs_index j = 0; j < count; j++) {
        const fs_share *share = &carrier->shares[j];
        masters[j] = share->node;
        for (int row = 0; row < 3; row++) {
            const fs_vector3 along = fs_allowed_translation(model, carrier->mirrors, fs_axis(row)),
                             about = fs_allowed_rotation(model, carrier->mirrors, fs_axis(row)),
                             by_force =
                                 fs_rows_times(carrier->flexibility, fs_cross(offset, along)),
                             by_moment = fs_scale(point->length,
                                                  fs_rows_times(carrier->flexibility, about));
            set_row(weights[j], row,
                    fs_add_scaled(fs_cross(by_force, share->lever), share->weight, along));
            set_row(weights[count + j], row, fs_cross(by_moment, share->lever));
        }
    }
    fs_mark_carrier(carrier, model);
    for (int half = 0; half < 2; half++)
        FS_TRY(fs_add_relation(
            model->equations,
            (fs_relation){"coupling", entry, fs_reference_node(model, reference) + half,
                          .master_count = count, .masters = masters, .has_blocks = true,
                          .weights = weights[half * count], .is_general = carrier->mirrors != 0,
                          .turning = turning},
            error));
    return FS_OK;
}

static fs_status check_name(const fs_mesh *mesh, const fs_entry *entry, fs_error *error)
{
    for (int i = 0; i < mesh->group_count; i++)
        if (strcmp(mesh->groups[i].name, entry->name) == 0)
            return FS_REJECT(error, entry->where,
                             "coupling \"%s\" has the name of a group of the mesh, so `on` could "
                             "mean either\nGive the coupling another name.",
                             entry->name);
    return FS_OK;
}

static fs_status apply_coupling(const fs_coupling_entry *coupling, int reference, fs_model *model,
                                fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_entry *entry = &coupling->entry;
    fs_selection selection;
    fs_carrier carrier;
    FS_TRY(check_name(model->mesh, entry, error));
    FS_TRY(fs_select_entry(&scratch, model, "coupling", entry, FS_SELECT_NODES_EDGES_FACES,
                           &selection, warnings, error));
    FS_TRY(fs_share_selection(&scratch, model->mesh, &selection, &carrier, error));
    fs_continue_carrier(model, coupling->has_position ? &coupling->position : NULL, &carrier);
    if (carrier.free_turning[0].x + carrier.free_turning[1].y + carrier.free_turning[2].z > 0)
        return FS_REJECT(error, entry->where,
                         "coupling \"%s\" selects only a point or a straight line, about which its "
                         "reference point could turn\nSelect a face, or nodes that span one.",
                         entry->name);

    const fs_vector3 position =
        coupling->has_position ? fs_snap_to_mirrors(model, coupling->position) : carrier.centre;
    const double distance = fs_length(fs_subtract(position, carrier.centre));
    if (distance > LONGEST_LEVER * carrier.size)
        return FS_REJECT(error, entry->where,
                         "the point of coupling \"%s\" lies %.3g from its selection, more than %d "
                         "times the selection's radius\nCheck `at` and its unit.",
                         entry->name, distance, LONGEST_LEVER);
    model->references[reference] =
        (fs_reference_point){entry->name, position, hypot(carrier.size, distance)};
    return coupling->is_rigid ? couple_rigidly(entry, reference, &selection, model, error)
                              : distribute(entry, reference, &carrier, model, error);
}

fs_status fs_apply_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error)
{
    model->references = FS_NEW(&model->pool, fs_reference_point,
                               description->coupling_count + description->discrete.point_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (; model->reference_count < description->coupling_count; model->reference_count++)
        FS_TRY(apply_coupling(&description->couplings[model->reference_count],
                              model->reference_count, model, warnings, error));
    return FS_OK;
}
