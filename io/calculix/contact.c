#include "io/calculix/contact.h"

#include "solver/results/contact/results.h"

#include <string.h>

// CalculiX reads four letters of a key, so decks also say CDISP and CSTRESS.
fs_ccx_contact_variable fs_ccx_find_contact_variable(const fs_output_request *request,
                                                     const char *key)
{
    static const char *const KEYS[] = {"CDIS", "CSTR", "CELS", "CNUM", "CF", "CFN", "CFS"};
    const fs_ccx_contact_variable end = request->card == FS_CONTACT_FILE ? FS_CCX_CONTACT_COUNT
                                        : request->master ? FS_CCX_NO_CONTACT_VARIABLE
                                                          : FS_CCX_PAIR_FORCE;
    for (fs_ccx_contact_variable variable = 0; variable < end; variable++)
        if (strncmp(KEYS[variable], key, 4) == 0)
            return variable;
    return FS_CCX_NO_CONTACT_VARIABLE;
}

bool fs_ccx_frame_has_contact(const fs_ccx_frame *frame)
{
    return frame->results && frame->results->contact && fs_contact_state_of(frame->step);
}

// The side of the entry that a patch lies on.
static int side_of_patch(const fs_contact *contact, fs_index patch)
{
    fs_index first = 0;
    for (fs_index count = contact->face_count; count > 1; count -= count / 2)
        first += contact->faces[first + count / 2].patch <= patch ? count / 2 : 0;
    return contact->faces[first].side;
}

// In a unit of area: the area under the law's curve up to the pressure, and that of sticking.
static double stored_energy(const fs_contact_law *law, const fs_contact_point *point)
{
    double energy = law->stick_stiffness > 0
                        ? fs_dot(point->shear, point->shear) / (2 * law->stick_stiffness)
                        : 0;
    for (int k = 1; k < law->point_count; k++) {
        const double *from = law->pressures[k - 1], *to = law->pressures[k];
        const bool is_last = k + 1 == law->point_count || point->pressure <= to[1];
        const double pressure = is_last ? point->pressure : to[1];
        energy +=
            (pressure * pressure - from[1] * from[1]) * (to[0] - from[0]) / (2 * (to[1] - from[1]));
        if (is_last)
            break;
    }
    return energy;
}

// The closed point that weighs a slave's node most, which gives it its directions.
typedef struct {
    const fs_contact_point *point;
    double weight;
    int side; // of the point, on which the node lies
} nearest_point;

static void spread_point(const fs_contact_state *state, fs_index index, int side, double energy,
                         nearest_point nearest[], double energies[])
{
    const fs_lists *rows = &state->weights.pattern;
    const fs_contact_point *point = &state->points[index];
    double sum = 0;
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++)
        sum += fabs(fs_contact_weight(state, side, k));
    for (fs_index k = rows->start[index]; k < rows->start[index + 1] && sum > 0; k++) {
        const fs_index node = rows->items[k];
        const double share = fabs(fs_contact_weight(state, side, k)) / sum,
                     weight = side == 0 && node == point->node ? 1 + point->area : share;
        energies[node] += share * energy;
        if (weight > nearest[node].weight)
            nearest[node] = (nearest_point){point, weight, side};
    }
}

// The first direction along the master is that of x, or of z where x is within 0.1 degrees of its
// normal. A node's shear is to its pressure as the point's, so it stays within the friction cone.
static void find_components(nearest_point nearest, double gap, double pressure, double values[])
{
    const fs_contact_point *point = nearest.point;
    const double sense = nearest.side == 0 ? -1 : 1,
                 scale = fmin(point->pressure > 0 ? fabs(pressure) / point->pressure : 1, 1);
    const fs_vector3 normal = fs_scale(sense, point->normal),
                     axis = fs_axis(fabs(normal.x) > cos(M_PI / 1800) ? 2 : 0),
                     first = fs_unit(fs_add_scaled(axis, -fs_dot(axis, normal), normal)),
                     second = fs_cross(normal, first), slip = fs_scale(sense, point->slip),
                     shear = fs_scale(-sense * scale, point->shear);
    memcpy(values,
           (double[]){gap, fs_dot(slip, first), fs_dot(slip, second), pressure,
                      fs_dot(shear, first), fs_dot(shear, second)},
           FS_CCX_CONTACT_COMPONENTS * sizeof *values);
}

