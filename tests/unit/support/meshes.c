#include "tests/unit/support/meshes.h"

#include "tests/unit/support/testing.h"

// Each tetrahedron of a cell walks its diagonal, one axis at a time. The last three are
// left-handed.
static const int WALKS[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 2, 1}, {1, 0, 2}, {2, 1, 0}};

static void place_nodes(fs_mesh *mesh, box_shape shape)
{
    for (fs_index node = 0; node < mesh->node_count; node++) {
        int at[3];
        bool inner = true;
        for (int axis = 0, rest = node; axis < 3; rest /= shape.cells[axis++] + 1) {
            at[axis] = rest % (shape.cells[axis] + 1);
            inner &= at[axis] > 0 && at[axis] < shape.cells[axis];
        }
        double x[3];
        for (int axis = 0; axis < 3; axis++) {
            const double shift =
                inner ? shape.distortion * (2 * random_uniform(&shape.seed) - 1) : 0;
            x[axis] = (at[axis] + shift) / shape.cells[axis] * fs_component(shape.size, axis);
        }
        mesh->positions[node] = (fs_vector3){x[0], x[1], x[2]};
        mesh->node_ids[node] = node + 1;
    }
}

static void add_triangle(fs_group *group, const fs_index corners[3])
{
    for (int a = 0; a < 3; a++)
        group->members[3 * group->count + a] = corners[a];
    group->count++;
}

static void add_element(fs_mesh *mesh, const int cells[3], fs_index element)
{
    const int cell = element / 6, *walk = WALKS[element % 6];
    const int at[3] = {cell % cells[0], cell / cells[0] % cells[1], cell / cells[0] / cells[1]};
    const int strides[3] = {1, cells[0] + 1, (cells[0] + 1) * (cells[1] + 1)};
    fs_index *nodes = &mesh->element_nodes[4 * (size_t)element];
    nodes[0] = at[0] + at[1] * strides[1] + at[2] * strides[2];
    for (int step = 0; step < 3; step++)
        nodes[step + 1] = nodes[step] + strides[walk[step]];
    if (at[walk[2]] == 0)
        add_triangle(&mesh->groups[1 + 2 * walk[2]], nodes);
    if (at[walk[0]] == cells[walk[0]] - 1)
        add_triangle(&mesh->groups[2 + 2 * walk[0]], nodes + 1);
    mesh->element_ids[element] = element + 1;
    mesh->groups[0].members[mesh->groups[0].count++] = element;
}

void make_raw_box(fs_mesh *mesh, box_shape shape)
{
    static const char *const NAMES[7] = {"body", "xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    const int *cells = shape.cells;
    *mesh = (fs_mesh){.path = "box.msh", .format = "made in memory", .nodes_per_element = 4};
    mesh->largest_node_id = mesh->node_count = (cells[0] + 1) * (cells[1] + 1) * (cells[2] + 1);
    mesh->element_count = 6 * cells[0] * cells[1] * cells[2];
    mesh->positions = FS_NEW(&mesh->pool, fs_vector3, mesh->node_count);
    mesh->node_ids = FS_NEW(&mesh->pool, int64_t, mesh->node_count);
    mesh->element_nodes = FS_NEW(&mesh->pool, fs_index[4], mesh->element_count);
    mesh->element_ids = FS_NEW(&mesh->pool, int64_t, mesh->element_count);
    mesh->group_count = 7;
    mesh->groups = FS_NEW(&mesh->pool, fs_group, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++) {
        const fs_index room = mesh->element_count / (g == 0 ? 1 : cells[(g - 1) / 2]);
        mesh->groups[g] =
            (fs_group){NAMES[g], g == 0 ? 3 : 2, .members = FS_NEW(&mesh->pool, fs_index, room)};
    }
    place_nodes(mesh, shape);
    for (fs_index element = 0; element < mesh->element_count; element++)
        add_element(mesh, cells, element);
}

void prepare_mesh(fs_mesh *mesh, int order)
{
    fs_warnings warnings = {0};
    assert_ok(fs_mesh_prepare(mesh, order, &warnings, &test_error));
    fs_pool_release(&warnings.pool);
}

void make_box(fs_mesh *mesh, box_shape shape, int order)
{
    make_raw_box(mesh, shape);
    prepare_mesh(mesh, order);
}

void make_curved_box(fs_mesh *mesh, box_shape shape, fs_vector3 (*map)(fs_vector3))
{
    make_box(mesh, shape, 2);
    for (fs_index node = 0; node < mesh->node_count; node++)
        mesh->positions[node] = map(mesh->positions[node]);
    prepare_mesh(mesh, FS_ORDER_AS_READ);
}
