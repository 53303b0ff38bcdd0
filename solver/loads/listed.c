// The loads that a deck lists node by node or face by face.
#include "mesh/read/nastran/frames.h"
#include "mesh/select/ids.h"
#include "mesh/topology.h"
#include "solver/constraints/discrete.h"
#include "solver/loads/kinds.h"
#include "solver/model/building.h"
#include "solver/model/references.h"

// A force is singular unless the load's nodes cover a face around it.
static fs_status mark_point_loads(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_step *step = job->step;
    const fs_model *model = step->model;
    fs_selection selection;
    bool *on_face = FS_NEW(&scratch, bool, model->mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_select_valued_nodes(&scratch, model, step->selections, "load", &job->entry->entry,
                                  job->entry->forces, &selection, job->warnings, error));
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < selection.face_count; i++)
        for (int a = fs_face_nodes(model->mesh, selection.faces[i], nodes); a-- > 0;)
            on_face[nodes[a]] = true;
    for (size_t i = 0; i < job->load->nodal.count; i++) {
        const fs_nodal_force *given = &job->load->nodal.items[i];
        if (given->node < model->mesh->node_count && !on_face[given->node] &&
            fs_length(given->force) > 0)
            fs_mark_singularity(step->singularities, given->node, FS_AT_POINT_LOAD);
    }
    return FS_OK;
}

fs_status fs_build_nodal_forces(const fs_load_job *job, fs_error *error)
{
    const fs_load_entry *entry = job->entry;
    fs_applied_load *load = job->load;
    fs_nodal_force *items = FS_NEW(load->pool, fs_nodal_force, entry->forces.count);
    FS_CHECK_MEMORY(load->pool, error);
    load->kind = FS_NODAL_LOAD;
    load->nodal = (fs_nodal_load){.items = items};
    if (entry->spinning_masses)
        fs_take_spin(job);
    for (size_t i = 0; i < entry->forces.count; i++) {
        const fs_nodal_value *given = &entry->forces.items[i];
        const double mass = entry->spinning_masses ? entry->spinning_masses[i] : 0;
        if (given->value == 0 && mass == 0)
            continue;
        fs_index node;
        FS_TRY(fs_require_deck_node(job->step->model, &entry->entry, given->node,
                                    given->is_rotation, &node, error));
        items[load->nodal.count++] =
            (fs_nodal_force){node, fs_scale(given->value, given->direction), mass};
    }
    return mark_point_loads(job, error);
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

static void load_points(const fs_mesh *mesh, const fs_face_load *load, const fs_face_points *points,
                        fs_index i, double pressures[], fs_vector3 forces[])
{
    const fs_face face = points->selection->faces[i];
    const fs_quadrature rule = fs_face_quadrature(mesh, face);
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    for (int q = 0; q < rule.count; q++) {
        const size_t k = points->stride * i + q;
        double value = 0;
        for (int a = 0; a < count; a++)
            value += rule.points[q].point[a] * value_at_corner(load, mesh->node_ids[corners[a]]);
        if (fs_length(load->direction) == 0)
            pressures[k] = value;
        else
            forces[k] = fs_scale(value * fs_length(points->areas[k]),
                                 direction_at(load, points->positions[k]));
    }
}

// For the user to check.
static fs_status summarise_faces(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_load_entry *load = job->entry;
    fs_face_id *ids = FS_NEW(&scratch, fs_face_id, load->face_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < load->face_count; i++)
        ids[i] = load->faces[i].face;
    const fs_id_lists lists = {.face_count = load->face_count, .faces = ids};
    const fs_entry entry = {load->entry.where, load->entry.name, {1, &(fs_place){.ids = &lists}}};
    fs_selection shown;
    return fs_select_entry(&scratch, job->step->model, job->step->selections, "load", &entry,
                           FS_SELECT_NODES_EDGES_FACES, &shown, job->warnings, error);
}

// The faces keep the entry's order, so one may be repeated.
fs_status fs_build_listed_faces(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->step->model->mesh;
    const fs_load_entry *entry = job->entry;
    fs_pool *pool = job->load->pool;
    fs_selection *listed = &job->load->selection;
    const fs_face_load **rows = FS_NEW(&scratch, const fs_face_load *, entry->face_count);
    listed->faces = FS_NEW(pool, fs_face, entry->face_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    bool has_pressure = false, has_traction = false;
    for (const fs_face_load *row = entry->faces; row < entry->faces + entry->face_count; row++) {
        if (fs_find_face_by_id(mesh, row->face, &listed->faces[listed->face_count]))
            rows[listed->face_count++] = row;
        *(fs_length(row->direction) == 0 ? &has_pressure : &has_traction) = true;
    }
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, mesh, listed, &points, error));
    double *pressures = has_pressure ? FS_NEW(pool, double, points.count) : NULL;
    fs_vector3 *forces = has_traction ? FS_NEW(pool, fs_vector3, points.count) : NULL;
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for if (listed->face_count > 1024)
    for (fs_index i = 0; i < listed->face_count; i++)
        load_points(mesh, rows[i], &points, i, pressures, forces);
    job->load->kind = FS_SURFACE_LOAD;
    job->load->surface = (fs_surface_load){.pressures = pressures, .point_forces = forces};
    return summarise_faces(job, error);
}
