// A flat triangle in an element's barycentric coordinates carries the element's quadratic shape and
// fields exactly on six nodes. Faces, clipped faces and cuts are all made of such triangles. The
// cut follows the heights of the corners, so it meets the skin of a curved element without a gap.
#include "view/surface.h"

#include "mesh/element/tetrahedron.h"
#include "view/keys.h"

typedef struct {
    double point[4];
    fs_line_kind line; // to the next vertex
} vertex;

typedef struct {
    fs_index element;
    int side; // -1 inside the element
    int count;
    vertex vertices[4];
} polygon;

double fs_height_over_cut(const fs_cutting_plane *cut, fs_vector3 position)
{
    return cut->is_on ? cut->side * (fs_component(position, cut->axis) - cut->position) : 0;
}

// Returns how many corners are cut away.
static int find_heights(const fs_figure *figure, fs_index element, double heights[4])
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    int above = 0;
    for (int corner = 0; corner < 4; corner++) {
        heights[corner] = fs_height_over_cut(
            &figure->cut, mesh->positions[fs_element_nodes(mesh, element)[corner]]);
        above += heights[corner] > 0;
    }
    return above;
}

static vertex crossing(const double heights[4], int a, int b, fs_line_kind line)
{
    vertex crossed = {.line = line};
    crossed.point[b] = heights[a] / (heights[a] - heights[b]);
    crossed.point[a] = 1 - crossed.point[b];
    return crossed;
}

static polygon clipped_face(const fs_figure *figure, fs_index index)
{
    const fs_skin *skin = figure->scene->skin;
    polygon face = {skin->faces[index].element, skin->faces[index].side};
    double heights[4];
    find_heights(figure, face.element, heights);
    for (int k = 0; k < 3; k++) {
        const int a = FS_FACE_NODES[face.side][k], b = FS_FACE_NODES[face.side][(k + 1) % 3];
        const fs_line_kind line = skin->creases[index] >> k & 1 ? FS_SHARP_LINE : FS_MESH_LINE;
        if (heights[a] <= 0)
            face.vertices[face.count++] = (vertex){{a == 0, a == 1, a == 2, a == 3}, line};
        if ((heights[a] > 0) != (heights[b] > 0))
            face.vertices[face.count++] =
                crossing(heights, a, b, heights[a] > 0 ? line : FS_SHARP_LINE);
    }
    return face;
}

static polygon cut_through(const fs_figure *figure, fs_index element)
{
    polygon cut = {element, -1};
    double heights[4];
    if (find_heights(figure, element, heights) % 4 == 0)
        return cut;
    int edges[4][2];
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++)
            if (heights[a] <= 0 && heights[b] > 0)
                edges[cut.count][0] = a, edges[cut.count++][1] = b;
    // Round a quadrilateral, each edge shares a corner with the next.
    const int order[4] = {0, 1, cut.count - 1, 2};
    const fs_index *neighbours = figure->scene->skin->mesh->neighbours[element];
    for (int k = 0; k < cut.count; k++) {
        const int *edge = edges[order[k]], *next = edges[order[(k + 1) % cut.count]];
        const int side = 6 - edge[0] - edge[1] - (next[0] == edge[0] ? next[1] : next[0]);
        cut.vertices[k] = crossing(heights, edge[0], edge[1],
                                   neighbours[side] < 0 ? FS_SHARP_LINE : FS_MESH_LINE);
    }
    return cut;
}

