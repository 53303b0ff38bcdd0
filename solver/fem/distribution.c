// With r = x - centre, the traction a + b x r has the resultant a and the moment J b, where J is
// the mean of (r.r) I - r r'. On a plane face it is the stress of a beam in tension, bending and
// shear.
#include "solver/fem/distribution.h"

#include "base/numeric/symmetric.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/fem/face_points.h"
#include "solver/model/building.h"
#include "solver/model/doubts.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

// A lever that is shorter than this share of the selection's size is the rounding of coordinates.
static const double SHORTEST_LEVER = 1e-5;

// A force at a smaller angle to a mirror lies in it.
static const double LEAST_ASYMMETRY = 1e-4;

bool fs_distributes_to_reference(const fs_model *model, const fs_entry *entry,
                                 fs_load_distribution *distribution)
{
    const int reference = fs_named_reference(model, entry);
    if (reference >= 0)
        *distribution = fs_distribution_of_reference(model, reference);
    return reference >= 0;
}

static fs_status share_over_faces(const fs_mesh *mesh, const fs_selection *selection,
                                  fs_load_distribution *distribution, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, mesh, selection, &points, error));
    for (fs_index i = 0; i < selection->face_count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(mesh, selection->faces[i], nodes);
        fs_share *shares = distribution->shares + distribution->share_count;
        distribution->share_count += count;
        const fs_quadrature rule = fs_face_quadrature(mesh, selection->faces[i]);
        for (int q = 0; q < rule.count; q++) {
            const size_t k = points.stride * i + q;
            const fs_vector3 lever = fs_subtract(points.positions[k], distribution->centre);
            for (int a = 0; a < count; a++) {
                const double weight = fs_length(points.areas[k]) * rule.points[q].basis.values[a];
                shares[a] = (fs_share){nodes[a], shares[a].weight + weight,
                                       fs_add_scaled(shares[a].lever, weight, lever)};
            }
        }
    }
    return FS_OK;
}

static void add_share(const fs_mesh *mesh, fs_index node, double weight,
                      fs_load_distribution *distribution)
{
    distribution->shares[distribution->share_count++] = (fs_share){
        node, weight, fs_scale(weight, fs_subtract(mesh->positions[node], distribution->centre))};
}

static void share_over_edges_or_nodes(const fs_mesh *mesh, const fs_selection *selection,
                                      fs_load_distribution *distribution)
{
    for (fs_index i = 0; i < selection->edge_count; i++) {
        const fs_edge edge = selection->edges[i];
        double lengths[3];
        const int count = fs_edge_node_shares(mesh, edge, lengths);
        for (int a = 0; a < count; a++)
            add_share(mesh, a < 2 ? edge.ends[a] : edge.middle, lengths[a], distribution);
    }
    for (fs_index i = 0; selection->edge_count == 0 && i < selection->node_count; i++)
        add_share(mesh, selection->nodes[i], 1, distribution);
}

// Makes the weights sum to 1, and moves the centre to where the levers sum to 0.
static void centre_shares(fs_load_distribution *distribution)
{
    double total = 0;
    fs_vector3 shift = {0};
    for (fs_index i = 0; i < distribution->share_count; i++) {
        total += distribution->shares[i].weight;
        shift = fs_add(shift, distribution->shares[i].lever);
    }
    shift = fs_scale(1 / total, shift);
    distribution->centre = fs_add(distribution->centre, shift);
    for (fs_index i = 0; i < distribution->share_count; i++) {
        fs_share *share = &distribution->shares[i];
        share->weight /= total;
        share->lever = fs_add_scaled(fs_scale(1 / total, share->lever), -share->weight, shift);
    }
}

