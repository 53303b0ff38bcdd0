// The loads that a deck lists node by node or face by face.
#include "mesh/element/quadrature.h"
#include "mesh/read/nastran/frames.h"
#include "mesh/select/ids.h"
#include "mesh/topology.h"
#include "solver/constraints/discrete.h"
#include "solver/loads/face_points.h"
#include "solver/loads/kinds.h"
#include "solver/model/references.h"
#include "solver/model/steps.h"

fs_status fs_apply_nodal_forces(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    bool *on_face = FS_NEW(&scratch, bool, model->mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_select_valued_nodes(&scratch, model, "load", &load->entry, load->forces, &selection,
                                  warnings, error));
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < selection.face_count; i++)
        for (int a = fs_face_nodes(model->mesh, selection.faces[i], nodes); a-- > 0;)
            on_face[nodes[a]] = true;

    for (size_t i = 0; i < load->forces.count; i++) {
        const fs_nodal_value *given = &load->forces.items[i];
        fs_index node;
        if (given->value == 0)
            continue;
        FS_TRY(fs_require_deck_node(model, &load->entry, given->node, given->is_rotation, &node,
                                    error));
        fs_vector3 *force = &model->load_case.forces[node];
        *force = fs_add_scaled(*force, given->value / fs_node_unit(model, node), given->direction);
        if (node < model->mesh->node_count && !on_face[node])
            fs_mark_singularity(model, node, FS_AT_POINT_LOAD);
    }
    return FS_OK;
}

static double value_at_corner(const fs_face_load *load, int64_t node)
{
    for (int a = 1; a < FS_MAX_FACE_CORNERS; a++)
        if (load->face.corners[a] == node)
            return load->values[a];
    return load->values[0];
}

static fs_vector3 direction_at(const fs_face_load *load, fs_vector3 position)
{
    if (!load->frame)
        return load->direction;
    fs_vector3 axes[3];
    fs_frame_axes_at(load->frame, position, axes);
    return fs_along_axes(axes, load->direction);
}

static void load_points(const fs_mesh *mesh, const fs_face_load *load, fs_face face,
                        const fs_vector3 positions[], const fs_vector3 areas[], fs_vector3 forces[])
{
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(mesh, face, nodes);
    const bool is_pressure = fs_length(load->direction) == 0;
    for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
        double point[3], value = 0;
        fs_face_rule(q, point);
        for (int a = 0; a < 3; a++)
            value += point[a] * value_at_corner(load, mesh->node_ids[nodes[a]]);
        forces[q] = is_pressure
                        ? fs_scale(-value, areas[q])
                        : fs_scale(value * fs_length(areas[q]), direction_at(load, positions[q]));
    }
}

fs_status fs_load_listed_faces(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                               fs_selection *listed, fs_face_points *points, fs_error *error)
{
    FS_SCRATCH(scratch);
    size_t *rows = FS_NEW(&scratch, size_t, load->face_count); // of the load, for each listed face
    *listed = (fs_selection){.faces = FS_NEW(pool, fs_face, load->face_count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (size_t i = 0; i < load->face_count; i++)
        if (fs_find_face_by_id(mesh, load->faces[i].face, &listed->faces[listed->face_count]))
            rows[listed->face_count++] = i;
    FS_TRY(fs_find_face_points(pool, mesh, listed, points, error));
#pragma omp parallel for if (load->face_count > 1024)
    for (size_t i = 0; i < (size_t)listed->face_count; i++)
        load_points(mesh, &load->faces[rows[i]], listed->faces[i],
                    points->positions + FS_FACE_RULE_POINTS * i,
                    points->areas + FS_FACE_RULE_POINTS * i,
                    points->forces + FS_FACE_RULE_POINTS * i);
    return FS_OK;
}

fs_status fs_apply_listed_faces(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection listed, shown;
    fs_face_points points;
    FS_TRY(fs_load_listed_faces(&scratch, model->mesh, load, &listed, &points, error));
    fs_apply_face_points(&points, model);

    fs_face_id *ids = FS_NEW(&scratch, fs_face_id, load->face_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < load->face_count; i++)
        ids[i] = load->faces[i].face;
    const fs_id_lists lists = {.face_count = load->face_count, .faces = ids};
    const fs_entry entry = {load->entry.where, load->entry.name, {1, &(fs_place){.ids = &lists}}};
    return fs_select_entry(&scratch, model, "load", &entry, FS_SELECT_NODES_EDGES_FACES, &shown,
                           warnings, error);
}
