// What a model keeps of its point masses, its bolts and the inertia of a free body.
#pragma once

#include "base/lists.h"
#include "base/vector3.h"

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
    unsigned mirrors; // beyond which it goes on; centre and flexibility are then the whole part's
} fs_carrier;

typedef struct {
    double mass;
    fs_vector3 position;
    fs_carrier carrier;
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

typedef struct {
    bool is_tightened; // to `force`; if not, it is locked and the solution gives the force
    double force, shortening;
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
