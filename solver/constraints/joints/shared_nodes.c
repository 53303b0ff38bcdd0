#include "solver/constraints/joints/shared_nodes.h"

#include "mesh/measure.h"
#include "mesh/select/marks.h"
#include "mesh/topology.h"

#include <stdlib.h>

typedef FS_GROWING(fs_facet) facet_list;

static int compare_indices(const void *left, const void *right)
{
    return *(const fs_index *)left - *(const fs_index *)right;
}

static int place_among(const fs_index bodies[], fs_index body)
{
    int place = 0;
    while (bodies[place] != body)
        place++;
    return place;
}

fs_index fs_find_load_of_body(const fs_joints *joints, fs_index body, fs_index node)
{
    const fs_lists *bodies = &joints->bodies_at_shared;
    const fs_index *found =
        bsearch(&node, joints->shared_nodes, (size_t)bodies->count, sizeof node, compare_indices);
    if (!found)
        return -1;
    const fs_index start = bodies->start[found - joints->shared_nodes];
    for (fs_index k = start; k < bodies->start[found - joints->shared_nodes + 1]; k++)
        if (bodies->items[k] == body)
            return k;
    return -1;
}

void fs_count_load_in_joints(fs_step *step, fs_index element, fs_index node, fs_vector3 force)
{
    fs_vector3 *sums = step->load_case.joint_loads;
    const fs_index place = sums ? fs_find_joint_load(step->model->joints, element, node) : -1;
    if (place >= 0)
        sums[place] = fs_add(sums[place], force);
}

// Threads find the forces of a run of elements each, and add them in turn.
void fs_sum_on_shared_nodes(const fs_model *model, fs_element_forces *forces_of,
                            const void *context, fs_vector3 sums[])
{
    enum { RUN = 128 };
    const fs_index element_count = sums ? model->joints->element_count : 0;
#pragma omp parallel for ordered schedule(static, 1) if (element_count > 8 * RUN)
    for (fs_index first = 0; first < element_count; first += RUN) {
        fs_index places[RUN * FS_MAX_NODES_PER_ELEMENT], count = 0;
        fs_vector3 terms[RUN * FS_MAX_NODES_PER_ELEMENT];
        for (fs_index i = first; i < FS_MIN(first + RUN, element_count); i++) {
            const fs_index element = model->joints->elements_at_shared[i];
            fs_vector3 forces[FS_MAX_NODES_PER_ELEMENT] = {{0}};
            if (!forces_of(context, element, forces))
                continue;
            for (int a = 0; a < fs_element_type_of(model->mesh, element)->node_count; a++) {
                places[count] = fs_find_joint_load(model->joints, element,
                                                   fs_element_nodes(model->mesh, element)[a]);
                terms[count] = forces[a];
                count += places[count] >= 0;
            }
        }
#pragma omp ordered
        for (fs_index k = 0; k < count; k++)
            sums[places[k]] = fs_add(sums[places[k]], terms[k]);
    }
}

