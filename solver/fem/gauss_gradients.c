#include "solver/fem/gauss_gradients.h"

#include <string.h>
#include <threads.h>

static fs_gauss_table tables[FS_SOLID_TYPE_COUNT];

static void tabulate(const fs_element_type *type, fs_gauss_table *table)
{
    const fs_element_type *linear = fs_type(type->linear);
    table->type = type;
    table->count = type->gauss.count;
    table->groups = (table->count + FS_GROUP - 1) / FS_GROUP;
    for (int q = 0; q < table->groups * FS_GROUP; q++) {
        const fs_quadrature_point *at = &type->gauss.points[FS_MIN(q, table->count - 1)];
        FS_AT_POINT(table->weights, q) = q < table->count ? at->weight : 0;
        for (int k = 0; k < 3; k++)
            FS_AT_POINT(table->coordinates[k], q) = fs_component(at->coordinates, k);
        for (int k = 0; k < 3 * type->node_count; k++)
            table->slopes[q / FS_GROUP][k / 3][k % 3][q % FS_GROUP] =
                fs_component(at->basis.slopes[k / 3], k % 3);
    }
    fs_basis corners;
    double centre[FS_MAX_CORNERS];
    fs_centre_point(linear, centre);
    fs_basis_at(linear, centre, &corners);
    memcpy(table->centre_slopes, corners.slopes, sizeof(fs_vector3) * type->corner_count);
}

static void tabulate_all(void)
{
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++)
        tabulate(fs_type(id == FS_HEX8_REDUCED ? FS_HEX8 : (fs_type_id)id), &tables[id]);
}

const fs_gauss_table *fs_gauss_table_of(const fs_element_type *type)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, tabulate_all);
    return &tables[type->id];
}

// Differences from node 0 keep the digits of a part that lies far from the origin.
FS_SPECIALISED fs_element_map centre_map(const fs_mesh *mesh, fs_index element,
                                         const fs_gauss_table *table)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_vector3 t1 = {0}, t2 = {0}, t3 = {0};
    for (int a = 1; a < table->type->corner_count; a++) {
        const fs_vector3 x = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        t1 = fs_add_scaled(t1, table->centre_slopes[a].x, x);
        t2 = fs_add_scaled(t2, table->centre_slopes[a].y, x);
        t3 = fs_add_scaled(t3, table->centre_slopes[a].z, x);
    }
    const double determinant = fs_dot(t1, fs_cross(t2, t3)), inverse = 1 / determinant;
    return (fs_element_map){{{0},
                             fs_scale(inverse, fs_cross(t2, t3)),
                             fs_scale(inverse, fs_cross(t3, t1)),
                             fs_scale(inverse, fs_cross(t1, t2))},
                            determinant * table->type->measure};
}

FS_SIMD_CLONES fs_element_map fs_centre_map(const fs_mesh *mesh, fs_index element,
                                            const fs_gauss_table *table)
{
    return centre_map(mesh, element, table);
}

FS_SPECIALISED void map_group(const fs_vector3 offsets[], int g, fs_gauss_gradients *at)
{
    const fs_gauss_table *table = at->table;
    fs_four t[3][3], cofactors[3][3]; // t[k] is dx / d(coordinate k)
    FS_UNROLL
    for (int k = 0; k < 3; k++)
        fs_clear_fours(3, t[k]);
    for (int a = 1; a < table->type->node_count; a++) {
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            t[k / 3][k % 3] += table->slopes[g][a][k / 3] * fs_component(offsets[a], k % 3);
    }
    FS_UNROLL
    for (int k = 0; k < 9; k++) {
        const fs_four *u = t[(k / 3 + 1) % 3], *v = t[(k / 3 + 2) % 3];
        cofactors[k / 3][k % 3] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
    }
    const fs_four determinant = t[0][0] * cofactors[0][0] + t[0][1] * cofactors[0][1] +
                                t[0][2] * cofactors[0][2],
                  inverse = 1 / determinant;
    at->volumes[g] = table->type->measure * determinant * table->weights[g];
    FS_UNROLL
    for (int k = 0; k < 9; k++)
        at->inverse[g][k / 3][k % 3] = inverse * cofactors[k / 3][k % 3];
}

FS_SIMD_CLONES void fs_map_gauss_points(const fs_mesh *mesh, fs_index element,
                                        const fs_gauss_table *table, fs_gauss_gradients *at)
{
    at->table = table;
    if (!mesh->curved[element]) {
        const fs_element_map map = centre_map(mesh, element, table);
        for (int g = 0; g < table->groups; g++) {
            at->volumes[g] = map.volume * table->weights[g];
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                at->inverse[g][k / 3][k % 3] =
                    fs_component(map.gradients[1 + k / 3], k % 3) - (fs_four){0};
        }
        return;
    }
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_vector3 offsets[FS_MAX_NODES_PER_ELEMENT];
    for (int a = 1; a < table->type->node_count; a++)
        offsets[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
    for (int g = 0; g < table->groups; g++)
        map_group(offsets, g, at);
}

FS_SIMD_CLONES void fs_find_gauss_gradients(const fs_mesh *mesh, fs_index element,
                                            fs_gauss_gradients *at)
{
    const fs_gauss_table *table = fs_gauss_table_of(fs_element_type_of(mesh, element));
    const int count = at->count = table->type->node_count;
    fs_map_gauss_points(mesh, element, table, at);
    for (int g = 0; g < table->groups; g++) {
        fs_four inverse[3][3];
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            inverse[k / 3][k % 3] = at->inverse[g][k / 3][k % 3];
        for (int a = 0; a < count; a++) {
            const fs_four *slope = table->slopes[g][a], x = slope[0], y = slope[1], z = slope[2];
            FS_UNROLL
            for (int j = 0; j < 3; j++)
                at->gradients[a][g][j] = x * inverse[0][j] + y * inverse[1][j] + z * inverse[2][j];
        }
    }
}
