#include "view/figure.h"

#include "view/round_numbers.h"
#include "view/surface.h"

static const double VISIBLE_DISPLACEMENT = 0.12; // of the part's radius

// A safety factor grows without bound where the stress vanishes. So far above the least it is cut.
static const double SAFETY_SPAN = 10;

// An envelope's displacements come from different load cases, and make no shape.
static void find_displacement(fs_figure *figure)
{
    const fs_scene *scene = figure->scene;
    const fs_field *field = fs_find_field(scene->grid, "displacement");
    figure->displacement = NULL;
    figure->largest_displacement = 0;
    if (!field || field->component_count != 3 || field->location == FS_ON_CELLS ||
        fs_find_field(scene->grid, "displacement_case"))
        return;
    fs_field_extreme extremes[2];
    fs_find_extremes(scene, (fs_colouring){field, FS_MAGNITUDE}, extremes);
    if (extremes[1].value > 0) {
        figure->displacement = field;
        figure->largest_displacement = extremes[1].value;
    }
}

double fs_usual_magnification(const fs_figure *figure)
{
    if (!figure->displacement)
        return 0;
    if (figure->scene->has_large_displacement)
        return 1;
    const double visible = VISIBLE_DISPLACEMENT * fs_mesh_radius(figure->scene->skin->mesh) /
                           figure->largest_displacement;
    return figure->scene->is_mode ? visible : fmax(fs_round_down(visible), 1);
}

void fs_figure_show(fs_figure *figure, const fs_scene *scene)
{
    figure->scene = scene;
    figure->colouring = fs_default_colouring(scene);
    figure->has_own_range = false;
    figure->swing = 1;
    find_displacement(figure);
    figure->magnification = fs_usual_magnification(figure);
}

fs_cutting_plane fs_middle_cut(const fs_figure *figure, int axis)
{
    mat4 rotation;
    fs_camera_rotation(&figure->camera, rotation);
    return (fs_cutting_plane){true, axis,
                              fs_component(fs_mesh_centre(figure->scene->skin->mesh), axis),
                              rotation[axis][2] < 0 ? -1 : 1};
}

// A field that is even but for rounding gets one colour, not its noise spread over the map.
static void choose_range(fs_figure *figure)
{
    const double least = figure->extremes[0].value, greatest = figure->extremes[1].value;
    const double size = fmax(fabs(least), fabs(greatest));
    const double noise = figure->colouring.field->has_offset ? 1e-9 : 1e-4;
    const double margin = greatest - least > noise * size ? 0 : 0.01 * size;
    figure->range[0] = least - margin;
    figure->range[1] = size == 0 ? 1 : greatest + margin;
    if (fs_is_safety_factor(figure->colouring) && least > 0)
        figure->range[1] = fmin(figure->range[1], fs_round_down(SAFETY_SPAN * least));
}

fs_status fs_figure_update(fs_figure *figure, fs_error *error)
{
    if (figure->colouring.field) {
        fs_find_extremes(figure->scene, figure->colouring, figure->extremes);
        if (!figure->has_own_range)
            choose_range(figure);
    }
    figure->has_reciprocals = fs_is_safety_factor(figure->colouring);
    figure->is_uploaded = false;
    return fs_build_surface(figure, error);
}

double fs_figure_shade(const fs_figure *figure, double value)
{
    return figure->has_reciprocals
               ? 1 / value
               : (value - figure->range[0]) / (figure->range[1] - figure->range[0]);
}

static double value_of_shade(const fs_figure *figure, double shade)
{
    if (!figure->has_reciprocals)
        return figure->range[0] + shade * (figure->range[1] - figure->range[0]);
    return shade * figure->extremes[1].value < 1 ? figure->extremes[1].value : 1 / shade;
}

fs_vector3 fs_figure_coordinates(const fs_figure *figure, fs_vector3 position)
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    return fs_scale(1 / fs_mesh_radius(mesh), fs_subtract(position, fs_mesh_centre(mesh)));
}

float fs_figure_amplitude(const fs_figure *figure)
{
    return (float)(figure->swing * figure->magnification * figure->largest_displacement /
                   fs_mesh_radius(figure->scene->skin->mesh));
}

bool fs_figure_place(const fs_figure *figure, fs_field_extreme extreme, vec3 place)
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const int count =
        extreme.element < 0 ? 1 : fs_element_type_of(mesh, extreme.element)->corner_count;
    const fs_index *nodes = count == 1 ? &extreme.node : fs_element_nodes(mesh, extreme.element);
    fs_vector3 position = {0}, motion = {0};
    for (int i = 0; i < count; i++) {
        position = fs_add_scaled(position, 1.0 / count, mesh->positions[nodes[i]]);
        if (figure->displacement)
            motion = fs_add_scaled(motion, figure->swing * figure->magnification / count,
                                   ((const fs_vector3 *)figure->displacement->values)[nodes[i]]);
    }
    fs_store_vector(fs_figure_coordinates(figure, fs_add(position, motion)), place);
    return fs_height_over_cut(&figure->cut, position) <= 0;
}

void fs_transform_patch(const fs_patch *patch, float amplitude, mat4 transform, vec3 nodes[6])
{
    for (int node = 0; node < 6; node++) {
        for (int axis = 0; axis < 3; axis++)
            nodes[node][axis] =
                patch->nodes[node].place[axis] + amplitude * patch->nodes[node].motion[axis];
        glm_mat4_mulv3(transform, nodes[node], 1, nodes[node]);
    }
}

