#include "mesh/cad.h"

#include "mesh/cad/attempt.h"
#include "mesh/cad/diagnosis.h"
#include "mesh/cad/folds.h"
#include "mesh/cad/gmsh.h"
#include "mesh/cad/true_surface.h"
#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/quality.h"
#include "mesh/read/formats.h"

#include <string.h>

// Without a given size: for a mesh that stays as it is, and for one that is to be refined.
static const double FIRST_ELEMENTS = 1e4, COARSE_ELEMENTS = 1500;
static const double VOLUME_TOLERANCE = 0.02;

// A section behind the mesh, which says how it was bonded, also to a run that finds it in the
// cache.
#define BONDING_SECTION "$Bonding"

#define LOOSE_FACE "face"

#define PREPARATION                                                                                \
    "solids() = Volume{:};\n"                                                                      \
    "asked = %.12g;\n"                                                                             \
    "bonded_area = 0;\n"                                                                           \
    "shift = 0;\n"                                                                                 \
    "%s"                                                                                           \
    "faces() = Surface{:};\n"                                                                      \
    "For i In {1 : #solids()}\n"                                                                   \
    "  Physical Volume(Sprintf(\"solid %%.0f\", i)) = {solids(i - 1)};\n"                          \
    "EndFor\n"                                                                                     \
    "For i In {1 : #faces()}\n"                                                                    \
    "  Physical Surface(Sprintf(\"%s %%.0f\", i)) = {faces(i - 1)};\n"                             \
    "EndFor\n"                                                                                     \
    "Mesh.MeshSizeMax = %.12g;\n"                                                                  \
    "Mesh.MeshSizeFromPoints = 0;\n"                                                               \
    "Mesh.LcIntegrationPrecision = %g;\n"

#define MESHING                                                                                    \
    "%s"                                                                                           \
    "Mesh.Binary = 1;\n"                                                                           \
    "%s"                                                                                           \
    "Save \"result.msh\";\n"                                                                       \
    "Printf(\"" BONDING_SECTION "\") >> \"result.msh\";\n"                                         \
    "Printf(\"%%g %%g %%g %%g end\", asked, within, bonded_area, shift) >> \"result.msh\";\n"      \
    "Printf(\"$EndBonding\") >> \"result.msh\";\n"                                                 \
    "%s"

// In millimetres.
typedef struct {
    double asked, within, area, shift;
} bonding;

typedef struct {
    fs_pool *pool;
    fs_cad_source source;
    fs_cad_survey survey;
    fs_solid_name *names;
    const fs_cad_settings *settings;
    fs_mesh *mesh;
    fs_warnings *warnings;
    const char *face_noun, *preparation;
    fs_attempt attempt;
    bool is_refined; // the attempt has been, on seeing its mesh
    bonding bonds;   // of the last mesh
    fs_bond_reach reach;
    bool has_sought_overlap;
    fs_overlap overlap;
} meshing;

static fs_status check_size(const meshing *job, fs_location named_at, fs_error *error)
{
    const fs_cad_settings *settings = job->settings;
    const double unit = settings->millimetres, diagonal = job->survey.diagonal / unit;
    const double first_size = fs_cad_size_for(&job->survey, FIRST_ELEMENTS, unit);
    const double estimate = fs_cad_element_estimate(&job->survey, settings->size * unit);
    if (estimate > FS_MOST_CAD_ELEMENTS)
        return FS_REJECT(error, settings->size_at,
                         "mesh_size = %g would give about %.2g elements, and %.2g are the most\n"
                         "In the case's units the part is %.4g across. Start with mesh_size = %g; "
                         "the least is %g.",
                         settings->size, estimate, FS_MOST_CAD_ELEMENTS, diagonal, first_size,
                         fs_cad_size_for(&job->survey, FS_MOST_CAD_ELEMENTS, unit));
    if (settings->bond_within > diagonal / 10)
        return FS_REJECT(
            error, named_at,
            "bond_within = %g is over a tenth of the whole part, which is %.4g across\n"
            "It is in the case's units. Give a little more than the widest gap to close.",
            settings->bond_within, diagonal);
    if (settings->size > diagonal)
        fs_warn(job->warnings, settings->size_at,
                "mesh_size = %g is more than the whole part, which is %.4g across\n"
                "It is in the case's units. Start with mesh_size = %g;",
                settings->size, diagonal, first_size);
    return FS_OK;
}

