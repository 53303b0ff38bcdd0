// Across a gap the weights give the displacement at a point beside the node, so that a rotation
// would strain the parts. Along a master face, the gradient between its corners makes up for that
// misfit. Along its normal the gap is rigid: to strain it as the element behind would put the gap's
// share of the virtual work on that element, as a false stress.
//
// Each face counts by its overlap. So the couples that a uniform shear puts on the faces cancel,
// except at the joint's rim.
#include "solver/constraints/mortar/gap.h"

#include "mesh/measure.h"

// Blocks for the corners of the master faces.
typedef struct {
    double (*rotation)[9], (*displacement)[9];
} corner_weights;

// The mean gradient of the corner's weight, within the face.
static fs_vector3 corner_gradient(const fs_mesh *mesh, const fs_tie_face *face, int corner)
{
    const int count = face->corner_count;
    const fs_vector3 chord = fs_subtract(mesh->positions[face->nodes[(corner + count - 1) % count]],
                                         mesh->positions[face->nodes[(corner + 1) % count]]);
    return fs_scale(0.5 / face->area, fs_cross(face->normal, chord));
}

double fs_gap_of_facets(fs_overlaps overlaps)
{
    double widest = 0;
    for (fs_index i = 0; i < overlaps.count; i++) {
        const fs_tie_face *a = overlaps.items[i].dependent, *b = overlaps.items[i].master;
        if (!a->curved || !b->curved)
            widest =
                fmax(widest, fs_length(fs_add(a->normal, b->normal)) * sqrt(a->area + b->area));
    }
    return widest;
}

// A corner with the gradient g adds -g (n . u) to the change of the normal n, n . (g x u) / 2 to
// the rotation about it, and g . u / 2 to the face's mean strain.
static void add_face(const fs_mesh *mesh, const fs_tie_face *face, double share, fs_vector3 misfit,
                     double most_growing, fs_weighted_sum *sum, corner_weights weights)
{
    const fs_vector3 n = face->normal;
    const double gap = fs_dot(misfit, n), growing = copysign(fmin(fabs(gap), most_growing), gap);
    for (int a = 0; a < face->corner_count; a++) {
        const fs_vector3 g = fs_scale(share, corner_gradient(mesh, face, a));
        const fs_index place = sum->places[face->nodes[a]] - 1;
        sum->weights[place] += fs_dot(misfit, g);
        fs_block_add_outer(weights.displacement[place], fs_scale(-gap, g), n);
        fs_block_add_outer(weights.displacement[place], n, fs_scale(growing / 2, g));
        fs_block_add_outer(weights.rotation[place], fs_cross(g, n), n);
        fs_block_add_outer(weights.rotation[place], n, fs_scale(0.5, fs_cross(n, g)));
    }
}

// Moves the corners of the master faces to the head of the sum, and returns their number.
static fs_index lead_with_corners(const fs_overlap *const overlaps[], fs_index count,
                                  fs_weighted_sum *sum)
{
    fs_index corner_count = 0;
    for (fs_index i = 0; i < count; i++)
        for (int a = 0; a < overlaps[i]->master->corner_count; a++) {
            const fs_index corner = overlaps[i]->master->nodes[a];
            fs_add_weight(sum, corner, 0);
            if (sum->places[corner] > corner_count)
                fs_move_master(sum, corner, corner_count++);
        }
    return corner_count;
}

void fs_bridge_gap(fs_pool *pool, const fs_mesh *mesh, const fs_overlap *const overlaps[],
                   fs_index count, double most_growing, fs_weighted_sum *sum, fs_relation *relation)
{
    const fs_vector3 *x = mesh->positions, position = x[relation->node];
    fs_vector3 misfit = {0};
    for (fs_index k = 0; k < sum->count; k++)
        misfit = fs_add_scaled(misfit, sum->weights[k], fs_subtract(position, x[sum->masters[k]]));
    if (fs_length(misfit) <=
        fs_position_rounding(position) + fs_position_rounding(x[sum->masters[0]]))
        return;

    const fs_index corner_count = lead_with_corners(overlaps, count, sum);
    fs_index *corners = FS_NEW(pool, fs_index, corner_count);
    double(*blocks)[9] = FS_NEW(pool, double[9], 2 * corner_count);
    if (!corners || !blocks)
        return;
    memcpy(corners, sum->masters, (size_t)corner_count * sizeof *corners);
    const corner_weights weights = {blocks, blocks + corner_count};
    double area = 0;
    for (fs_index i = 0; i < count; i++)
        area += overlaps[i]->area;
    for (fs_index i = 0; i < count; i++)
        add_face(mesh, overlaps[i]->master, overlaps[i]->area / area, misfit, most_growing, sum,
                 weights);
    relation->turning =
        fs_keep_turning(pool, (fs_turning){corner_count, corners, weights.rotation[0], 1});
    relation->gap_weights = weights.displacement[0];
}
