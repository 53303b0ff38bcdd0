#include "solver/results/contact/nodal_fields.h"

#include "mesh/topology.h"
#include "solver/results/contact/joints.h"
#include "solver/results/recovery/steps.h"

// A corner with less of its hat covered lies about half an element beyond the other side, unless
// that is much smaller than the element.
static const double LEAST_COVERAGE = 0.15;

typedef struct {
    fs_node_status status;
    double pressure, scatter, gap, slip;
} nodal_values;

static bool is_opposite(const fs_side_node *corner)
{
    return corner->mean.coverage >= LEAST_COVERAGE ||
           (corner->mean.area > 0 && corner->nearest_weight >= 0.5);
}

// Between two corners, or at one that is given twice. A node's own point knows its gap and its slip
// better than a mean does, but may open alone where the pressure swings.
static nodal_values values_between(const fs_side_node *node, const fs_side_node *const ends[2])
{
    nodal_values found = {0};
    double closed = 0, sticking = 0, closed_gap = 0;
    bool is_near_closed = !node->is_own;
    for (int end = 0; end < 2; end++) {
        const fs_local_mean *mean = &ends[end]->mean;
        const double dilution = fmin(mean->coverage / LEAST_COVERAGE, 1);
        found.pressure += dilution * mean->pressure / 2;
        found.scatter += dilution * mean->scatter / 2;
        found.gap += mean->gap / 2;
        found.slip += mean->slip / 2;
        closed += mean->closed_share / 2;
        sticking += mean->sticking_share / 2;
        closed_gap += mean->closed_gap / 2;
        is_near_closed &= ends[end]->nearest->status != FS_OPEN;
    }
    const fs_contact_point *own = node->is_own ? node->nearest : NULL;
    if (own) {
        found.gap = own->gap;
        found.slip = fs_length(own->slip);
    }
    if (own && own->status != FS_OPEN)
        found.status = own->status == FS_STICKING ? FS_NODE_STICKS : FS_NODE_SLIPS;
    else if (closed > 0.5 || is_near_closed)
        found = (nodal_values){sticking > closed / 2 ? FS_NODE_STICKS : FS_NODE_SLIPS,
                               found.pressure, found.scatter, closed_gap, found.slip};
    else
        found = (nodal_values){FS_NODE_OPEN, .gap = found.gap, .slip = found.slip};
    return found;
}

// Of a node's several partners, the one that it presses hardest counts, or else the nearest.
static bool prevails(nodal_values values, const fs_contact_results *fields, fs_index node)
{
    if (values.status == FS_NODE_OPEN)
        return fields->statuses[node] <= FS_NODE_OPEN && !(fields->gaps[node] <= values.gap);
    return fields->statuses[node] <= FS_NODE_OPEN || values.pressure > fields->pressures[node];
}

typedef struct {
    const fs_mesh *mesh;
    fs_contact_results *fields;
} destination;

static void put_node(destination to, const fs_contact_side *side, fs_index node, fs_index a,
                     fs_index b)
{
    const fs_side_node *const ends[2] = {&side->nodes[a], &side->nodes[b]};
    if (side->nodes[node].is_own ? !(ends[0]->mean.area > 0 && ends[1]->mean.area > 0)
                                 : !is_opposite(ends[0]) || !is_opposite(ends[1]))
        return;
    const nodal_values values = values_between(&side->nodes[node], ends);
    const fs_contact_point *nearest =
        side->nodes[node].is_own ? side->nodes[node].nearest : ends[0]->nearest;
    fs_contact_result *joint = fs_find_contact_joint(to.fields, nearest->contact, nearest->bodies);
    if (joint) {
        fs_consider_peak(to.mesh, &joint->max_pressure, values.pressure, node);
        joint->max_slip = fmax(joint->max_slip, values.slip);
    }
    to.fields->slips[node] = fmax(to.fields->slips[node], values.slip);
    if (!prevails(values, to.fields, node))
        return;
    to.fields->statuses[node] = values.status;
    to.fields->pressures[node] = values.pressure;
    to.fields->pressure_scatter[node] = values.scatter;
    to.fields->gaps[node] = values.gap;
}

static void put_edges_at(destination to, const fs_contact_survey *survey, int side, fs_index corner)
{
    const fs_contact_face *face;
    for (fs_index cursor = 0; (face = fs_next_face_of_side(survey, side, corner, &cursor));) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(to.mesh, face->face, nodes),
                  corners = fs_side_of(to.mesh, face->face)->corner_count;
        for (int a = 0; corners + a < count; a++)
            if (nodes[a] == corner)
                put_node(to, &survey->sides[side], nodes[corners + a], corner,
                         nodes[(a + 1) % corners]);
    }
}

void fs_add_run_to_fields(const fs_contact_survey *survey, fs_contact_results *fields)
{
    const destination to = {survey->step->model->mesh, fields};
    for (int side = 0; side < 2; side++)
        for (fs_index i = 0; i < survey->sides[side].count; i++) {
            const fs_index node = survey->sides[side].list[i];
            if (node >= to.mesh->corner_count)
                continue;
            put_node(to, &survey->sides[side], node, node, node);
            put_edges_at(to, survey, side, node);
        }
}
