#include "view/conditions.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/ties.h"
#include "solver/model/applied_load.h"
#include "solver/model/references.h"
#include "view/entry_details.h"
#include "view/keys.h"

// In units of the part's radius.
static const double CONE_SPACING = 0.11, ARROW_SPACING = 0.11, BODY_ARROW_SPACING = 0.3;

typedef struct {
    fs_scene *scene;
    const fs_step *step;
    fs_error *error;
    fs_vector3 *normals; // outwards, at the nodes of the skin
    uint8_t *load_keys;  // of the nodes that a load on faces, edges or nodes acts on
    uint8_t body_load_key;
} painter;

static void find_normals(const painter *p)
{
    const fs_skin *skin = p->scene->skin;
    for (fs_index i = 0; i < skin->count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(skin->mesh, skin->faces[i], nodes);
        const fs_vector3 normal =
            fs_face_normal(skin->mesh, skin->faces[i], fs_face_centre(skin->mesh, skin->faces[i]));
        for (int k = 0; k < count; k++)
            p->normals[nodes[k]] = fs_add(p->normals[nodes[k]], normal);
    }
}

static void paint_materials(const painter *p)
{
    const fs_model *model = p->step->model;
    uint8_t keys[FS_MOST_KEYS] = {0};
    for (int i = 0; i < model->material_count && i < FS_MOST_KEYS; i++)
        keys[i] = fs_key_named(p->scene, FS_KEY_BODY, model->materials[i].name,
                               fs_material_detail(&model->materials[i], model->units).text);
    for (fs_index element = 0; element < model->mesh->element_count; element++)
        if (model->element_materials[element] < FS_MOST_KEYS)
            p->scene->element_keys[element] = keys[model->element_materials[element]];
}

// On a quadratic face the mid-edge nodes carry an even load; the corners take none, or pull
// backwards.
static void mark_loaded_face(const painter *p, fs_face face, uint8_t key)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(p->step->model->mesh, face, nodes);
    p->scene->face_keys[face.element][face.side] = key;
    for (int k = count - fs_side_of(p->step->model->mesh, face)->corner_count; k < count; k++)
        p->load_keys[nodes[k]] = key;
}

// The model has been built from the region, so it selects nothing only if it is not of this kind.
static fs_status paint_region(const painter *p, const fs_region *region, uint8_t key)
{
    FS_SCRATCH(scratch);
    fs_selection selection = {0};
    fs_warnings known = {0};
    const fs_status status =
        !key || region->place_count == 0
            ? FS_OK
            : fs_select(&scratch, p->step->model->mesh, region, FS_SELECT_NODES_EDGES_FACES,
                        &selection, &known, p->error);
    fs_pool_release(&known.pool);
    if (status != FS_OK)
        return status == FS_BAD_INPUT ? FS_OK : status;
    fs_paint_selection(p->scene, &selection, key);
    return FS_OK;
}

static fs_status paint_entry(const painter *p, fs_key_kind kind, const fs_entry *entry,
                             const char *detail)
{
    return paint_region(p, &entry->region, fs_key_named(p->scene, kind, entry->name, detail));
}

// The key shows the entry as the user gave it.
static void paint_load(painter *p, const fs_applied_load *load, const fs_load_entry *entry)
{
    const uint8_t key = fs_key_named(p->scene, FS_KEY_LOAD, load->name,
                                     fs_load_detail(entry, p->step->model->units).text);
    const fs_selection *selection = &load->selection;
    for (fs_index i = 0; key && i < selection->face_count; i++)
        mark_loaded_face(p, selection->faces[i], key);
    for (fs_index i = 0; key && selection->face_count == 0 && i < selection->node_count; i++)
        p->load_keys[selection->nodes[i]] = key;
    for (size_t i = 0; load->kind == FS_NODAL_LOAD && i < load->nodal.count; i++)
        p->load_keys[load->nodal.items[i].node] = key;
    if (load->kind == FS_REMOTE_LOAD && load->remote.reference >= 0) {
        const fs_index node = fs_reference_node(p->step->model, load->remote.reference);
        p->load_keys[node] = p->load_keys[node + 1] = key;
    }
    if (load->kind == FS_BODY_LOAD)
        p->body_load_key = key;
}

static fs_status paint_entries(painter *p, const fs_description *description)
{
    for (int i = 0; i < description->tie_count && !description->ties[i].is_bond; i++) {
        const fs_tie_entry *tie = &description->ties[i];
        const uint8_t key = fs_key_named(p->scene, FS_KEY_JOINT, tie->entry.name, "tie");
        FS_TRY(paint_region(p, &tie->entry.region, key));
        FS_TRY(paint_region(p, &tie->other_side, key));
    }
    for (int i = 0; i < description->contact_count; i++) {
        const fs_contact_entry *contact = &description->contacts[i];
        if (contact->entry.region.place_count == 0)
            continue;
        const uint8_t key = fs_key_named(p->scene, FS_KEY_JOINT, contact->entry.name, "contact");
        FS_TRY(paint_region(p, &contact->entry.region, key));
        FS_TRY(paint_region(p, &contact->other_side, key));
    }
    for (int i = 0; i < description->coupling_count && description->couplings[i].makes_point; i++)
        FS_TRY(paint_entry(p, FS_KEY_JOINT, &description->couplings[i].entry,
                           description->couplings[i].is_rigid ? "rigid coupling"
                                                              : "distributing coupling"));
    for (int i = 0; i < description->mass_count; i++)
        FS_TRY(paint_entry(p, FS_KEY_JOINT, &description->masses[i].entry, "point mass"));
    for (int i = 0; i < description->thermal_count; i++)
        FS_TRY(paint_entry(
            p, description->thermal[i].kind == FS_THERMAL_FILM ? FS_KEY_SUPPORT : FS_KEY_LOAD,
            &description->thermal[i].entry, fs_thermal_detail(&description->thermal[i]).text));
    for (int i = 0; i < description->support_count; i++)
        FS_TRY(paint_entry(p, FS_KEY_SUPPORT, &description->supports[i].entry,
                           fs_support_detail(&description->supports[i]).text));
    for (int i = 0; i < p->step->load_case.load_count; i++)
        paint_load(p, &p->step->load_case.loads[i], &description->loads[i]);
    return FS_OK;
}

