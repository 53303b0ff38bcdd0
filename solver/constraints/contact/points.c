#include "solver/constraints/contact/points.h"

#include "base/blocks.h"
#include "solver/constraints/contact/integrals.h"

// A point with less of its area covered is soft: held exactly, a sliver would take any pressure.
static const double WELL_COVERED = 0.4, LEAST_COVER = 1e-6;
// So are those of a patch that meets itself, which has two conditions for each place.
static const double SOFTNESS = 0.5;

typedef struct {
    const fs_point_maker *maker;
    fs_overlaps overlaps;
    fs_overlap_integrals *integrals;
    fs_lists entries; // for each node in turn: FS_MAX_FACE_NODES * overlap + its place in the face
    fs_index *nodes;  // ascending
} interface;

static const fs_contact_face *face_of(const fs_point_maker *maker, const fs_tie_face *face)
{
    const ptrdiff_t index = face - maker->faces;
    return index < maker->contact->face_count ? &maker->contact->faces[index] : NULL;
}

// Adds the areas of the nodes of a face's patch, or with a factor of 0 clears them.
static void weigh_patch(const fs_point_maker *maker, const fs_contact_face *member, double factor)
{
    const fs_contact_face *first = maker->contact->faces, *end = first + maker->contact->face_count;
    while (member > first && member[-1].patch == member->patch)
        member--;
    for (const fs_contact_face *own = member; own < end && own->patch == member->patch; own++) {
        const fs_tie_face *face = &maker->faces[own - first];
        for (int a = 0; a < face->node_count; a++) {
            double *area = &maker->whole_areas[face->nodes[a]];
            *area = factor * (*area + face->area * fs_pressure_share(face, a));
        }
    }
}

static fs_status list_entries(fs_pool *pool, interface *job, fs_error *error)
{
    const fs_point_maker *maker = job->maker;
    const fs_index total = FS_MAX_FACE_NODES * job->overlaps.count;
    const fs_lists owners = {total, NULL, FS_NEW(pool, fs_index, total), 1};
    job->nodes = FS_NEW(pool, fs_index, total);
    FS_CHECK_MEMORY(pool, error);
    fs_index count = 0;
    for (fs_index k = 0; k < total; k++) {
        const fs_tie_face *face = job->overlaps.items[k / FS_MAX_FACE_NODES].dependent;
        const int a = k % FS_MAX_FACE_NODES;
        owners.items[k] = -1;
        if (a >= face->node_count || !(job->integrals[k / FS_MAX_FACE_NODES].of_nodes[a].area >
                                       1e-14 * maker->whole_areas[face->nodes[a]]))
            continue;
        owners.items[k] = face->nodes[a];
        if (maker->places[face->nodes[a]]++ == 0)
            job->nodes[count++] = face->nodes[a];
    }
    fs_indices_sort(job->nodes, count);
    for (fs_index j = 0; j < count; j++)
        maker->places[job->nodes[j]] = j;
    for (fs_index k = 0; k < total; k++)
        owners.items[k] = owners.items[k] < 0 ? count : maker->places[owners.items[k]];
    for (fs_index j = 0; j < count; j++)
        maker->places[job->nodes[j]] = 0;
    FS_TRY(fs_lists_transpose(pool, &owners, count + 1, &job->entries, NULL, error));
    job->entries.count = count;
    return FS_OK;
}

static const fs_gap_integrals *integrals_of(const interface *job, fs_index entry)
{
    return &job->integrals[entry / FS_MAX_FACE_NODES].of_nodes[entry % FS_MAX_FACE_NODES];
}

static const fs_tie_face *side_of(const interface *job, fs_index entry, int side)
{
    const fs_overlap *overlap = &job->overlaps.items[entry / FS_MAX_FACE_NODES];
    return side == 0 ? overlap->dependent : job->maker->contact->entry ? overlap->master : NULL;
}

static void add_faces(const interface *job, fs_index entry, double share, double *compliance,
                      fs_point_geometry *geometry)
{
    for (int side = 0; side < 2 && side_of(job, entry, side); side++) {
        const fs_tie_face *meshed = side_of(job, entry, side);
        const fs_contact_face *face = face_of(job->maker, meshed);
        const bool is_exact = face->normals.doubt == 0;
        *compliance += share * face->compliance;
        geometry->doubt = fmax(geometry->doubt, face->normals.doubt);
        geometry->thickness = fmin(geometry->thickness, face->thickness);
        geometry->width += side == 0 ? share * face->width : 0;
        geometry->faceting +=
            is_exact ? 0 : share * meshed->faceting / (face->shape == FS_FACETED ? 3 : 1);
    }
}

