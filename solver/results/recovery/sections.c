// The force and moment through a section, by equilibrium: the forces that the cut elements take
// from their nodes above the plane balance all that acts on the nodes above it.
#include "solver/results/contact/sections.h"
#include "base/numeric/symmetric.h"
#include "solver/fem/element_stress.h"
#include "solver/loads/section_loads.h"
#include "solver/model/constrained_node.h"
#include "solver/model/material_motion.h"
#include "solver/results/recovery/section_ties.h"
#include "solver/results/recovery/steps.h"

typedef struct {
    const fs_step *step;
    const fs_state *equilibrium;
    int support;
} reaction_source;

static const fs_constrained_node *constraints_at(const fs_step *step, fs_index node)
{
    return fs_find_constrained(step->constrained, step->constrained_count, node);
}

static bool reaction_at(const void *context, fs_index node, fs_vector3 *force)
{
    const reaction_source *source = context;
    const fs_constrained_node *constrained = constraints_at(source->step, node);
    const fs_contact_state *contact = fs_contact_state_of(source->step);
    fs_vector3 unbalanced = fs_subtract(source->equilibrium->internal_forces[node],
                                        source->step->load_case.forces[node]);
    if (contact)
        unbalanced = fs_subtract(unbalanced, contact->forces[node]);
    bool holds = false;
    *force = (fs_vector3){0};
    for (int d = 0; constrained && d < constrained->count; d++)
        if (constrained->supports[d] == source->support) {
            holds = true;
            *force = fs_add_scaled(*force, fs_dot(unbalanced, constrained->directions[d]),
                                   constrained->directions[d]);
        }
    return holds;
}

// A node on an edge is held for the face beyond it too, so the freest node tells the face's own
// directions.
static void add_held_directions(const void *context, const fs_mesh *mesh, fs_face face, int place,
                                fs_vector3 projector[3])
{
    const reaction_source *source = context;
    const fs_element_side *side = fs_side_of(mesh, face);
    const fs_constrained_node *freest =
        constraints_at(source->step, fs_element_nodes(mesh, face.element)[side->nodes[place]]);
    for (int i = 0; i < side->corner_count; i++) {
        const fs_constrained_node *other =
            constraints_at(source->step, fs_bearing_node(mesh, face, i));
        if (!freest || other->count < freest->count)
            freest = other;
    }
    for (int d = 0; freest && d < freest->count; d++)
        if (freest->supports[d] == source->support)
            fs_add_dyad(projector, 1, freest->directions[d], freest->directions[d]);
}

static void add_lacking_reactions(const fs_step *step, const fs_state *equilibrium,
                                  const fs_section *section, fs_face face, fs_resultant *sum)
{
    const fs_constrained_node *constrained =
        constraints_at(step, fs_bearing_node(step->model->mesh, face, 0));
    for (int d = 0; constrained && d < constrained->count; d++) {
        const reaction_source source = {step, equilibrium, constrained->supports[d]};
        const bool is_repeat = (d > 0 && source.support == constrained->supports[0]) ||
                               (d > 1 && source.support == constrained->supports[1]);
        if (source.support >= 0 && !is_repeat)
            fs_add_lacking_face_force(section->mesh, section, face,
                                      (fs_force_source){reaction_at, &source, add_held_directions},
                                      sum);
    }
}

static fs_resultant through_element(const fs_step *step, const fs_state *equilibrium,
                                    const fs_section *section, fs_index element)
{
    const fs_mesh *mesh = section->mesh;
    fs_resultant sum = {0};
    fs_vector3 forces[FS_MAX_NODES_PER_ELEMENT];
    fs_element_forces_of(step, equilibrium->displacements, element, forces);
    for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
        fs_add_force_above(mesh, section, fs_element_nodes(mesh, element)[a], forces[a], &sum);
    for (int side = 0; side < FS_MAX_SIDES; side++)
        if (mesh->neighbours[element][side] < 0)
            add_lacking_reactions(step, equilibrium, section, (fs_face){element, side}, &sum);
    return sum;
}

static fs_status sum_section(const fs_step *step, const fs_state *equilibrium,
                             const fs_section *section, double side, fs_resultant lacking,
                             fs_section_result *result, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_resultant *terms = FS_NEW(&scratch, fs_resultant, section->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic, 16)
    for (fs_index i = 0; i < section->element_count; i++)
        terms[i] = through_element(step, equilibrium, section, section->elements[i]);

    for (fs_index i = 0; i < step->spring_count; i++)
        fs_add_lacking_spring_force(section->mesh, section, &step->spring_elements[i],
                                    equilibrium->displacements, &lacking);

    const fs_vector3 normal = section->normal;
    fs_resultant sum = {0};
    fs_resultant_accumulate(&sum, side, lacking);
    for (fs_index i = 0; i < section->element_count; i++)
        fs_resultant_accumulate(&sum, side, terms[i]);
    result->centroid = section->centroid;
    result->normal = normal;
    result->force = sum.force;
    result->moment = sum.moment;
    result->normal_force = fs_dot(result->force, normal);
    result->shear_force = fs_length(fs_cross(result->force, normal));
    result->torque = fs_dot(result->moment, normal);
    result->bending_moment = fs_length(fs_cross(result->moment, normal));
    return FS_OK;
}

fs_status fs_sum_sections(fs_pool *pool, const fs_step *step, fs_results *results, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    fs_resultant *lacking = FS_NEW(&scratch, fs_resultant, model->requests.section_count);
    fs_section *sections = FS_NEW(&scratch, fs_section, model->requests.section_count);
    results->sections = FS_NEW(pool, fs_section_result, model->requests.section_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < model->requests.section_count; i++) {
        sections[i] = fs_loaded_section(step, i);
        if (step->load_case.section_loads)
            lacking[i] = step->load_case.section_loads[i];
    }
    FS_TRY(fs_add_tie_forces(step, results->equilibrium, sections, lacking, error));
    FS_TRY(fs_add_contact_forces(step, sections, lacking, error));
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section *given = &model->requests.sections[i];
        const double side = fs_dot(given->normal, given->plane.normal) > 0 ? 1 : -1;
        FS_TRY(sum_section(step, results->equilibrium, &sections[i], side, lacking[i],
                           &results->sections[i], error));
    }
    return FS_OK;
}