static fs_status read_bonding(const fs_file *result, bonding *bonds, fs_error *error)
{
    enum { LONGEST_SECTION = 128 };
    const size_t length = strlen(BONDING_SECTION);
    for (size_t back = length; back <= FS_MIN(result->size, LONGEST_SECTION); back++) {
        const char *at = result->bytes + result->size - back + length;
        double numbers[4];
        if (memcmp(at - length, BONDING_SECTION, length) == 0 &&
            fs_gmsh_read_numbers(&at, numbers, 4)) {
            *bonds = (bonding){numbers[0], numbers[1], numbers[2], numbers[3]};
            return FS_OK;
        }
    }
    return FS_REJECT(error, (fs_location){result->path}, "Gmsh's mesh is cut short");
}

// A gap that was closed adds its volume.
static fs_status check_volume(const meshing *job, const fs_mesh *mesh, fs_error *error)
{
    int solid_count = 0;
    for (int i = 0; i < mesh->group_count; i++)
        solid_count += mesh->groups[i].dimension == 3 && mesh->groups[i].count > 0;
    const double share =
        fs_mesh_volume(mesh) * pow(job->settings->millimetres, 3) / job->survey.volume;
    if (solid_count == job->survey.solid_count &&
        fabs(share - 1) <=
            VOLUME_TOLERANCE + job->bonds.within * job->bonds.area / job->survey.volume)
        return FS_OK;
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "Gmsh's mesh has %d of %s, and %.1f%% of their volume", solid_count,
                     fs_count_label(job->survey.solid_count, "solid").text, 100 * share);
}

// The face whose mesh has the nearest corner.
static fs_label place_label(const fs_mesh *mesh, fs_vector3 position)
{
    const char *face = "";
    double least = INFINITY;
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        for (size_t k = 0; group->dimension == 2 && k < 3 * (size_t)group->count; k++) {
            const double distance =
                fs_length(fs_subtract(mesh->positions[group->members[k]], position));
            face = distance < least ? group->name : face;
            least = fmin(least, distance);
        }
    fs_label label;
    snprintf(label.text, sizeof label.text, "%.80s, by \"%.30s\"", fs_position_label(position).text,
             face);
    return label;
}

static fs_status check_elements(const fs_mesh *mesh, fs_error *error)
{
    fs_index invalid = mesh->element_count;
#pragma omp parallel for reduction(min : invalid)
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (!fs_element_is_valid(mesh, element))
            invalid = FS_MIN(invalid, element);
    if (invalid == mesh->element_count)
        return FS_OK;
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "the part is so thin at %s, that Gmsh's elements there are flat",
                     place_label(mesh, mesh->positions[*fs_element_nodes(mesh, invalid)]).text);
}

// Only a mesh that is taken leaves warnings.
static fs_status mend_and_check(meshing *job, bool is_reused, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_mesh mesh = *job->mesh;
    mesh.curved = FS_NEW(&scratch, bool, mesh.element_count);
    fs_vector3 *true_positions = FS_NEW(&scratch, fs_vector3, mesh.node_count);
    FS_CHECK_MEMORY(&scratch, error);
    memset(mesh.curved, true, (size_t)mesh.element_count);
    memcpy(true_positions, mesh.positions, (size_t)mesh.node_count * sizeof *true_positions);
    FS_TRY(fs_unfold_elements(&mesh, error));
    fs_misfits misfits = {0};
    if (mesh.cad_sites)
        FS_TRY(fs_find_misfits(&scratch, &mesh, true_positions, &misfits, error));
    job->is_refined =
        misfits.count > 0 && !is_reused && fs_may_refine_attempt(&job->attempt, mesh.element_count);
    if (job->is_refined) {
        for (int i = 0; i < misfits.count; i++)
            misfits.items[i].size *= job->settings->millimetres;
        FS_TRY(fs_refine_attempt(job->pool, &job->attempt, misfits, error));
        return FS_BAD_INPUT;
    }
    FS_TRY(check_elements(&mesh, error));
    FS_TRY(check_volume(job, &mesh, error));
    if (misfits.count > 0)
        fs_warn(job->warnings, fs_mesh_location(&mesh),
                "the mesh does not follow the surface at %s, where that is too narrow or too "
                "tightly curved\n"
                "If the stress there matters, give a smaller mesh_size.",
                place_label(&mesh, misfits.position).text);
    return FS_OK;
}

static void change_unit(fs_mesh *mesh, double millimetres)
{
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_vector3 x = mesh->positions[node];
        mesh->positions[node] =
            (fs_vector3){x.x / millimetres, x.y / millimetres, x.z / millimetres};
    }
}