fs_status fs_junction_create(fs_pool *pool, const fs_model *model, fs_junction *junction,
                             fs_error *error)
{
    const fs_lists *bodies = &model->joints->bodies_at_shared,
                   *around = &model->mesh->corner_elements;
    size_t most_bodies = 0, most_elements = 0;
    for (fs_index i = 0; i < bodies->count; i++) {
        const fs_index corner = fs_node_corner(model->mesh, model->joints->shared_nodes[i]);
        most_bodies = FS_MAX(most_bodies, (size_t)(bodies->start[i + 1] - bodies->start[i]));
        most_elements =
            FS_MAX(most_elements, (size_t)(around->start[corner + 1] - around->start[corner]));
    }
    *junction = (fs_junction){
        .faces = FS_NEW(pool, struct fs_junction_face, (FS_MAX_SIDES - 1) * most_elements),
        .weights = FS_NEW(pool, double, most_bodies *most_bodies),
        .roots = FS_NEW(pool, int, most_bodies)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static void list_faces(const fs_model *model, fs_index element, fs_junction *junction)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *bodies = model->joints->bodies.of_elements;
    const int own = fs_place_in_element(mesh, fs_element_nodes(mesh, element), junction->node);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    for (int side = 0; own >= 0 && side < type->side_count; side++) {
        const fs_index neighbour = mesh->neighbours[element][side];
        if (neighbour >= 0 && bodies[neighbour] == bodies[element])
            continue;
        for (int place = 0; place < type->sides[side].node_count; place++)
            if (type->sides[side].nodes[place] == own)
                junction->faces[junction->face_count++] = (struct fs_junction_face){
                    {element, side},
                    place,
                    place_among(junction->bodies, bodies[element]),
                    neighbour < 0 ? -1 : place_among(junction->bodies, bodies[neighbour])};
    }
}

static void connect(fs_junction *junction, int first, int second)
{
    const int kept = FS_MIN(junction->roots[first], junction->roots[second]),
              lost = FS_MAX(junction->roots[first], junction->roots[second]);
    for (int i = 0; i < junction->body_count; i++)
        if (junction->roots[i] == lost)
            junction->roots[i] = kept;
}

void fs_examine_junction(const fs_model *model, fs_index shared, fs_junction *junction)
{
    const fs_lists *bodies = &model->joints->bodies_at_shared,
                   *around = &model->mesh->corner_elements;
    const int count = junction->body_count = bodies->start[shared + 1] - bodies->start[shared];
    junction->node = model->joints->shared_nodes[shared];
    junction->bodies = bodies->items + bodies->start[shared];
    junction->face_count = 0;
    const fs_index corner = fs_node_corner(model->mesh, junction->node);
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        list_faces(model, around->items[k], junction);

    memset(junction->weights, 0, (size_t)count * (size_t)count * sizeof *junction->weights);
    for (int i = 0; i < count; i++)
        junction->roots[i] = i;
    for (int i = 0; i < junction->face_count; i++) {
        const struct fs_junction_face *face = &junction->faces[i];
        if (face->other <= face->own)
            continue;
        const double area = count > 2 ? fs_face_area(model->mesh, face->face) : 1;
        junction->weights[face->own * count + face->other] += area;
        junction->weights[face->other * count + face->own] += area;
        connect(junction, face->own, face->other);
    }
    for (int i = 1; i < count; i++)
        if (junction->roots[i] == i)
            junction->weights[i] = junction->weights[i * count] = 1;
}

static fs_status list_shared_nodes(fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    fs_joints *joints = model->joints;
    fs_lists all, *kept = &joints->bodies_at_shared;
    FS_TRY(fs_mesh_labels_at_nodes(&scratch, mesh, joints->bodies.of_elements, &all, error));
    fs_index count = 0;
    for (fs_index node = 0; node < mesh->node_count; node++)
        count += all.start[node + 1] - all.start[node] > 1;
    if (count == 0)
        return FS_OK;
    joints->shared_nodes = FS_NEW(&model->pool, fs_index, count);
    kept->start = FS_NEW(&model->pool, fs_index, count + 1);
    kept->items =
        FS_NEW(&model->pool, fs_index, all.start[mesh->node_count] - mesh->node_count + count);
    bool *is_at_shared = FS_NEW(&scratch, bool, mesh->element_count);
    FS_CHECK_MEMORY(&model->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index node = 0, end = 0; node < mesh->node_count; node++) {
        if (all.start[node + 1] - all.start[node] <= 1)
            continue;
        for (fs_index k = all.start[node]; k < all.start[node + 1]; k++)
            kept->items[end++] = all.items[k];
        joints->shared_nodes[kept->count++] = node;
        kept->start[kept->count] = end;
        const fs_index corner = fs_node_corner(mesh, node);
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
            is_at_shared[around->items[k]] = true;
    }
    return fs_list_flags(&model->pool, is_at_shared, mesh->element_count,
                         &joints->elements_at_shared, &joints->element_count, error);
}

// The first face may be the smaller, and gives the measures.
static fs_facet shared_face(const fs_model *model, fs_face face, fs_face other)
{
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_side_of(mesh, face)->type;
    const fs_index *bodies = model->joints->bodies.of_elements;
    fs_facet facet = {{bodies[face.element], bodies[other.element]}, {face, other}};
    for (int side = 0; side < 2; side++)
        fs_centre_point(fs_side_of(mesh, facet.faces[side])->type, facet.points[side]);
    for (int q = 0; q < type->precise.count; q++) {
        const fs_quadrature_point *at = &type->precise.points[q];
        fs_vector3 tangents[2];
        const fs_vector3 offset = fs_face_map_at(mesh, face, at->point, tangents),
                         area = fs_scale(at->weight * type->measure,
                                         fs_cross(tangents[0], tangents[1]));
        facet.area += fs_length(area);
        facet.normal = fs_add(facet.normal, area);
        facet.centre = fs_add_scaled(facet.centre, fs_length(area), offset);
    }
    const fs_index corner = fs_element_nodes(mesh, face.element)[fs_side_of(mesh, face)->nodes[0]];
    facet.centre = fs_add_scaled(mesh->positions[corner], 1 / facet.area, facet.centre);
    facet.normal = fs_unit(facet.normal);
    return facet;
}

static fs_facet reversed(fs_facet facet)
{
    fs_facet other = facet;
    for (int side = 0; side < 2; side++) {
        other.bodies[side] = facet.bodies[!side];
        other.faces[side] = facet.faces[!side];
        memcpy(other.points[side], facet.points[!side], sizeof other.points[side]);
    }
    other.normal = fs_scale(-1, facet.normal);
    return other;
}

static fs_status add_split_faces(fs_pool *pool, const fs_model *model, facet_list *facets,
                                 fs_error *error)
{
    const fs_split_faces faces = model->joints->split_faces;
    for (fs_index k = 0; k < 2 * faces.count; k++) {
        const fs_split_face *split = &faces.items[k / 2];
        const fs_facet facet = shared_face(model, split->triangles[k % 2], split->quadrilateral);
        if (facet.bodies[0] != facet.bodies[1])
            FS_APPEND(pool, error, *facets,
                      facet.bodies[0] < facet.bodies[1] ? facet : reversed(facet));
    }
    return FS_OK;
}

static fs_status add_hinges(fs_pool *pool, const fs_model *model, facet_list *facets,
                            fs_error *error)
{
    fs_junction junction;
    const fs_lists *bodies = &model->joints->bodies_at_shared;
    bool *is_on_face = FS_NEW(pool, bool, model->mesh->node_count);
    FS_TRY(fs_junction_create(pool, model, &junction, error));
    for (size_t i = 0; i < facets->count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        for (int a = fs_face_nodes(model->mesh, facets->items[i].faces[0], nodes); a-- > 0;)
            is_on_face[nodes[a]] = true;
    }
    for (fs_index shared = 0; shared < bodies->count; shared++) {
        if (bodies->start[shared + 1] - bodies->start[shared] == 2 &&
            is_on_face[model->joints->shared_nodes[shared]])
            continue;
        fs_examine_junction(model, shared, &junction);
        for (int i = 1; i < junction.body_count; i++)
            if (junction.roots[i] == i)
                FS_APPEND(pool, error, *facets,
                          (fs_facet){{junction.bodies[0], junction.bodies[i]},
                                     .centre = model->mesh->positions[junction.node]});
    }
    return FS_OK;
}

fs_status fs_find_shared_nodes(fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    FS_TRY(list_shared_nodes(model, error));
    fs_joints *joints = model->joints;
    const fs_index *bodies = joints->bodies.of_elements;
    facet_list facets = {0};
    for (fs_index i = 0; i < joints->element_count; i++)
        for (fs_face face = {joints->elements_at_shared[i]}; face.side < FS_MAX_SIDES;
             face.side++) {
            const fs_index neighbour = model->mesh->neighbours[face.element][face.side];
            if (neighbour >= 0 && bodies[neighbour] > bodies[face.element])
                FS_APPEND(&scratch, error, facets,
                          shared_face(model, face, fs_opposite_face(model->mesh, face)));
        }
    FS_TRY(add_split_faces(&scratch, model, &facets, error));
    FS_TRY(add_hinges(&scratch, model, &facets, error));
    return fs_add_joints(model, FS_BONDED, facets.items, (fs_index)facets.count, &joints->bonded,
                         error);
}
