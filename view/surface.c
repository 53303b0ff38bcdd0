// Divides polygons into patches, whose six nodes take the element's shape and fields. That is exact
// on tetrahedra, and on the faces of linear elements.
#include "view/surface.h"

#include "view/keys.h"
#include "view/polygons.h"

static void sample(const fs_figure *figure, fs_index element, const double point[], fs_patch *patch,
                   int node)
{
    const fs_scene *scene = figure->scene;
    const fs_mesh *mesh = scene->skin->mesh;
    const fs_field *field = figure->colouring.field, *moves = figure->displacement;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_basis basis;
    fs_basis_at(type, point, &basis);
    const double *shapes = basis.values;
    double shares[FS_MAX_NODES_PER_ELEMENT], shade = 0;
    fs_vector3 position = {0}, motion = {0};
    fs_value_shares(figure->colouring, type->node_count, shapes, shares);
    for (int a = 0; a < type->node_count; a++) {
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

// Each corner's line leads to the next.
static void make_patch(const fs_figure *figure, fs_face face, const fs_vertex corners[3],
                       fs_patch *patch)
{
    bool has_values = true;
    for (int node = 0; node < 6; node++) {
        const fs_vertex *a = &corners[node % 3], *b = node < 3 ? a : &corners[(node + 1) % 3];
        double point[FS_MAX_CORNERS];
        for (int i = 0; i < FS_MAX_CORNERS; i++)
            point[i] = (a->point[i] + b->point[i]) / 2;
        sample(figure, face.element, point, patch, node);
        has_values &= isfinite(patch->nodes[node].shade) != 0;
        patch->nodes[node].look = node < 3 ? -1 : (float)a->line;
    }
    if (!has_values)
        fs_tint_patch(patch, fs_face_colour(figure->scene, face));
}

// Cubic terms are followed more closely by patches around the centre than by a fan from a
// corner.
static bool is_divided_at_centre(const fs_figure *figure, const fs_polygon *polygon)
{
    const fs_element_type *type =
        fs_element_type_of(figure->scene->skin->mesh, polygon->face.element);
    return polygon->count > 3 && fs_is_quadratic(type) && !fs_is_tetrahedron(type);
}

static int count_patches(const fs_figure *figure, const fs_polygon *polygon)
{
    return is_divided_at_centre(figure, polygon) ? polygon->count : polygon->count - 2;
}

// Returns the place behind its patches. Lines inside the polygon are not drawn.
static fs_index divide(const fs_figure *figure, const fs_polygon *polygon, fs_index patch)
{
    const fs_vertex *vertices = polygon->vertices;
    const int count = polygon->count, skipped = is_divided_at_centre(figure, polygon) ? 0 : 1;
    fs_vertex hub = skipped ? vertices[0] : (fs_vertex){.line = FS_NO_LINE};
    for (int k = 0; k < count && !skipped; k++)
        for (int i = 0; i < FS_MAX_CORNERS; i++)
            hub.point[i] += vertices[k].point[i] / count;
    for (int k = skipped; k < count - skipped; k++) {
        fs_vertex corners[3] = {hub, vertices[k], vertices[(k + 1) % count]};
        if (!skipped || k + 2 < count)
            corners[2].line = FS_NO_LINE;
        make_patch(figure, polygon->face, corners, &figure->patches[patch]);
        figure->patch_faces[patch++] = polygon->face;
        hub.line = FS_NO_LINE;
    }
    return patch;
}

// A contact's faces lie hidden between the bodies, so its fields show them alone.
static bool is_in_contact(const fs_scene *scene, const fs_field *status, fs_face face)
{
    const fs_element_side *side = fs_side_of(scene->skin->mesh, face);
    for (int a = 0; a < side->node_count; a++)
        if (status->values[fs_field_row(scene, status, face.element, side->nodes[a])] == 0)
            return false;
    return true;
}

// The skin's faces, then a cut through each element.
static int find_polygons(const fs_figure *figure, fs_index index, fs_polygon polygons[])
{
    const fs_index faces = figure->scene->skin->count;
    const fs_field *status = fs_contact_status_for(figure->scene, figure->colouring);
    if (status && (index >= faces ||
                   !is_in_contact(figure->scene, status, figure->scene->skin->faces[index])))
        return 0;
    return index < faces ? fs_clip_skin_face(figure, index, polygons)
                         : fs_cut_through_element(figure, index - faces, polygons);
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
        fs_polygon polygons[FS_MOST_POLYGONS];
        for (int k = find_polygons(figure, i, polygons) - 1; k >= 0; k--)
            first[i + 1] += count_patches(figure, &polygons[k]);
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
    for (fs_index i = 0; i < count; i++) {
        fs_polygon polygons[FS_MOST_POLYGONS];
        const int found = first[i] < first[i + 1] ? find_polygons(figure, i, polygons) : 0;
        for (fs_index k = 0, patch = first[i]; k < found; k++)
            patch = divide(figure, &polygons[k], patch);
    }
    figure->patch_count = first[count];
    if (figure->scene->glyph_count > 0)
        add_glyphs(figure);
    return FS_OK;
}
