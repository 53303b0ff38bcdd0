#include "solver/loads/section_loads.h"

#include "base/numeric/symmetric.h"
#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/model/material_motion.h"

// Of the mean projector at a node: what the facets of a round surface leave along that surface.
static const double NO_DIRECTION = 0.02;

void fs_add_force_above(const fs_mesh *mesh, const fs_section *section, fs_index node,
                        fs_vector3 force, fs_resultant *sum)
{
    const fs_vector3 position =
        (section->motion.positions ? section->motion.positions : mesh->positions)[node];
    if (fs_height_above(&section->plane, mesh->positions[node]) > 0)
        fs_resultant_accumulate(sum, 1,
                                fs_resultant_of(force, fs_subtract(position, section->centroid)));
}

// Counts a node's force as spread evenly over a face or an element, instead of at the node.
static void spread(const fs_mesh *mesh, const fs_section *section, fs_index node, fs_vector3 force,
                   fs_region_measure above, fs_resultant *sum)
{
    const fs_section_motion *motion = &section->motion;
    const fs_vector3 centroid = motion->positions ? motion->first_centroid : section->centroid;
    fs_vector3 lever =
        fs_add_scaled(above.moment, above.size, fs_subtract(section->plane.point, centroid));
    if (motion->positions)
        lever = fs_rows_times(motion->gradient, lever);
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

// The area whose even load goes to a node. A triangle's goes in thirds to its bearing nodes, while
// the corners of an 8-node face take a negative share.
static double area_at(const fs_mesh *mesh, fs_face face, int place)
{
    const fs_element_side *side = fs_side_of(mesh, face);
    if (side->corner_count == 3)
        return place < side->node_count - 3 ? 0 : fs_face_area(mesh, face) / 3;
    double areas[FS_MAX_FACE_NODES];
    fs_vector3 normals[FS_MAX_FACE_NODES];
    fs_face_node_shares(mesh, face, areas, normals);
    return areas[place];
}

// Over the faces that bear at a node.
typedef struct {
    double area;
    fs_vector3 projectors[3]; // each times its area
} bearing_sums;

static void add_bearing(const fs_mesh *mesh, fs_force_source source, fs_face face, int place,
                        bearing_sums *sums)
{
    const double area = area_at(mesh, face, place);
    fs_vector3 projector[3] = {{0}};
    if (source.directions_at)
        source.directions_at(source.context, mesh, face, place, projector);
    sums->area += area;
    for (int i = 0; i < 3; i++)
        sums->projectors[i] = fs_add_scaled(sums->projectors[i], area, projector[i]);
}

static bearing_sums bearing_around(const fs_mesh *mesh, fs_force_source source, fs_index node)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    bearing_sums sums = {0};
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (fs_face face = {around->items[k], 0}; face.side < FS_MAX_SIDES; face.side++) {
            if (!bears(mesh, source, face))
                continue;
            fs_index nodes[FS_MAX_FACE_NODES];
            for (int place = fs_face_nodes(mesh, face, nodes); place-- > 0;)
                if (nodes[place] == node)
                    add_bearing(mesh, source, face, place, &sums);
        }
    return sums;
}

// Each face carries the traction P t, where P is its projector, and t makes them add up to the
// node's force. What they cannot carry in that way is shared by area.
static fs_vector3 share_of(bearing_sums own, bearing_sums all, fs_vector3 force)
{
    fs_vector3 mean[3], inverse[3], null_space[3];
    for (int i = 0; i < 3; i++)
        mean[i] = fs_scale(1 / all.area, all.projectors[i]);
    fs_pseudo_inverse(mean, NO_DIRECTION, inverse, null_space);
    return fs_scale(1 / all.area,
                    fs_add_scaled(fs_rows_times(own.projectors, fs_rows_times(inverse, force)),
                                  own.area, fs_rows_times(null_space, force)));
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
        bearing_sums own = {0};
        add_bearing(mesh, source, face, a, &own);
        fs_vector3 force;
        if (own.area != 0 && source.force_at(source.context, nodes[a], &force))
            spread(mesh, section, nodes[a],
                   share_of(own, bearing_around(mesh, source, nodes[a]), force), above, sum);
    }
}

static void add_normal(const void *context, const fs_mesh *mesh, fs_face face, int place,
                       fs_vector3 projector[3])
{
    (void)context;
    const fs_vector3 normal = fs_unit(fs_face_normal_at_node(mesh, face, place));
    fs_add_dyad(projector, 1, normal, normal);
}

static bool load_at(const void *forces, fs_index node, fs_vector3 *force)
{
    *force = ((const fs_vector3 *)forces)[node];
    return force->x != 0 || force->y != 0 || force->z != 0;
}

void fs_add_lacking_face_load(const fs_mesh *mesh, const fs_section *section,
                              const fs_vector3 forces[], bool is_pressure, fs_resultant *sum)
{
    const fs_force_source source = {load_at, forces, is_pressure ? add_normal : NULL};
    for (fs_index k = 0; k < section->element_count; k++)
        for (fs_face face = {section->elements[k], 0}; face.side < FS_MAX_SIDES; face.side++)
            fs_add_lacking_face_force(mesh, section, face, source, sum);
}

void fs_count_face_load_in_sections(fs_step *step, const fs_vector3 forces[], bool is_pressure)
{
    const fs_model *model = step->model;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section section = fs_loaded_section(step, i);
        fs_add_lacking_face_load(section.mesh, &section, forces, is_pressure,
                                 &step->load_case.section_loads[i]);
    }
}
