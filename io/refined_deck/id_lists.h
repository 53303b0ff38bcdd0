// A deck's lists of nodes, faces and elements on a refined mesh. Each function replaces a list by
// one in the lineage's pool, and leaves the old items as they are.
#pragma once

#include "io/refined_deck/lineage.h"
#include "solver/model/listed_entries.h"

// Adds the new nodes all of whose parents are listed.
fs_status fs_carry_nodes(const fs_lineage *lineage, size_t *count, const int64_t **ids);

// Elements and faces give way to their parts. `origins` is NULL, or gets the place in the old list
// that each part comes from.
fs_status fs_carry_elements(const fs_lineage *lineage, size_t *count, const int64_t **ids,
                            const size_t **origins);
fs_status fs_carry_faces(const fs_lineage *lineage, size_t *count, const fs_face_id **faces,
                         const size_t **origins);

// `origins` is for a region whose only place lists elements or faces.
fs_status fs_carry_region(const fs_lineage *lineage, fs_region *region, const size_t **origins);

fs_status fs_carry_face_loads(const fs_lineage *lineage, size_t *count, const fs_face_load **loads);
