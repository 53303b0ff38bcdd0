#include "solver/loads/section_loads.h"

#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "mesh/topology.h"

void fs_add_force_above(const fs_mesh *mesh, const fs_section *section, fs_index node,
                        fs_vector3 force, fs_resultant *sum)
{
    const fs_vector3 position = mesh->positions[node];
    if (fs_height_above(&section->plane, position) > 0)
        fs_resultant_accumulate(sum, 1,
                                fs_resultant_of(force, fs_subtract(position, section->centroid)));
}

// Counts a node's force as spread evenly over a face or an element, instead of at the node.
static void spread(const fs_mesh *mesh, const fs_section *section, fs_index node, fs_vector3 force,
                   fs_region_measure above, fs_resultant *sum)
{
    const fs_vector3 lever = fs_add_scaled(above.moment, above.size,
                                           fs_subtract(section->plane.point, section->centroid));
    fs_resultant_accumulate(sum, 1,
                            (fs_resultant){fs_scale(above.size, force), fs_cross(lever, force)});
    fs_add_force_above(mesh, section, node, fs_scale(-1, force), sum);
}

void fs_add_lacking_body_force(const fs_mesh *mesh, const fs_section *section, fs_index element,
                               const fs_vector3 forces[], fs_resultant *sum)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_region_measure above = fs_element_share_above(mesh, &section->plane, element);
    for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
        spread(mesh, section, nodes[a], forces[a], above, sum);
}

void fs_add_lacking_spring_force(const fs_mesh *mesh, const fs_section *section,
                                 const fs_spring *spring, const fs_vector3 displacements[],
                                 fs_resultant *sum)
{
    if (spring->node_count < fs_type(FS_TRI3)->node_count)
        return;
    int above_count = 0;
    for (int a = 0; a < spring->node_count; a++) {
        if (!fs_section_takes_node(section, spring->nodes[a]))
            return;
        above_count += fs_height_above(&section->plane, mesh->positions[spring->nodes[a]]) > 0;
    }
    if (above_count == 0 || above_count == spring->node_count)
        return;
    const int corner_count =
        spring->node_count > FS_MAX_FACE_CORNERS ? spring->node_count / 2 : spring->node_count;
    const fs_region_measure above =
        fs_face_share_above(mesh, &section->plane, spring->nodes, corner_count);
    for (int a = 0; a < spring->node_count; a++)
        spread(mesh, section, spring->nodes[a],
               fs_scale(-1, fs_spring_force_at(spring, a, displacements)), above, sum);
}

fs_index fs_bearing_node(const fs_mesh *mesh, fs_face face, int index)
{
    const fs_element_side *side = fs_side_of(mesh, face);
    const int place = side->node_count - side->corner_count + index;
    return fs_element_nodes(mesh, face.element)[side->nodes[place]];
}

static bool bears(const fs_mesh *mesh, fs_force_source source, fs_face face)
{
    bool all = mesh->neighbours[face.element][face.side] < 0;
    fs_vector3 force;
    for (int i = 0; all && i < fs_side_of(mesh, face)->corner_count; i++)
        all = source.force_at(source.context, fs_bearing_node(mesh, face, i), &force);
    return all;
}

// The area whose even load goes to a node; 0 if the face does not bear. A triangle's goes in thirds
// to its bearing nodes, while the corners of an 8-node face take a negative share.
static double area_at(const fs_mesh *mesh, fs_force_source source, fs_face face, fs_index node)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(mesh, face, nodes);
    int place = 0;
    while (place < count && nodes[place] != node)
        place++;
    if (place == count || !bears(mesh, source, face))
        return 0;
    if (fs_side_of(mesh, face)->corner_count == 3)
        return place < count - 3 ? 0 : fs_face_area(mesh, face) / 3;
    double areas[FS_MAX_FACE_NODES];
    fs_vector3 normals[FS_MAX_FACE_NODES];
    fs_face_node_shares(mesh, face, areas, normals);
    return areas[place];
}

static double bearing_area_at(const fs_mesh *mesh, fs_force_source source, fs_index node)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    double area = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (fs_face face = {around->items[k], 0}; face.side < FS_MAX_SIDES; face.side++)
            if (mesh->neighbours[face.element][face.side] < 0)
                area += area_at(mesh, source, face, node);
    return area;
}

void fs_add_lacking_face_force(const fs_mesh *mesh, const fs_section *section, fs_face face,
                               fs_force_source source, fs_resultant *sum)
{
    if (!bears(mesh, source, face))
        return;
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(mesh, face, nodes);
    const fs_region_measure above =
        fs_face_share_above(mesh, &section->plane, nodes, fs_side_of(mesh, face)->corner_count);
    for (int a = 0; a < count; a++) {
        const double area = area_at(mesh, source, face, nodes[a]);
        fs_vector3 force;
        if (area != 0 && source.force_at(source.context, nodes[a], &force))
            spread(mesh, section, nodes[a],
                   fs_scale(area / bearing_area_at(mesh, source, nodes[a]), force), above, sum);
    }
}

static bool load_at(const void *forces, fs_index node, fs_vector3 *force)
{
    *force = ((const fs_vector3 *)forces)[node];
    return force->x != 0 || force->y != 0 || force->z != 0;
}

void fs_add_lacking_face_load(const fs_mesh *mesh, const fs_section *section,
                              const fs_vector3 forces[], fs_resultant *sum)
{
    for (fs_index k = 0; k < section->element_count; k++)
        for (fs_face face = {section->elements[k], 0}; face.side < FS_MAX_SIDES; face.side++)
            fs_add_lacking_face_force(mesh, section, face, (fs_force_source){load_at, forces}, sum);
}

void fs_count_face_load_in_sections(fs_step *step, const fs_vector3 forces[])
{
    const fs_model *model = step->model;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < model->requests.section_count; i++)
        fs_add_lacking_face_load(model->mesh, &model->requests.sections[i], forces,
                                 &step->load_case.section_loads[i]);
}
