// The points of a path in the mesh. One pass over the mesh finds the elements near its line, and
// each point is then looked for among those.
#include "mesh/incidence.h"
#include "mesh/label.h"
#include "mesh/locate.h"
#include "solver/model/find_requests.h"

#include <string.h>

// Stations are evenly spaced, and a step is halved where a gap or a jump in stress may lie in it.
enum { STEPS = 256, MOST_HALVINGS = 10 };

// The facets of two meshes of one curved surface leave gaps up to about this share of an edge.
static const double WIDEST_GAP_IN_EDGES = 0.02;

// An end belongs to the element that the path is in this far from it, as a share of its length.
static const double END_INSET = 1e-5;

typedef struct {
    const fs_model *model;
    const fs_path_entry *entry;
    fs_path *path;
    fs_element_set near;
    double farthest_outside;
    fs_pool *scratch; // owns the stations while they grow
    int station_room;
    fs_error *error;
} tracing;

// A path may run along a faceted surface, just outside it. It may not cross a gap.
static bool is_on_solid(const tracing *trace, fs_vector3 position, const fs_mesh_point *found)
{
    const fs_mesh *mesh = trace->model->mesh;
    if (found->distance <= fs_default_tolerance(mesh))
        return true;
    if (found->distance > fs_snap_reach(mesh, found->element))
        return false;
    const fs_path *path = trace->path;
    const fs_vector3 offset =
        fs_subtract(position, fs_mesh_point_position(mesh, found->element, found->point));
    const double along = fs_dot(offset, fs_subtract(path->to, path->from)) / fs_path_length(path);
    return fabs(along) <= 0.4 * found->distance ||
           2 * found->distance <= WIDEST_GAP_IN_EDGES * fs_longest_edge(mesh, found->element);
}

static fs_status locate(tracing *trace, double share, fs_station *station)
{
    const fs_mesh *mesh = trace->model->mesh;
    const double inner = fmin(fmax(share, END_INSET), 1 - END_INSET);
    const fs_vector3 position = fs_path_position(trace->path, inner);
    *station = (fs_station){share, fs_locate_among(mesh, trace->near, position)};
    if (!is_on_solid(trace, position, &station->found))
        return FS_REJECT(
            trace->error, trace->entry->where,
            "path \"%s\" leaves the solid near %s, %.4g from its start\n"
            "A path is a straight line within the part. Shorten it or split it in two.",
            trace->entry->name, fs_position_label(position).text,
            inner * fs_path_length(trace->path));
    trace->farthest_outside = fmax(trace->farthest_outside, station->found.distance);
    if (inner != share) {
        const fs_mesh_point end =
            fs_locate_among(mesh, (fs_element_set){1, &station->found.element},
                            fs_path_position(trace->path, share));
        if (end.distance <= fs_default_tolerance(mesh))
            station->found = end;
    }
    return FS_OK;
}

static bool are_joined(const fs_model *model, fs_index first, fs_index second)
{
    const fs_mesh *mesh = model->mesh;
    bool share_a_corner = false;
    for (int a = 0; a < fs_element_type_of(mesh, second)->corner_count; a++)
        share_a_corner |= fs_place_in_element(mesh, fs_element_nodes(mesh, first),
                                              fs_element_nodes(mesh, second)[a]) >= 0;
    return share_a_corner && model->element_materials[first] == model->element_materials[second];
}

static fs_status move_stations(fs_pool *pool, fs_path *path, int room, fs_error *error)
{
    fs_station *stations = FS_NEW(pool, fs_station, room);
    FS_CHECK_MEMORY(pool, error);
    if (path->stations)
        memcpy(stations, path->stations, (size_t)path->station_count * sizeof *stations);
    path->stations = stations;
    return FS_OK;
}

// Appends a station, after those that are needed between the last one and it.
static fs_status advance(tracing *trace, double share, int halvings)
{
    fs_path *path = trace->path;
    fs_station next;
    FS_TRY(locate(trace, share, &next));
    for (int halved = halvings + 1; halved <= MOST_HALVINGS && path->station_count > 0; halved++) {
        const fs_station *last = &path->stations[path->station_count - 1];
        if (are_joined(trace->model, last->found.element, next.found.element))
            break;
        FS_TRY(advance(trace, (last->share + share) / 2, halved));
    }
    if (path->station_count == trace->station_room) {
        trace->station_room = 2 * trace->station_room + 2 * STEPS;
        FS_TRY(move_stations(trace->scratch, path, trace->station_room, trace->error));
    }
    path->stations[path->station_count++] = next;
    return FS_OK;
}

static fs_status snap_end(const fs_mesh *mesh, const fs_path_entry *entry, const char *role,
                          fs_vector3 *end, fs_warnings *warnings, fs_error *error)
{
    fs_mesh_point found;
    FS_TRY(fs_snap_to_mesh(mesh, *end, role, entry->name, entry->where, &found, warnings, error));
    if (found.distance > 0)
        *end = fs_mesh_point_position(mesh, found.element, found.point);
    return FS_OK;
}

fs_status fs_place_path(fs_model *model, const fs_path_entry *entry, fs_path *path,
                        fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    *path = (fs_path){.name = entry->name,
                      .from = entry->from,
                      .to = entry->to,
                      .bends_in_wall_only = entry->bends_in_wall_only,
                      .point_count = entry->point_count,
                      .points = FS_NEW(&model->pool, fs_station, entry->point_count)};
    FS_CHECK_MEMORY(&model->pool, error);
    FS_TRY(snap_end(mesh, entry, "the start of path", &path->from, warnings, error));
    FS_TRY(snap_end(mesh, entry, "the end of path", &path->to, warnings, error));
    if (fs_path_length(path) <= fs_default_tolerance(mesh))
        return FS_REJECT(error, entry->where,
                         "path \"%s\" has no length within the part\n"
                         "Give two different points as `from` and `to`.",
                         entry->name);

    tracing trace = {model, entry, path, .scratch = &scratch, .error = error};
    FS_TRY(fs_elements_near_line(&scratch, mesh, path->from, path->to, &trace.near, error));
    for (int step = 0; step <= STEPS; step++)
        FS_TRY(advance(&trace, (double)step / STEPS, 0));
    for (int i = 0; i < path->point_count; i++)
        FS_TRY(locate(&trace, (double)i / (path->point_count - 1), &path->points[i]));
    if (trace.farthest_outside > fs_default_tolerance(mesh))
        fs_warn(warnings, entry->where,
                "path \"%s\" runs up to %.3g outside the mesh, and takes its values there from the "
                "nearest point of the surface",
                entry->name, trace.farthest_outside);
    return move_stations(&model->pool, path, path->station_count, error);
}
