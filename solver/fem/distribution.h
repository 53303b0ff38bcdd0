// What takes a force and a moment from a point: a selection, or a reference point.
#pragma once

#include "solver/model/description.h"

static inline fs_carrier fs_carrier_of_reference(const fs_model *model, int reference)
{
    return (fs_carrier){model->references[reference].position, .reference = reference};
}

// Sets the carrier if the entry's `on` names a reference point.
bool fs_carrier_is_reference(const fs_model *model, const fs_entry *entry, fs_carrier *carrier);

// Faces carry by area; failing those, edges by length; failing those, nodes equally.
fs_status fs_share_selection(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                             fs_carrier *carrier, fs_error *error);

// So a point that is listed beside a face carries nothing, which raises a doubt.
fs_status fs_question_mixed_places(const fs_mesh *mesh, const char *role, const fs_entry *entry,
                                   const fs_selection *whole, fs_warnings *warnings,
                                   fs_error *error);

// Makes it a share of one carrier of the whole part: beyond the mirrors that its point lies on, or
// without a point, beyond those that its nodes reach.
void fs_continue_carrier(const fs_model *model, const fs_vector3 *point, fs_carrier *carrier);

// The same for a force with a point, beyond the mirrors in which the load is its own image.
void fs_continue_for_force(const fs_model *model, fs_vector3 point, fs_vector3 force,
                           fs_vector3 moment, fs_carrier *carrier);

// A point carries no moment, and a straight line none about itself.
bool fs_can_carry(const fs_carrier *carrier, fs_vector3 point, fs_vector3 force, fs_vector3 moment);

// What it takes of a force at a point and a moment, and the part of that which goes to one share.
fs_resultant fs_resultant_at_centre(const fs_model *model, const fs_carrier *carrier,
                                    fs_vector3 point, fs_vector3 force, fs_vector3 moment);
fs_vector3 fs_force_on_share(const fs_carrier *carrier, const fs_share *share, fs_resultant taken);

// Adds nodal forces with the resultant of the force at the point, and the moment.
void fs_carry(const fs_model *model, const fs_carrier *carrier, fs_vector3 point, fs_vector3 force,
              fs_vector3 moment, fs_vector3 forces[]);

// The transpose of that: the displacement of the point, on which a force there does its work.
fs_vector3 fs_carried_displacement(const fs_model *model, const fs_carrier *carrier,
                                   fs_vector3 point, const fs_vector3 displacements[]);

// A load on points or lines is a singularity.
void fs_mark_carrier(const fs_carrier *carrier, fs_model *model);
