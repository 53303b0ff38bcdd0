#include "solver/constraints/joints/tied_faces.h"

#include "mesh/element/projection.h"
#include "mesh/topology.h"
#include "solver/constraints/mortar/segment_rule.h"
#include "solver/model/building.h"

#include <stdlib.h>

// What rounding leaves of a covered face, and what two meshes of a round outline or surface do.
static const double SLIVER = 1e-7, ROUND_SLIVER = 0.02;

// The Jacobian of a quadrilateral varies, so that the fit is that of its product with the cover.
static double stretch_at(const fs_mesh *mesh, const fs_tie_face *face, const double point[])
{
    return face->curved ? 1 : fs_length(fs_face_normal(mesh, face->face, point));
}

static void add_moments(const fs_mesh *mesh, const fs_overlap *overlap, bool of_master,
                        const fs_element_type *type, double moments[])
{
    const fs_tie_face *face = of_master ? overlap->master : overlap->dependent;
    fs_segments segments;
    fs_segment_point points[FS_MAX_SEGMENT_POINTS];
    fs_clip_faces(mesh, overlap->dependent, overlap->master, &segments);
    for (int s = 0; s < segments.count; s++)
        for (int last = 2; last < segments.items[s].count; last++)
            for (int q = fs_segment_rule(overlap, &segments.items[s], last, points); q-- > 0;) {
                const double *point = of_master ? points[q].at.master : points[q].at.dependent;
                const double weight = points[q].shares[of_master] * stretch_at(mesh, face, point);
                fs_basis basis;
                fs_basis_at(type, point, &basis);
                for (int a = 0; a < type->node_count; a++)
                    moments[a] += weight * basis.values[a];
            }
}

// `fits` are for triangles and for quadrilaterals.
static fs_partial_cover cover_of(const fs_mesh *mesh, const fs_overlap *overlap, bool of_master,
                                 const fs_projection fits[2])
{
    const fs_tie_face *face = of_master ? overlap->master : overlap->dependent;
    const fs_projection *fit = &fits[face->corner_count == FS_MAX_FACE_CORNERS];
    double moments[FS_MAX_FACE_NODES] = {0};
    add_moments(mesh, overlap, of_master, fit->type, moments);
    fs_partial_cover cover = {fs_face_key(face->face)};
    fs_project(fit, moments, cover.shares);
    for (int q = 0; q < fit->point_count; q++)
        cover.shares[q] /= stretch_at(mesh, face, fit->type->precise.points[q].point);
    return cover;
}

fs_status fs_allocate_covers(fs_model *model, fs_error *error)
{
    if (!model->joints->covered)
        model->joints->covered =
            FS_NEW(&model->pool, double, FS_MAX_SIDES *(size_t)model->mesh->element_count);
    FS_CHECK_MEMORY(&model->pool, error);
    return FS_OK;
}

static fs_status add_covers(fs_model *model, fs_overlaps overlaps, fs_error *error)
{
    fs_joints *joints = model->joints;
    FS_TRY(fs_allocate_covers(model, error));
    fs_projection fits[2];
    fs_make_projection(fs_type(FS_TRI6), fs_type(FS_TRI6)->precise, &fits[0]);
    fs_make_projection(fs_type(FS_QUAD8), fs_type(FS_QUAD8)->precise, &fits[1]);
    for (int pass = 0; pass < 3; pass++)
        for (fs_index k = 0; k < 2 * overlaps.count; k++) {
            const fs_overlap *overlap = &overlaps.items[k / 2];
            const fs_tie_face *face = k % 2 ? overlap->master : overlap->dependent;
            double *covered = &joints->covered[fs_face_key(face->face)];
            const double sliver =
                face->curved || face->warped || face->faceting > 0 ? ROUND_SLIVER : SLIVER;
            if (pass == 0)
                *covered += overlap->shares[k % 2];
            else if (pass == 1 && *covered > 1 - sliver)
                *covered = 1;
            else if (pass == 2 && *covered < 1)
                FS_APPEND(&model->pool, error, joints->partial_covers,
                          cover_of(model->mesh, overlap, k % 2, fits));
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
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(model->mesh, face, nodes),
              corners = fs_side_of(model->mesh, face)->corner_count;
    if (covered[fs_face_key(face)] < SLIVER)
        return;
    for (int a = 0; a < corners; a++) {
        const fs_index from = nodes[a], to = nodes[(a + 1) % corners];
        if (covered[fs_face_key(face)] == 1 &&
            covered[fs_face_key(fs_outer_face_across(model->mesh, face, from, to))] >= SLIVER)
            continue;
        fs_mark_singularity(model->singularities, from, FS_AT_TIE_RIM);
        fs_mark_singularity(model->singularities, to, FS_AT_TIE_RIM);
        if (count > corners)
            fs_mark_singularity(model->singularities, nodes[corners + a], FS_AT_TIE_RIM);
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
            for (int q = 0; q < FS_MAX_FACE_RULE_POINTS; q++)
                covers[count - 1].shares[q] += covers[i].shares[q];
        else
            covers[count++] = covers[i];
    joints->partial_covers.count = count;
}