// Returns false if next to nothing lies opposite the node.
static bool sum_point(const interface *job, fs_index j, fs_contact_point *point,
                      fs_point_geometry *geometry)
{
    const fs_point_maker *maker = job->maker;
    const fs_contact_face *own = face_of(maker, job->overlaps.items->dependent),
                          *master = face_of(maker, job->overlaps.items->master);
    const fs_index *first = job->entries.items + job->entries.start[j],
                   *end = job->entries.items + job->entries.start[j + 1];
    *point = (fs_contact_point){0, {own->patch, master ? master->patch : FS_GROUND}, job->nodes[j]};
    const fs_index *largest = first;
    for (const fs_index *entry = first; entry < end; entry++) {
        point->area += integrals_of(job, *entry)->area;
        largest =
            integrals_of(job, *entry)->area > integrals_of(job, *largest)->area ? entry : largest;
    }
    for (int side = 0; side < 2; side++)
        point->bodies[side] = side_of(job, *largest, side)
                                  ? face_of(maker, side_of(job, *largest, side))->body
                                  : FS_GROUND;
    *geometry = (fs_point_geometry){.thickness = INFINITY, .gap_at_rest = INFINITY};
    double compliance = 0, least_gap = INFINITY;
    for (const fs_index *entry = first; entry < end; entry++) {
        const fs_overlap_integrals *overlap = &job->integrals[*entry / FS_MAX_FACE_NODES];
        const fs_gap_integrals *part = integrals_of(job, *entry);
        const double share = part->area / point->area;
        point->gap += part->gap / point->area;
        point->normal = fs_add(point->normal, part->normal);
        fs_add_curvature(&geometry->curvature, share, &overlap->curvature);
        geometry->conformity += share * overlap->conforms;
        add_faces(job, *entry, share, &compliance, geometry);
        if (overlap->nearest_node == *entry % FS_MAX_FACE_NODES && overlap->least_gap < least_gap) {
            least_gap = overlap->least_gap;
            geometry->dips_at_edge = overlap->is_at_edge;
        }
    }
    geometry->dip = fmax(point->gap - least_gap, 0);
    const double cover = point->area / maker->whole_areas[point->node];
    point->normal = fs_unit(point->normal);
    geometry->stiffness = FS_CONTACT_FIRMNESS / compliance;
    geometry->softness =
        SOFTNESS *
        (point->patches[0] == point->patches[1] ? 1 : pow(fmax(1 - cover / WELL_COVERED, 0), 2));
    return cover > LEAST_COVER;
}

// Lists the nodes of its faces, and leaves their positions in the places, from 1.
static fs_index list_columns(const interface *job, fs_index j, fs_index columns[])
{
    fs_index count = 0, *places = job->maker->places;
    for (fs_index k = job->entries.start[j]; k < job->entries.start[j + 1]; k++)
        for (int side = 0; side < 2; side++) {
            const fs_tie_face *face = side_of(job, job->entries.items[k], side);
            for (int b = 0; face && b < face->node_count; b++)
                if (places[face->nodes[b]]++ == 0)
                    columns[count++] = face->nodes[b];
        }
    fs_indices_sort(columns, count);
    for (fs_index c = 0; c < count; c++)
        places[columns[c]] = 1 + c;
    return count;
}

// With the point's normal n, a node's block is n v' + w (I - n n'), for v = the mean of N normal.
static void add_row(const interface *job, fs_index j, fs_index row, fs_pairing *made)
{
    const fs_contact_point *point = &made->state.points[row];
    const fs_lists *pattern = &made->tilts.pattern;
    const fs_index first = pattern->start[row];
    pattern->start[row + 1] = first + list_columns(job, j, pattern->items + first);
    for (fs_index k = job->entries.start[j]; k < job->entries.start[j + 1]; k++)
        for (int side = 0; side < 2; side++) {
            const fs_tie_face *face = side_of(job, job->entries.items[k], side);
            const fs_node_integrals *nodes = integrals_of(job, job->entries.items[k])->nodes[side];
            const double scale = (side ? 1 : -1) / point->area;
            for (int b = 0; face && b < face->node_count; b++) {
                const fs_index at = first + job->maker->places[face->nodes[b]] - 1;
                const double weight = scale * nodes[b].weight;
                double *block = fs_block(&made->state.motion, at);
                fs_vector3 *tilt = (fs_vector3 *)fs_block(&made->tilts, at);
                made->state.weights.values[at] += weight;
                made->state.dependent_weights.values[at] += side ? 0 : weight;
                fs_block_add_outer(
                    block, point->normal,
                    fs_add_scaled(fs_scale(scale, nodes[b].along_normal), -weight, point->normal));
                for (int i = 0; i < 9; i += 4)
                    block[i] += weight;
                *tilt = fs_add_scaled(*tilt, 1 / point->area, nodes[b].tilt);
            }
        }
    for (fs_index at = first; at < pattern->start[row + 1]; at++)
        job->maker->places[pattern->items[at]] = 0;
}

static fs_status make_rows(fs_pool *pool, const interface *job, fs_pairing *made, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists *entries = &job->entries;
    fs_index total = 0, count = 0,
             *columns = FS_NEW(&scratch, fs_index[2 * FS_MAX_FACE_NODES], job->overlaps.count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index j = 0; j < entries->count; j++) {
        const fs_index length = list_columns(job, j, columns);
        for (fs_index c = 0; c < length; c++)
            job->maker->places[columns[c]] = 0;
        total += length;
    }
    FS_TRY(fs_new_pairing(pool, job->maker->model, entries->count, total, made, error));
    for (fs_index j = 0; j < entries->count; j++)
        if (sum_point(job, j, &made->state.points[count], &made->geometry[count]))
            add_row(job, j, count++, made);
    made->state.point_count = made->tilts.pattern.count = made->state.motion.pattern.count =
        made->state.weights.pattern.count = made->state.dependent_weights.pattern.count = count;
    return FS_OK;
}

fs_status fs_make_points(fs_pool *pool, const fs_point_maker *maker, fs_overlaps overlaps,
                         fs_pairing *made, fs_error *error)
{
    FS_SCRATCH(scratch);
    interface job = {maker, overlaps, FS_NEW(&scratch, fs_overlap_integrals, overlaps.count)};
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic, 8) if (overlaps.count > 16)
    for (fs_index i = 0; i < overlaps.count; i++)
        fs_integrate_overlap(maker->model->mesh, maker->deformed, &overlaps.items[i],
                             face_of(maker, overlaps.items[i].dependent),
                             face_of(maker, overlaps.items[i].master), &job.integrals[i]);
    const fs_contact_face *member = face_of(maker, overlaps.items->dependent);
    weigh_patch(maker, member, 1);
    FS_TRY(list_entries(&scratch, &job, error));
    FS_TRY(make_rows(pool, &job, made, error));
    weigh_patch(maker, member, 0);
    return FS_OK;
}
