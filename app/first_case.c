#include "app/first_case.h"

#include "app/first_joints.h"
#include "base/printable.h"
#include "io/report/mesh_tables.h"
#include "view/round_numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 200, MOST_FACES = 24 };

// What an example entry acts on: a group, a face, or with neither, nothing.
typedef struct {
    const fs_group *group;
    const fs_smooth_face *face;
} target;

// A body that only contact holds might slide away under an example load. So the examples stay on
// one whole, which bonds hold together.
typedef struct {
    const fs_job *job;
    const fs_joint_guesses *guesses;
    fs_index whole; // or ANY_WHOLE
} candidates;

enum { ANY_WHOLE = -1 };

static fs_index whole_of(const candidates *from, target on)
{
    const fs_mesh *mesh = &from->job->mesh;
    const fs_index element =
        on.face ? fs_mesh_locate(mesh, on.face->point).element
                : mesh->corner_elements
                      .items[mesh->corner_elements.start[fs_node_corner(mesh, *on.group->members)]];
    return from->guesses->wholes[from->guesses->model.joints->bodies.of_elements[element]];
}

static bool is_candidate(const candidates *from, target on)
{
    return from->whole == ANY_WHOLE || whole_of(from, on) == from->whole;
}

static fs_index whole_of_largest_body(const fs_joint_guesses *guesses)
{
    const fs_named_bodies *bodies = &guesses->model.joints->bodies;
    fs_index largest = 0;
    for (fs_index body = 1; body < bodies->count; body++)
        largest = bodies->items[body].volume > bodies->items[largest].volume ? body : largest;
    return guesses->wholes[largest];
}

static void put_selection(FILE *out, target on)
{
    if (on.face) {
        fprintf(out, "on = { %s };", fs_face_at_label(on.face).text);
        return;
    }
    fputs("on = ", out);
    fs_put_quoted(out, on.group->name);
    fputc(';', out);
}

static bool is_offered(const fs_group *group)
{
    return group->count > 0 && fs_can_be_quoted(group->name);
}

// Rates a group as the place of an entry: by a word in its name, then by having faces.
static int fitness(const fs_group *group, const char *const words[])
{
    for (; *words; words++)
        for (const char *at = group->name; *at; at++)
            if (strncasecmp(at, *words, strlen(*words)) == 0)
                return 4 + group->dimension;
    return group->dimension == 2;
}

static const fs_group *fittest_group(const candidates *from, const char *const words[],
                                     target taken)
{
    const fs_mesh *mesh = &from->job->mesh;
    const fs_group *best = NULL;
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        if (group->dimension < 3 && group != taken.group && is_offered(group) &&
            fitness(group, words) > (best ? fitness(best, words) : 0) &&
            is_candidate(from, (target){group}))
            best = group;
    return best;
}

static double distance_between(const fs_extent *a, const fs_extent *b)
{
    return fs_length(fs_subtract(fs_add(a->lower, a->upper), fs_add(b->lower, b->upper))) / 2;
}

// Of the largest faces, flat ones first: the farthest from `away`. Without that, the one that makes
// the best root of a cantilever, by being wide and far from the farthest.
static const fs_smooth_face *fittest_face(const fs_smooth_face *const faces[], int count,
                                          const fs_extent *away)
{
    const fs_smooth_face *best = NULL;
    double best_merit = 0;
    for (int i = 0; i < count; i++) {
        const fs_smooth_face *face = faces[i],
                             *tip = away ? NULL : fittest_face(faces, count, &face->extent);
        const double reach = tip ? distance_between(&face->extent, &tip->extent) : 0,
                     merit = away ? distance_between(&face->extent, away)
                                  : sqrt(face->extent.size) * reach * reach;
        if (face->has_point && &face->extent != away &&
            (!best || (face->is_flat == best->is_flat ? merit > best_merit : face->is_flat))) {
            best = face;
            best_merit = merit;
        }
    }
    return best;
}

static target choose(const candidates *from, const char *const words[], target taken)
{
    const fs_job *job = from->job;
    // A CAD file's faces change their numbers with every revision, so a point serves better.
    const fs_group *group =
        fs_cad_format_of(job->task->path) ? NULL : fittest_group(from, words, taken);
    if (group)
        return (target){group};
    const fs_extent *away = taken.face ? &taken.face->extent : NULL;
    if (taken.group && taken.group->dimension == 2)
        away = &job->features.groups[taken.group - job->mesh.groups];
    const fs_smooth_face *faces[MOST_FACES];
    int count = 0;
    for (int i = 0; i < job->features.listed_count && count < MOST_FACES; i++)
        if (is_candidate(from, (target){.face = &job->features.faces[i]}))
            faces[count++] = &job->features.faces[i];
    return (target){.face = fittest_face(faces, count, away)};
}

