#include "solver/results/contact/judged_pressure.h"

#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"
#include "mesh/walk.h"
#include "solver/results/contact/rims.h"

// The mean reaches this share of the wall's thickness from a rim.
static const double REACH = 0.4;

// A mean under a hat misses a smooth peak by a third of the fall to the next corners.
static const double SHARE_OF_FALL = 1.0 / 3;

// Between a peak and the edge of its contact.
enum { RESOLVING_ELEMENTS = 5 };

// The corners of the faces in contact.
typedef struct {
    const fs_mesh *mesh;
    const double *pressures;
    fs_lists neighbours;
    double *areas;
    fs_index *stamps, *queue; // work space
} surface;

static bool is_in_contact(const fs_contact_results *contact, const fs_index corners[], int count)
{
    while (count > 0 && contact->statuses[corners[count - 1]] != FS_NODE_NOT_IN_CONTACT)
        count--;
    return count == 0;
}

// Lists the other corners of each face. Without `items`, it only counts them.
static fs_index list_neighbours(const fs_contact_results *contact, const surface *s,
                                fs_index corner, fs_index items[])
{
    fs_index count = 0;
    fs_face face;
    for (fs_index cursor = 0, corners[FS_MAX_FACE_CORNERS];
         contact->statuses[corner] != FS_NODE_NOT_IN_CONTACT &&
         fs_next_outer_face_at(s->mesh, corner, &cursor, &face);) {
        const int corner_count = fs_face_corners(s->mesh, face, corners);
        if (!is_in_contact(contact, corners, corner_count))
            continue;
        for (int a = 0; a < corner_count; a++)
            if (corners[a] != corner && items)
                items[count++] = corners[a];
            else if (corners[a] != corner)
                count++;
        if (items)
            s->areas[corner] += fs_face_area(s->mesh, face) / corner_count;
    }
    return count;
}

static fs_status make_surface(fs_pool *pool, const fs_mesh *mesh, const fs_contact_results *contact,
                              surface *s, fs_error *error)
{
    const fs_index count = mesh->corner_count;
    *s = (surface){mesh,
                   contact->pressures,
                   {count, .start = FS_NEW(pool, fs_index, count + 1)},
                   .areas = FS_NEW(pool, double, count),
                   .stamps = FS_NEW(pool, fs_index, count),
                   .queue = FS_NEW(pool, fs_index, count)};
    FS_CHECK_MEMORY(pool, error);
    fs_index *start = s->neighbours.start;
    for (fs_index corner = 0; corner < count; corner++)
        start[corner + 1] = start[corner] + list_neighbours(contact, s, corner, NULL);
    s->neighbours.items = FS_NEW(pool, fs_index, start[count] + 1);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index corner = 0; corner < count; corner++)
        list_neighbours(contact, s, corner, s->neighbours.items + start[corner]);
    return FS_OK;
}

static double fall_around(const surface *s, fs_index corner)
{
    const fs_index first = s->neighbours.start[corner], end = s->neighbours.start[corner + 1];
    double sum = 0;
    for (fs_index k = first; k < end; k++)
        sum += s->pressures[s->neighbours.items[k]];
    return fabs(s->pressures[corner] - sum / FS_MAX(end - first, 1));
}

static fs_index summit_above(const surface *s, fs_index corner)
{
    for (fs_index from = -1; from != corner;) {
        from = corner;
        for (fs_index k = s->neighbours.start[from]; k < s->neighbours.start[from + 1]; k++)
            if (s->pressures[s->neighbours.items[k]] > s->pressures[corner])
                corner = s->neighbours.items[k];
    }
    return corner;
}

// Breadth first, from a summit.
static bool opens_nearby(const surface *s, fs_index summit)
{
    s->queue[0] = summit;
    s->stamps[summit] = summit + 1;
    for (fs_index done = 0, count = 1, steps = 0; steps < RESOLVING_ELEMENTS; steps++)
        for (const fs_index end = count; done < end; done++)
            for (fs_index k = s->neighbours.start[s->queue[done]];
                 k < s->neighbours.start[s->queue[done] + 1]; k++) {
                const fs_index next = s->neighbours.items[k];
                if (s->pressures[next] == 0)
                    return true;
                if (s->stamps[next] != summit + 1)
                    s->queue[count++] = next;
                s->stamps[next] = summit + 1;
            }
    return false;
}

static double thickness_at(const fs_mesh *mesh, fs_index corner)
{
    double least = INFINITY;
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, corner, &cursor, &face);)
        least = fmin(least, fs_thickness_under(mesh, face));
    return least;
}

// Over the closed corners near a summit. The fewer they are, the more of the peak it may miss.
static void take_mean_around(const surface *s, fs_index summit, const fs_judged_pressure *judged)
{
    const double reach = REACH * thickness_at(s->mesh, summit);
    double force = 0, area = 0;
    fs_index count = 1;
    s->queue[0] = summit;
    s->stamps[summit] = summit + 1;
    for (fs_index done = 0; done < count; done++) {
        const fs_index from = s->queue[done];
        force += s->areas[from] * s->pressures[from];
        area += s->areas[from];
        for (fs_index k = s->neighbours.start[from]; k < s->neighbours.start[from + 1]; k++) {
            const fs_index next = s->neighbours.items[k];
            if (s->stamps[next] == summit + 1 || s->pressures[next] == 0 ||
                fs_length(fs_subtract(s->mesh->positions[next], s->mesh->positions[summit])) >
                    reach)
                continue;
            s->stamps[next] = summit + 1;
            s->queue[count++] = next;
        }
    }
    if (area == 0)
        return;
    judged->values[summit] = force / area;
    judged->errors[summit] *= sqrt(s->areas[summit] / area);
}

fs_status fs_find_judged_pressure(fs_pool *pool, const fs_step *step,
                                  const fs_contact_results *contact, fs_judged_pressure *judged,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = step->model->mesh->corner_count;
    *judged = (fs_judged_pressure){FS_NEW(pool, double, count), FS_NEW(pool, double, count),
                                   FS_NEW(pool, bool, count), FS_NEW(pool, bool, count)};
    FS_CHECK_MEMORY(pool, error);
    surface s;
    FS_TRY(make_surface(&scratch, step->model->mesh, contact, &s, error));
    for (fs_index corner = 0; corner < count; corner++) {
        judged->values[corner] = s.pressures[corner];
        judged->errors[corner] =
            contact->pressure_scatter[corner] + SHARE_OF_FALL * fall_around(&s, corner);
        if (s.pressures[corner] == 0 || summit_above(&s, corner) != corner)
            continue;
        judged->is_at_rim[corner] = fs_is_beside_contact_rim(step, corner);
        if (judged->is_at_rim[corner])
            take_mean_around(&s, corner, judged);
        else
            judged->is_unresolved[corner] = opens_nearby(&s, corner);
    }
    for (fs_index corner = 0; corner < count; corner++) {
        const fs_index summit = summit_above(&s, corner);
        judged->is_unresolved[corner] = judged->is_unresolved[summit];
        if (summit == corner || !judged->is_at_rim[summit])
            continue;
        judged->is_at_rim[corner] = true;
        judged->values[corner] = fmin(judged->values[corner], judged->values[summit]);
        judged->errors[corner] = fmin(judged->errors[corner], judged->errors[summit]);
    }
    return FS_OK;
}
