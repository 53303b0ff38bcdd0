// Facets that lie in one plane form a panel. That is a plane of the part, or only a strip of a
// faceted round surface, whose panels are alike in width. In doubt a panel stays with its
// neighbours, so that a round face is never taken in part.
#include "mesh/select/shape_faces.h"

#include "mesh/select/cylinder_faces.h"

// The last strip of half a bore has one smooth border, and so seems twice as wide as the others.
static const double WIDTH_RATIO = 2.5;
// How much more the surface turns beside a plane than within it.
static const double CONTRAST = 5;

enum { CONCAVE, CONVEX };

typedef struct {
    fs_index triangle_count; // a quadrilateral counts as two
    double width;            // the area over half the length of its smooth border
    double breadth; // the same, but for a triangle or a square, whose border is long for its size
    bool is_flat;   // a gentle curve can hide in many small steps
    bool has_inner_corner;
    bool borders_curved_facets; // most of the way round
    // By the sense in which the surface turns towards them: a neighbour or -1, and whether there
    // are more.
    fs_index neighbour[2];
    bool turns_twice[2];
} panel;

typedef struct {
    const fs_patch *patch;
    fs_patch_parts parts;
    panel *panels;
} panelling;

static bool are_coplanar(const fs_patch *patch, const void *context, fs_index facet, int edge)
{
    (void)context;
    const fs_facet *own = &patch->facets[facet], *next = &patch->facets[own->across[edge]];
    return fmax(own->bend, next->bend) < FS_COPLANAR_ANGLE &&
           fs_angle_between(own->normal, next->normal) < FS_COPLANAR_ANGLE;
}

// The facet of another panel beyond an edge, or -1.
static fs_index foreign_facet(const panelling *all, fs_index facet, int edge)
{
    const fs_index next = all->patch->facets[facet].across[edge];
    return next >= 0 && all->parts.part_of[next] != all->parts.part_of[facet] ? next : -1;
}

static panel describe_panel(const panelling *all, fs_index part)
{
    const fs_patch *patch = all->patch;
    const fs_lists *lists = &all->parts.facets;
    panel found = {.neighbour = {-1, -1}};
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++)
        found.triangle_count += patch->facets[lists->items[k]].corner_count - 2;
    double area = 0, border = 0, curved_border = 0, turn = 0;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++) {
        const fs_facet *own = &patch->facets[lists->items[k]];
        area += own->area;
        for (int edge = 0; edge < own->corner_count; edge++) {
            found.has_inner_corner =
                found.has_inner_corner ||
                (found.triangle_count > 2 &&
                 fs_stays_within(patch->mesh, own->nodes[edge], own->normal, FS_COPLANAR_ANGLE));
            const fs_index next = foreign_facet(all, lists->items[k], edge);
            if (next < 0)
                continue;
            const double length = fs_facet_edge_length(patch, own, edge);
            border += length;
            curved_border += patch->facets[next].bend >= FS_COPLANAR_ANGLE ? length : 0;
            turn += length * fs_angle_between(own->normal, patch->facets[next].normal);
        }
    }
    const double bend = fs_part_bend(patch, &all->parts, part);
    found.width = 2 * area / border;
    found.breadth =
        sqrt(2 * area) < 5 * found.width ? fmax(sqrt(2 * area), found.width) : found.width;
    found.is_flat =
        found.triangle_count > 1 && bend < 2 * FS_COPLANAR_ANGLE && CONTRAST * bend * border < turn;
    found.borders_curved_facets = curved_border > border / 2;
    return found;
}

static fs_edge_side side_beyond(const fs_patch *patch, fs_index facet, int edge)
{
    const fs_facet *own = &patch->facets[facet];
    return fs_edge_side_at(patch->mesh, patch->facets[own->across[edge]].face, own->nodes[edge],
                           fs_facet_corner(own, edge + 1));
}