static void put_geometry(FILE *out, const fs_job *job, const char *mesh_name)
{
    const fs_cad_format *format = fs_cad_format_of(mesh_name);
    const fs_vector3 size = fs_subtract(job->mesh.upper, job->mesh.lower);
    fputs("# The lines marked EDIT are examples: make them yours. Then `fesolve check` shows what\n"
          "# they select, and `fesolve` solves this file.\n\nmesh = ",
          out);
    fs_put_quoted(out, mesh_name);
    fprintf(out, ";  # %g x %g x %g%s\n", size.x, size.y, size.z,
            format && format->has_unit ? " mm" : "");
    fprintf(
        out, "units = \"mm-t-s\";  # %s\n",
        format && format->has_unit
            ? "mm, N and MPa; the part is scaled to the units, but no number below is"
            : "EDIT: mm, N and MPa; for a part in metres or inches, \"m-kg-s\" or \"in-lbf-s\"");
    if (format)
        fputs("# accuracy = 0.02;  # the mesh is refined until the results are within this share\n",
              out);
    if (job->input.cad.bonding != FS_BONDING_UNSTATED)
        fprintf(out, "bonded = %s;  # EDIT: whether the solids are joined wherever they touch\n",
                job->input.cad.bonding == FS_SOLIDS_BONDED ? "true" : "false");
    if (job->input.cad.bonding == FS_SOLIDS_BONDED)
        fputs(
            "# bond_within = 0.5;  # closes gaps and overlaps up to this; hairlines close anyway\n",
            out);
}

// One that a steel part in millimetres can bear. It is taken for a cantilever of its mean section A
// and least extent h, whose stress is 6 F L / (A h). A mesh's unit of length is not known.
static double example_force(const fs_job *job, target constrained, target loaded)
{
    static const double BENDING_STRESS = 50, TRACTION = 10;
    if (!fs_cad_format_of(job->task->path) || !constrained.face || !loaded.face)
        return 1000;
    const fs_vector3 size = fs_subtract(job->mesh.upper, job->mesh.lower);
    const double height = fmin(size.x, fmin(size.y, size.z)),
                 length = fmax(distance_between(&constrained.face->extent, &loaded.face->extent),
                               height);
    return fs_round_down(fmin(BENDING_STRESS * job->volume * height / (6 * length * length),
                              TRACTION * loaded.face->extent.size));
}

static void put_entries(FILE *out, const fs_job *job, target constrained, target loaded)
{
    fputs("\n# Without `on`, a material fills the whole part. Put a comma between two entries.\n"
          "# To let it yield, add stresses and plastic strains: plastic = ((235, 0), (435, 0.2));\n"
          "materials = (\n"
          "  { name = \"steel\"; young = 210e3; poisson = 0.3; density = 7.85e-9; }  # EDIT\n"
          ");\n\n"
          "# A support holds all three directions, or those of fix = \"xz\";\n"
          "supports = (\n",
          out);
    if (constrained.group || constrained.face) {
        fputs("  { ", out);
        put_selection(out, constrained);
        fputs(" }  # EDIT\n", out);
    }
    fputs(");\n\n"
          "# `force` is the total. Others: { on = ...; pressure = 2.5; }, "
          "{ gravity = (0, 0, -9810); }\n"
          "loads = (\n  { ",
          out);
    if (loaded.group || loaded.face) {
        put_selection(out, loaded);
        fprintf(out, " force = (0, 0, %g);", -example_force(job, constrained, loaded));
    } else {
        fputs("gravity = (0, 0, -9810);", out);
    }
    fputs(" }  # EDIT\n);\n", out);
}

static void put_groups(FILE *out, const fs_job *job, int dimension)
{
    for (int i = 0, shown = 0; i < job->mesh.group_count && shown < MOST_GROUPS; i++) {
        const fs_group *group = &job->mesh.groups[i];
        if (group->dimension != dimension || !is_offered(group))
            continue;
        if (shown++ == 0)
            fprintf(out, "\n# Groups of %ss:\n", FS_GROUP_MEMBERS[dimension]);
        fputs("#   ", out);
        put_selection(out, (target){group});
        fputs("  # ", out);
        if (dimension < 2)
            fputs(fs_count_label(group->count, FS_GROUP_MEMBERS[dimension]).text, out);
        else
            fputs(fs_extent_text(dimension, &job->features.groups[i]).text, out);
        fputc('\n', out);
    }
}

