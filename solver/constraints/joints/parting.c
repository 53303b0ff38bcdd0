// Places select outer faces. So the contacts first select on a copy of the mesh in which all bodies
// are apart, and the mesh is then cut where they have taken both sides.
#include "solver/constraints/joints/parting.h"

#include "mesh/split.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/bodies.h"
#include "solver/constraints/joints/contact_sides.h"
#include "solver/model/building.h"

#include <stdlib.h>
#include <string.h>

// Some faces in the corners of a cut always have all their corners on its front.
static const double NOTABLE_SHARE = 0.1;

enum { NO_BODY = 0, SEVERAL_BODIES = -1 };

typedef struct {
    fs_pool pool;
    fs_warnings repeated; // the model gives these again
    fs_model model;       // with only its materials, which may tell the bodies
    fs_mesh apart;        // its elements' ids are their indices in the whole mesh
    const fs_index *bodies;
    fs_mesh_cuts cuts;
} parting;

static void release_parting(parting *job)
{
    fs_pool_release(&job->pool);
    fs_pool_release(&job->repeated.pool);
    fs_pool_release(&job->model.pool);
    fs_pool_release(&job->apart.pool);
}

static fs_status find_bodies(parting *job, const fs_description *description, fs_error *error)
{
    fs_description lenient = *description;
    lenient.needs_no_stiffness = true;
    fs_named_bodies bodies;
    job->model.path = description->path;
    job->model.units = description->units;
    FS_TRY(fs_new_selection_log(&job->model.pool, &job->model.selections, error));
    FS_TRY(fs_assign_materials(&lenient, &job->model, &job->repeated, error));
    FS_TRY(fs_find_named_bodies(&job->pool, &job->model, &bodies, error));
    job->bodies = bodies.of_elements;
    return FS_OK;
}

// Returns whether any bodies share a node.
static bool cut_between_bodies(const parting *job)
{
    const fs_mesh *mesh = job->model.mesh;
    const fs_lists *around = &mesh->corner_elements;
    bool shares = false;
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        for (fs_index k = around->start[corner] + 1; k < around->start[corner + 1]; k++)
            if (job->bodies[around->items[k]] != job->bodies[around->items[k - 1]])
                shares = job->cuts.is_loose[corner] = true;
    for (fs_index element = 0; shares && element < mesh->element_count; element++)
        for (fs_face face = {element}, across[2];
             face.side < fs_element_type_of(mesh, element)->side_count; face.side++)
            job->cuts.is_cut[fs_face_key(face)] =
                fs_opposite_faces(mesh, face, across) > 0 &&
                job->bodies[across[0].element] != job->bodies[element];
    return shares;
}

// The sides' faces are those of the whole mesh.
static fs_status select_apart(parting *job, const fs_description *description,
                              fs_contact_sides **all, fs_error *error)
{
    fs_mesh *apart = &job->apart;
    FS_TRY(fs_split_mesh(job->model.mesh, job->cuts, apart, error));
    for (fs_index element = 0; element < apart->element_count; element++)
        apart->element_ids[element] = element;
    FS_TRY(fs_mesh_prepare(apart, FS_ORDER_AS_READ, &job->repeated, error));
    FS_TRY(fs_select_contact_sides(&job->pool, description, apart, all, error));
    for (fs_contact_sides *own = *all; own < *all + description->contact_count; own++)
        for (int k = own->sides[0].faces == own->sides[1].faces; k < 2; k++) {
            fs_face *faces = own->sides[k].faces;
            for (fs_index i = 0; i < own->sides[k].face_count; i++)
                faces[i].element = (fs_index)apart->element_ids[faces[i].element];
            if (faces)
                qsort(faces, (size_t)own->sides[k].face_count, sizeof *faces, fs_compare_faces);
        }
    return FS_OK;
}

