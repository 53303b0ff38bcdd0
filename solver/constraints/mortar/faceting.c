// A smooth surface has no kinks, so the kinks between faces measure how far they stray from it: a
// chord of length w whose neighbours turn by the angle t lies w t / 8 inside its circle. Curved
// faces that follow the surface well have hardly any.
#include "solver/constraints/mortar/faceting.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

// An eighth, with a margin for meshes without order.
static const double SAG_PER_KINK = 0.2;

// A parabola with the bulge b over the length w strays by b^3 / w^2 from its circle. Gaps are
// measured across four flat cells, which errs by a few times that.
static const double SAG_PER_BULGE = 6;

// The cosine of the sharpest kink that is no edge: that of a circle of eight chords, and a little.
static const double LEAST_SMOOTHNESS = 0.68;

static const double NO_KINK = 1e-5;

// Of the mesh's diagonal or of the distance from the origin, and at most of the face's width.
static const double LOSS_PER_DIAGONAL = 5e-5, LOSS_PER_DISTANCE = 1e-5, LOSS_PER_WIDTH = 0.01;

enum { MOST_FACES_AT_CORNER = 64 };

typedef struct {
    double sag, kink;
    bool is_closed; // no edge of the part runs through the corner
} fan;

// Also gives the two corners beside that one.
static fs_vector3 normal_at(const fs_mesh *mesh, fs_face face, fs_index corner, fs_index beside[2])
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    int place = 0;
    while (corners[place] != corner)
        place++;
    beside[0] = corners[(place + 1) % count];
    beside[1] = corners[(place + count - 1) % count];
    return fs_unit(fs_face_normal_at_node(mesh, face, place));
}

// Walks about a corner of the face, first over its edge to `towards`, until it meets an edge.
static void walk_about(const fs_mesh *mesh, const fs_tie_face *own, fs_index corner,
                       fs_index towards, fan *found)
{
    fs_index beside[2];
    fs_face face = own->face;
    const fs_vector3 first = normal_at(mesh, face, corner, beside);
    fs_vector3 last = first;
    for (int step = 0; step < MOST_FACES_AT_CORNER; step++) {
        face = fs_outer_face_across(mesh, face, corner, towards);
        const fs_vector3 normal = normal_at(mesh, face, corner, beside);
        if (!(fs_dot(normal, last) >= LEAST_SMOOTHNESS))
            return;
        found->is_closed = fs_face_key(face) == fs_face_key(own->face);
        if (found->is_closed)
            return;
        const fs_vector3 kink = fs_subtract(normal, first);
        for (int a = 0; a < own->corner_count; a++) {
            const fs_vector3 edge =
                fs_subtract(mesh->positions[own->nodes[a]],
                            mesh->positions[own->nodes[(a + 1) % own->corner_count]]);
            found->sag = fmax(found->sag, SAG_PER_KINK * fabs(fs_dot(kink, edge)));
        }
        found->kink = fmax(found->kink, fs_length(kink));
        towards = beside[beside[0] == towards];
        last = normal;
    }
}

// A face with a corner in the midst of a plane belongs to that plane, whatever lies beside it.
static double faceting_of(const fs_mesh *mesh, const fs_tie_face *face)
{
    const fs_index *nodes = face->nodes;
    double of_kinks = 0, of_bulges = 0;
    const int count = face->corner_count;
    for (int a = 0; a < count; a++) {
        const int next = (a + 1) % count;
        fan found = {0};
        walk_about(mesh, face, nodes[a], nodes[next], &found);
        if (!found.is_closed)
            walk_about(mesh, face, nodes[a], nodes[(a + count - 1) % count], &found);
        if (found.is_closed && found.kink < NO_KINK && !face->curved && !face->warped)
            return 0;
        of_kinks = fmax(of_kinks, found.sag);
        if (!face->curved)
            continue;
        const fs_vector3 edge =
            fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[next]]);
        const double bulge = fabs(fs_dot(fs_bulge_after(mesh, face, a), face->normal));
        of_bulges = fmax(of_bulges, SAG_PER_BULGE * bulge * bulge * bulge / fs_dot(edge, edge));
    }
    return of_kinks + of_bulges;
}

fs_status fs_estimate_faceting(const fs_mesh *mesh, fs_tie_face faces[], fs_index count,
                               fs_overlaps overlaps, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *has_gap = FS_NEW(&scratch, bool, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (const fs_overlap *overlap = overlaps.items; overlap < overlaps.items + overlaps.count;
         overlap++)
        if (overlap->gap > 0)
            has_gap[overlap->dependent - faces] = has_gap[overlap->master - faces] = true;
#pragma omp parallel for schedule(dynamic, 64)
    for (fs_index i = 0; i < count; i++)
        if (has_gap[i])
            faces[i].faceting = faceting_of(mesh, &faces[i]);
    return FS_OK;
}

double fs_export_loss(const fs_mesh *mesh, const fs_tie_face *face)
{
    return fmin(fmax(LOSS_PER_DIAGONAL * fs_length(fs_subtract(mesh->upper, mesh->lower)),
                     LOSS_PER_DISTANCE * fs_length(mesh->positions[face->nodes[0]])),
                LOSS_PER_WIDTH * face->width);
}