static fs_status take_mesh(void *context, const fs_file results[], bool is_reused, fs_error *error)
{
    meshing *job = context;
    fs_mesh *mesh = job->mesh;
    fs_pool_release(&mesh->pool);
    *mesh = (fs_mesh){0};
    FS_TRY(read_bonding(results, &job->bonds, error));
    FS_TRY(fs_mesh_parse(results, mesh, job->warnings, error));
    mesh->is_of_cad_file = true;
    mesh->format = fs_format(&mesh->pool, "%s, %s at size %g", job->source.format->name,
                             is_reused ? "meshed earlier" : "meshed", job->settings->size);
    FS_CHECK_MEMORY(&mesh->pool, error);
    if (job->settings->is_first)
        FS_TRY(fs_read_true_surface(&results[1], job->settings->millimetres, mesh, error));
    change_unit(mesh, job->settings->millimetres);
    FS_TRY(mend_and_check(job, is_reused, error));
    if (job->settings->bond_within > 0 && job->bonds.within < job->bonds.asked)
        fs_warn(job->warnings, fs_mesh_location(mesh),
                "the solids are bonded within %.3g only: bond_within = %g would collapse a thin "
                "wall or a small feature\n`fesolve check` lists any gap that is left; join it with "
                "a tie.",
                job->bonds.within / job->settings->millimetres, job->settings->bond_within);
    return FS_OK;
}

// Asked only where bonding has failed or moved a face, since it takes as long as that.
static fs_status check_overlap(meshing *job, fs_error *error)
{
    if (!job->has_sought_overlap)
        FS_TRY(fs_find_deepest_overlap(&job->source, &job->survey,
                                       fmin(job->reach.overlap, job->attempt.hairline.overlap),
                                       &job->overlap, error));
    job->has_sought_overlap = true;
    if (job->overlap.depth <= 1.001 * job->reach.overlap)
        return FS_OK;
    return fs_refuse_overlap(&job->source, job->names, &job->overlap, job->settings->millimetres,
                             error);
}

static fs_status report_failure(const meshing *job, const fs_error *first,
                                const char *first_variables, fs_error *error)
{
    if (job->overlap.depth > 0 && fs_is_bonding_error(first))
        return fs_refuse_overlap(&job->source, job->names, &job->overlap,
                                 job->settings->millimetres, error);
    *error = *first;
    if (!fs_is_bonding_error(first))
        fs_diagnose_meshing(&(fs_failed_meshing){&job->source, first_variables, job->preparation,
                                                 job->face_noun, job->settings->millimetres},
                            error);
    fs_error_append(error,
                    job->reach.gap > 0
                        ? "\nIf curved faces nearly touch, close their gap with `bond_within`. "
                          "Otherwise try another mesh_size, or unite the solids in the CAD program."
                        : "\nTry another mesh_size, or repair the geometry in the CAD program.");
    return FS_BAD_INPUT;
}

// Of several failures the first is reported, since later tries stray from the case.
static fs_status try_in_turn(meshing *job, const char *script, fs_error *error)
{
    fs_error first = {""};
    const char *first_variables = NULL;
    for (;;) {
        const char *variables = fs_attempt_variables(job->pool, &job->attempt);
        FS_CHECK_MEMORY(job->pool, error);
        job->is_refined = false;
        const fs_status status =
            fs_gmsh_run(&(fs_gmsh_task){&job->source,
                                        script,
                                        ".msh",
                                        NULL,
                                        take_mesh,
                                        job,
                                        variables,
                                        {job->settings->is_first ? FS_SURFACE_EXTENSION : NULL,
                                         FS_NARROW_EXTENSION}},
                        error);
        if (status != FS_BAD_INPUT)
            return status;
        if (job->is_refined)
            continue;
        if (!first_variables) {
            first = *error;
            first_variables = variables;
        }
        const bool has_bonding_failed = fs_is_bonding_error(error);
        if (has_bonding_failed)
            FS_TRY(check_overlap(job, error));
        if (!fs_vary_attempt(&job->attempt, has_bonding_failed))
            return report_failure(job, &first, first_variables, error);
    }
}

