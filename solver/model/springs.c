#include "solver/model/springs.h"

#include "base/blocks.h"

static fs_vector3 tangential_part(fs_vector3 normal, fs_vector3 vector)
{
    return fs_add_scaled(vector, -fs_dot(normal, vector), normal);
}

fs_vector3 fs_spring_force(const fs_spring *spring, int a, int b, fs_vector3 displacement)
{
    const fs_vector3 k = spring->along_axes, u = displacement, *normals = spring->normals;
    fs_vector3 force = {k.x * u.x, k.y * u.y, k.z * u.z};
    force = fs_add_scaled(force, spring->normal * fs_dot(normals[b], u), normals[a]);
    force = fs_add_scaled(force, spring->tangential,
                          tangential_part(normals[a], tangential_part(normals[b], u)));
    return fs_scale(spring->overlaps[a][b], force);
}

fs_vector3 fs_spring_force_at(const fs_spring *spring, int a, const fs_vector3 displacements[])
{
    fs_vector3 force = {0};
    for (int b = 0; b < spring->node_count; b++)
        force = fs_add(force, fs_spring_force(spring, a, b, displacements[spring->nodes[b]]));
    return fs_add(force, fs_offset_force(spring, a));
}

fs_vector3 fs_offset_force(const fs_spring *spring, int a)
{
    double sum = 0;
    for (int b = 0; b < spring->node_count; b++)
        sum += spring->overlaps[a][b] * spring->offsets[b];
    return fs_scale(spring->normal * sum, spring->normals[a]);
}

static bool has_springs(const fs_step *step, fs_index node)
{
    const fs_index *start = step->springs.pattern.start;
    return step->springs.values && start[node + 1] > start[node];
}

bool fs_has_stiffness(const fs_step *step, fs_index node)
{
    return node < step->model->mesh->node_count || has_springs(step, node);
}

double fs_spring_stiffness_along(const fs_step *step, fs_index node, fs_vector3 direction)
{
    if (!has_springs(step, node))
        return 0;
    const fs_block_matrix *springs = &step->springs;
    const double *block = fs_block(springs, fs_block_position(&springs->pattern, node, node));
    return fs_dot(direction, fs_block_times(block, direction));
}
