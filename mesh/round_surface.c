#include "mesh/round_surface.h"

#include "base/numeric/symmetric.h"
#include "mesh/measure.h"
#include "mesh/topology.h"

#include <lapack.h>

enum { SAMPLED_FACES = 256, MOST_STEPS = 20 };

// A radius of this many times the faces' size is the rounding of a flat face.
static const double FLATTEST = 1e4;

// Of an edge's length: a mid-edge node that is nearer to the chord says nothing of the surface.
static const double LEAST_BULGE = 2e-3;

// Corners lie on the true surface, and mid-edge nodes may not. But the corners of a narrow strip
// lie on many cylinders. So mid-edge nodes get a weight that lets them only choose among those, and
// they refute a surface that they miss by this share of their bulges.
static const double WEIGHT_OF_MIDDLES = 1e-6, MOST_MISSED_BULGE = 0.25;

typedef struct {
    int corner_count, count; // the corners come first
    fs_vector3 mean, offsets[FS_MAX_FACE_NODES * SAMPLED_FACES];
    double size;
    double bulges; // the sum of the mid-edge nodes' distances from their chords
} node_sample;

static fs_vector3 corner_of(const fs_mesh *mesh, fs_face face, int corner)
{
    return mesh
        ->positions[fs_element_nodes(mesh, face.element)[fs_side_of(mesh, face)->nodes[corner]]];
}

static void sample_middles(const fs_mesh *mesh, fs_face face, node_sample *sample)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int corners = fs_side_of(mesh, face)->corner_count;
    for (int a = corners, count = fs_face_nodes(mesh, face, nodes); a < count; a++) {
        const fs_vector3 from = mesh->positions[nodes[a - corners]],
                         middle = mesh->positions[nodes[a]],
                         chord = fs_subtract(mesh->positions[nodes[(a + 1) % corners]], from);
        const double bulge = fs_length(fs_cross(fs_unit(chord), fs_subtract(middle, from)));
        if (bulge > LEAST_BULGE * fs_length(chord)) {
            sample->offsets[sample->count++] = middle;
            sample->bulges += bulge;
        }
    }
}

static void sample_nodes(const fs_mesh *mesh, const fs_face faces[], fs_index count,
                         node_sample *sample)
{
    const int taken = FS_MIN(count, SAMPLED_FACES);
    *sample = (node_sample){0};
    for (int i = 0; i < taken; i++) {
        const fs_face face = faces[(int64_t)i * count / taken];
        for (int a = 0; a < fs_side_of(mesh, face)->corner_count; a++)
            sample->offsets[sample->count++] = corner_of(mesh, face, a);
    }
    sample->corner_count = sample->count;
    for (int i = 0; i < taken; i++)
        sample_middles(mesh, faces[(int64_t)i * count / taken], sample);
    for (int i = 0; i < sample->corner_count; i++)
        sample->mean = fs_add_scaled(sample->mean, 1.0 / sample->corner_count, sample->offsets[i]);
    for (int i = 0; i < sample->count; i++) {
        sample->offsets[i] = fs_subtract(sample->offsets[i], sample->mean);
        sample->size = fmax(sample->size, fs_length(sample->offsets[i]));
    }
}

// r.r = 2 c.r + constant is linear in the centre c. This fits the sample's first nodes, and the
// centre is relative to the sample's mean.
static fs_round_surface fit_about(const node_sample *sample, int count, fs_vector3 axis)
{
    fs_round_surface surface = {.axis = axis};
    fs_vector3 mean = {0}, spread[3] = {{0}}, skew = {0}, inverse[3], flat[3];
    for (int i = 0; i < count; i++)
        mean = fs_add_scaled(mean, 1.0 / count, sample->offsets[i]);
    double squares = 0;
    for (int i = 0; i < count; i++) {
        const fs_vector3 r = fs_radius_to(&surface, fs_subtract(sample->offsets[i], mean));
        fs_add_dyad(spread, 1, r, r);
        skew = fs_add_scaled(skew, fs_dot(r, r) / 2, r);
        squares += fs_dot(r, r);
    }
    fs_pseudo_inverse(spread, 1e-12 * squares, inverse, flat);
    const fs_vector3 shift = fs_rows_times(inverse, skew);
    surface.centre = fs_add(mean, shift);
    surface.radius = sqrt(squares / count + fs_dot(shift, shift));
    if (flat[0].x + flat[1].y + flat[2].z > fs_length(axis) + 0.5)
        surface.radius = INFINITY;
    return surface;
}

