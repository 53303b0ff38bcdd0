// A cylinder is fitted to a few facets, and grows over all that lie on it. A piece of any smooth
// surface nearly fits one; it is a true cylinder only if the surface leaves it abruptly.
#include "mesh/select/cylinder_faces.h"

enum { SEED_FACETS = 16, MOST_FITS = 30 };
// Three parallel lines always lie on a cylinder, and four do if they are symmetric.
enum { LEAST_LINES = 5 };
// Lines count if they are this far apart, since a shallow fold nearly fits a large cylinder.
static const double LINE_ANGLE = 3 * FS_DEGREE;
// How much farther from the cylinder its neighbours must be than its own facets.
static const double CONTRAST = 20;

typedef struct {
    const fs_patch *patch;
    const fs_index *labels;
    fs_index count, *members;
    fs_face *faces; // of the members
    bool *is_member;
    fs_round_surface cylinder;
} growing_cylinder;

static const fs_facet *member(const growing_cylinder *growing, fs_index k)
{
    return &growing->patch->facets[growing->members[k]];
}

// The distance of a facet's farthest corner from the cylinder, over the facet's size.
static double departure(const growing_cylinder *growing, fs_index index)
{
    const fs_facet *facet = &growing->patch->facets[index];
    double distance = 0;
    for (int a = 0; a < facet->corner_count; a++)
        distance =
            fmax(distance, fs_distance_from(&growing->cylinder,
                                            growing->patch->mesh->positions[facet->nodes[a]]));
    double longest = 0;
    for (int edge = 0; edge < facet->corner_count; edge++)
        longest = fmax(longest, fs_facet_edge_length(growing->patch, facet, edge));
    return distance * longest * (facet->corner_count - 2) / (2 * facet->area);
}

static void add_member(growing_cylinder *growing, fs_index facet)
{
    growing->is_member[facet] = true;
    growing->faces[growing->count] = growing->patch->facets[facet].face;
    growing->members[growing->count++] = facet;
}

// Up to so many members; with `on_cylinder`, only over facets that lie on it.
static void spread(growing_cylinder *growing, fs_index most, bool on_cylinder)
{
    for (fs_index k = 0; k < growing->count; k++)
        for (int edge = 0; edge < member(growing, k)->corner_count && growing->count < most;
             edge++) {
            const fs_index next = member(growing, k)->across[edge];
            if (next >= 0 && !growing->is_member[next] && growing->labels[next] == 0 &&
                (!on_cylinder || departure(growing, next) < FS_COPLANAR_ANGLE))
                add_member(growing, next);
        }
}

static bool fit(growing_cylinder *growing)
{
    growing->cylinder = fs_fit_cylinder(growing->patch->mesh, growing->faces, growing->count);
    return isfinite(growing->cylinder.misfit);
}

static bool has_enough_lines(const growing_cylinder *growing)
{
    const fs_round_surface *cylinder = &growing->cylinder;
    fs_vector3 lines[LEAST_LINES];
    int count = 0;
    for (fs_index k = 0; k < growing->count && count < LEAST_LINES; k++) {
        const fs_facet *facet = member(growing, k);
        const double slack = FS_COPLANAR_ANGLE * sqrt(facet->area),
                     spacing = fmax(10 * slack, LINE_ANGLE * cylinder->radius);
        for (int a = 0;
             a < (facet->bend > 0 ? facet->node_count : facet->corner_count) && count < LEAST_LINES;
             a++) {
            const fs_vector3 x = growing->patch->mesh->positions[facet->nodes[a]];
            bool is_new = fs_distance_from(cylinder, x) < slack;
            lines[count] = fs_radius_to(cylinder, x);
            for (int line = 0; line < count; line++)
                is_new &= fs_length(fs_subtract(lines[line], lines[count])) > spacing;
            count += is_new;
        }
    }
    return count == LEAST_LINES;
}

static bool ends_abruptly(const growing_cylinder *growing)
{
    double inside = 0, outside = 0;
    fs_index neighbour_count = 0;
    for (fs_index k = 0; k < growing->count; k++) {
        inside += departure(growing, growing->members[k]) / growing->count;
        for (int edge = 0; edge < member(growing, k)->corner_count; edge++) {
            const fs_index next = member(growing, k)->across[edge];
            if (next < 0 || growing->is_member[next] || growing->labels[next] != 0)
                continue;
            // The geometric mean, so that one abrupt side does not excuse a gradual one.
            outside += log(fmax(departure(growing, next), FS_COPLANAR_ANGLE));
            neighbour_count++;
        }
    }
    return neighbour_count == 0 ||
           exp(outside / neighbour_count) > fmax(CONTRAST * inside, 3 * FS_COPLANAR_ANGLE);
}

static bool fit_seed(growing_cylinder *growing, fs_index seed)
{
    add_member(growing, seed);
    spread(growing, SEED_FACETS, false);
    bool fits = growing->count > 3 && fit(growing);
    for (fs_index k = 0; fits && k < growing->count; k++)
        fits = departure(growing, growing->members[k]) < FS_COPLANAR_ANGLE;
    return fits;
}

static bool grow(growing_cylinder *growing)
{
    for (int round = 0; round < MOST_FITS; round++) {
        const fs_index before = growing->count;
        spread(growing, growing->patch->count, true);
        if (growing->count == before)
            return has_enough_lines(growing) && ends_abruptly(growing);
        if (!fit(growing))
            break;
    }
    return false;
}

fs_status fs_label_cylinders(const fs_patch *patch, fs_index first_label, fs_index labels[],
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    growing_cylinder growing = {patch, labels, .members = FS_NEW(&scratch, fs_index, patch->count),
                                .faces = FS_NEW(&scratch, fs_face, patch->count),
                                .is_member = FS_NEW(&scratch, bool, patch->count)};
    bool *is_tried = FS_NEW(&scratch, bool, patch->count);
    FS_CHECK_MEMORY(&scratch, error);
    // On a large patch, a seed that fits no cylinder speaks for the facets around it.
    const fs_index spoken_for = 1 + patch->count / 2000;
    for (fs_index seed = 0, label = first_label; seed < patch->count; seed++) {
        if (is_tried[seed] || labels[seed] != 0)
            continue;
        const bool fits = fit_seed(&growing, seed), is_cylinder = fits && grow(&growing);
        for (fs_index k = 0; k < growing.count; k++) {
            const fs_index facet = growing.members[k];
            growing.is_member[facet] = false;
            is_tried[facet] |= fits || k < spoken_for;
            labels[facet] = is_cylinder ? label : 0;
        }
        label += is_cylinder;
        growing.count = 0;
    }
    return FS_OK;
}
