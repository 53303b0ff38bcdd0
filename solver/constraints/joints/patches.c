#include "solver/constraints/joints/patches.h"

#include "base/disjoint_sets.h"
#include "mesh/topology.h"

#include <stdlib.h>

typedef struct {
    fs_index corner, facet;
} incidence;

static int compare_incidences(const void *left, const void *right)
{
    const incidence *a = left, *b = right;
    return a->corner != b->corner ? a->corner - b->corner : a->facet - b->facet;
}

fs_status fs_find_patches(fs_pool *pool, const fs_mesh *mesh, const fs_joint *joint,
                          double least_cosine, fs_lists *patches, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_facet *facets = joint->facets;
    incidence *all = FS_NEW(&scratch, incidence, FS_MAX_FACE_CORNERS * (size_t)joint->facet_count);
    fs_index *labels = FS_NEW(&scratch, fs_index, joint->facet_count);
    FS_CHECK_MEMORY(&scratch, error);
    size_t count = 0;
    for (fs_index i = 0, corners[FS_MAX_FACE_CORNERS]; i < joint->facet_count; i++) {
        // The facets of one face follow each other.
        const bool repeats =
            i > 0 && fs_face_key(facets[i].faces[0]) == fs_face_key(facets[i - 1].faces[0]);
        labels[i] = repeats ? labels[i - 1] : i;
        const int corner_count = fs_face_corners(mesh, facets[i].faces[0], corners);
        for (int a = 0; a < corner_count && !repeats && facets[i].area > 0; a++)
            all[count++] = (incidence){corners[a], i};
    }
    qsort(all, count, sizeof *all, compare_incidences);
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count && all[k].corner == all[i].corner; k++)
            if (fs_dot(facets[all[i].facet].normal, facets[all[k].facet].normal) >= least_cosine)
                fs_unite(labels, all[i].facet, all[k].facet);
    fs_index patch_count = 0;
    for (fs_index i = 0; i < joint->facet_count; i++)
        labels[i] = labels[i] == i ? patch_count++ : labels[labels[i]];
    return fs_lists_transpose(pool, &(fs_lists){joint->facet_count, .items = labels, .length = 1},
                              patch_count, patches, NULL, error);
}