static void put_faces(FILE *out, const fs_job *job)
{
    fputs("\n# The largest faces; `fesolve info` lists more. With tangent = true; beside it, "
          "face_at runs\n"
          "# on over fillets as far as sharp edges.\n",
          out);
    for (int i = 0; i < FS_MIN(job->features.listed_count, MOST_FACES); i++) {
        const fs_smooth_face *face = &job->features.faces[i];
        if (!face->has_point)
            continue;
        fputs("#   ", out);
        put_selection(out, (target){.face = face});
        fprintf(out, "  # %s, ", fs_face_shape_label(face).text);
        fputs(fs_extent_text(2, &face->extent).text, out);
        fputc('\n', out);
    }
    fputs("# A plane is on = { z = 0; }; and several places are on = ({ x = 0; }, { x = 9; });\n",
          out);
}

static fs_status refuse_existing(fs_job *job, const char *path)
{
    return FS_REJECT(&job->error, (fs_location){path},
                     "the file exists, and init never replaces one\n"
                     "Edit it, rename it, or choose another folder with -o.");
}

static void put_examples(FILE *out, const fs_job *job, const fs_joint_guesses *guesses)
{
    static const char *const HOLDING[] = {"fix", "support", "clamp", "held", "base", NULL};
    static const char *const LOADING[] = {"load", "force", "press", "tip", NULL};
    candidates from = {job, guesses, ANY_WHOLE};
    target constrained = choose(&from, HOLDING, (target){0});
    if (fs_guesses_contact(guesses) && constrained.group) {
        from.whole = whole_of(&from, constrained);
    } else if (fs_guesses_contact(guesses)) {
        from.whole = whole_of_largest_body(guesses);
        constrained = choose(&from, HOLDING, (target){0});
    }
    put_entries(out, job, constrained, choose(&from, LOADING, constrained));
}

static void release_guesses(fs_joint_guesses *guesses)
{
    fs_pool_release(&guesses->model.pool);
}

static fs_status write_case(fs_job *job, const char *path, const char *mesh_name)
{
    fs_joint_guesses guesses __attribute__((cleanup(release_guesses))) = {0};
    FS_TRY(fs_guess_joints(&job->mesh, &guesses, &job->error));
    // The overlap of a press fit has kept the solids from being bonded, but a contact allows it.
    for (int i = 0; i < guesses.count && job->input.cad.bonding == FS_SOLIDS_SEPARATE; i++)
        if (guesses.items[i].joint->gap < 0 && fs_guesses_contact(&guesses))
            job->input.cad.bonding = FS_SOLIDS_BONDED;
    FILE *out = fopen(path, "wx");
    if (!out && errno == EEXIST)
        return refuse_existing(job, path);
    if (!out)
        return fs_refuse_writing(path, errno, &job->error);
    put_geometry(out, job, mesh_name);
    fs_put_guessed_joints(out, &guesses, job->input.cad.bonding == FS_SOLIDS_BONDED);
    put_examples(out, job, &guesses);
    put_faces(out, job);
    for (int dimension = 3; dimension >= 0; dimension--)
        put_groups(out, job, dimension);
    const bool has_failed = ferror(out);
    if (fclose(out) == 0 && !has_failed)
        return FS_OK;
    const int failure = errno;
    remove(path);
    return fs_refuse_writing(path, failure, &job->error);
}

fs_status fs_job_write_first_case(fs_job *job)
{
    const char *mesh = job->task->path, *name = fs_file_name(mesh), *end = strrchr(name, '.');
    const char *folder = fs_output_folder(&job->pool, mesh, job->options);
    FS_CHECK_MEMORY(&job->pool, &job->error);
    const int length = (int)(end && end > name ? (size_t)(end - name) : strlen(name));
    const char *path = fs_format(&job->pool, "%s%.*s.cfg", folder, length, name);
    FS_CHECK_MEMORY(&job->pool, &job->error);
    if (fs_file_exists(path))
        return refuse_existing(job, path);
    FS_TRY(fs_job_inspect_mesh(job));

    if (job->options->folder) {
        FS_TRY(fs_folder_create(job->options->folder, &job->error));
        const char *home = fs_format(&job->pool, "%.*s.", (int)(name - mesh), mesh);
        home = home ? fs_absolute_path(&job->pool, home) : NULL;
        name = home ? fs_format(&job->pool, "%s/%s", home, name) : NULL;
        if (!name)
            return FS_OUT_OF_MEMORY(&job->error);
    }
    if (!fs_can_be_quoted(name) || strchr(name, '\\'))
        return FS_REJECT(&job->error, (fs_location){mesh},
                         "a case file cannot name this path\n"
                         "Rename it, in UTF-8 and without backslashes or control characters.");
    FS_TRY(write_case(job, path, name));
    if (!job->options->quiet)
        fprintf(job->display.out,
                "Wrote %s. Edit its lines marked EDIT, then solve it with fesolve.\n",
                fs_printable(path).text);
    return FS_OK;
}
