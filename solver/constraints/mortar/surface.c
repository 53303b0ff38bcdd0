#include "solver/constraints/mortar/surface.h"

#include "mesh/refine/ancestry.h"
#include "mesh/refine/inheritance.h"
#include "mesh/select/place.h"
#include "solver/constraints/joints/contact_sides.h"

#include <string.h>

static fs_bounds reach_of(const fs_mesh *mesh, const fs_tie_face *face, double reaches)
{
    return fs_widen_bounds(fs_element_bounds(mesh, face->face.element), reaches * face->reach);
}

// That of the triangle of the first three corners stands for a quadrilateral's.
static double inradius_of(const fs_mesh *mesh, const fs_tie_face *face)
{
    const double area = face->area / (face->corner_count - 2);
    double sum = 0;
    for (int a = 0; a < 3; a++)
        sum += 2 * area / 3 /
               fs_length(fs_subtract(mesh->positions[face->nodes[a]],
                                     mesh->positions[face->nodes[(a + 1) % 3]]));
    return sum / 3 / (face->node_count > face->corner_count ? 2 : 1);
}

// Over the faces as they were before any refinement, which must not loosen a tie.
static double mean_inradius(const fs_mesh *mesh, const fs_tie_side *side)
{
    const fs_mesh *first = mesh->first ? mesh->first->mesh : mesh;
    double sum = 0, count = 0;
    for (const fs_tie_face *face = side->faces; face < side->faces + side->count; face++) {
        const fs_tie_face whole =
            mesh->first ? fs_tie_face_of(first, fs_first_face_of(mesh, face->face), 0, 0) : *face;
        sum += face->area / whole.area * inradius_of(first, &whole);
        count += face->area / whole.area;
    }
    return sum / count;
}

fs_status fs_select_tie_side(const fs_mesh *mesh, const fs_tie_entry *tie, const fs_region *region,
                             double reaches, fs_tie_side *side, fs_warnings *warnings,
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selected;
    FS_TRY(fs_select_joint_faces(&scratch, mesh, region, &selected, warnings, error));
    const fs_index count = selected.face_count;
    if (count == 0)
        return FS_REJECT(
            error, region->places[0].where,
            "tie \"%s\" selects no outer faces here\nSelect the faces where two bodies "
            "touch. Bodies that share their nodes are joined without a tie.",
            tie->entry.name);
    fs_pool_release(&side->pool);
    *side = (fs_tie_side){.within = tie->within, .count = count};
    side->faces = FS_NEW(&side->pool, fs_tie_face, count);
    side->boxes = FS_NEW(&side->pool, fs_bounds, count / FS_FACES_IN_BOX + 1);
    FS_CHECK_MEMORY(&side->pool, error);
    side->region = region;
#pragma omp parallel for if (count > 8 * FS_FACES_IN_BOX)
    for (fs_index i = 0; i < count; i++)
        side->faces[i] = fs_tie_face_of(mesh, selected.faces[i], 0, tie->within);
    for (fs_index i = 0; i < count; i++) {
        const fs_bounds own = reach_of(mesh, &side->faces[i], reaches);
        fs_bounds *box = &side->boxes[i / FS_FACES_IN_BOX];
        *box = i % FS_FACES_IN_BOX == 0 ? own : fs_unite_bounds(*box, own);
        side->whole = i == 0 ? own : fs_unite_bounds(side->whole, own);
    }
    side->inradius = mean_inradius(mesh, side);
    return FS_OK;
}

static bool list_same_faces(const fs_id_lists *a, const fs_id_lists *b)
{
    return a->node_count + b->node_count == 0 && a->face_count == b->face_count &&
           memcmp(a->faces, b->faces, a->face_count * sizeof *a->faces) == 0;
}

bool fs_is_same_side(const fs_tie_side *side, const fs_tie_entry *tie, const fs_region *region)
{
    bool same = side->region && side->within == tie->within &&
                side->region->place_count == region->place_count;
    for (int p = 0; same && p < region->place_count; p++) {
        const fs_place *a = &side->region->places[p], *b = &region->places[p];
        same = a->ids && b->ids ? list_same_faces(a->ids, b->ids)
                                : fs_place_is_group(a) && fs_place_is_group(b) &&
                                      strcmp(a->group, b->group) == 0;
    }
    return same;
}
