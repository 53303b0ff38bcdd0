#include "solver/model/material_motion.h"

#include "base/numeric/symmetric.h"
#include "mesh/locate.h"

// Near a point, x = position + gradient (X - origin).
typedef struct {
    fs_vector3 origin, position;
    fs_vector3 gradient[3]; // its rows
} motion;

// With the tangents G and g of the element's coordinates before and after, the gradient is the sum
// of each g times the dual of its G.
static motion motion_at(const fs_mesh *mesh, const fs_vector3 moved[], const fs_mesh_point *at)
{
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    const fs_index *nodes = fs_element_nodes(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    motion found = {0};
    fs_vector3 before[3] = {{0}}, after[3] = {{0}};
    for (int a = 0; a < type->node_count; a++) {
        found.origin = fs_add_scaled(found.origin, basis.values[a], mesh->positions[nodes[a]]);
        found.position = fs_add_scaled(found.position, basis.values[a], moved[nodes[a]]);
        for (int k = 0; k < 3; k++) {
            const double slope = fs_component(basis.slopes[a], k);
            before[k] = fs_add_scaled(before[k], slope, mesh->positions[nodes[a]]);
            after[k] = fs_add_scaled(after[k], slope, moved[nodes[a]]);
        }
    }
    const double volume = fs_dot(before[0], fs_cross(before[1], before[2]));
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 3; i++)
            found.gradient[i] = fs_add_scaled(found.gradient[i], fs_component(after[k], i) / volume,
                                              fs_cross(before[(k + 1) % 3], before[(k + 2) % 3]));
    return found;
}

static fs_vector3 moved_by(const motion *near, fs_vector3 position)
{
    return fs_add(near->position,
                  fs_rows_times(near->gradient, fs_subtract(position, near->origin)));
}

// Nanson's formula, with the cofactors of the gradient.
static fs_vector3 moved_area(const motion *near, fs_vector3 area)
{
    const fs_vector3 *rows = near->gradient;
    return (fs_vector3){fs_dot(fs_cross(rows[1], rows[2]), area),
                        fs_dot(fs_cross(rows[2], rows[0]), area),
                        fs_dot(fs_cross(rows[0], rows[1]), area)};
}

static void add_gradient(fs_vector3 sum[3], double weight, const motion *term)
{
    for (int i = 0; i < 3; i++)
        sum[i] = fs_add_scaled(sum[i], weight, term->gradient[i]);
}

fs_section fs_loaded_section(const fs_step *step, int index)
{
    const fs_section *section = &step->model->requests.sections[index];
    const fs_mesh *mesh = section->mesh;
    const fs_vector3 *positions = fs_loaded_shape(step)->mesh->positions;
    if (positions == mesh->positions)
        return *section;
    fs_section moved = *section;
    moved.centroid = moved.normal = (fs_vector3){0};
    moved.motion = (fs_section_motion){positions, section->centroid};
    for (fs_index i = 0; i < section->element_count; i++) {
        fs_index element = section->elements[i];
        const fs_region_measure cut = fs_cut_area(mesh, &section->plane, element);
        if (!(cut.size > 0))
            continue;
        const fs_vector3 centre = fs_add_scaled(section->plane.point, 1 / cut.size, cut.moment);
        fs_mesh_point at = fs_locate_among(mesh, (fs_element_set){1, &element}, centre);
        if (at.distance > 0) { // a curved element need not hold the centre of its cut
            at.element = element;
            fs_centre_point(fs_element_type_of(mesh, element), at.point);
        }
        const motion near = motion_at(mesh, positions, &at);
        const double share = cut.size / section->area;
        moved.centroid = fs_add_scaled(moved.centroid, share, moved_by(&near, centre));
        moved.normal = fs_add_scaled(moved.normal, share, moved_area(&near, section->normal));
        add_gradient(moved.motion.gradient, share, &near);
    }
    moved.normal = fs_unit(moved.normal);
    return moved;
}

static motion motion_of_facet(const fs_step *step, const fs_facet *facet)
{
    fs_surface_point on_face = {facet->faces[0]};
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
        on_face.point[a] = facet->points[0][a];
    const fs_mesh_point at = fs_point_in_element(step->model->mesh, on_face);
    return motion_at(step->model->mesh, fs_loaded_shape(step)->mesh->positions, &at);
}

// Bodies that share only edges or corners have facets without area.
static double share_of(const fs_joint *joint, const fs_facet *facet)
{
    return joint->area > 0 ? facet->area / joint->area : 1.0 / joint->facet_count;
}

fs_vector3 fs_moved_centroid(const fs_step *step, const fs_joint *joint)
{
    fs_vector3 centroid = joint->centroid;
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count;
         facet++) {
        const motion near = motion_of_facet(step, facet);
        centroid = fs_add_scaled(centroid, share_of(joint, facet),
                                 fs_subtract(near.position, near.origin));
    }
    return centroid;
}

fs_rotation fs_turn_of_facet(const fs_step *step, const fs_facet *facet)
{
    const motion near = motion_of_facet(step, facet);
    return fs_best_rotation(near.gradient);
}

fs_rotation fs_turn_of_joint(const fs_step *step, const fs_joint *joint)
{
    fs_vector3 mean[3] = {{0}};
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count;
         facet++) {
        const motion near = motion_of_facet(step, facet);
        add_gradient(mean, share_of(joint, facet), &near);
    }
    return fs_best_rotation(mean);
}