// Nodes inside the part cannot be seen.
static bool is_in_sight(const painter *p, fs_index node)
{
    return node >= p->step->model->mesh->node_count || fs_length(p->normals[node]) > 0;
}

// A cone for each constrained direction, which points at the node from outside.
static void add_cones(const painter *p, const fs_constrained_node *constrained)
{
    const fs_step *step = p->step;
    const fs_model *model = step->model;
    const fs_vector3 at = fs_model_position(model, constrained->node);
    const bool is_rotation = fs_is_rotation_node(model, constrained->node);
    fs_glyph cones[3];
    int count = 0;
    for (int k = 0; k < constrained->count && constrained->supports[k] >= 0; k++) {
        const fs_colour colour = fs_key_colour(
            p->scene, fs_key_named(p->scene, FS_KEY_SUPPORT,
                                   step->support_names[constrained->supports[k]], "support"));
        const double outwards = fs_dot(constrained->directions[k], p->normals[constrained->node]);
        const double sense =
            outwards > 0.1 * fs_length(p->normals[constrained->node]) || is_rotation ? -1 : 1;
        if (constrained->node >= model->mesh->node_count ||
            fs_has_room_for_glyph(p->scene, at, colour, CONE_SPACING))
            cones[count++] =
                (fs_glyph){FS_GLYPH_CONE, at, fs_scale(sense, constrained->directions[k]),
                           .size = 1, .colour = colour};
    }
    for (int i = 0; i < count; i++)
        fs_add_glyph(p->scene, cones[i]);
}

// It lies outside the part: a pull starts at the node, and a push ends there.
static void add_arrow(const painter *p, fs_index node, uint8_t key, double spacing, double size)
{
    const fs_step *step = p->step;
    const fs_model *model = step->model;
    const fs_vector3 direction = fs_unit(step->load_case.forces[node]);
    const fs_glyph arrow = {
        fs_is_rotation_node(model, node) ? FS_GLYPH_DOUBLE_ARROW : FS_GLYPH_ARROW,
        fs_model_position(model, node),
        direction,
        fs_dot(direction, p->normals[node]) >= -0.1 * fs_length(p->normals[node]),
        size,
        fs_key_colour(p->scene, key)};
    if (node >= model->mesh->node_count ||
        fs_has_room_for_glyph(p->scene, arrow.at, arrow.colour, spacing))
        fs_add_glyph(p->scene, arrow);
}

static void add_arrows(const painter *p)
{
    const fs_mesh *mesh = p->step->model->mesh;
    const fs_vector3 *forces = p->step->load_case.forces;
    const fs_index count = forces ? fs_model_node_count(p->step->model) : 0;
    double largest[FS_MOST_KEYS + 1] = {0};
    for (fs_index node = 0; node < count; node++)
        largest[p->load_keys[node]] = fmax(largest[p->load_keys[node]], fs_length(forces[node]));
    // A body load pulls the corners of quadratic elements backwards.
    const fs_index first_of_body = mesh->corner_count < mesh->node_count ? mesh->corner_count : 0;
    for (fs_index node = 0; node < count; node++) {
        const uint8_t key = p->load_keys[node];
        if (fs_length(forces[node]) <= 1e-3 * largest[key] || !is_in_sight(p, node))
            continue;
        if (key)
            add_arrow(p, node, key, ARROW_SPACING, 1);
        else if (p->body_load_key && node >= first_of_body)
            add_arrow(p, node, p->body_load_key, BODY_ARROW_SPACING, 0.65);
    }
}

fs_status fs_show_conditions(fs_scene *scene, const fs_description *description,
                             const fs_step *step, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const fs_index count = fs_model_node_count(model);
    painter p = {scene, step, error, FS_NEW(&scratch, fs_vector3, count),
                 FS_NEW(&scratch, uint8_t, count)};
    FS_CHECK_MEMORY(&scratch, error);
    const bool is_thermal = description->thermal_count > 0 && description->support_count == 0;
    FS_TRY(fs_begin_keys(scene, is_thermal ? "Thermal conditions" : "Supports and loads", error));
    scene->length_unit = model->units ? model->units->length : NULL;
    find_normals(&p);
    paint_materials(&p);
    FS_TRY(paint_entries(&p, description));
    for (int i = 0; i < model->reference_count; i++)
        fs_add_glyph(scene, (fs_glyph){FS_GLYPH_DOT, model->references[i].position, fs_axis(2),
                                       .size = 1.3, .colour = FS_INK});
    add_arrows(&p);
    for (fs_index i = 0; i < step->constrained_count; i++)
        if (is_in_sight(&p, step->constrained[i].node))
            add_cones(&p, &step->constrained[i]);
    return FS_OK;
}
