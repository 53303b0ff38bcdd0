// A motion without strain moves every body rigidly, so the question is one of six unknowns a body.
// Bodies that are plainly fixed are set aside, and the rest fall into linkages, judged one by one.
#include "solver/mechanism.h"

#include "solver/kinematics/explanation.h"

// Lists the loose pieces that are pinned to members[0], however indirectly, and returns their
// number.
static fs_index gather_linkage(const fs_rigid_pieces *pieces, bool seen[], fs_index members[])
{
    const fs_lists *nodes = &pieces->nodes, *at_nodes = &pieces->at_nodes;
    fs_index count = 1;
    seen[members[0]] = true;
    for (fs_index i = 0; i < count; i++)
        for (fs_index k = nodes->start[members[i]]; k < nodes->start[members[i] + 1]; k++) {
            const fs_index node = nodes->items[k];
            for (fs_index m = at_nodes->start[node]; m < at_nodes->start[node + 1]; m++) {
                const fs_index piece = at_nodes->items[m];
                if (!seen[piece] && !fs_restraint_fixes(&pieces->restraints[piece]))
                    members[count++] = piece;
                seen[piece] = true;
            }
        }
    return count;
}

fs_status fs_check_mechanisms(const fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_bodies bodies;
    fs_rigid_pieces pieces;
    FS_TRY(fs_mesh_find_bodies(&scratch, model->mesh, &bodies, error));
    FS_TRY(fs_find_pieces(&scratch, model, &bodies, &pieces, error));
    bool *seen = FS_NEW(&scratch, bool, pieces.count);
    fs_index *members = FS_NEW(&scratch, fs_index, pieces.count);
    FS_CHECK_MEMORY(&scratch, error);

    for (fs_index piece = 0; piece < pieces.count; piece++) {
        if (seen[piece] || fs_restraint_fixes(&pieces.restraints[piece]))
            continue;
        members[0] = piece;
        const fs_index count = gather_linkage(&pieces, seen, members);
        // Past the limit, a motion of the far end alone still proves a mechanism.
        const int judged = FS_MIN(count, FS_MAX_LINKAGE_PIECES);
        fs_freedom freedom;
        FS_TRY(fs_linkage_freedom(model->mesh, &pieces, members + count - judged, judged, &freedom,
                                  error));
        if (freedom.motion_count > 0)
            return fs_explain_mechanism(model, &bodies, &pieces, &freedom, count, error);
        if (judged < count)
            return fs_explain_linkage_limit(model, &bodies, &pieces, piece, count, error);
    }
    return FS_OK;
}
