// Small motions have no multipliers, so their points take a far higher stiffness. A point that
// slips resists no motion along the surface.
#include "solver/constraints/contact/closed_state.h"

#include "base/numeric/symmetric.h"
#include "solver/constraints/contact/loose_bodies.h"
#include "solver/constraints/contact/stiffness.h"

// Closed points are then about as soft as a layer of a hundredth of an element.
static const double FIRMNESS = 25;

const fs_deformation *fs_state_in_contact(const fs_step *step)
{
    const fs_deformation *deformation = (step->base ? step->base : step)->load_case.deformation;
    return deformation && deformation->contact ? deformation : NULL;
}

// A response r stands for a spring k r / (1 - r) behind k; this puts it behind a firmer one.
static double made_firm(double response)
{
    return FIRMNESS * response / (FIRMNESS * (1 - response) + response);
}

static fs_contact_response firm_response(const fs_contact_iterate *iterate, fs_index j)
{
    const fs_contact_response soft = iterate->responses[j];
    const fs_vector3 n = iterate->pairing.state.points[j].normal, *plane = iterate->trials[j].plane,
                     *rows = soft.symmetric;
    const bool is_gripped =
        fs_dot(soft.traction, n) > 0 ||
        iterate->contacts->items[iterate->pairing.state.points[j].contact].law.is_tied;
    const double normal = fs_dot(n, fs_rows_times(rows, n)),
                 directions = plane[0].x + plane[1].y + plane[2].z,
                 along = soft.status == FS_STICKING && is_gripped && directions > 0.5
                             ? (rows[0].x + rows[1].y + rows[2].z - normal) / directions
                             : 0;
    fs_contact_response firm = {soft.status};
    for (int i = 0; i < 3; i++)
        firm.symmetric[i] = fs_scale(made_firm(along), plane[i]);
    fs_add_dyad(firm.symmetric, made_firm(normal), n, n);
    return firm;
}

static fs_status find_responses(fs_pool *pool, const fs_step *step, fs_contact_response **responses,
                                fs_error *error)
{
    const fs_contact_iterate *iterate = fs_contact_of(fs_state_in_contact(step));
    const fs_contact_state *state = &iterate->pairing.state;
    *responses = FS_NEW(pool, fs_contact_response, state->point_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index j = 0; j < state->point_count; j++) {
        const int contact = state->points[j].contact;
        if (!iterate->contacts->items[contact].entry || !step->contacts->items[contact].is_removed)
            (*responses)[j] = firm_response(iterate, j);
    }
    return FS_OK;
}

static fs_status find_motions(fs_pool *pool, const fs_step *step,
                              const fs_contact_response responses[], fs_free_linkage *unresisted,
                              fs_error *error)
{
    const fs_deformation *deformation = fs_state_in_contact(step);
    fs_loose_bodies loose;
    FS_TRY(fs_find_loose_bodies(pool, step, &loose, error));
    return fs_find_unresisted_motions(pool, deformation->shape, &loose,
                                      &fs_contact_of(deformation)->pairing, responses, unresisted,
                                      error);
}

fs_status fs_find_closed_stiffness(fs_pool *pool, const fs_step *step, fs_block_matrix *matrix,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_deformation *deformation = fs_state_in_contact(step);
    if (deformation->has_contact_stiffness) {
        *matrix = deformation->contact_stiffness;
        return FS_OK;
    }
    fs_contact_response *responses;
    FS_TRY(find_responses(&scratch, step, &responses, error));
    FS_TRY(fs_assemble_contact(pool, &fs_contact_of(deformation)->pairing, responses,
                               deformation->is_large, matrix, error));
    if (step->keeps_free_motions)
        return FS_OK;
    fs_free_linkage unresisted;
    FS_TRY(find_motions(&scratch, step, responses, &unresisted, error));
    return fs_anchor_by_springs(pool, step, &unresisted, matrix, error);
}

fs_status fs_count_motions_in_contact(const fs_step *step, int *count, fs_error *error)
{
    FS_SCRATCH(scratch);
    *count = 0;
    if (!step->keeps_free_motions && !fs_state_in_contact(step)->has_contact_stiffness)
        return FS_OK;
    fs_contact_response *responses;
    fs_free_linkage unresisted;
    FS_TRY(find_responses(&scratch, step, &responses, error));
    FS_TRY(find_motions(&scratch, step, responses, &unresisted, error));
    *count = unresisted.mechanism.motion_count;
    return FS_OK;
}
