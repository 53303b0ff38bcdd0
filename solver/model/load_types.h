// What a model keeps of its point masses, its bolts and the inertia of a free body.
#pragma once

#include "mesh/mesh.h"

// The length of an array with a value for each Gauss point, such as the temperature rises.
static inline size_t fs_gauss_value_count(const fs_mesh *mesh)
{
    return (size_t)fs_most_gauss_points(mesh) * (size_t)mesh->element_count;
}

// Nodes that share a force and a moment as the traction t = a + b x (x - centre) would.
typedef struct {
    fs_index node;
    double weight;    // the integral of its shape function, as a part of the whole
    fs_vector3 lever; // the same of its shape function times (x - centre)
} fs_share;

typedef struct {
    fs_vector3 centre;
    fs_index share_count; // a node may have several shares
    fs_share *shares;
    int reference;              // or -1
    bool is_pointed;            // it has points or lines, and no faces
    double size;                // the root mean square distance from the centre
    fs_vector3 flexibility[3];  // gives b from the moment; symmetric
    fs_vector3 free_turning[3]; // projects on the axes about which it carries no moment
    unsigned mirrors;           // that extend it; centre and flexibility are then the whole part's
} fs_load_distribution;

typedef struct {
    double mass;
    fs_vector3 position;
    fs_load_distribution distribution;
} fs_point_mass;

// A plane cuts some of the bolt's elements; nodes ahead of it lie along the axis.
typedef struct {
    const char *name;
    fs_location where;
    fs_vector3 point, axis;
    double tolerance; // of lying on the plane
    fs_index cut_count;
    fs_index *cut_elements; // ascending
} fs_bolt;

static inline double fs_distance_from_cut(const fs_mesh *mesh, const fs_bolt *bolt, fs_index node)
{
    return fs_dot(fs_subtract(mesh->positions[node], bolt->point), bolt->axis);
}

// Nodes on the plane count as behind it.
static inline bool fs_is_ahead_of_cut(const fs_mesh *mesh, const fs_bolt *bolt, fs_index node)
{
    return fs_distance_from_cut(mesh, bolt, node) > bolt->tolerance;
}

typedef struct {
    bool is_tightened; // to `force`; if not, it is locked and the solution gives the force
    double force, shortening;
    fs_vector3 turning; // what large displacement has added to the bolt's axis
} fs_bolt_state;

// Of a rigid body, about its centre of mass: displacements, accelerations or momenta.
typedef struct {
    fs_vector3 linear, angular;
} fs_body_motion;

typedef struct {
    fs_vector3 centre;
    fs_vector3 inverse_inertia[3]; // about the centre; symmetric

    // The mass matrix times each unit motion: three translations, then three rotations.
    fs_vector3 *unit_forces[6];
} fs_free_body;
