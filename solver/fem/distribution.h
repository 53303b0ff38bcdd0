// Distributing a force and a moment over the nodes of a selection, or to a reference point.
#pragma once

#include "solver/model/description.h"

static inline fs_load_distribution fs_distribution_of_reference(const fs_model *model,
                                                                int reference)
{
    return (fs_load_distribution){model->references[reference].position, .reference = reference};
}

// Returns false unless the entry's `on` names a reference point.
bool fs_distributes_to_reference(const fs_model *model, const fs_entry *entry,
                                 fs_load_distribution *distribution);

// By area if there are faces, else by length if there are edges, else equally over the nodes.
// Shares come face after face. The corners of an 8-node face have negative weights.
fs_status fs_share_selection(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                             fs_load_distribution *distribution, fs_error *error);

// Raises a doubt if a place of the entry gets no share, as a point beside a face does.
fs_status fs_question_mixed_places(const fs_mesh *mesh, const char *role, const fs_entry *entry,
                                   const fs_selection *whole, fs_warnings *warnings,
                                   fs_error *error);

// Extends it by its images in planes of symmetry, so that it acts as in the whole part. Those are
// the planes through the point or, without a point, the planes that its nodes touch.
void fs_mirror_distribution(const fs_model *model, const fs_vector3 *point,
                            fs_load_distribution *distribution);

// The same for a force at a point, in the planes about which the load is symmetric.
void fs_continue_for_force(const fs_model *model, fs_vector3 point, fs_vector3 force,
                           fs_vector3 moment, fs_load_distribution *distribution);

// A point carries no moment, and a straight line none about itself.
bool fs_can_carry(const fs_load_distribution *distribution, fs_vector3 point, fs_vector3 force,
                  fs_vector3 moment);

// What it takes of a force at a point and a moment, and the part of that which goes to one share.
fs_resultant fs_resultant_at_centre(const fs_model *model, const fs_load_distribution *distribution,
                                    fs_vector3 point, fs_vector3 force, fs_vector3 moment);
fs_vector3 fs_force_on_share(const fs_load_distribution *distribution, const fs_share *share,
                             fs_resultant taken);

// Adds nodal forces with the resultant of the force at the point, and the moment.
void fs_carry(const fs_model *model, const fs_load_distribution *distribution, fs_vector3 point,
              fs_vector3 force, fs_vector3 moment, fs_vector3 forces[]);

// The transpose of that: the displacement of the point, on which a force there does its work.
fs_vector3 fs_distributed_displacement(const fs_model *model,
                                       const fs_load_distribution *distribution, fs_vector3 point,
                                       const fs_vector3 displacements[]);

// A load on points or lines is a singularity.
void fs_mark_distribution(const fs_load_distribution *distribution, uint8_t singularities[]);
