#include "view/close_up.h"

#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "mesh/notch.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"

// The radius of the view: in radii of the notch, within bounds in sizes of its elements.
static const double NOTCH_RADII = 2.5, LEAST_ELEMENTS = 3, MOST_ELEMENTS = 16;
static const double ELEMENTS_WITHOUT_NOTCH = 5;

// The cosine between the normal and the eye, below which a surface is too foreshortened.
static const double LEAST_FACING = 0.35;

typedef struct {
    fs_vector3 normal; // the mean of the outer faces'; zero inside the part
    fs_notch notch;
    double element_size;
} surroundings;

static surroundings survey(const fs_mesh *mesh, fs_index node)
{
    surroundings near = {.notch = fs_notch_at(mesh, node)};
    const fs_index corner = fs_node_corner(mesh, node);
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, corner, &cursor, &face);) {
        fs_index nodes[FS_MAX_FACE_NODES];
        for (int a = fs_face_nodes(mesh, face, nodes); a-- > 0;)
            if (nodes[a] == node)
                near.normal = fs_add(near.normal, fs_middle_normal(mesh, face));
    }
    if (fs_length(near.normal) > 0)
        near.normal = fs_unit(near.normal);
    const fs_lists *around = &mesh->corner_elements;
    const fs_index first = around->start[corner], count = around->start[corner + 1] - first;
    // In a regular tetrahedron, an edge is 1.6 times the way from a corner to the centre.
    for (fs_index k = first; k < first + count; k++)
        near.element_size += 1.6 / count *
                             fs_length(fs_subtract(fs_element_centre(mesh, around->items[k]),
                                                   mesh->positions[corner]));
    return near;
}

static double radius_of_view(const fs_mesh *mesh, const surroundings *near)
{
    const double size = near->element_size, wanted = near->notch.curvature > 0
                                                         ? NOTCH_RADII / near->notch.curvature
                                                         : ELEMENTS_WITHOUT_NOTCH * size;
    return fmin(fmin(fmax(wanted, LEAST_ELEMENTS * size), MOST_ELEMENTS * size),
                0.4 * fs_mesh_radius(mesh));
}

// Whether the focus is seen, and no other part of the surface crowds it from far in front.
static bool shows_focus(fs_figure *figure)
{
    // In a radius of 100 pixels; the first is beside the node, which is on the rim of patches.
    static const fs_spot SAMPLES[] = {{0.3, 0.2}, {25, 3}, {-25, -3}, {3, -25}, {-3, 25}};
    fs_figure_fit(figure, (fs_box){-100, -100, 100, 100});
    for (size_t i = 0; i < sizeof SAMPLES / sizeof *SAMPLES; i++) {
        fs_reading front;
        if (fs_figure_read(figure, SAMPLES[i], &front) &&
            front.depth * figure->camera.zoom > (i == 0 ? 6 : 80))
            return false;
    }
    return true;
}

// Tries the directions to the corners, edges and faces of a tilted cube, from the most pleasing:
// a little off the normal, so that the shape shows, and best along the notch and from above.
static bool find_open_view(fs_figure *figure, const surroundings *near)
{
    enum { DIRECTIONS = 27 };
    const fs_vector3 usual = fs_unit(FS_USUAL_EYE),
                     along =
                         fs_scale(copysign(0.5, fs_dot(near->notch.axis, usual)), near->notch.axis),
                     ideal = fs_add(fs_add_scaled(near->normal, 0.35, usual), along);
    fs_vector3 eyes[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++) {
        const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        eyes[i] = fs_unit(x || y || z ? fs_add_scaled((fs_vector3){x, y, z}, 0.25, usual) : ideal);
    }
    for (int tried = 0; tried < DIRECTIONS; tried++) {
        int best = 0;
        for (int i = 1; i < DIRECTIONS - tried; i++)
            best = fs_dot(eyes[i], ideal) > fs_dot(eyes[best], ideal) ? i : best;
        fs_camera_look_from(&figure->camera, eyes[best]);
        if (fs_dot(eyes[best], near->normal) >= LEAST_FACING && shows_focus(figure))
            return true;
        eyes[best] = eyes[DIRECTIONS - tried - 1];
    }
    return false;
}

// Through the spot and across the notch, or else along the normal. The eye is on the side that is
// taken away, so nothing can be in front.
static void cut_open(fs_figure *figure, const surroundings *near, fs_vector3 position)
{
    double fitness[3];
    int axis = 0;
    for (int i = 0; i < 3; i++) {
        fitness[i] = fabs(fs_component(near->notch.axis, i)) - fabs(fs_component(near->normal, i));
        axis = fitness[i] > fitness[axis] ? i : axis;
    }
    const fs_vector3 centre = fs_mesh_centre(figure->scene->skin->mesh);
    const double side = fs_component(position, axis) < fs_component(centre, axis) ? -1 : 1;
    const fs_vector3 across = {side * (axis == 0), side * (axis == 1), side * (axis == 2)};
    figure->cut = (fs_cutting_plane){
        true, axis, fs_component(position, axis) + 1e-3 * side * near->element_size, side};
    fs_camera_look_from(&figure->camera, fs_add_scaled(fs_add_scaled(across, 0.5, near->normal),
                                                       0.2, fs_unit(FS_USUAL_EYE)));
}

fs_status fs_compose_close_up(const fs_scene *scene, fs_index node, double von_mises,
                              const char *name, fs_figure *figure, fs_error *error)
{
    const fs_mesh *mesh = scene->skin->mesh;
    const surroundings near = survey(mesh, node);
    fs_figure_show(figure, scene);
    figure->focus = (fs_focus){radius_of_view(mesh, &near), {von_mises, node, -1}, name};
    figure->magnification = 0;
    figure->shows_edges = figure->has_own_range = true;
    figure->range[0] = 0;
    figure->range[1] = von_mises;
    FS_TRY(fs_find_colouring(scene, "von_mises", &figure->colouring, error));
    FS_TRY(fs_figure_update(figure, error));
    if (find_open_view(figure, &near))
        return FS_OK;
    cut_open(figure, &near, mesh->positions[node]);
    return fs_figure_update(figure, error);
}
