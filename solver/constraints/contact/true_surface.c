// A facet lies off the true surface by a distance, and its normal is off by an angle. Both are
// found at rest, and move with the material.
#include "solver/constraints/contact/true_surface.h"

#include "mesh/topology.h"

// The square of an angle that only rounding gives.
static const double NO_BULGE = 1e-8;

fs_face_shape fs_face_shape_of(const fs_mesh *mesh, const fs_mesh *deformed,
                               const fs_contact_face *face, fs_index origin)
{
    fs_face_shape shape = {face, fs_side_of(mesh, face->face)->type, deformed != mesh};
    fs_index nodes[FS_MAX_FACE_NODES];
    for (int a = 0, count = fs_face_nodes(mesh, face->face, nodes); a < count; a++) {
        shape.at_rest[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[origin]);
        shape.positions[a] = fs_subtract(deformed->positions[nodes[a]], mesh->positions[origin]);
    }
    return shape;
}

typedef struct {
    fs_vector3 position, tangents[2], duals[2], normal;
    double jacobian;
} facet_frame;

static facet_frame frame_at(int count, const fs_vector3 x[], const fs_basis *basis)
{
    facet_frame at = {0};
    for (int a = 0; a < count; a++) {
        at.position = fs_add_scaled(at.position, basis->values[a], x[a]);
        at.tangents[0] = fs_add_scaled(at.tangents[0], basis->slopes[a].x, x[a]);
        at.tangents[1] = fs_add_scaled(at.tangents[1], basis->slopes[a].y, x[a]);
    }
    const fs_vector3 normal = fs_cross(at.tangents[0], at.tangents[1]);
    at.jacobian = fs_length(normal);
    at.normal = fs_scale(1 / at.jacobian, normal);
    at.duals[0] = fs_scale(1 / at.jacobian, fs_cross(at.tangents[1], at.normal));
    at.duals[1] = fs_scale(1 / at.jacobian, fs_cross(at.normal, at.tangents[0]));
    return at;
}

// Between two corners the surface is a parabola. Each end's tangent gives a bulge; their harmonic
// mean leaves a flat facet flat where a curve begins at one of its ends.
static fs_surface_offset offset_of_facet(const fs_face_shape *shape, const double point[],
                                         fs_vector3 facet_normal)
{
    const fs_vector3 *normals = shape->face->normals.at_nodes;
    fs_surface_offset offset = {0};
    bool is_flat = true;
    for (int a = 0; a < shape->type->corner_count; a++) {
        offset.normal = fs_add_scaled(offset.normal, point[a], normals[a]);
        for (int b = 0; b < a; b++) {
            const fs_vector3 edge = fs_subtract(shape->at_rest[b], shape->at_rest[a]);
            const double first = fs_dot(normals[a], edge), second = -fs_dot(normals[b], edge);
            if (!(first * second > NO_BULGE * fs_dot(edge, edge)))
                continue;
            offset.distance += point[a] * point[b] * 2 * first * second / (first + second);
            is_flat = false;
        }
    }
    offset.normal = is_flat ? facet_normal : fs_unit(offset.normal);
    return offset;
}

static fs_surface_offset offset_at_rest(const fs_face_shape *shape, const double point[],
                                        const fs_basis *basis, const facet_frame *frame)
{
    const fs_face_normals *normals = &shape->face->normals;
    if (normals->is_flat)
        return (fs_surface_offset){0, normals->at_nodes[0]};
    if (shape->face->shape == FS_ROUND)
        return fs_offset_from_osculating(normals->at_nodes[0], normals->curvatures,
                                         fs_subtract(frame->position, shape->at_rest[0]));
    if (shape->face->shape == FS_FACETED)
        return offset_of_facet(shape, point, frame->normal);
    fs_vector3 normal = {0};
    for (int a = 0; a < shape->type->node_count; a++)
        normal = fs_add_scaled(normal, basis->values[a], normals->at_nodes[a]);
    return (fs_surface_offset){0, fs_unit(normal)};
}

void fs_find_surface_place(const fs_face_shape *shape, const double point[],
                           fs_surface_place *place)
{
    const int count = shape->type->node_count;
    fs_basis basis;
    fs_basis_at(shape->type, point, &basis);
    const facet_frame rest = frame_at(count, shape->at_rest, &basis),
                      now = shape->is_deformed ? frame_at(count, shape->positions, &basis) : rest;
    const fs_surface_offset offset = offset_at_rest(shape, point, &basis, &rest);
    place->normal_at_rest = place->normal = offset.normal;
    if (shape->is_deformed) {
        fs_vector3 normal = fs_scale(fs_dot(offset.normal, rest.normal), now.normal);
        for (int k = 0; k < 2; k++)
            normal = fs_add_scaled(normal, fs_dot(offset.normal, rest.tangents[k]), now.duals[k]);
        place->normal = fs_unit(normal);
    }
    place->position = fs_add_scaled(now.position, -offset.distance, place->normal);
    place->meshed = now.position;
    place->meshed_normal = now.normal;
    place->displacement = fs_subtract(now.position, rest.position);
    place->area = now.jacobian * shape->type->measure;
    place->sharpness = 0;
    for (int a = 0; a < shape->type->corner_count; a++)
        place->sharpness += point[a] * shape->face->sharpness[a];
    for (int a = 0; a < count; a++) {
        place->values[a] = basis.values[a];
        place->gradients[a] = fs_add_scaled(fs_scale(basis.slopes[a].x, now.duals[0]),
                                            basis.slopes[a].y, now.duals[1]);
    }
}

fs_curvature fs_curvature_of_shape(const fs_face_shape *shape)
{
    fs_vector3 normals[3];
    for (int a = 0; a < 3; a++) {
        fs_surface_place corner;
        fs_find_surface_place(shape, (const double[FS_MAX_FACE_CORNERS]){a == 0, a == 1, a == 2},
                              &corner);
        normals[a] = corner.normal;
    }
    return fs_triangle_curvature(shape->positions, normals);
}
