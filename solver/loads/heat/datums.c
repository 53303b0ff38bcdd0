// Bodies that share nodes, ties or crossings form a cluster. Its datum is one of its fixed
// temperatures or, without any, the uniform temperature at which its films would carry off its
// heat.
#include "mesh/label.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/joints/joints.h"
#include "solver/loads/heat/building.h"

typedef struct {
    fs_index parent; // a body of the same cluster; the rest is set at the root
    bool is_fixed;
    double temperature, conductance, inflow_at_zero;
} cluster;

typedef struct {
    const fs_mesh *mesh;
    fs_bodies bodies;
    cluster *of_bodies;
} clusters;

static cluster *root_of(const clusters *all, fs_index body)
{
    cluster *items = all->of_bodies;
    while (items[body].parent != body)
        body = items[body].parent = items[items[body].parent].parent;
    return &items[body];
}

static void join(const clusters *all, fs_index first, fs_index second)
{
    const fs_index parent = root_of(all, first)->parent;
    root_of(all, second)->parent = parent;
}

// Afterwards each body's parent is its root.
static void join_bodies(const fs_thermal_model *model, const clusters *all)
{
    const fs_model *part = &model->part;
    const fs_mesh *mesh = all->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index *bodies = all->bodies.of_elements;
    for (fs_index body = 0; body < all->bodies.count; body++)
        all->of_bodies[body].parent = body;
    for (fs_index corner = 0; all->bodies.count > 1 && corner < mesh->corner_count; corner++)
        for (fs_index k = around->start[corner] + 1; k < around->start[corner + 1]; k++)
            if (bodies[around->items[k]] != bodies[around->items[k - 1]])
                join(all, bodies[around->items[k]], bodies[around->items[k - 1]]);
    for (size_t i = 0; i < part->equations->relations.count; i++) {
        const fs_relation *tie = &part->equations->relations.items[i];
        for (fs_index j = 0; j < tie->master_count; j++)
            join(all, fs_body_at(mesh, &all->bodies, tie->node),
                 fs_body_at(mesh, &all->bodies, tie->masters[j]));
    }
    for (size_t i = 0; i < model->crossings.count; i++) {
        const fs_crossing *crossing = &model->crossings.items[i];
        for (fs_index k = 1; k < crossing->count; k++)
            join(all, fs_body_at(mesh, &all->bodies, crossing->nodes[0]),
                 fs_body_at(mesh, &all->bodies, crossing->nodes[k]));
    }
    for (fs_index body = 0; body < all->bodies.count; body++)
        all->of_bodies[body].parent = root_of(all, body)->parent;
}

static cluster *cluster_at(const clusters *all, fs_index node)
{
    const fs_index body = all->bodies.count > 1 ? fs_body_at(all->mesh, &all->bodies, node) : 0;
    return &all->of_bodies[all->of_bodies[body].parent];
}

static void sum_conditions(const fs_thermal_model *model, const clusters *all)
{
    const fs_step *step = &model->step;
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++) {
        cluster *own = cluster_at(all, constrained->node);
        own->is_fixed = true;
        own->temperature = constrained->values[0];
    }
    for (fs_index i = 0; i < model->film_count; i++) {
        const fs_film_face *film = &model->films[i];
        cluster *own = root_of(all, all->bodies.of_elements[film->face.element]);
        for (int a = 0; a < FS_MAX_FACE_NODES; a++) {
            double conductance = 0;
            for (int b = 0; b < FS_MAX_FACE_NODES; b++)
                conductance += film->conductances[a][b];
            own->conductance += conductance;
            own->inflow_at_zero += conductance * film->ambient + film->inflows[a];
        }
    }
    for (fs_index node = 0; node < all->mesh->node_count; node++)
        if (model->inflows[node] != 0)
            cluster_at(all, node)->inflow_at_zero += model->inflows[node];
}

static fs_status refuse_floating(const fs_model *part, const clusters *all, fs_index body,
                                 fs_error *error)
{
    fs_index element = -1; // of the lowest id
    for (fs_index i = 0; i < all->mesh->element_count; i++)
        if (all->bodies.of_elements[i] == body &&
            (element < 0 || all->mesh->element_ids[i] < all->mesh->element_ids[element]))
            element = i;
    fs_error_set(error, (fs_location){part->path}, "the temperature of ");
    if (all->bodies.count == 1)
        fs_error_append(error, "the part");
    else
        fs_error_append(error, "\"%s\", with %s,", fs_body_name(part, element),
                        fs_element_label(all->mesh, element).text);
    fs_error_append(error,
                    " is not determined: it has neither a fixed temperature nor a film\nGive it "
                    "one (in a case file, under `thermal`)%s.",
                    all->bodies.count > 1 ? ", or tie it to a body that has one; a coupling "
                                            "carries no heat, nor does open contact"
                                          : "");
    return FS_NO_ANSWER;
}

fs_status fs_choose_datums(fs_thermal_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    clusters all = {model->part.mesh, model->part.joints->bodies.components};
    all.of_bodies = FS_NEW(&scratch, cluster, all.bodies.count);
    FS_CHECK_MEMORY(&scratch, error);
    join_bodies(model, &all);
    sum_conditions(model, &all);
    for (fs_index body = 0; body < all.bodies.count; body++) {
        cluster *own = root_of(&all, body);
        if (!own->is_fixed && own->conductance == 0)
            return refuse_floating(&model->part, &all, body, error);
        if (!own->is_fixed)
            own->temperature = own->inflow_at_zero / own->conductance;
    }
#pragma omp parallel for
    for (fs_index node = 0; node < all.mesh->node_count; node++)
        model->datums[node] = cluster_at(&all, node)->temperature;
    return FS_OK;
}
