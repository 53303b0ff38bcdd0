// Makes the reference points, and finds the members of each coupling.
#include "solver/constraints/coupling_relations.h"
#include "solver/constraints/discrete.h"
#include "solver/fem/distribution.h"
#include "solver/model/building.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

// In radii of the selection. A longer one would hide the rotation in the rounding of the rest.
enum { LONGEST_LEVER = 1000 };

// Of a deck's point, as a share of the mesh's diagonal.
static const double SHORTEST_LENGTH = 1e-3;

static fs_status check_name(const fs_mesh *mesh, const fs_entry *entry, fs_error *error)
{
    for (int i = 0; i < mesh->group_count; i++)
        if (strcmp(mesh->groups[i].name, entry->name) == 0)
            return FS_REJECT(error, entry->where,
                             "coupling \"%s\" has the name of a group of the mesh, so `on` could "
                             "mean either\nGive the coupling another name.",
                             entry->name);
    return FS_OK;
}

static fs_status make_point(const fs_coupling_entry *coupling, fs_load_distribution *distribution,
                            fs_model *model, fs_reference_point *point, fs_error *error)
{
    const fs_entry *entry = &coupling->entry;
    fs_mirror_distribution(model, coupling->has_position ? &coupling->position : NULL,
                           distribution);
    if (distribution->free_turning[0].x + distribution->free_turning[1].y +
            distribution->free_turning[2].z >
        0)
        return FS_REJECT(error, entry->where,
                         "coupling \"%s\" selects only a point or a straight line, about which its "
                         "reference point could turn\nSelect a face, or nodes that span one.",
                         entry->name);

    const fs_vector3 position = coupling->has_position
                                    ? fs_snap_to_mirrors(model, coupling->position)
                                    : distribution->centre;
    const double distance = fs_length(fs_subtract(position, distribution->centre));
    if (distance > LONGEST_LEVER * distribution->size)
        return FS_REJECT(error, entry->where,
                         "the point of coupling \"%s\" lies %.3g from its selection, more than %d "
                         "times the selection's radius\nCheck `at` and its unit.",
                         entry->name, distance, LONGEST_LEVER);
    *point = (fs_reference_point){entry->name, position, hypot(distribution->size, distance)};
    return FS_OK;
}

static fs_reference_point *point_of(const fs_model *model, const fs_coupling *job)
{
    return &model->references[(job->centre - model->mesh->node_count) / 2];
}

static fs_vector3 lever_of(const fs_model *model, const fs_coupling *job, fs_index node)
{
    return fs_subtract(fs_model_position(model, node), fs_model_position(model, job->centre));
}

// A deck's coupling lumps each node's share of the area at the node, as its own program would.
// `places` is all zero, before and after.
static fs_status add_shares(fs_pool *pool, fs_index places[], fs_model *model,
                            const fs_load_distribution *distribution, fs_coupling *job,
                            fs_error *error)
{
    const fs_vector3 offset =
        fs_subtract(distribution->centre, fs_model_position(model, job->centre));
    const size_t first = job->members.count;
    for (fs_index i = 0; i < distribution->share_count; i++) {
        const fs_share *share = &distribution->shares[i];
        if (places[share->node] == 0) {
            FS_APPEND(pool, error, job->members, (fs_coupled_node){share->node, FS_TRANSLATIONS});
            places[share->node] = (fs_index)job->members.count;
        }
        fs_coupled_node *member = &job->members.items[places[share->node] - 1];
        member->weight += share->weight;
        member->moment = fs_add(member->moment,
                                job->entry->makes_point
                                    ? fs_add_scaled(share->lever, share->weight, offset)
                                    : fs_scale(share->weight, lever_of(model, job, share->node)));
    }
    for (size_t i = first; i < job->members.count; i++)
        places[job->members.items[i].node] = 0;
    job->mirrors = distribution->mirrors;
    if (job->entry->makes_point)
        fs_mark_distribution(distribution, model->singularities);
    return FS_OK;
}

