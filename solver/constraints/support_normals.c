#include "solver/constraints/support_normals.h"

#include "mesh/incidence.h"
#include "mesh/read/growing.h"
#include "solver/model/references.h"

#include <stdlib.h>

static bool lets_slide(const fs_normal_finder *finder, const fs_support_entry *support)
{
    return (support->kind == FS_SUPPORT_SLIDING || support->kind == FS_SUPPORT_FOUNDATION) &&
           fs_named_reference(finder->model, &support->entry) < 0;
}

static fs_status select_sliding_faces(fs_normal_finder *finder, fs_warnings *warnings,
                                      fs_error *error)
{
    const fs_description *description = finder->description;
    FS_GROWING(fs_place) places = {0};
    for (int i = 0; i < description->support_count; i++) {
        const fs_support_entry *support = &description->supports[i];
        for (int k = 0; k < support->entry.region.place_count && lets_slide(finder, support); k++)
            FS_APPEND(finder->pool, error, places, support->entry.region.places[k]);
    }
    FS_TRY(fs_select(finder->pool, finder->model->mesh,
                     &(fs_region){(int)places.count, places.items}, FS_SELECT_NODES_EDGES_FACES,
                     &finder->sliding, warnings, error));
    fs_keep_outer_faces(finder->model->mesh, &finder->sliding);
    return FS_OK;
}

static fs_status find_normals_by_body(fs_normal_finder *finder, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = finder->model->mesh;
    const fs_selection *sliding = &finder->sliding;
    fs_bodies bodies;
    FS_TRY(fs_mesh_find_bodies(&scratch, mesh, &bodies, error));
    fs_lists of_faces = {sliding->face_count, NULL, FS_NEW(&scratch, fs_index, sliding->face_count),
                         1},
             on_bodies;
    fs_selection own = {.faces = FS_NEW(&scratch, fs_face, sliding->face_count)};
    finder->normals = FS_NEW(finder->pool, fs_face_normals, sliding->face_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(finder->pool, error);
    for (fs_index i = 0; i < sliding->face_count; i++)
        of_faces.items[i] = bodies.of_elements[sliding->faces[i].element];
    FS_TRY(fs_lists_transpose(&scratch, &of_faces, bodies.count, &on_bodies, NULL, error));

    for (fs_index body = 0; body < bodies.count; body++) {
        const fs_index *listed = on_bodies.items + on_bodies.start[body];
        own.face_count = on_bodies.start[body + 1] - on_bodies.start[body];
        if (own.face_count == 0)
            continue;
        for (fs_index i = 0; i < own.face_count; i++)
            own.faces[i] = sliding->faces[listed[i]];
        fs_face_normals *normals;
        FS_TRY(fs_find_normals(finder->pool, mesh, &own, &normals, error));
        for (fs_index i = 0; i < own.face_count; i++)
            finder->normals[listed[i]] = normals[i];
    }
    return FS_OK;
}

static int compare_faces(const void *left, const void *right)
{
    const fs_face *a = left, *b = right;
    return a->element != b->element ? (a->element > b->element) - (a->element < b->element)
                                    : a->side - b->side;
}

fs_status fs_find_support_normals(fs_pool *pool, fs_normal_finder *finder,
                                  const fs_support_entry *support, const fs_selection *selection,
                                  fs_face_normals **normals, fs_warnings *warnings, fs_error *error)
{
    const fs_mesh *mesh = finder->model->mesh;
    bool is_outer = selection->face_count > 0;
    for (fs_index i = 0; i < selection->face_count; i++)
        is_outer &= mesh->neighbours[selection->faces[i].element][selection->faces[i].side] < 0;
    if (!is_outer)
        return FS_REJECT(error, support->entry.where,
                         "support \"%s\" needs the normals of outer faces, but selects %s\n"
                         "Select a surface of the part.",
                         support->entry.name,
                         selection->face_count > 0 ? "faces inside the part"
                                                   : "only points or lines");
    FS_TRY(fs_find_normals(pool, mesh, selection, normals, error));

    for (fs_index i = 0; i < selection->face_count; i++) {
        if ((*normals)[i].doubt == 0 || !lets_slide(finder, support))
            continue;
        if (!finder->normals) {
            FS_TRY(select_sliding_faces(finder, warnings, error));
            FS_TRY(find_normals_by_body(finder, error));
        }
        const fs_face *found =
            bsearch(&selection->faces[i], finder->sliding.faces, (size_t)finder->sliding.face_count,
                    sizeof *found, compare_faces);
        if (found)
            (*normals)[i] = finder->normals[found - finder->sliding.faces];
    }
    return FS_OK;
}