// The model is needed only with mirrors.
static void find_flexibility(const fs_mesh *mesh, const fs_model *model,
                             fs_load_distribution *distribution)
{
    fs_vector3 inertia[3] = {{0}};
    double squares = 0;
    for (fs_index i = 0; i < distribution->share_count; i++) {
        const fs_share *share = &distribution->shares[i];
        const fs_vector3 r = fs_subtract(mesh->positions[share->node], distribution->centre);
        squares += fs_dot(r, share->lever);
        fs_add_dyad(inertia, -1, share->lever, r);
    }
    for (int i = 0; i < 3; i++)
        inertia[i] = fs_add_scaled(inertia[i], squares, fs_axis(i));
    if (distribution->mirrors)
        fs_mirror_tensor(model, distribution->mirrors, inertia);
    fs_pseudo_inverse(inertia, SHORTEST_LEVER * SHORTEST_LEVER * squares, distribution->flexibility,
                      distribution->free_turning);
    distribution->size = sqrt(squares);
}

fs_status fs_share_selection(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                             fs_load_distribution *distribution, fs_error *error)
{
    *distribution = (fs_load_distribution){.reference = -1};
    distribution->centre = mesh->positions[selection->nodes[0]];
    distribution->shares = FS_NEW(pool, fs_share,
                                  FS_MAX(FS_MAX_FACE_NODES * (size_t)selection->face_count +
                                             3 * (size_t)selection->edge_count,
                                         (size_t)selection->node_count));
    FS_CHECK_MEMORY(pool, error);
    if (selection->face_count > 0)
        FS_TRY(share_over_faces(mesh, selection, distribution, error));
    else
        share_over_edges_or_nodes(mesh, selection, distribution);
    distribution->is_pointed = selection->face_count == 0;
    centre_shares(distribution);
    find_flexibility(mesh, NULL, distribution);
    return FS_OK;
}

static void continue_beyond(const fs_model *model, unsigned mirrors,
                            fs_load_distribution *distribution)
{
    if (mirrors == 0 || distribution->reference >= 0)
        return;
    const fs_vector3 centre = fs_onto_mirrors(model, mirrors, distribution->centre),
                     shift = fs_subtract(centre, distribution->centre);
    for (fs_share *share = distribution->shares;
         share < distribution->shares + distribution->share_count; share++)
        share->lever = fs_add_scaled(share->lever, -share->weight, shift);
    distribution->centre = centre;
    distribution->mirrors = mirrors;
    find_flexibility(model->mesh, model, distribution);
}

void fs_mirror_distribution(const fs_model *model, const fs_vector3 *point,
                            fs_load_distribution *distribution)
{
    unsigned mirrors = point ? fs_mirrors_through(model, *point) : 0;
    for (fs_index i = 0; !point && model->symmetry && i < distribution->share_count; i++)
        mirrors |= fs_mirrors_through(model, model->mesh->positions[distribution->shares[i].node]);
    continue_beyond(model, mirrors, distribution);
}

void fs_continue_for_force(const fs_model *model, fs_vector3 point, fs_vector3 force,
                           fs_vector3 moment, fs_load_distribution *distribution)
{
    unsigned mirrors = fs_mirrors_through(model, point);
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_vector3 normal = model->symmetry->axes[i];
        if (fabs(fs_dot(force, normal)) > LEAST_ASYMMETRY * fs_length(force) ||
            fs_length(fs_cross(moment, normal)) > LEAST_ASYMMETRY * fs_length(moment))
            mirrors &= ~(1U << i);
    }
    continue_beyond(model, mirrors, distribution);
}

static fs_vector3 moment_at_centre(const fs_load_distribution *distribution, fs_vector3 point,
                                   fs_vector3 force, fs_vector3 moment)
{
    return fs_add(moment, fs_cross(fs_subtract(point, distribution->centre), force));
}

bool fs_can_carry(const fs_load_distribution *distribution, fs_vector3 point, fs_vector3 force,
                  fs_vector3 moment)
{
    const fs_vector3 total = moment_at_centre(distribution, point, force, moment);
    const double doubt =
        SHORTEST_LEVER * (distribution->size + fs_length(distribution->centre) / 10);
    return fs_length(fs_rows_times(distribution->free_turning, total)) <=
           SHORTEST_LEVER * fs_length(total) + doubt * fs_length(force);
}

fs_resultant fs_resultant_at_centre(const fs_model *model, const fs_load_distribution *distribution,
                                    fs_vector3 point, fs_vector3 force, fs_vector3 moment)
{
    return (fs_resultant){
        fs_allowed_translation(model, distribution->mirrors, force),
        fs_allowed_rotation(model, distribution->mirrors,
                            moment_at_centre(distribution, point, force, moment))};
}