static int sense_of_turn(const fs_patch *patch, fs_index facet, int edge)
{
    return fs_dot(side_beyond(patch, facet, edge).away, patch->facets[facet].normal) < 0 ? CONVEX
                                                                                         : CONCAVE;
}

static void note_neighbour(const panelling *all, fs_index facet, int edge)
{
    const fs_index next = foreign_facet(all, facet, edge);
    if (next < 0)
        return;
    const fs_index part = all->parts.part_of[next];
    panel *own = &all->panels[all->parts.part_of[facet]];
    const int sense = sense_of_turn(all->patch, facet, edge);
    own->turns_twice[sense] |= own->neighbour[sense] >= 0 && own->neighbour[sense] != part;
    own->neighbour[sense] = part;
}

// A mesh that was made from facets, as from an STL file, has corners inside them too. Such a facet
// has a neighbour that is not much narrower, and the surface turns the same way again beside one of
// the two.
static bool is_broad_plane(const panelling *all, fs_index part)
{
    const fs_lists *lists = &all->parts.facets;
    const panel *own = &all->panels[part];
    if (!own->is_flat || own->borders_curved_facets || !own->has_inner_corner)
        return own->is_flat && own->borders_curved_facets;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++)
        for (int edge = 0; edge < all->patch->facets[lists->items[k]].corner_count; edge++) {
            const fs_index next = foreign_facet(all, lists->items[k], edge);
            const panel *other = next < 0 ? NULL : &all->panels[all->parts.part_of[next]];
            if (!other || other->triangle_count == 1 || own->width >= WIDTH_RATIO * other->breadth)
                continue;
            const int sense = sense_of_turn(all->patch, lists->items[k], edge);
            if (own->turns_twice[sense] || other->turns_twice[sense])
                return false;
        }
    return true;
}

// Whether a panel is much wider than its neighbours that are still without a label.
static bool is_narrow_plane(const panelling *all, fs_index part, const fs_index labels[])
{
    const fs_lists *lists = &all->parts.facets;
    const panel *own = &all->panels[part];
    for (fs_index k = lists->start[part]; own->is_flat && k < lists->start[part + 1]; k++)
        for (int edge = 0; edge < all->patch->facets[lists->items[k]].corner_count; edge++) {
            const fs_index facet = lists->items[k], next = foreign_facet(all, facet, edge);
            if (labels[facet] != 0)
                return false;
            if (next >= 0 && labels[next] == 0 &&
                own->width < WIDTH_RATIO * fmax(all->panels[all->parts.part_of[next]].breadth,
                                                side_beyond(all->patch, facet, edge).width))
                return false;
        }
    return own->is_flat;
}

static void label_panel(const panelling *all, fs_index part, fs_index labels[])
{
    const fs_lists *lists = &all->parts.facets;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++)
        labels[lists->items[k]] = 1 + part;
}

fs_status fs_label_shape_faces(const fs_patch *patch, fs_index labels[], fs_error *error)
{
    FS_SCRATCH(scratch);
    panelling all = {patch};
    FS_TRY(fs_patch_divide(&scratch, patch, are_coplanar, NULL, &all.parts, error));
    const fs_index count = all.parts.facets.count;
    if (count == 1)
        return FS_OK;
    all.panels = FS_NEW(&scratch, panel, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index part = 0; part < count; part++)
        all.panels[part] = describe_panel(&all, part);
    for (fs_index facet = 0; facet < patch->count; facet++)
        for (int edge = 0; edge < patch->facets[facet].corner_count; edge++)
            note_neighbour(&all, facet, edge);

    for (fs_index part = 0; part < count; part++)
        if (is_broad_plane(&all, part))
            label_panel(&all, part, labels);
    FS_TRY(fs_label_cylinders(patch, 1 + count, labels, error));
    for (fs_index part = 0; part < count; part++)
        if (is_narrow_plane(&all, part, labels))
            label_panel(&all, part, labels);
    return FS_OK;
}
