#include "app/first_joints.h"

#include "base/printable.h"
#include "mesh/topology.h"

#include <string.h>

typedef enum { CONTACTS, TIES, COMMENTS } section;

bool fs_can_be_quoted(const char *text)
{
    return strcmp(fs_printable(text).text, text) == 0;
}

void fs_put_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    fputc('"', out);
}

bool fs_guesses_contact(const fs_joint_guesses *guesses)
{
    for (fs_index i = 0; i < guesses->count; i++)
        if (fs_looks_like_contact(guesses->items[i].look))
            return true;
    return false;
}

static bool names_group(const fs_mesh *mesh, const char *name)
{
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        if (group->dimension == 3 && strcmp(group->name, name) == 0)
            return fs_can_be_quoted(name);
    return false;
}

// Around the faces of both sides.
static void put_box(FILE *out, const fs_mesh *mesh, const fs_joint *joint)
{
    fs_vector3 low = mesh->upper, high = mesh->lower;
    for (fs_index k = 0, corners[FS_MAX_FACE_CORNERS]; k < 2 * joint->facet_count; k++)
        for (int a = fs_face_corners(mesh, joint->facets[k / 2].faces[k % 2], corners); a-- > 0;) {
            const fs_vector3 x = mesh->positions[corners[a]];
            low = (fs_vector3){fmin(low.x, x.x), fmin(low.y, x.y), fmin(low.z, x.z)};
            high = (fs_vector3){fmax(high.x, x.x), fmax(high.y, x.y), fmax(high.z, x.z)};
        }
    fprintf(out, "on = { box = ((%.9g, %.9g, %.9g), (%.9g, %.9g, %.9g)); };", low.x, low.y, low.z,
            high.x, high.y, high.z);
}

static void put_sides(FILE *out, const fs_model *model, const fs_joint *joint)
{
    const char *first = fs_side_name(model, joint, 0), *second = fs_side_name(model, joint, 1);
    if (!names_group(model->mesh, first) || !names_group(model->mesh, second)) {
        put_box(out, model->mesh, joint);
        return;
    }
    fputs("between = (", out);
    fs_put_quoted(out, first);
    fputs(", ", out);
    fs_put_quoted(out, second);
    fputs(");", out);
}

static section section_of(const fs_joint_guess *guess, bool is_bonded)
{
    if (fs_looks_like_contact(guess->look))
        return CONTACTS;
    return guess->look == FS_LOOKS_BONDED && guess->joint->kind != FS_BONDED && !is_bonded
               ? TIES
               : COMMENTS;
}

static void put_section(FILE *out, const fs_joint_guesses *guesses, bool is_bonded, section wanted)
{
    static const char *const OPENINGS[] = {
        [CONTACTS] =
            "# These may open and slip, even if the bodies are bonded elsewhere.\ncontacts = (\n",
        [TIES] = "ties = (\n",
        [COMMENTS] = "# If one of these only bears on the other, move its line into `contacts`.\n"};
    static const char *const LOOKS[] = {[FS_LOOKS_APART] = "not joined",
                                        [FS_LOOKS_BONDED] = "bonded",
                                        [FS_LOOKS_PINNED] = "contact of a pin in its bore",
                                        [FS_LOOKS_CLAMPED] = "contact of faces that a bolt clamps"};
    fs_index left = 0;
    for (fs_index i = 0; i < guesses->count; i++)
        left += section_of(&guesses->items[i], is_bonded) == wanted;
    if (left > 0)
        fputs(OPENINGS[wanted], out);
    for (const fs_joint_guess *guess = guesses->items; left > 0; guess++) {
        if (section_of(guess, is_bonded) != wanted)
            continue;
        left--;
        const double gap = guess->joint->gap;
        fputs(wanted == COMMENTS ? "#   { " : "  { ", out);
        put_sides(out, &guesses->model, guess->joint);
        fprintf(out, "%s }%s  # EDIT: %s", wanted == CONTACTS ? " friction = 0.15;" : "",
                left > 0 && wanted != COMMENTS ? "," : "", LOOKS[guess->look]);
        if (gap != 0)
            fprintf(out, ", with %s of %.2g", gap > 0 ? "a gap" : "an overlap", fabs(gap));
        fputs(left == 0 && wanted != COMMENTS ? "\n);\n" : "\n", out);
    }
}

void fs_put_guessed_joints(FILE *out, const fs_joint_guesses *guesses, bool is_bonded)
{
    if (guesses->count > 0)
        fputs("\n# The joints between the bodies, each with a guess from its shape.\n", out);
    for (section wanted = CONTACTS; wanted <= COMMENTS; wanted++)
        put_section(out, guesses, is_bonded, wanted);
}