// Where the two sides have different bodies. These may share only an edge, as a roller and its
// track do. `met` is zero for each corner, and is left so.
static bool loosen_corners(const parting *job, const fs_selection sides[2], fs_index met[])
{
    bool has_loosened = false;
    for (int pass = 0; pass < 3; pass++)
        for (fs_index i = 0; i < sides[pass % 2].face_count; i++) {
            const fs_face face = sides[pass % 2].faces[i];
            const fs_index body = 1 + job->bodies[face.element];
            fs_index corners[FS_MAX_FACE_CORNERS];
            for (int a = fs_face_corners(job->model.mesh, face, corners); a-- > 0;) {
                fs_index *own = &met[corners[a]];
                const bool has_other = *own != NO_BODY && *own != body;
                if (pass != 1)
                    *own = pass == 2 ? NO_BODY : has_other ? SEVERAL_BODIES : body;
                else if (has_other)
                    has_loosened = job->cuts.is_loose[corners[a]] = true;
            }
        }
    return has_loosened;
}

static void keep_cuts_of_contacts(const parting *job, const fs_contact_sides all[], int count)
{
    const fs_mesh *mesh = job->model.mesh;
    for (int64_t key = 0; key < FS_MAX_SIDES * (int64_t)mesh->element_count; key++) {
        fs_face across[2];
        if (job->cuts.is_cut[key] && fs_opposite_faces(mesh, fs_face_with_key(key), across) > 0)
            job->cuts.is_cut[key] = fs_contact_of_faces(all, count, fs_face_with_key(key), *across);
    }
}

// Before the parted mesh is prepared.
static void question_cuts(const parting *job, const fs_mesh *parted, fs_location where,
                          fs_warnings *warnings)
{
    const fs_mesh *whole = job->model.mesh;
    double count = 0, closed = 0;
    for (int64_t key = 0; key < FS_MAX_SIDES * (int64_t)whole->element_count; key++) {
        const fs_face face = fs_face_with_key(key);
        fs_face across[2];
        if (!job->cuts.is_cut[key] || fs_opposite_faces(whole, face, across) != 1)
            continue;
        fs_index corners[FS_MAX_FACE_CORNERS];
        bool is_closed = true;
        for (int a = fs_face_corners(parted, face, corners); a-- > 0;)
            is_closed &= fs_corner_position(parted, across->element, corners[a]) >= 0;
        count++;
        closed += is_closed;
    }
    if (closed > NOTABLE_SHARE * count)
        fs_warn(warnings, where,
                "%.0f%% of the contacts' faces stay bonded, since all their corners lie on bonded "
                "faces\nRefine the mesh there, or put the faces around them in contact too.",
                100 * closed / count);
}

fs_status fs_part_at_contacts(const fs_description *description, const fs_mesh *whole,
                              fs_mesh *parted, fs_warnings *warnings, fs_error *error)
{
    if (description->contact_count == 0)
        return FS_OK;
    parting job __attribute__((cleanup(release_parting))) = {.model = {.mesh = whole}};
    job.cuts = (fs_mesh_cuts){FS_NEW(&job.pool, bool, FS_MAX_SIDES *(size_t)whole->element_count),
                              FS_NEW(&job.pool, bool, whole->corner_count)};
    fs_index *met = FS_NEW(&job.pool, fs_index, whole->corner_count);
    FS_CHECK_MEMORY(&job.pool, error);
    FS_TRY(find_bodies(&job, description, error));
    if (!cut_between_bodies(&job))
        return FS_OK;

    fs_contact_sides *all;
    FS_TRY(select_apart(&job, description, &all, error));
    keep_cuts_of_contacts(&job, all, description->contact_count);
    memset(job.cuts.is_loose, false, (size_t)whole->corner_count);
    bool parts = false;
    for (int i = 0; i < description->contact_count; i++)
        parts |= loosen_corners(&job, all[i].sides, met);
    if (!parts)
        return FS_OK;

    FS_TRY(fs_split_mesh(whole, job.cuts, parted, error));
    question_cuts(&job, parted, description->contacts->entry.where, warnings);
    FS_TRY(fs_mesh_prepare(parted, FS_ORDER_AS_READ, warnings, error));
    parted->has_added_nodes = whole->has_added_nodes;
    return FS_OK;
}
