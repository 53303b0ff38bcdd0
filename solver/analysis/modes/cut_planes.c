// A flat face that is fixed only along its normal is a cut, or else a roller. Nothing in the input
// tells them apart, so this goes by what an analyst would see.
#include "solver/analysis/modes/cut_planes.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/springs.h"
#include "solver/model/constrained_node.h"
#include "solver/model/doubts.h"
#include "solver/model/references.h"

// An angle, and a share of the mesh's diagonal, that rounded coordinates explain.
static const double TILT = 1e-3, OFFSET = 1e-4;

// A face with less than this share of the part's mean cross-section is a foot.
static const double LARGEST_FOOT = 0.25;

// A cut takes in all the faces in its plane, but for a crack. A pad takes in a few.
static const double LEAST_FIXED_SHARE = 0.5;

typedef struct {
    const fs_step *step;
    const fs_description *description;
    fs_constrained_node *const *constrained; // at each node of the mesh, or NULL
    const bool *is_attached;                 // to a coupling or a spring
    double tolerance;
} survey;

// What lies in a plane.
typedef struct {
    double area, sliding_area;
    fs_vector3 centre; // of the sliding area
    bool is_pinned;    // a support in the plane fixes the part along it
    bool is_crossed;   // a support or a coupling runs up to the plane
} section;

static bool is_symmetry(const fs_description *description, int support)
{
    return support >= 0 && description->supports[support].kind == FS_SUPPORT_SYMMETRY;
}

static fs_constrained_node supports_at(const survey *s, fs_index node)
{
    return s->constrained[node] ? fs_without_dependent(*s->constrained[node])
                                : (fs_constrained_node){node};
}

static bool rests_along(const fs_constrained_node *constrained, fs_vector3 normal)
{
    double moved = 0, size = 0;
    for (int d = 0; d < constrained->count; d++) {
        moved += constrained->values[d] * fs_dot(constrained->directions[d], normal);
        size += fabs(constrained->values[d]);
    }
    return fs_length(fs_free_part(constrained, normal)) <= TILT && fabs(moved) <= TILT * size;
}

static fs_plane plane_of(const fs_mesh *mesh, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(mesh, face, nodes);
    return (fs_plane){.point = mesh->positions[nodes[0]],
                      fs_unit(fs_face_normal(mesh, face, fs_face_centre(mesh, face)))};
}

static double height_of(const survey *s, const fs_plane *plane, fs_index node)
{
    return fs_dot(fs_subtract(s->step->model->mesh->positions[node], plane->point), plane->normal);
}

// The support that fixes the face along its normal, or -1. That is none if it clamps the face, or
// fixes the whole element that way, as in plane strain.
static int roller_of(const survey *s, fs_face face)
{
    const fs_mesh *mesh = s->step->model->mesh;
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(mesh, face, nodes);
    for (int a = 0; a < count; a++)
        if (!s->constrained[nodes[a]])
            return -1;
    const fs_vector3 normal = plane_of(mesh, face).normal;
    fs_constrained_node freest = {.count = 3};
    for (int a = 0; a < count; a++) {
        const fs_constrained_node constrained = supports_at(s, nodes[a]);
        if (!rests_along(&constrained, normal))
            return -1;
        freest = constrained.count < freest.count ? constrained : freest;
    }
    bool is_fixed_throughout = true;
    for (int a = 0; a < fs_element_type_of(mesh, face.element)->node_count; a++) {
        const fs_constrained_node constrained =
            supports_at(s, fs_element_nodes(mesh, face.element)[a]);
        is_fixed_throughout &= rests_along(&constrained, normal);
    }
    if (freest.count == 3 || is_fixed_throughout)
        return -1;
    int d = 0;
    while (d + 1 < freest.count && fabs(fs_dot(freest.directions[d], normal)) < 0.5)
        d++;
    return freest.supports[d];
}

static bool is_in_plane(const survey *s, const fs_plane *plane, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    for (int a = fs_face_corners(s->step->model->mesh, face, nodes); a-- > 0;)
        if (fabs(height_of(s, plane, nodes[a])) > s->tolerance)
            return false;
    return true;
}

static bool is_restrained(const survey *s, fs_index node, int least_count)
{
    return s->is_attached[node] || supports_at(s, node).count >= least_count;
}

