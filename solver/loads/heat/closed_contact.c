// Closed contact is a crossing, and hides its faces from films and fluxes as a tie does.
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/contact/pairing.h"
#include "solver/loads/heat/building.h"
#include "solver/model/joints.h"

// Surfaces that lie on each other without pressure touch, up to this share of a point's width.
static const double TOUCHING = 1e-6;
// What two meshes of a round outline leave of a covered face, and what rounding gives a bare one.
static const double SLIVER = 0.02, TRACE = 1e-7;

typedef struct {
    fs_thermal_model *model;
    const fs_contact_state *state;
    double *closed, *whole; // for each node: the integrals of its function
} closing;

static bool is_closed(const fs_contact_point *point)
{
    return point->status != FS_OPEN || point->gap <= TOUCHING * sqrt(point->area);
}

// Mid-edge nodes if it has any, since their functions are positive. Returns their number.
static int telling_nodes(const fs_mesh *mesh, fs_face face, fs_index nodes[], double areas[])
{
    fs_vector3 normals[FS_MAX_FACE_NODES];
    const int corners = fs_side_of(mesh, face)->corner_count,
              first = fs_face_nodes(mesh, face, nodes) - corners;
    fs_face_node_shares(mesh, face, areas, normals);
    memmove(nodes, nodes + first, corners * sizeof *nodes);
    memmove(areas, areas + first, corners * sizeof *areas);
    return corners;
}

// With a factor of 0 it clears them.
static void add_closed_areas(const closing *job, fs_index first, fs_index end, int side,
                             double factor)
{
    const fs_contact_state *state = job->state;
    const fs_lists *pattern = &state->weights.pattern;
    for (fs_index j = first; j < end; j++)
        for (fs_index k = pattern->start[j];
             is_closed(&state->points[j]) && k < pattern->start[j + 1]; k++) {
            const double weight =
                (side ? state->weights.values[k] : 0) - state->dependent_weights.values[k];
            double *closed = &job->closed[pattern->items[k]];
            *closed = factor * (*closed + state->points[j].area * weight);
        }
}

// A face is covered as the surface around its nodes is, in the mean. The passes sum the nodes'
// areas, read them and clear them.
static void cover_patch(const closing *job, const fs_contact *contact, fs_index patch)
{
    for (int pass = 0; pass < 3; pass++)
        for (const fs_contact_face *own = contact->faces;
             own < contact->faces + contact->face_count && own->patch <= patch; own++) {
            if (own->patch < patch)
                continue;
            fs_index nodes[FS_MAX_FACE_NODES];
            double areas[FS_MAX_FACE_NODES], share = 0;
            const int count = telling_nodes(job->model->part.mesh, own->face, nodes, areas);
            for (int a = 0; a < count; a++)
                if (pass == 1)
                    share += job->closed[nodes[a]] / job->whole[nodes[a]] / count;
                else
                    job->whole[nodes[a]] = pass == 0 ? job->whole[nodes[a]] + areas[a] : 0;
            double *covered = &job->model->part.joints->covered[fs_face_key(own->face)];
            if (share > TRACE)
                *covered = *covered + share > 1 - SLIVER ? 1 : *covered + share;
        }
}

// The thermal model gets covers of its own, which start as the ties'.
static fs_status copy_covers(fs_thermal_model *model, fs_error *error)
{
    const size_t count = FS_MAX_SIDES * (size_t)model->part.mesh->element_count;
    fs_joints *joints = FS_NEW(&model->step.pool, fs_joints, 1);
    double *covered = FS_NEW(&model->step.pool, double, count);
    FS_CHECK_MEMORY(&model->step.pool, error);
    *joints = *model->part.joints;
    joints->covered =
        joints->covered ? memcpy(covered, joints->covered, count * sizeof *covered) : covered;
    model->part.joints = joints;
    return FS_OK;
}

static bool share_patches(const fs_contact_point *a, const fs_contact_point *b)
{
    return a->contact == b->contact && a->patches[0] == b->patches[0] &&
           a->patches[1] == b->patches[1];
}

static fs_status add_crossings(const closing *job, const fs_contact_entry *entry, fs_index first,
                               fs_index end, bool closes_all, fs_error *error)
{
    const fs_block_matrix *weights = &job->state->weights;
    const fs_index *start = weights->pattern.start;
    for (fs_index j = first; j < end; j++)
        if (closes_all || is_closed(&job->state->points[j]))
            FS_APPEND(&job->model->step.pool, error, job->model->crossings,
                      (fs_crossing){&entry->entry, job->state->points[j].area, entry->conductance,
                                    start[j + 1] - start[j], weights->pattern.items + start[j],
                                    weights->values + start[j]});
    return FS_OK;
}

fs_status fs_close_contacts(fs_thermal_model *model, const fs_model *part, fs_heat_contact given,
                            fs_error *error)
{
    if (!part->contacts)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_contact_state at_rest;
    if (!given.state)
        FS_TRY(fs_pair_at_rest(&model->step.pool, part, &at_rest, error));
    const closing job = {model, given.state ? given.state : &at_rest,
                         FS_NEW(&scratch, double, part->mesh->node_count),
                         FS_NEW(&scratch, double, part->mesh->node_count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(copy_covers(model, error));
    const fs_contact_point *points = job.state->points;
    for (fs_index first = 0, end = 0; first < job.state->point_count; first = end) {
        while (end < job.state->point_count && share_patches(&points[first], &points[end]))
            end++;
        const int index = points[first].contact;
        if (index >= part->contacts->count || part->contacts->items[index].face_count == 0 ||
            model->description->contacts[index].is_removed)
            continue;
        FS_TRY(add_crossings(&job, &model->description->contacts[index], first, end,
                             given.closes_all, error));
        // A patch that meets itself has each place as a dependent one.
        for (int side = 0; side <= (points[first].patches[0] != points[first].patches[1]); side++) {
            add_closed_areas(&job, first, end, side, 1);
            cover_patch(&job, &part->contacts->items[index], points[first].patches[side]);
            add_closed_areas(&job, first, end, side, 0);
        }
    }
    return FS_OK;
}
