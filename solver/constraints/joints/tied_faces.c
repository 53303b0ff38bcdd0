// On a partly covered face, the function that is 1 under the cover and 0 beside it is replaced by
// the nearest quadratic one. That has the same integral against each shape function, so a uniform
// pressure gets its exact nodal forces from the face's usual points.
#include "solver/constraints/joints/tied_faces.h"

#include "mesh/element/quadrature.h"
#include "mesh/topology.h"
#include "solver/model/steps.h"

#include <stdlib.h>

// What rounding leaves of a covered face, and what two meshes of a round outline or surface do.
static const double SLIVER = 1e-7, ROUND_SLIVER = 0.02;

// Of the integrals of the products of a 6-node face's shape functions, over its area.
static const double INVERSE_MASS[6][6] = {{36, 6, 6, -1.5, 6, -1.5},
                                          {6, 36, 6, -1.5, -1.5, 6},
                                          {6, 6, 36, 6, -1.5, -1.5},
                                          {-1.5, -1.5, 6, 9.75, -3.375, -3.375},
                                          {6, -1.5, -1.5, -3.375, 9.75, -3.375},
                                          {-1.5, 6, -1.5, -3.375, -3.375, 9.75}};

static void add_moments(const double *const corners[3], double moments[6])
{
    const double share = fs_triangle_share(corners[0], corners[1], corners[2]);
    for (int edge = 0; edge < 3; edge++) { // the middles of the edges are exact to degree 2
        double point[3];
        for (int i = 0; i < 3; i++)
            point[i] = (corners[edge][i] + corners[(edge + 1) % 3][i]) / 2;
        for (int a = 0; a < 6; a++)
            moments[a] += share / 3 * fs_face_shape_value(6, a, point);
    }
}

static fs_partial_cover cover_of(const fs_mesh *mesh, const fs_overlap *overlap, bool of_master)
{
    fs_segment segments[FS_MAX_SEGMENTS];
    double moments[6] = {0};
    for (int s = fs_clip_faces(mesh, overlap->dependent, overlap->master, segments); s-- > 0;)
        for (int last = 2; last < segments[s].count; last++) {
            const double *corners[3];
            for (int i = 0; i < 3; i++) {
                const fs_shared_point *vertex = &segments[s].vertices[i == 0 ? 0 : last + i - 2];
                corners[i] = of_master ? vertex->master : vertex->dependent;
            }
            add_moments(corners, moments);
        }
    fs_partial_cover cover = {
        fs_face_key((of_master ? overlap->master : overlap->dependent)->face)};
    for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
        double point[3];
        fs_face_rule(q, point);
        for (int a = 0; a < 6; a++)
            for (int b = 0; b < 6; b++)
                cover.shares[q] +=
                    fs_face_shape_value(6, a, point) * INVERSE_MASS[a][b] * moments[b];
    }
    return cover;
}

static fs_status add_covers(fs_model *model, fs_overlaps overlaps, fs_error *error)
{
    fs_joints *joints = model->joints;
    if (!joints->covered)
        joints->covered =
            FS_NEW(&model->pool, double, FS_MAX_SIDES *(size_t)model->mesh->element_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (int pass = 0; pass < 3; pass++)
        for (fs_index k = 0; k < 2 * overlaps.count; k++) {
            const fs_overlap *overlap = &overlaps.items[k / 2];
            const fs_tie_face *face = k % 2 ? overlap->master : overlap->dependent;
            double *covered = &joints->covered[fs_face_key(face->face)];
            const double sliver = face->curved || face->faceting > 0 ? ROUND_SLIVER : SLIVER;
            if (pass == 0)
                *covered += overlap->shares[k % 2];
            else if (pass == 1 && *covered > 1 - sliver)
                *covered = 1;
            else if (pass == 2 && *covered < 1)
                FS_APPEND(&model->pool, error, joints->partial_covers,
                          cover_of(model->mesh, overlap, k % 2));
        }
    return FS_OK;
}

fs_status fs_add_tied_joints(fs_model *model, const struct fs_tie_entry *tie, fs_overlaps overlaps,
                             fs_tied_interface interface, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_joints *joints = model->joints;
    fs_facet *facets = FS_NEW(&scratch, fs_facet, overlaps.count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for if (overlaps.count > 1024)
    for (fs_index i = 0; i < overlaps.count; i++)
        facets[i] = fs_facet_of(model, &overlaps.items[i], interface.following_side);
    FS_TRY(fs_add_joints(model, FS_TIED, facets, overlaps.count, &interface.joints, error));
    for (size_t i = (size_t)interface.joints.first; i < joints->list.count; i++)
        joints->list.items[i].tie = tie;
    FS_APPEND(&model->pool, error, joints->interfaces, interface);
    return add_covers(model, overlaps, error);
}

// The rim runs through a face that is partly covered, and along the edges of one that is wholly
// covered where the next is not covered at all.
static void mark_rim(fs_model *model, fs_face face)
{
    const double *covered = model->joints->covered;
    fs_index nodes[6];
    const int count = fs_face_nodes(model->mesh, face, nodes);
    if (covered[fs_face_key(face)] < SLIVER)
        return;
    for (int a = 0; a < 3; a++) {
        const fs_index from = nodes[a], to = nodes[(a + 1) % 3];
        if (covered[fs_face_key(face)] == 1 &&
            covered[fs_face_key(fs_outer_face_across(model->mesh, face, from, to))] >= SLIVER)
            continue;
        fs_mark_singularity(model, from, FS_AT_TIE_RIM);
        fs_mark_singularity(model, to, FS_AT_TIE_RIM);
        if (count == 6)
            fs_mark_singularity(model, nodes[3 + a], FS_AT_TIE_RIM);
    }
}

static int compare_covers(const void *left, const void *right)
{
    const fs_partial_cover *a = left, *b = right;
    if (a->face_key != b->face_key)
        return a->face_key < b->face_key ? -1 : 1;
    return (a->shares[0] > b->shares[0]) - (a->shares[0] < b->shares[0]);
}

void fs_settle_tied_faces(fs_model *model)
{
    fs_joints *joints = model->joints;
    for (size_t key = 0; joints->covered && key < FS_MAX_SIDES * (size_t)model->mesh->element_count;
         key++)
        if (joints->covered[key] > 0)
            mark_rim(model, fs_face_with_key((int64_t)key));

    // One entry for each face.
    fs_partial_cover *covers = joints->partial_covers.items;
    if (!covers)
        return;
    qsort(covers, joints->partial_covers.count, sizeof *covers, compare_covers);
    size_t count = 0;
    for (size_t i = 0; i < joints->partial_covers.count; i++)
        if (count > 0 && covers[count - 1].face_key == covers[i].face_key)
            for (int q = 0; q < FS_FACE_RULE_POINTS; q++)
                covers[count - 1].shares[q] += covers[i].shares[q];
        else
            covers[count++] = covers[i];
    joints->partial_covers.count = count;
}