// Looks along the edges that lead from the plane into the part.
static void find_restraints(const survey *s, const fs_plane *plane, fs_index element,
                            section *found)
{
    const fs_index *nodes = fs_element_nodes(s->step->model->mesh, element);
    const fs_element_type *type = fs_element_type_of(s->step->model->mesh, element);
    for (int a = 0; a < type->corner_count; a++) {
        if (height_of(s, plane, nodes[a]) < -s->tolerance || !is_restrained(s, nodes[a], 2))
            continue;
        found->is_pinned = true;
        for (int b = 0; b < type->corner_count; b++)
            found->is_crossed |= fs_edge_between(type, a, b) >= 0 &&
                                 height_of(s, plane, nodes[b]) < -s->tolerance &&
                                 is_restrained(s, nodes[b], 1);
    }
}

static section section_in(const survey *s, const fs_plane *plane, bool rollers[])
{
    const fs_mesh *mesh = s->step->model->mesh;
    section found = {0};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        find_restraints(s, plane, element, &found);
        for (int side = 0; side < FS_MAX_SIDES; side++) {
            const fs_face face = {element, side};
            if (mesh->neighbours[element][side] >= 0 || !is_in_plane(s, plane, face))
                continue;
            const double area = fs_face_area(mesh, face);
            found.area += area;
            const int roller = roller_of(s, face);
            if (roller < 0)
                continue;
            rollers[roller] = true;
            found.sliding_area += area;
            found.centre = fs_add_scaled(found.centre, area / found.sliding_area,
                                         fs_subtract(plane_of(mesh, face).point, found.centre));
        }
    }
    return found;
}

// How far the mesh reaches behind the plane; 0 if it lies on both sides.
static double depth_behind(const survey *s, const fs_plane *plane)
{
    double depth = 0;
    for (fs_index node = 0; node < s->step->model->mesh->corner_count; node++) {
        const double height = height_of(s, plane, node);
        if (height > s->tolerance)
            return 0;
        depth = fmax(depth, -height);
    }
    return depth;
}

// A cut also cuts the supports that cross it. A base has its pins in its own plane.
static bool looks_cut(const survey *s, const fs_plane *plane, fs_vector3 *centre, bool rollers[])
{
    const double depth = depth_behind(s, plane);
    if (depth == 0)
        return false;
    const section found = section_in(s, plane, rollers);
    *centre = found.centre;
    return found.sliding_area > LEAST_FIXED_SHARE * found.area &&
           (found.is_crossed ||
            (!found.is_pinned &&
             found.sliding_area > LARGEST_FOOT * s->step->model->volume / depth));
}

typedef FS_GROWING(fs_plane) plane_list;

static fs_status add_if_cut(fs_pool *pool, const survey *s, fs_face face, plane_list *seen,
                            fs_plane_list *cuts, fs_error *error)
{
    const int support = roller_of(s, face);
    if (support < 0 || is_symmetry(s->description, support))
        return FS_OK;
    for (size_t k = seen->count; k-- > 0;)
        if (is_in_plane(s, &seen->items[k], face))
            return FS_OK;
    const fs_plane plane = plane_of(s->step->model->mesh, face);
    FS_APPEND(pool, error, *seen, plane);
    bool *rollers = FS_NEW(pool, bool, s->description->support_count + 1);
    FS_CHECK_MEMORY(pool, error);
    fs_symmetry_plane cut = {s->step->support_names[support], support, .normal = plane.normal,
                             rollers};
    if (looks_cut(s, &plane, &cut.point, rollers))
        FS_APPEND(pool, error, *cuts, cut);
    else
        fs_release(pool, rollers);
    return FS_OK;
}

static void mark_attached(const fs_step *step, bool is_attached[])
{
    const fs_model *model = step->model;
    for (fs_index i = 0; i < step->spring_count; i++)
        for (int a = 0; a < step->spring_elements[i].node_count; a++)
            is_attached[step->spring_elements[i].nodes[a]] = true;
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        for (fs_index j = 0; j < relation->master_count; j++)
            if (fs_reference_at(model, relation->node) ||
                fs_reference_at(model, relation->masters[j]))
                is_attached[relation->node] = is_attached[relation->masters[j]] = true;
    }
}