fs_vector3 fs_force_on_share(const fs_load_distribution *distribution, const fs_share *share,
                             fs_resultant taken)
{
    return fs_add_scaled(
        fs_cross(fs_rows_times(distribution->flexibility, taken.moment), share->lever),
        share->weight, taken.force);
}

void fs_carry(const fs_model *model, const fs_load_distribution *distribution, fs_vector3 point,
              fs_vector3 force, fs_vector3 moment, fs_vector3 forces[])
{
    const fs_resultant taken = fs_resultant_at_centre(model, distribution, point, force, moment);
    if (distribution->reference >= 0) {
        fs_vector3 *pair = &forces[model->mesh->node_count + 2 * distribution->reference];
        pair[0] = fs_add(pair[0], taken.force);
        pair[1] = fs_add_scaled(pair[1], 1 / model->references[distribution->reference].length,
                                taken.moment);
    }
    for (fs_index i = 0; i < distribution->share_count; i++) {
        const fs_share *share = &distribution->shares[i];
        forces[share->node] =
            fs_add(forces[share->node], fs_force_on_share(distribution, share, taken));
    }
}

fs_vector3 fs_distributed_displacement(const fs_model *model,
                                       const fs_load_distribution *distribution, fs_vector3 point,
                                       const fs_vector3 displacements[])
{
    fs_vector3 mean = {0}, swirl = {0};
    for (fs_index i = 0; i < distribution->share_count; i++) {
        const fs_share *share = &distribution->shares[i];
        mean = fs_add_scaled(mean, share->weight, displacements[share->node]);
        swirl = fs_add(swirl, fs_cross(share->lever, displacements[share->node]));
    }
    mean = fs_allowed_translation(model, distribution->mirrors, mean);
    fs_vector3 rotation = fs_allowed_rotation(model, distribution->mirrors,
                                              fs_rows_times(distribution->flexibility, swirl));
    if (distribution->reference >= 0) {
        const fs_vector3 *pair = &displacements[fs_reference_node(model, distribution->reference)];
        mean = pair[0];
        rotation = fs_scale(1 / model->references[distribution->reference].length, pair[1]);
    }
    return fs_add(mean, fs_cross(rotation, fs_subtract(point, distribution->centre)));
}

void fs_mark_distribution(const fs_load_distribution *distribution, uint8_t singularities[])
{
    for (fs_index i = 0; distribution->is_pointed && i < distribution->share_count; i++)
        fs_mark_singularity(singularities, distribution->shares[i].node, FS_AT_POINT_LOAD);
}

static int dimension_of(const fs_selection *selection)
{
    return selection->face_count > 0 ? 2 : selection->edge_count > 0;
}

fs_status fs_question_mixed_places(const fs_mesh *mesh, const char *role, const fs_entry *entry,
                                   const fs_selection *whole, fs_warnings *warnings,
                                   fs_error *error)
{
    static const char *const MEMBERS[3] = {"points", "lines", "faces"};
    const int count = entry->region.place_count;
    for (int p = 0; p < count && count > 1 && dimension_of(whole) > 0; p++) {
        FS_SCRATCH(scratch);
        fs_selection part;
        fs_warnings repeated = {0};
        const fs_status status =
            fs_select(&scratch, mesh, &(fs_region){1, &entry->region.places[p]},
                      FS_SELECT_NODES_EDGES_FACES, &part, &repeated, error);
        fs_pool_release(&repeated.pool);
        FS_TRY(status);
        if (dimension_of(&part) < dimension_of(whole) && part.node_count > 0)
            return fs_raise_doubt(
                warnings,
                (fs_doubt){"load_left_out", FS_ALL_RESULTS, FS_OF_MECHANICS,
                           mesh->positions[part.nodes[0]], "Give that item an entry of its own."},
                error,
                "%s \"%s\" acts on its %s alone: item %d of its `on` has only %s, and takes no "
                "share",
                role, entry->name, MEMBERS[dimension_of(whole)], p + 1,
                MEMBERS[dimension_of(&part)]);
    }
    return FS_OK;
}