fs_status fs_ccx_find_contact_values(fs_pool *pool, const fs_ccx_frame *frame,
                                     fs_ccx_contact_values *found, fs_error *error)
{
    const fs_contact_state *state = fs_contact_state_of(frame->step);
    const fs_contact_results *fields = frame->results->contact;
    const size_t count = (size_t)fs_model_node_count(frame->model) + frame->deck->split_node_count;
    nearest_point *nearest = FS_NEW(pool, nearest_point, count);
    *found = (fs_ccx_contact_values){FS_NEW(pool, bool, count),
                                     FS_NEW(pool, double[FS_CCX_CONTACT_COMPONENTS], count),
                                     FS_NEW(pool, double, count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < state->point_count; i++) {
        const fs_contact_point *point = &state->points[i];
        const fs_contact *contact = &frame->step->contacts->items[point->contact];
        if (point->status == FS_OPEN || contact->face_count == 0)
            continue;
        const double energy = point->area * stored_energy(&contact->law, point);
        const bool is_slave[2] = {side_of_patch(contact, point->patches[0]) == 0,
                                  side_of_patch(contact, point->patches[1]) == 0};
        found->total_energy += energy;
        for (int side = 0; side < 2; side++)
            if (is_slave[side])
                spread_point(state, i, side, energy / (is_slave[0] + is_slave[1]), nearest,
                             found->energies);
    }
    for (fs_index node = 0; node < frame->model->mesh->node_count; node++) {
        found->is_closed[node] = nearest[node].point && fields->statuses[node] > FS_NODE_OPEN;
        if (found->is_closed[node])
            find_components(nearest[node], fields->gaps[node], fields->pressures[node],
                            found->values[node]);
        else
            found->energies[node] = 0;
    }
    return FS_OK;
}

// The forces are those on the nodes, so that they balance the reactions on curved faces too.
static void add_point(const fs_step *step, fs_index index, int side, fs_vector3 traction,
                      fs_ccx_surface_sums *sums)
{
    const fs_contact_state *state = fs_contact_state_of(step);
    const fs_contact_point *point = &state->points[index];
    const fs_lists *rows = &state->weights.pattern;
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++) {
        const double weight = fs_contact_weight(state, side, k);
        if (weight == 0)
            continue;
        const fs_vector3 position = fs_loaded_shape(step)->mesh->positions[rows->items[k]],
                         force = fs_block_transpose_times(fs_block(&state->motion, k), traction);
        fs_resultant_accumulate(&sums->load, point->area, fs_resultant_of(force, position));
        sums->position = fs_add_scaled(sums->position, weight * point->area, position);
    }
    sums->area += point->area;
    sums->normal =
        fs_add_scaled(sums->normal, side == 0 ? point->area : -point->area, point->normal);
}

fs_ccx_surface_sums fs_ccx_sum_over_slave(const fs_ccx_frame *frame,
                                          const fs_output_request *request,
                                          fs_ccx_contact_variable variable)
{
    const fs_contact_state *state = fs_contact_state_of(frame->step);
    const fs_contact *contact = &frame->step->contacts->items[request->contact];
    fs_ccx_surface_sums sums = {0};
    for (fs_index i = 0; i < state->point_count; i++) {
        const fs_contact_point *point = &state->points[i];
        if (point->contact != request->contact || point->status == FS_OPEN)
            continue;
        const fs_vector3 traction = variable == FS_CCX_PAIR_FORCE ? fs_contact_traction(point)
                                    : variable == FS_CCX_PAIR_SHEAR_FORCE
                                        ? point->shear
                                        : fs_scale(point->pressure, point->normal);
        for (int side = 0; side < 2; side++)
            if (side_of_patch(contact, point->patches[side]) == request->side)
                add_point(frame->step, i, side, traction, &sums);
    }
    return sums;
}
