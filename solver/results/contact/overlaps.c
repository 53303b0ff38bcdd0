#include "solver/results/contact/overlaps.h"

#include "base/numeric/host_vector.h"
#include "solver/constraints/contact/tractions.h"
#include "solver/model/joints.h"

// A zone that the mesh resolves overlaps between its nodes by less than this many times what its
// pressure squeezes one element.
static const double SQUEEZES = 3;
// Of a face's width: what the search for the least gap may be off.
static const double UNSURE = 5e-5;
// Beside a closed face, the mean gap of a chamfer changes as the part rocks, by less than this
// share.
static const double ROCKING = 0.25;

static double largest_displacement(const fs_step *step)
{
    return fs_largest_magnitude(3 * (size_t)step->model->mesh->node_count,
                                &step->load_case.deformation->displacements->x);
}

fs_status fs_find_hidden_overlaps(fs_pool *pool, const fs_step *step, double accuracy,
                                  double **depths, fs_error *error)
{
    const fs_pairing *pairing = &fs_contact_of(step->load_case.deformation)->pairing;
    const fs_contact_point *points = pairing->state.points;
    const fs_index count = pairing->state.point_count;
    double *squeezes = FS_NEW(pool, double, step->model->joints->bodies.count);
    *depths = FS_NEW(pool, double, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index j = 0; j < count; j++)
        for (int side = 0; side < 2 && points[j].bodies[1] != FS_GROUND; side++) {
            double *most = &squeezes[points[j].bodies[side]];
            *most = fmax(*most,
                         FS_CONTACT_FIRMNESS * points[j].pressure / pairing->geometry[j].stiffness);
        }
    const double notable = accuracy * largest_displacement(step);
    for (fs_index j = 0; j < count; j++) {
        const fs_point_geometry *geometry = &pairing->geometry[j];
        (*depths)[j] = geometry->levelled;
        if (geometry->dip == 0 || step->contacts->items[points[j].contact].law.is_tied)
            continue;
        const double depth = geometry->dip - fmax(points[j].gap, 0),
                     squeeze = fmin(squeezes[points[j].bodies[0]], squeezes[points[j].bodies[1]]),
                     explained = squeeze > 0
                                     ? fmax(fmax(SQUEEZES * squeeze, notable),
                                            ROCKING * geometry->dips_at_edge * geometry->dip)
                                     : 0;
        if (depth > explained + UNSURE * geometry->width + geometry->faceting)
            (*depths)[j] = depth;
    }
    return FS_OK;
}

static fs_status doubt_deepest(const fs_step *step, const double depths[], fs_doubt doubt,
                               const char *verb, const char *cause, fs_warnings *warnings,
                               fs_error *error)
{
    const fs_contact_state *state = step->load_case.deformation->contact;
    fs_index deepest = 0;
    for (fs_index j = 0; j < state->point_count; j++)
        deepest = depths[j] > depths[deepest] ? j : deepest;
    if (state->point_count == 0 || depths[deepest] == 0)
        return FS_OK;
    doubt.position = step->model->mesh->positions[state->points[deepest].node];
    return fs_raise_doubt(warnings, doubt, error, "the faces of \"%s\" %s by %.2g%s",
                          step->contacts->items[state->points[deepest].contact].name, verb,
                          depths[deepest], cause);
}

fs_status fs_doubt_overlaps(const fs_step *step, int result, double accuracy, fs_warnings *warnings,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    double *depths;
    FS_TRY(fs_find_hidden_overlaps(&scratch, step, accuracy, &depths, error));
    FS_TRY(doubt_deepest(step, depths,
                         (fs_doubt){"coarse_contact", result, FS_OF_MECHANICS,
                                    .remedy = "Use smaller elements there, or refine = true. "
                                              "Round a sharp edge that bears load."},
                         "may overlap", " more than their coarse elements show", warnings, error));
    const fs_contact_iterate *contact = fs_contact_of(step->load_case.deformation);
    const double notable = accuracy * largest_displacement(step);
    for (fs_index j = 0; j < contact->pairing.state.point_count; j++) {
        const double fit = -contact->pairing.geometry[j].gap_at_rest,
                     depth = -contact->pairing.state.points[j].gap;
        const fs_contact_law *law =
            &step->contacts->items[contact->pairing.state.points[j].contact].law;
        depths[j] = contact->trials[j].is_held && !law->is_tied && law->point_count == 0 &&
                            (fit > 0 || depth > notable)
                        ? fmax(fit, depth)
                        : 0;
    }
    return doubt_deepest(step, depths,
                         (fs_doubt){"held_overlap", result, FS_OF_MECHANICS,
                                    .remedy = "Support only one of the two bodies there, or "
                                              "leave the contact's normal free."},
                         "overlap", " where supports hold both, so that nothing can part them",
                         warnings, error);
}
