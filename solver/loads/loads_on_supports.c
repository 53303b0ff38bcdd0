#include "solver/loads/loads_on_supports.h"

#include "solver/loads/sum.h"
#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

// Of the forces' magnitudes: a smaller part along free directions comes from rounded normals.
static const double ROUNDING = 1e-5;

// The node without the directions in which it follows nodes that can move.
static fs_constrained_node fixed_directions(const fs_step *step,
                                            const fs_constrained_node *constrained)
{
    const fs_index *start = step->mpc.pattern.start;
    const bool follows =
        step->mpc.values && start[constrained->node + 1] > start[constrained->node];
    return follows ? fs_without_dependent(*constrained) : *constrained;
}

static bool is_supported(const fs_step *step, const fs_constrained_node *constrained)
{
    return fixed_directions(step, constrained).count > 0 &&
           constrained->supports[0] != FS_NO_SUPPORT;
}

// False if there are no forces.
static bool supports_take_all(const fs_step *step, const fs_vector3 forces[])
{
    double total = 0, moving = 0;
    for (fs_index node = 0, next = 0; node < fs_model_node_count(step->model); node++) {
        const bool is_fixed =
            next < step->constrained_count && step->constrained[next].node == node;
        const fs_constrained_node *constrained = is_fixed ? &step->constrained[next++] : NULL;
        const fs_constrained_node fixed = constrained && is_supported(step, constrained)
                                              ? fixed_directions(step, constrained)
                                              : (fs_constrained_node){0};
        total += fs_length(forces[node]);
        moving += fs_length(fs_free_part(&fixed, forces[node]));
    }
    return total > 0 && moving <= ROUNDING * total;
}

// A quick test that most loads fail: each selected node is constrained in some way.
static bool may_be_fixed(const fs_step *step, const fs_applied_load *load)
{
    if (load->kind == FS_REMOTE_LOAD && load->remote.reference >= 0) {
        const fs_index node = fs_reference_node(step->model, load->remote.reference);
        return fs_find_constrained(step->constrained, step->constrained_count, node) ||
               fs_find_constrained(step->constrained, step->constrained_count, node + 1);
    }
    for (fs_index i = 0; i < load->selection.node_count; i++)
        if (!fs_find_constrained(step->constrained, step->constrained_count,
                                 load->selection.nodes[i]))
            return false;
    return true;
}

// Gravity and spin may well act on a fixed body beside others that are free.
static fs_status check_each_load(const fs_step *step, fs_error *error)
{
    for (int i = 0; i < step->load_case.load_count; i++) {
        const fs_applied_load *load = &step->load_case.loads[i];
        if ((load->kind != FS_SURFACE_LOAD && load->kind != FS_REMOTE_LOAD) ||
            !may_be_fixed(step, load))
            continue;
        FS_SCRATCH(scratch);
        fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fs_model_node_count(step->model));
        FS_CHECK_MEMORY(&scratch, error);
        FS_TRY(fs_add_load_forces(step->model, load, forces, error));
        if (supports_take_all(step, forces))
            return FS_REJECT(
                error, load->where,
                "load \"%s\" lies wholly on nodes that are fixed in its direction, so it goes "
                "straight into the supports and strains nothing\nSee with `fesolve check` what "
                "the load and the supports select. To push a supported face, give its support a "
                "`move`.",
                load->name);
    }
    return FS_OK;
}

// A move, a temperature and a bolt strain even a part whose nodes are all fixed.
static bool has_other_causes(const fs_description *description, const fs_step *step)
{
    bool found = step->load_case.temperature_rises || step->model->bolt_count > 0;
    for (int i = 0; i < description->support_count; i++)
        found |= fs_support_moves(&description->supports[i]);
    return found;
}

static bool fixes_every_node(const fs_step *step)
{
    for (fs_index node = 0; node < step->model->mesh->node_count; node++)
        if (node >= step->constrained_count || step->constrained[node].node != node ||
            fixed_directions(step, &step->constrained[node]).count < 3)
            return false;
    return true;
}

static bool is_deck(const fs_description *description)
{
    for (int i = 0; i < description->support_count; i++)
        if (description->supports[i].kind == FS_SUPPORT_LISTED)
            return true;
    return false;
}

fs_status fs_check_loads_on_supports(const fs_load_case_entry *entry, const fs_step *step,
                                     fs_warnings *warnings, fs_error *error)
{
    const fs_description *description = &entry->description;
    if (description->support_count == 0 || entry->analysis.kind == FS_HEAT ||
        (step->load_case.load_count == 0 && !fs_has_modes(&entry->analysis)))
        return FS_OK;
    if (is_deck(description)) {
        if (!has_other_causes(description, step) && supports_take_all(step, step->load_case.forces))
            fs_warn(warnings, step->load_case.loads->where,
                    "the loads of \"%s\" lie wholly on nodes that are fixed in their direction, so "
                    "they go straight into the supports and strain nothing",
                    step->load_case.name);
        return FS_OK;
    }
    if (fixes_every_node(step) && !has_other_causes(description, step))
        return FS_REJECT(error, description->supports->entry.where,
                         "the supports fix every node of the mesh in every direction, so nothing "
                         "can move or be strained\nSee with `fesolve check` what they select, and "
                         "support only the faces that cannot move.");
    return check_each_load(step, error);
}
