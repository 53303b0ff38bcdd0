// The way from one set of loads to another. Forces, moved supports, temperatures and pretensions
// are all linear in the load factor, which is 0 at the first and 1 at the second.
#pragma once

#include "solver/analysis/modes/spin_softening.h"
#include "solver/constraints/contact/tractions.h"
#include "solver/constraints/turned_step.h"
#include "solver/fem/nonlinear_element.h"

// A state on the way.
typedef struct {
    double factor;
    fs_vector3 *displacements; // at the node of a rotation: the sum of its small steps
    fs_rotation *rotations;
    fs_bolt_state *bolts; // NULL without any
    double *history, *internal;
    fs_vector3 *forces,
        *mismatch_forces; // of the elements; the second only under large displacement
    fs_solid_sums sums;
    fs_contact_iterate *contact; // NULL without any
} fs_iterate;

typedef struct {
    const fs_step *step;         // has the supports, and the loads at the end
    const fs_load_case *ends[2]; // the first is empty from rest
    fs_deformation form;         // its flags and widths
    fs_vector3 *dead_forces[2];
    fs_element_layout layout; // if there is a spin
    fs_spin_softening spins[2];
    fs_constrained_node *first_supports; // with their values at the start
    fs_bolt_state *first_bolts;
    // Or NULL. What supports or elements that are now gone took at the start. It fades with the
    // first loads.
    fs_vector3 *released_forces;
    bool starts_at_rest; // so that interference comes on with the factor
    bool scales_beyond;  // past a factor of 1, the first loads stay gone and the second are scaled
} fs_ramp;

// What acts on an iterate. It must stay where it is, and borrows the iterate's arrays.
typedef struct {
    fs_deformation deformation;
    fs_step loaded; // on the undeformed model, with the forces and the deformation
    fs_turned_step turned;
    int moving_count;          // of loads
    fs_vector3 *moving_forces; // theirs; NULL without any
    fs_vector3 *force_rates;   // by the factor
} fs_loading_state;

// `earlier` has a deformation, or is NULL for rest. Sets the start, which has a history of its own.
fs_status fs_begin_ramp(fs_pool *pool, const fs_step *earlier, const fs_step *step, bool is_large,
                        fs_ramp *ramp, fs_iterate *start, fs_error *error);

// All zeros; with a history only if asked.
fs_status fs_new_iterate(fs_pool *pool, const fs_ramp *ramp, bool has_history, fs_iterate *iterate,
                         fs_error *error);
fs_status fs_copy_iterate(const fs_ramp *ramp, const fs_iterate *from, fs_iterate *to,
                          fs_error *error);

// The iterate's displacements and rotations, after a step times a length.
void fs_displace(const fs_model *model, const fs_iterate *from, double length,
                 const fs_vector3 step[], fs_vector3 displacements[], fs_rotation rotations[]);

fs_status fs_load_iterate(fs_pool *pool, const fs_ramp *ramp, const fs_iterate *iterate,
                          fs_loading_state *state, fs_error *error);

// The loads of both ends at a factor, of the kinds that solver/loads/moved_loads.h names.
fs_status fs_list_ramped_loads(fs_pool *pool, const fs_ramp *ramp,
                               const fs_deformation *deformation, double factor, unsigned kinds,
                               fs_load_case *list, fs_error *error);

// forces += the stiffness of the spins at a factor, times x.
fs_status fs_add_ramped_spin(const fs_ramp *ramp, double factor, const fs_vector3 x[],
                             fs_vector3 forces[], fs_error *error);

// The force that a tightened bolt is to have.
double fs_wanted_bolt_force(const fs_ramp *ramp, int bolt, double factor);

// The step as results read it: on the undeformed model, with the turned constraints.
fs_step fs_step_of_state(const fs_loading_state *state);