// The direction along which the faces' normals have the least part.
static fs_vector3 guess_axis(const fs_mesh *mesh, const fs_face faces[], fs_index count)
{
    fs_vector3 spread[3] = {{0}};
    for (fs_index i = 0; i < count; i++) {
        const fs_vector3 normal = fs_face_normal(mesh, faces[i], fs_face_centre(mesh, faces[i]));
        fs_add_dyad(spread, 1 / fs_length(normal), normal, normal);
    }
    return fs_least_eigenvector(spread);
}

static int largest_axis(fs_vector3 v)
{
    const double margin = 1 + 1e-6; // so that rounding does not choose among equals
    const int axis = fabs(v.y) > margin * fabs(v.x);
    return fabs(v.z) > margin * fabs(fs_component(v, axis)) ? 2 : axis;
}

// One Gauss-Newton step in the radius, two shifts and two tilts. Returns whether to go on.
static bool improve_cylinder(const node_sample *sample, fs_round_surface *cylinder)
{
    enum { UNKNOWNS = 5 };
    const fs_vector3 axis = cylinder->axis,
                     first = fs_unit(fs_cross(axis, fs_axis((largest_axis(axis) + 1) % 3))),
                     second = fs_cross(axis, first);
    double matrix[UNKNOWNS][UNKNOWNS] = {{0}}, step[UNKNOWNS] = {0};
    for (int i = 0; i < sample->count; i++) {
        const fs_vector3 radius = fs_radius_to(cylinder, sample->offsets[i]);
        const double height = fs_dot(fs_subtract(sample->offsets[i], cylinder->centre), axis),
                     cosine = fs_dot(fs_unit(radius), first),
                     sine = fs_dot(fs_unit(radius), second);
        const double slopes[UNKNOWNS] = {1, cosine, sine, height * cosine, height * sine},
                     weight = i < sample->corner_count ? 1 : WEIGHT_OF_MIDDLES;
        for (int row = 0; row < UNKNOWNS; row++) {
            step[row] += weight * slopes[row] * (fs_length(radius) - cylinder->radius);
            for (int column = 0; column < UNKNOWNS; column++)
                matrix[row][column] += weight * slopes[row] * slopes[column];
        }
    }
    const int order = UNKNOWNS;
    int failure;
    LAPACK_dposv("U", &order, &(int){1}, matrix[0], &order, step, &order, &failure);
    if (failure)
        return false;
    const fs_vector3 shift = fs_add_scaled(fs_scale(step[1], first), step[2], second),
                     tilt = fs_add_scaled(fs_scale(step[3], first), step[4], second);
    cylinder->radius += step[0];
    cylinder->centre = fs_add(cylinder->centre, shift);
    cylinder->axis = fs_unit(fs_add(axis, tilt));
    return fs_length(shift) / cylinder->radius + fs_length(tilt) > 1e-12;
}

static fs_round_surface judged(const fs_mesh *mesh, const fs_face faces[], fs_index count,
                               const node_sample *sample, fs_round_surface surface)
{
    const bool is_round = surface.radius > 0 && surface.radius < FLATTEST * sample->size;
    double missed = 0;
    for (int i = sample->corner_count; i < sample->count; i++)
        missed += fabs(fs_length(fs_radius_to(&surface, sample->offsets[i])) - surface.radius);
    surface.centre = fs_add(surface.centre, sample->mean);
    surface.misfit = !is_round ? INFINITY
                     : missed > MOST_MISSED_BULGE * sample->bulges
                         ? missed / (sample->count - sample->corner_count)
                         : 0;
    for (fs_index i = 0; is_round && i < count; i++)
        for (int a = 0; a < fs_side_of(mesh, faces[i])->corner_count; a++) {
            const fs_vector3 radius = fs_radius_to(&surface, corner_of(mesh, faces[i], a));
            surface.misfit = fmax(surface.misfit, fabs(fs_length(radius) - surface.radius));
        }
    return surface;
}

fs_round_surface fs_fit_cylinder(const fs_mesh *mesh, const fs_face faces[], fs_index count)
{
    node_sample sample;
    sample_nodes(mesh, faces, count, &sample);
    fs_round_surface cylinder = fit_about(&sample, sample.count, guess_axis(mesh, faces, count));
    for (int step = 0; step < MOST_STEPS && isfinite(cylinder.radius); step++)
        if (!improve_cylinder(&sample, &cylinder))
            break;
    if (fs_component(cylinder.axis, largest_axis(cylinder.axis)) < 0)
        cylinder.axis = fs_scale(-1, cylinder.axis);
    return judged(mesh, faces, count, &sample, cylinder);
}

fs_round_surface fs_fit_sphere(const fs_mesh *mesh, const fs_face faces[], fs_index count)
{
    node_sample sample;
    sample_nodes(mesh, faces, count, &sample);
    return judged(mesh, faces, count, &sample,
                  fit_about(&sample, sample.corner_count, (fs_vector3){0}));
}
