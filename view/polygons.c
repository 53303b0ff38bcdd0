// The cut follows the heights of the corners, so it meets the skin of a curved element without a
// gap.
#include "view/polygons.h"

#include "view/surface.h"

// A cut often runs along a layer of nodes. What is this near, beside the part's size, lies in it.
static const double PLANE_TOLERANCE = 1e-7;

double fs_height_over_cut(const fs_cutting_plane *cut, fs_vector3 position)
{
    return cut->is_on ? cut->side * (fs_component(position, cut->axis) - cut->position) : 0;
}

// Returns how many corners are cut away.
static int find_heights(const fs_figure *figure, fs_index element, double heights[])
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const double tolerance =
        PLANE_TOLERANCE * fs_component(fs_subtract(mesh->upper, mesh->lower), figure->cut.axis);
    int above = 0;
    for (int a = 0; a < fs_element_type_of(mesh, element)->corner_count; a++) {
        const double height =
            fs_height_over_cut(&figure->cut, mesh->positions[fs_element_nodes(mesh, element)[a]]);
        heights[a] = fabs(height) <= tolerance ? 0 : height;
        above += heights[a] > 0;
    }
    return above;
}

static fs_vertex crossing(const double heights[], int a, int b, fs_line_kind line)
{
    fs_vertex crossed = {.line = line};
    crossed.point[b] = heights[a] / (heights[a] - heights[b]);
    crossed.point[a] = 1 - crossed.point[b];
    return crossed;
}

int fs_clip_skin_face(const fs_figure *figure, fs_index index, fs_polygon *polygon)
{
    const fs_skin *skin = figure->scene->skin;
    const fs_element_side *side = fs_side_of(skin->mesh, skin->faces[index]);
    double heights[FS_MAX_CORNERS];
    find_heights(figure, skin->faces[index].element, heights);
    polygon->face = skin->faces[index];
    polygon->count = 0;
    for (int k = 0; k < side->corner_count; k++) {
        const int a = side->nodes[k], b = side->nodes[(k + 1) % side->corner_count];
        const fs_line_kind line = skin->creases[index] >> k & 1 ? FS_SHARP_LINE : FS_MESH_LINE;
        if (heights[a] <= 0) {
            polygon->vertices[polygon->count] = (fs_vertex){.line = line};
            polygon->vertices[polygon->count++].point[a] = 1;
        }
        if ((heights[a] > 0) != (heights[b] > 0))
            polygon->vertices[polygon->count++] =
                crossing(heights, a, b, heights[a] > 0 ? line : FS_SHARP_LINE);
    }
    return polygon->count > 0;
}

// Where the cut leads from an edge that it crosses: over one side, to another edge.
typedef struct {
    bool is_open;
    int side, next_edge;
} passage;

// As in clipping, the cut leads from where a side's rim rises above the plane to where it next
// sinks.
static void find_passages(const fs_element_type *type, const double heights[], passage passages[])
{
    for (int s = 0; s < type->side_count; s++) {
        const int *corners = type->sides[s].nodes, count = type->sides[s].corner_count;
        for (int k = 0; k < count; k++) {
            const int a = corners[k], b = corners[(k + 1) % count];
            if (heights[a] > 0 || heights[b] <= 0)
                continue;
            int last = k + 1;
            while (heights[corners[(last + 1) % count]] > 0)
                last++;
            passages[fs_edge_between(type, a, b)] = (passage){
                true, s, fs_edge_between(type, corners[last % count], corners[(last + 1) % count])};
        }
    }
}

int fs_cut_through_element(const fs_figure *figure, fs_index element,
                           fs_polygon polygons[FS_MOST_POLYGONS])
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    double heights[FS_MAX_CORNERS];
    const int above = find_heights(figure, element, heights);
    if (above == 0 || above == type->corner_count)
        return 0;
    passage passages[FS_MAX_EDGES] = {{0}};
    find_passages(type, heights, passages);
    int count = 0;
    for (int first = 0; first < type->edge_count; first++) {
        if (!passages[first].is_open)
            continue;
        fs_polygon *cut = &polygons[count++];
        cut->face = (fs_face){element, -1};
        cut->count = 0;
        for (int edge = first; passages[edge].is_open; edge = passages[edge].next_edge) {
            const bool is_outer = mesh->neighbours[element][passages[edge].side] < 0;
            cut->vertices[cut->count++] =
                crossing(heights, type->edges[edge][0], type->edges[edge][1],
                         is_outer ? FS_SHARP_LINE : FS_MESH_LINE);
            passages[edge].is_open = false;
        }
    }
    return count;
}