static fs_status add_region(fs_pool *pool, fs_index places[], fs_model *model, fs_coupling *job,
                            fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_coupling_entry *given = job->entry;
    fs_selection selection;
    fs_load_distribution distribution = {0};
    FS_TRY(fs_select_entry(&scratch, model, model->selections, "coupling", &given->entry,
                           FS_SELECT_NODES_EDGES_FACES, &selection, warnings, error));
    if (given->makes_point || (!given->is_rigid && selection.node_count > 0))
        FS_TRY(fs_share_selection(&scratch, model->mesh, &selection, &distribution, error));
    if (given->makes_point)
        FS_TRY(make_point(given, &distribution, model, point_of(model, job), error));
    if (!given->is_rigid)
        return add_shares(pool, places, model, &distribution, job, error);
    for (fs_index i = 0; i < selection.node_count; i++)
        if (given->makes_point || model->mesh->node_ids[selection.nodes[i]] != given->centre.node)
            FS_APPEND(pool, error, job->members,
                      (fs_coupled_node){selection.nodes[i],
                                        given->centre.components & FS_TRANSLATIONS,
                                        given->centre.axes});
    return FS_OK;
}

static fs_status add_listed_members(fs_pool *pool, const fs_model *model, fs_coupling *job,
                                    fs_error *error)
{
    const fs_coupling_entry *given = job->entry;
    for (size_t i = 0; i < given->member_count; i++)
        for (int half = 0; half < 2 && given->members[i].node != given->centre.node; half++) {
            const fs_coupling_member *member = &given->members[i];
            const fs_index node = fs_find_deck_node(model, member->node, half);
            const unsigned components = member->components >> 3 * half & FS_TRANSLATIONS;
            if (node >= 0 && components != 0)
                FS_APPEND(pool, error, job->members,
                          (fs_coupled_node){node, components, member->axes, member->weight,
                                            fs_scale(member->weight, lever_of(model, job, node))});
        }
    return FS_OK;
}

// Several couplings may share a deck's point, which takes the size of the widest.
static void widen_point(const fs_model *model, const fs_coupling *job)
{
    double squares = 0;
    for (size_t i = 0; i < job->members.count; i++)
        squares += pow(fs_length(lever_of(model, job, job->members.items[i].node)), 2);
    fs_reference_point *point = point_of(model, job);
    point->length = fmax(point->length, sqrt(squares / (double)FS_MAX(job->members.count, 1U)));
}

static fs_status find_members(fs_pool *pool, fs_index places[], fs_model *model, int index,
                              fs_coupling *job, fs_warnings *warnings, fs_error *error)
{
    const fs_coupling_entry *given = job->entry;
    job->centre = given->makes_point ? fs_reference_node(model, index)
                                     : fs_find_deck_node(model, given->centre.node, true) - 1;
    if (given->makes_point)
        FS_TRY(check_name(model->mesh, &given->entry, error));
    FS_TRY(add_listed_members(pool, model, job, error));
    if (given->entry.region.place_count > 0)
        FS_TRY(add_region(pool, places, model, job, warnings, error));
    if (!given->makes_point)
        widen_point(model, job);
    return FS_OK;
}

fs_status fs_apply_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error)
{
    const int count = description->coupling_count;
    int made_count = 0;
    while (made_count < count && description->couplings[made_count].makes_point)
        made_count++;
    model->reference_count = made_count;
    model->references =
        FS_NEW(&model->pool, fs_reference_point, made_count + description->discrete.point_count);
    FS_CHECK_MEMORY(&model->pool, error);
    const double diagonal = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    FS_TRY(fs_add_deck_points(description, SHORTEST_LENGTH * diagonal, model, error));
    if (count == 0)
        return FS_OK;

    FS_SCRATCH(scratch);
    fs_coupling *jobs = FS_NEW(&scratch, fs_coupling, count);
    fs_index *places = FS_NEW(&scratch, fs_index, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < count; i++) {
        jobs[i].entry = &description->couplings[i];
        FS_TRY(find_members(&scratch, places, model, i, &jobs[i], warnings, error));
    }
    for (int i = 0; i < count; i++)
        FS_TRY(fs_add_coupling_relations(model, &jobs[i], places, error));
    return FS_OK;
}
