#include "solver/results/recovery/section_ties.h"

#include "solver/constraints/equations.h"
#include "solver/loads/section_loads.h"
#include "solver/model/constrained_node.h"

// What one relation of a tie exerts on the node that follows.
typedef struct {
    const fs_relation *relation;
    fs_vector3 force;
} tie_force;

// The relation's nodes are its masters, and then the follower.
static fs_index node_of(const tie_force *tie, fs_index j)
{
    return j < tie->relation->master_count ? tie->relation->masters[j] : tie->relation->node;
}

static fs_vector3 force_on(const tie_force *tie, fs_index j)
{
    return j < tie->relation->master_count
               ? fs_scale(-1, fs_master_coefficient(tie->relation, j, tie->force))
               : tie->force;
}

static void add_to_nodes(const tie_force *tie, fs_vector3 nodal[])
{
    for (fs_index j = 0; j <= tie->relation->master_count; j++)
        nodal[node_of(tie, j)] = fs_add(nodal[node_of(tie, j)], force_on(tie, j));
}

static void clear_nodes(const tie_force ties[], size_t count, fs_vector3 nodal[])
{
    for (const tie_force *tie = ties; tie < ties + count; tie++)
        for (fs_index j = 0; j <= tie->relation->master_count; j++)
            nodal[node_of(tie, j)] = (fs_vector3){0};
}

// A follower's tie bears what its loads and supports leave. It may lead in a later tie, so those
// come first.
static size_t find_tie_forces(const fs_step *step, const fs_vector3 unbalanced[],
                              fs_vector3 nodal[], tie_force ties[])
{
    const fs_model *shape = fs_loaded_shape(step);
    size_t count = 0;
    for (size_t i = shape->equations->relations.count; i-- > 0;) {
        const fs_relation *relation = &shape->equations->relations.items[i];
        const fs_index node = relation->node;
        const fs_constrained_node *constrained =
            fs_find_constrained(step->constrained, step->constrained_count, node);
        if (!relation->yields || !constrained)
            continue;
        const fs_constrained_node supported = fs_without_dependent(*constrained);
        const fs_vector3 needed = fs_scale(-1, fs_add(unbalanced[node], nodal[node]));
        ties[count] = (tie_force){relation, fs_free_part(&supported, needed)};
        add_to_nodes(&ties[count++], nodal);
    }
    clear_nodes(ties, count, nodal);
    return count;
}

static bool takes_both_sides(const fs_section *section, const fs_relation *relation)
{
    bool takes_master = false;
    for (fs_index j = 0; j < relation->master_count; j++)
        takes_master |= fs_section_takes_node(section, relation->masters[j]);
    return takes_master && fs_section_takes_node(section, relation->node);
}

// A tie within what is cut has no resultant. One to another body is a load on the faces.
static void add_to_section(const fs_mesh *mesh, const fs_section *section, const tie_force ties[],
                           size_t count, fs_vector3 nodal[], fs_resultant *sum)
{
    for (const tie_force *tie = ties; tie < ties + count; tie++)
        if (takes_both_sides(section, tie->relation))
            for (fs_index j = 0; j <= tie->relation->master_count; j++)
                fs_add_force_above(mesh, section, node_of(tie, j), fs_scale(-1, force_on(tie, j)),
                                   sum);
        else
            add_to_nodes(tie, nodal);
    fs_add_lacking_face_load(mesh, section, nodal, false, sum);
    clear_nodes(ties, count, nodal);
}

fs_status fs_add_tie_forces(const fs_step *step, const fs_state *equilibrium,
                            const fs_section sections[], fs_resultant sums[], fs_error *error)
{
    const fs_model *model = step->model;
    if (model->requests.section_count == 0 || model->equations->relations.count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_vector3 *nodal = FS_NEW(&scratch, fs_vector3, model->mesh->node_count),
               *unbalanced = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    tie_force *ties = FS_NEW(&scratch, tie_force, model->equations->relations.count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_unbalanced_forces(step, equilibrium, unbalanced);
    const size_t count = find_tie_forces(step, unbalanced, nodal, ties);
    for (int i = 0; count > 0 && i < model->requests.section_count; i++)
        add_to_section(sections[i].mesh, &sections[i], ties, count, nodal, &sums[i]);
    return FS_OK;
}
