#include "solver/loads/boundary_forces.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/fem/distribution.h"
#include "solver/fem/face_points.h"
#include "solver/model/covered_faces.h"
#include "solver/model/references.h"

enum { SMALLEST_THREADED = 1024 };

typedef fs_vector3 face_forces[FS_MAX_FACE_NODES];

double fs_exposure_at(const fs_model *model, const fs_selection *selection, fs_index face, int q)
{
    const double *cover =
        selection->covered ? fs_covered_shares(model, selection->faces[face]) : NULL;
    return cover ? (1 - cover[q]) / fs_exposed_share(selection, selection->faces[face]) : 1;
}

static void integrate_uniform(const fs_mesh *mesh, const fs_surface_load *load, fs_face face,
                              fs_vector3 forces[])
{
    double areas[FS_MAX_FACE_NODES];
    fs_vector3 normals[FS_MAX_FACE_NODES];
    for (int a = fs_face_node_shares(mesh, face, areas, normals); a-- > 0;)
        forces[a] = fs_add_scaled(fs_scale(areas[a], load->traction), -load->pressure, normals[a]);
}

static void integrate_points(const fs_model *model, const fs_surface_load *load,
                             const fs_face_points *points, fs_index i, fs_vector3 forces[])
{
    const fs_element_type *type = fs_side_of(model->mesh, points->selection->faces[i])->type;
    for (int q = 0; q < type->precise.count; q++) {
        const size_t k = points->stride * i + q;
        const double pressure = load->pressure + (load->pressures ? load->pressures[k] : 0);
        fs_vector3 force =
            fs_scale(fs_exposure_at(model, points->selection, i, q),
                     fs_add_scaled(fs_scale(fs_length(points->areas[k]), load->traction), -pressure,
                                   points->areas[k]));
        if (load->point_forces)
            force = fs_add(force, load->point_forces[k]);
        for (int a = 0; a < type->node_count; a++)
            forces[a] = fs_add_scaled(forces[a], type->precise.points[q].basis.values[a], force);
    }
}

// Faces are integrated side by side, then visited in their order.
static fs_status visit_surface(const fs_model *model, const fs_applied_load *load,
                               fs_force_visitor *visit, void *context, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_selection *selection = &load->selection;
    const bool varies = selection->covered || load->surface.pressures || load->surface.point_forces;
    face_forces *forces = FS_NEW(&scratch, face_forces, selection->face_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_face_points points;
    if (varies)
        FS_TRY(fs_find_face_points(&scratch, model->mesh, selection, &points, error));
#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++)
        if (varies)
            integrate_points(model, &load->surface, &points, i, forces[i]);
        else
            integrate_uniform(model->mesh, &load->surface, selection->faces[i], forces[i]);
    for (fs_index i = 0; i < selection->face_count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(model->mesh, selection->faces[i], nodes);
        for (int a = 0; a < count; a++)
            visit(context, selection->faces[i].element, nodes[a],
                  fs_scale(load->amplitude, forces[i][a]));
    }
    return FS_OK;
}

fs_status fs_distribute_remote_load(fs_pool *pool, const fs_model *model,
                                    const fs_applied_load *load, fs_load_distribution *distribution,
                                    fs_error *error)
{
    const fs_remote_load *remote = &load->remote;
    if (remote->reference >= 0) {
        *distribution = fs_distribution_of_reference(model, remote->reference);
        return FS_OK;
    }
    FS_TRY(fs_share_selection(pool, model->mesh, &load->selection, distribution, error));
    if (remote->has_point)
        fs_continue_for_force(model, remote->point, remote->force, remote->moment, distribution);
    return FS_OK;
}

// The shares come face after face.
static fs_status visit_remote(const fs_model *model, const fs_applied_load *load,
                              fs_force_visitor *visit, void *context, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_remote_load *remote = &load->remote;
    fs_load_distribution distribution;
    FS_TRY(fs_distribute_remote_load(&scratch, model, load, &distribution, error));
    const fs_resultant taken = fs_resultant_at_centre(
        model, &distribution, remote->has_point ? remote->point : distribution.centre,
        fs_scale(load->amplitude, remote->force), fs_scale(load->amplitude, remote->moment));
    if (distribution.reference >= 0) {
        const fs_index node = fs_reference_node(model, distribution.reference);
        visit(context, -1, node, taken.force);
        visit(context, -1, node + 1, fs_scale(1 / fs_node_unit(model, node + 1), taken.moment));
    }
    const fs_share *share = distribution.shares;
    for (fs_index i = 0; i < load->selection.face_count; i++) {
        const fs_face face = load->selection.faces[i];
        for (int a = 0; a < fs_side_of(model->mesh, face)->node_count; a++, share++)
            visit(context, face.element, share->node,
                  fs_force_on_share(&distribution, share, taken));
    }
    for (fs_index i = 0; distribution.is_pointed && i < distribution.share_count; i++)
        visit(context, -1, share[i].node, fs_force_on_share(&distribution, &share[i], taken));
    return FS_OK;
}

fs_status fs_visit_boundary_forces(const fs_model *model, const fs_applied_load *load,
                                   fs_force_visitor *visit, void *context, fs_error *error)
{
    model = load->shape ? load->shape : model;
    if (load->kind == FS_SURFACE_LOAD)
        return visit_surface(model, load, visit, context, error);
    if (load->kind == FS_REMOTE_LOAD)
        return visit_remote(model, load, visit, context, error);
    for (size_t i = 0; i < load->nodal.count; i++) {
        const fs_nodal_force *given = &load->nodal.items[i];
        visit(context, -1, given->node,
              fs_scale(load->amplitude / fs_node_unit(model, given->node), given->force));
    }
    return FS_OK;
}