fs_status fs_find_cut_planes(fs_pool *pool, const fs_description *description, const fs_step *step,
                             fs_plane_list *cuts, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    fs_constrained_node **constrained =
        FS_NEW(&scratch, fs_constrained_node *, fs_model_node_count(model));
    bool *is_attached = FS_NEW(&scratch, bool, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < step->constrained_count; i++)
        constrained[step->constrained[i].node] = &step->constrained[i];
    mark_attached(step, is_attached);
    const survey s = {step, description, constrained, is_attached,
                      OFFSET * fs_length(fs_subtract(mesh->upper, mesh->lower))};
    plane_list seen = {0};
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            if (mesh->neighbours[element][side] < 0)
                FS_TRY(add_if_cut(pool, &s, (fs_face){element, side}, &seen, cuts, error));
    return FS_OK;
}

static fs_status question_faces(const fs_description *description, const fs_step *step,
                                fs_doubt doubt, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_plane_list cuts = {0};
    FS_TRY(fs_find_cut_planes(&scratch, description, step, &cuts, error));
    doubt.remedy = FS_REMEDY_FOR_CUTS;
    for (size_t i = 0; i < cuts.count; i++) {
        doubt.position = cuts.items[i].point;
        FS_TRY(fs_raise_doubt(warnings, doubt, error,
                              "support \"%s\" holds the flat face around %s as a plane of symmetry "
                              "would, so modes that are antisymmetric about it are missing",
                              cuts.items[i].name, fs_position_label(doubt.position).text));
    }
    return FS_OK;
}

// Whether it fixes a rotation, and nothing that the mirrors through its point leave free.
static bool repeats_symmetry(const fs_model *model, const fs_support_entry *support)
{
    const int reference = fs_named_reference(model, &support->entry);
    if (reference < 0 || support->kind != FS_SUPPORT_FIXED || !support->names_rotation)
        return false;
    const unsigned mirrors = fs_mirrors_through(model, model->references[reference].position);
    double beyond = mirrors == 0;
    for (int k = 0; k < support->count; k++)
        beyond += fs_length(fs_allowed_translation(model, mirrors, support->directions[k]));
    for (int axis = 0; axis < 3; axis++)
        if (support->fixes_rotation[axis])
            beyond += fs_length(fs_allowed_rotation(model, mirrors, fs_axis(axis)));
    return beyond <= TILT;
}

static fs_status question_points(const fs_description *description, const fs_model *model,
                                 fs_doubt doubt, fs_warnings *warnings, fs_error *error)
{
    doubt.remedy =
        "A coupling on a plane of symmetry needs no such support: remove it. Keep it only "
        "if it stands for a real guide.";
    for (int i = 0; i < description->support_count; i++) {
        const fs_support_entry *support = &description->supports[i];
        if (!repeats_symmetry(model, support))
            continue;
        doubt.position = model->references[fs_named_reference(model, &support->entry)].position;
        FS_TRY(fs_raise_doubt(warnings, doubt, error,
                              "support \"%s\" holds only what symmetry holds already, and so "
                              "restrains the antisymmetric modes alone",
                              support->entry.name));
    }
    return FS_OK;
}

static fs_status question_stray(const fs_symmetry *symmetry, fs_doubt doubt, fs_warnings *warnings,
                                fs_error *error)
{
    const fs_symmetry_plane *stray = symmetry->stray, *skew = symmetry->skew;
    doubt.position = stray->point;
    doubt.remedy = "Model the whole part, or cut it only by up to three planes that are square to "
                   "each other.";
    if (!skew)
        return fs_raise_doubt(warnings, doubt, error,
                              "the mesh lies on both sides of the plane of symmetry \"%s\", so "
                              "only the modes that are symmetric about it are found",
                              stray->name);
    const bool is_parallel = fs_length(fs_cross(stray->normal, skew->normal)) <= TILT;
    return fs_raise_doubt(warnings, doubt, error,
                          "the planes of symmetry \"%s\" and \"%s\" are %s, so only the modes that "
                          "are symmetric about both are found",
                          stray->name, skew->name,
                          is_parallel ? "parallel" : "not square to each other");
}

fs_status fs_question_cut_planes(const fs_description *description, const fs_step *step, int result,
                                 fs_warnings *warnings, fs_error *error)
{
    const fs_model *model = step->model;
    const fs_doubt doubt = {"symmetric_modes_only", result, FS_OF_MODES};
    if (model->symmetry && model->symmetry->stray)
        FS_TRY(question_stray(model->symmetry, doubt, warnings, error));
    FS_TRY(question_points(description, model, doubt, warnings, error));
    return question_faces(description, step, doubt, warnings, error);
}
