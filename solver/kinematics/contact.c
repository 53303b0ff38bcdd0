#include "solver/kinematics/contact.h"

#include "mesh/tetrahedron.h"

enum { SAMPLE_SIZE = 256 };

// As a share of an element's height: two meshes of one curved face leave such gaps.
static const double GAP = 0.05;

typedef struct {
    fs_vector3 lower, upper;
} bounds;

// Either the body, or all the others.
typedef struct {
    const fs_bodies *bodies;
    fs_index body;
    bool others;
} party;

static bool in_party(party side, fs_index element)
{
    return (side.bodies->of_elements[element] != side.body) == side.others;
}

static bounds bounds_of(const fs_mesh *mesh, party side)
{
    bounds box = {mesh->upper, mesh->lower};
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4 && in_party(side, element); a++) {
            const fs_vector3 x = mesh->positions[fs_element_nodes(mesh, element)[a]];
            box =
                (bounds){{fmin(box.lower.x, x.x), fmin(box.lower.y, x.y), fmin(box.lower.z, x.z)},
                         {fmax(box.upper.x, x.x), fmax(box.upper.y, x.y), fmax(box.upper.z, x.z)}};
        }
    return box;
}

static bool near_bounds(bounds box, fs_vector3 x, double margin)
{
    for (int axis = 0; axis < 3; axis++)
        if (fs_component(x, axis) < fs_component(box.lower, axis) - margin ||
            fs_component(x, axis) > fs_component(box.upper, axis) + margin)
            return false;
    return true;
}

typedef struct {
    int count;
    fs_vector3 centres[SAMPLE_SIZE];
    fs_index elements[SAMPLE_SIZE];
} face_sample;

// Takes every stride-th outer face near the bounds, and returns how many are near.
static int64_t sample_faces(const fs_mesh *mesh, party side, bounds box, int64_t stride,
                            face_sample *sample)
{
    int64_t near_count = 0;
    sample->count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int face = 0; face < 4 && in_party(side, element); face++) {
            if (mesh->neighbours[element][face] >= 0)
                continue;
            const fs_index *nodes = fs_element_nodes(mesh, element);
            const fs_vector3 a = mesh->positions[nodes[FS_FACE_NODES[face][0]]],
                             b = mesh->positions[nodes[FS_FACE_NODES[face][1]]],
                             c = mesh->positions[nodes[FS_FACE_NODES[face][2]]];
            const fs_vector3 centre = fs_scale(1.0 / 3, fs_add(a, fs_add(b, c)));
            if (near_bounds(box, centre, GAP * fs_length(fs_subtract(a, b))) &&
                near_count++ % stride == 0 && sample->count < SAMPLE_SIZE) {
                sample->centres[sample->count] = centre;
                sample->elements[sample->count++] = element;
            }
        }
    return near_count;
}

// The first face of the sample whose centre lies on or in the element, or -1.
static int face_within(const fs_mesh *mesh, fs_index element, const face_sample *sample)
{
    const fs_element_map map = fs_element_map_at(mesh, element, (double[]){0.25, 0.25, 0.25, 0.25});
    const fs_vector3 origin = mesh->positions[fs_element_nodes(mesh, element)[0]];
    for (int i = 0; i < sample->count; i++) {
        const fs_vector3 offset = fs_subtract(sample->centres[i], origin);
        int a = 0;
        while (a < 4 && (a == 0) + fs_dot(map.gradients[a], offset) > -GAP)
            a++;
        if (a == 4)
            return i;
    }
    return -1;
}

static fs_index find_contact(const fs_mesh *mesh, party guest)
{
    const party host = {guest.bodies, guest.body, !guest.others};
    const bounds box = bounds_of(mesh, host);
    face_sample sample;
    const int64_t near_count = sample_faces(mesh, guest, box, 1, &sample);
    sample_faces(mesh, guest, box, near_count / SAMPLE_SIZE + 1, &sample);
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *across = mesh->neighbours[element];
        if (!in_party(host, element) || (across[0] | across[1] | across[2] | across[3]) >= 0)
            continue;
        const int face = face_within(mesh, element, &sample);
        if (face >= 0)
            return guest.bodies->of_elements[guest.others ? sample.elements[face] : element];
    }
    return -1;
}

fs_index fs_find_touching_body(const fs_mesh *mesh, const fs_bodies *bodies, fs_index body)
{
    const fs_index found = find_contact(mesh, (party){bodies, body, true});
    return found >= 0 ? found : find_contact(mesh, (party){bodies, body, false});
}
