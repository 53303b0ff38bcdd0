#include "solver/model/covered_faces.h"

#include "solver/model/joints.h"

#include <stdlib.h>

static bool names_faces(const fs_mesh *mesh, const fs_place *place)
{
    bool names = place->ids || place->on_face_at;
    for (int g = 0; place->group && !names && g < mesh->group_count; g++)
        names = mesh->groups[g].dimension < 3 && strcmp(place->group, mesh->groups[g].name) == 0;
    return names;
}

static void drop_covered(const double covered[], fs_selection *selection)
{
    fs_index count = 0;
    for (fs_index i = 0; i < selection->face_count; i++) {
        const double share = covered[fs_face_key(selection->faces[i])];
        if (share < 1)
            selection->faces[count++] = selection->faces[i];
        if (share > 0 && share < 1)
            selection->covered = covered;
    }
    selection->face_count = count;
}

void fs_leave_out_tied_faces(const fs_model *model, const fs_region *region,
                             fs_selection *selection)
{
    const double *covered = model->joints ? model->joints->covered : NULL;
    bool has_covered = false, has_exposed = false, means_them = true;
    for (fs_index i = 0; covered && i < selection->face_count; i++) {
        has_covered |= covered[fs_face_key(selection->faces[i])] > 0;
        has_exposed |= covered[fs_face_key(selection->faces[i])] < 1;
    }
    if (!has_covered || !has_exposed)
        return;
    for (int p = 0; p < region->place_count && means_them; p++)
        means_them = names_faces(model->mesh, &region->places[p]);
    if (!means_them)
        drop_covered(covered, selection);
}

void fs_keep_exposed_faces(const fs_model *model, const fs_region *region, fs_selection *selection)
{
    fs_keep_outer_faces(model->mesh, selection);
    if (model->joints && model->joints->covered && !region->places->ids)
        drop_covered(model->joints->covered, selection);
}

static int compare_with_cover(const void *key, const void *cover)
{
    const int64_t difference = *(const int64_t *)key - ((const fs_partial_cover *)cover)->face_key;
    return (difference > 0) - (difference < 0);
}

const double *fs_covered_shares(const fs_model *model, fs_face face)
{
    if (!model->joints || model->joints->partial_covers.count == 0)
        return NULL;
    const int64_t key = fs_face_key(face);
    const fs_partial_cover *cover =
        bsearch(&key, model->joints->partial_covers.items, model->joints->partial_covers.count,
                sizeof *cover, compare_with_cover);
    return cover ? cover->shares : NULL;
}
