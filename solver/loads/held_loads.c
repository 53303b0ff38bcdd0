#include "solver/loads/held_loads.h"

#include "solver/model/held.h"
#include "solver/model/references.h"
#include "solver/model/steps.h"

// Of the forces' magnitudes: a smaller part along free directions comes from rounded normals.
static const double ROUNDING = 1e-5;

// The node without the directions in which it follows nodes that can move.
static fs_held_node fixed_directions(const fs_model *model, const fs_held_node *held)
{
    const fs_index *start = model->links.pattern.start;
    const bool follows = model->links.values && start[held->node + 1] > start[held->node];
    return follows ? fs_without_links(*held) : *held;
}

static bool is_supported(const fs_model *model, const fs_held_node *held)
{
    return fixed_directions(model, held).count > 0 && held->supports[0] != FS_NO_SUPPORT;
}

// False if there are no forces.
static bool supports_take_all(const fs_model *model, const fs_vector3 forces[])
{
    double total = 0, moving = 0;
    for (fs_index node = 0, next = 0; node < fs_model_node_count(model); node++) {
        const bool is_held = next < model->held_count && model->held[next].node == node;
        const fs_held_node *held = is_held ? &model->held[next++] : NULL;
        const fs_held_node fixed =
            held && is_supported(model, held) ? fixed_directions(model, held) : (fs_held_node){0};
        total += fs_length(forces[node]);
        moving += fs_length(fs_free_part(&fixed, forces[node]));
    }
    return total > 0 && moving <= ROUNDING * total;
}

// A quick test that most loads fail: the selection's bounds enclose as many supported nodes as it
// has nodes.
static bool may_be_held(const fs_model *model, const fs_selection_summary *selection)
{
    fs_index count = 0;
    for (const fs_held_node *held = model->held; held < model->held + model->held_count; held++) {
        const fs_vector3 x = fs_model_position(model, held->node), low = selection->lower,
                         high = selection->upper;
        count += x.x >= low.x && x.x <= high.x && x.y >= low.y && x.y <= high.y && x.z >= low.z &&
                 x.z <= high.z && is_supported(model, held);
    }
    return count >= selection->node_count;
}

static fs_status check_load(const fs_description *description, int index, const fs_model *model,
                            fs_warnings *warnings, fs_error *error)
{
    fs_description alone = *description;
    alone.loads = &description->loads[index];
    alone.load_count = 1;
    fs_model loaded = *model;
    loaded.pool = (fs_pool){0};
    loaded.selection_count = 0;
    const fs_status status = fs_apply_loads(&alone, &loaded, warnings, error);
    const bool is_held = status == FS_OK && supports_take_all(model, loaded.load_case.forces);
    fs_pool_release(&loaded.pool);
    if (!is_held)
        return status;
    return FS_REJECT(
        error, alone.loads->entry.where,
        "load \"%s\" lies wholly on nodes that are held in its direction, so it goes "
        "straight into the supports and strains nothing\nSee with `fesolve check` what "
        "the load and the supports select. To push a held face, give its support a "
        "`move`.",
        alone.loads->entry.name);
}

// Gravity and spin may well act on a held body beside others that are free.
static bool acts_on_surface(const fs_load_entry *load)
{
    return load->kind == FS_LOAD_FORCE || load->kind == FS_LOAD_PRESSURE ||
           load->kind == FS_LOAD_TRACTION || load->kind == FS_LOAD_BEARING;
}

static fs_status check_each_load(const fs_description *description, const fs_model *model,
                                 fs_warnings *warnings, fs_error *error)
{
    // The selections are in the order of the loads.
    const fs_selection_summary *next = model->selections, *end = next + model->selection_count;
    for (int i = 0; i < description->load_count; i++) {
        const fs_entry *entry = &description->loads[i].entry;
        if (!acts_on_surface(&description->loads[i]))
            continue;
        const int reference = fs_named_reference(model, entry);
        fs_selection_summary point = {.node_count = 1};
        if (reference >= 0)
            point.lower = point.upper = model->references[reference].position;
        while (reference < 0 && next < end && next->name != entry->name)
            next++;
        if (may_be_held(model, reference < 0 && next < end ? next : &point))
            FS_TRY(check_load(description, i, model, warnings, error));
    }
    return FS_OK;
}

// A move, a temperature and a bolt strain even a part whose nodes are all held.
static bool has_other_causes(const fs_description *description, const fs_model *model)
{
    bool found = model->load_case.temperature_rises || model->bolt_count > 0;
    for (int i = 0; i < description->support_count; i++)
        found |= fs_support_moves(&description->supports[i]);
    return found;
}

static bool holds_every_node(const fs_model *model)
{
    for (fs_index node = 0; node < model->mesh->node_count; node++)
        if (node >= model->held_count || model->held[node].node != node ||
            fixed_directions(model, &model->held[node]).count < 3)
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

fs_status fs_check_held_loads(const fs_load_case_entry *entry, const fs_model *model,
                              fs_warnings *warnings, fs_error *error)
{
    const fs_description *description = &entry->description;
    if (description->support_count == 0 || entry->analysis.kind == FS_HEAT ||
        (description->load_count == 0 && !fs_has_modes(&entry->analysis)))
        return FS_OK;
    if (is_deck(description)) {
        if (!has_other_causes(description, model) &&
            supports_take_all(model, model->load_case.forces))
            fs_warn(warnings, description->loads->entry.where,
                    "the loads of \"%s\" lie wholly on nodes that are held in their direction, so "
                    "they go straight into the supports and strain nothing",
                    model->load_case.name);
        return FS_OK;
    }
    if (holds_every_node(model) && !has_other_causes(description, model))
        return FS_REJECT(error, description->supports->entry.where,
                         "the supports hold every node of the mesh in every direction, so nothing "
                         "can move or be strained\nSee with `fesolve check` what they select, and "
                         "hold only the faces that are fixed.");
    return check_each_load(description, model, warnings, error);
}
