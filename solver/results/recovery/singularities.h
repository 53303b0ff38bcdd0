// Where the exact stress is unbounded: at what the model's entries have marked, at re-entrant
// edges, and at the corners of materials.
#pragma once

#include "solver/model/step.h"

// Whether the stress there is the part's own, and not that of an idealised support, load or tie.
static inline bool fs_is_corner_of_part(fs_singularity singularity)
{
    return singularity >= FS_AT_SHARP_CORNER;
}

// "a clamp"
const char *fs_singularity_name(fs_singularity singularity);

// Whether an entry has marked all of the face, as a clamp does.
bool fs_face_is_marked(const fs_step *step, fs_face face);

// A face that slides, as a plane of symmetry does, mirrors an interface instead of ending it.
bool fs_face_is_free(const fs_step *step, fs_face face);

// At the node itself. A clamped face is singular only at its rim.
fs_singularity fs_singularity_at(const fs_step *step, fs_index node);

// Along the edge a-b between two outer faces.
fs_singularity fs_singularity_along(const fs_step *step, fs_face face, fs_face next, fs_index a,
                                    fs_index b);

// At the node, or in an element that touches it: a singularity spoils the stress throughout those.
fs_singularity fs_singularity_near(const fs_step *step, fs_index node);

// Whether the node lies in a fillet, a groove or a hole, and far enough from any singularity for
// that to raise a peak of its own.
bool fs_is_free_notch(const fs_step *step, fs_index node);