void fs_figure_fit(fs_figure *figure, fs_box stage)
{
    fs_camera *camera = &figure->camera;
    camera->centre = (fs_spot){(stage.left + stage.right) / 2, (stage.top + stage.bottom) / 2};
    if (figure->focus.radius > 0) {
        fs_figure_place(figure, figure->focus.at, camera->target);
        camera->zoom = (float)((stage.bottom - stage.top) / 2 *
                               fs_mesh_radius(figure->scene->skin->mesh) / figure->focus.radius);
        return;
    }
    mat4 rotation;
    fs_camera_rotation(camera, rotation);
    vec3 bounds[2], nodes[6];
    glm_aabb_invalidate(bounds);
    const float amplitude = fs_figure_amplitude(figure);
    for (int outline = 0; outline <= figure->shows_outline; outline++)
        for (fs_index patch = 0; patch < figure->patch_count; patch++) {
            fs_transform_patch(&figure->patches[patch], outline ? 0 : amplitude, rotation, nodes);
            for (int node = 0; node < 6; node++) {
                glm_vec3_minv(bounds[0], nodes[node], bounds[0]);
                glm_vec3_maxv(bounds[1], nodes[node], bounds[1]);
            }
        }
    if (figure->patch_count == 0) {
        glm_vec3_broadcast(-1, bounds[0]);
        glm_vec3_broadcast(1, bounds[1]);
    }
    glm_aabb_center(bounds, camera->target);
    glm_mat4_transpose(rotation);
    glm_mat4_mulv3(rotation, camera->target, 1, camera->target);
    camera->zoom = (float)fmin((stage.right - stage.left) / (bounds[1][0] - bounds[0][0]),
                               (stage.bottom - stage.top) / (bounds[1][1] - bounds[0][1]));
}

// Where the spot lies in the flat triangle between three of a patch's nodes: the depth there, and
// the point in the patch's barycentric coordinates.
static bool find_in_triangle(vec3 pixels[6], const int nodes[3], fs_spot spot, float *depth,
                             double point[3])
{
    double areas[3], total = 0;
    for (int k = 0; k < 3; k++) {
        const float *a = pixels[nodes[(k + 1) % 3]], *b = pixels[nodes[(k + 2) % 3]];
        total += areas[k] = (a[0] - spot.x) * (b[1] - spot.y) - (a[1] - spot.y) * (b[0] - spot.x);
    }
    *depth = 0;
    point[0] = point[1] = point[2] = 0;
    for (int k = 0; k < 3; k++) {
        const double weight = areas[k] / total;
        if (!(weight >= 0 && weight <= 1))
            return false;
        *depth += (float)weight * pixels[nodes[k]][2];
        point[nodes[k] % 3] += weight / 2;
        point[nodes[k] < 3 ? nodes[k] : (nodes[k] + 1) % 3] += weight / 2;
    }
    return true;
}

static fs_reading reading_at(const fs_figure *figure, fs_index index, const double point[3])
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const fs_patch *patch = &figure->patches[index];
    fs_reading reading = {figure->patch_faces[index]};
    double shapes[6], shares[6], shade = 0;
    for (int node = 0; node < 6; node++) {
        const double own = point[node % 3];
        shapes[node] = node < 3 ? own * (2 * own - 1) : 4 * own * point[(node + 1) % 3];
    }
    fs_value_shares(figure->colouring, 6, shapes, shares);
    for (int node = 0; node < 6; node++) {
        shade += shares[node] * patch->nodes[node].shade;
        for (int axis = 0; axis < 3; axis++) {
            reading.place[axis] += (float)shapes[node] * patch->nodes[node].place[axis];
            reading.motion[axis] += (float)shapes[node] * patch->nodes[node].motion[axis];
        }
    }
    reading.value = value_of_shade(figure, shade);
    reading.position =
        fs_add_scaled(fs_mesh_centre(mesh), fs_mesh_radius(mesh),
                      (fs_vector3){reading.place[0], reading.place[1], reading.place[2]});
    return reading;
}

// Most patches lie wholly to the left or right of a spot, which takes a third of the work to see.
static bool spans_column(const fs_patch *patch, float amplitude, mat4 projection, double x)
{
    int beyond = 0;
    for (int node = 0; node < 6; node++) {
        float column = projection[3][0];
        for (int axis = 0; axis < 3; axis++)
            column += projection[axis][0] * (patch->nodes[node].place[axis] +
                                             amplitude * patch->nodes[node].motion[axis]);
        beyond += column > x;
    }
    return beyond % 6 != 0;
}

bool fs_figure_read(const fs_figure *figure, fs_spot spot, fs_reading *reading)
{
    static const int QUARTERS[4][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {3, 4, 5}};
    mat4 projection;
    fs_camera_projection(&figure->camera, projection);
    const float amplitude = fs_figure_amplitude(figure);
    bool found = false;
    for (fs_index patch = 0; patch < figure->patch_count; patch++) {
        if (!spans_column(&figure->patches[patch], amplitude, projection, spot.x))
            continue;
        vec3 pixels[6];
        fs_transform_patch(&figure->patches[patch], amplitude, projection, pixels);
        for (int q = 0; q < 4 && figure->patch_faces[patch].element >= 0; q++) {
            float depth;
            double point[3];
            if (!find_in_triangle(pixels, QUARTERS[q], spot, &depth, point) ||
                (found && depth <= reading->depth))
                continue;
            *reading = reading_at(figure, patch, point);
            reading->depth = depth;
            found = true;
        }
    }
    return found;
}