static void sample(const fs_figure *figure, fs_index element, const double point[4],
                   fs_patch *patch, int node)
{
    const fs_scene *scene = figure->scene;
    const fs_mesh *mesh = scene->skin->mesh;
    const fs_field *field = figure->colouring.field, *moves = figure->displacement;
    double shapes[FS_MAX_ELEMENT_NODES], shares[FS_MAX_ELEMENT_NODES], shade = 0;
    fs_shape_values(mesh->nodes_per_element, point, shapes);
    fs_vector3 position = {0}, motion = {0};
    fs_value_shares(figure->colouring, mesh->nodes_per_element, shapes, shares);
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        if (shapes[a] == 0)
            continue;
        position =
            fs_add_scaled(position, shapes[a], mesh->positions[fs_element_nodes(mesh, element)[a]]);
        if (field)
            shade +=
                shares[a] *
                fs_figure_shade(figure, fs_colouring_value(figure->colouring,
                                                           fs_field_row(scene, field, element, a)));
        if (moves)
            motion = fs_add_scaled(
                motion, shapes[a] / figure->largest_displacement,
                ((const fs_vector3 *)moves->values)[fs_field_row(scene, moves, element, a)]);
    }
    fs_store_vector(fs_figure_coordinates(figure, position), patch->nodes[node].place);
    fs_store_vector(motion, patch->nodes[node].motion);
    patch->nodes[node].shade = field ? (float)shade : NAN;
}

// The triangle of the vertices 0, `second` and the next.
static void make_patch(const fs_figure *figure, const polygon *shape, int second, fs_patch *patch)
{
    const vertex *corners[3] = {shape->vertices, &shape->vertices[second],
                                &shape->vertices[second + 1]};
    bool has_values = true;
    for (int node = 0; node < 6; node++) {
        const vertex *a = corners[node % 3], *b = node < 3 ? a : corners[(node + 1) % 3];
        double point[4];
        for (int i = 0; i < 4; i++)
            point[i] = (a->point[i] + b->point[i]) / 2;
        sample(figure, shape->element, point, patch, node);
        has_values &= isfinite(patch->nodes[node].shade) != 0;
        const bool is_diagonal =
            (node == 3 && second > 1) || (node == 5 && second + 2 < shape->count);
        patch->nodes[node].look = node < 3 ? -1 : (float)(is_diagonal ? FS_NO_LINE : a->line);
    }
    if (!has_values)
        fs_tint_patch(patch, fs_face_colour(figure->scene, (fs_face){shape->element, shape->side}));
}

// The skin's faces, then a cut through each element.
static polygon polygon_number(const fs_figure *figure, fs_index index)
{
    const fs_index faces = figure->scene->skin->count;
    return index < faces ? clipped_face(figure, index) : cut_through(figure, index - faces);
}

static void add_glyphs(fs_figure *figure)
{
    const fs_scene *scene = figure->scene;
    for (const fs_glyph *glyph = scene->glyphs; glyph < scene->glyphs + scene->glyph_count; glyph++)
        if (fs_height_over_cut(&figure->cut, glyph->at) <= 0)
            for (int n = fs_glyph_patches(glyph, fs_figure_coordinates(figure, glyph->at),
                                          figure->patches + figure->patch_count);
                 n > 0; n--)
                figure->patch_faces[figure->patch_count++] = (fs_face){-1, -1};
}

fs_status fs_build_surface(fs_figure *figure, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_skin *skin = figure->scene->skin;
    const fs_index count = skin->count + (figure->cut.is_on ? skin->mesh->element_count : 0);
    fs_index *first = FS_NEW(&scratch, fs_index, count + 1);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++) {
        const int corners = polygon_number(figure, i).count;
        first[i + 1] = FS_MAX(corners - 2, 0);
    }
    for (fs_index i = 0; i < count; i++)
        first[i + 1] += first[i];

    fs_pool_release(&figure->pool);
    figure->patch_count = 0;
    const fs_index room = first[count] + FS_MOST_GLYPH_PATCHES * figure->scene->glyph_count;
    figure->patches = FS_NEW(&figure->pool, fs_patch, room);
    figure->patch_faces = FS_NEW(&figure->pool, fs_face, room);
    FS_CHECK_MEMORY(&figure->pool, error);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index i = 0; i < count; i++)
        for (fs_index patch = first[i]; patch < first[i + 1]; patch++) {
            const polygon shape = polygon_number(figure, i);
            make_patch(figure, &shape, patch - first[i] + 1, &figure->patches[patch]);
            figure->patch_faces[patch] = (fs_face){shape.element, shape.side};
        }
    figure->patch_count = first[count];
    if (figure->scene->glyph_count > 0)
        add_glyphs(figure);
    return FS_OK;
}