static fs_status make_mesh(meshing *job, fs_error *error)
{
    const fs_cad_settings *settings = job->settings;
    const double unit = settings->millimetres, asked = settings->bond_within * unit,
                 size = fmin(settings->size * unit, job->survey.diagonal);
    bool bonds = job->survey.solid_count > 1 && settings->bonding == FS_SOLIDS_BONDED;
    const fs_bond_reach hairline = fs_hairline_reach(&job->source, &job->survey);
    if (bonds && settings->has_contacts)
        FS_TRY(fs_bonds_exactly(&job->source, &job->survey, asked > 0 ? asked : hairline.gap,
                                &bonds, error));
    job->reach = !bonds ? (fs_bond_reach){0} : asked > 0 ? (fs_bond_reach){asked, asked} : hairline;
    job->attempt =
        fs_first_attempt(&job->survey, size, job->reach.gap, hairline, settings->is_first);
    // Bonding cuts the faces and numbers them anew, so a name must not carry over.
    job->face_noun = bonds ? "bonded face" : LOOSE_FACE;
    job->preparation =
        fs_format(job->pool, PREPARATION, job->reach.gap, bonds ? FS_BONDING_SCRIPT : "",
                  job->face_noun, size, settings->is_first ? 1e-3 : 1e-9);
    FS_CHECK_MEMORY(job->pool, error);
    const char *script = fs_format(job->pool, MESHING, job->preparation, FS_ATTEMPT_SCRIPT,
                                   settings->is_first ? FS_SURFACE_SCRIPT : "");
    FS_CHECK_MEMORY(job->pool, error);
    FS_TRY(try_in_turn(job, script, error));
    if (job->reach.overlap < job->reach.gap && job->bonds.shift > job->reach.overlap / 10)
        FS_TRY(check_overlap(job, error));
    return fs_add_named_solids(job->mesh, job->names, job->survey.solid_count, error);
}

static fs_status open_source(meshing *job, const char *path, fs_location named_at, fs_error *error)
{
    FS_TRY(fs_cad_source_read(job->pool, path, named_at, &job->source, error));
    FS_TRY(fs_cad_take_survey(job->pool, &job->source, &job->survey, error));
    return fs_name_solids(job->pool, &job->source, &job->survey, &job->names, job->warnings, error);
}

fs_status fs_cad_mesh(const char *path, fs_location named_at, const fs_cad_settings *settings,
                      fs_mesh *mesh, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_cad_settings chosen = *settings;
    meshing job = {&scratch, .settings = &chosen, .mesh = mesh, .warnings = warnings};
    FS_TRY(open_source(&job, path, named_at, error));
    if (chosen.size == 0)
        chosen.size = fs_cad_size_for(
            &job.survey, chosen.is_first ? COARSE_ELEMENTS : FIRST_ELEMENTS, chosen.millimetres);
    FS_TRY(check_size(&job, named_at, error));
    if (job.survey.solid_count > 1 && settings->bonding == FS_BONDING_UNSTATED &&
        !settings->has_contacts)
        return FS_REJECT(
            error, named_at,
            "\"%s\" holds %d solids, and the case must say whether they are bonded\n"
            "Write bonded = true; to join them wherever they touch, or bonded = false; "
            "to keep them apart but for `ties` and `contacts`.",
            path, job.survey.solid_count);
    return make_mesh(&job, error);
}

static bool has_group(const fs_mesh *mesh, int dimension, const char *name)
{
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        if (group->dimension == dimension && strcmp(group->name, name) == 0)
            return true;
    return false;
}

bool fs_has_loose_solids(const fs_mesh *mesh)
{
    return has_group(mesh, 3, "solid 2") && has_group(mesh, 2, LOOSE_FACE " 1");
}

fs_status fs_cad_preview(const char *path, fs_cad_settings *chosen, fs_mesh *mesh,
                         fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    meshing job = {&scratch, .settings = chosen, .mesh = mesh, .warnings = warnings};
    FS_TRY(open_source(&job, path, (fs_location){0}, error));
    const bool has_several = job.survey.solid_count > 1;
    *chosen = (fs_cad_settings){
        fs_cad_size_for(&job.survey, chosen->is_first ? COARSE_ELEMENTS : FIRST_ELEMENTS, 1), 1,
        has_several ? FS_SOLIDS_BONDED : FS_BONDING_UNSTATED, .is_first = chosen->is_first};
    const fs_status status = make_mesh(&job, error);
    if (status != FS_BAD_INPUT || !has_several)
        return status;
    fs_warn(warnings, (fs_location){0}, "%s\nThe solids are shown as with bonded = false.",
            error->message);
    chosen->bonding = FS_SOLIDS_SEPARATE;
    return make_mesh(&job, error);
}
