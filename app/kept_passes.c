#include "app/kept_passes.h"

#include "mesh/cache.h"
#include "mesh/refine/inheritance.h"
#include "solver/analysis/refinement/stalls.h"

#include <string.h>
#include <zlib.h>

// One walk over the data measures, writes or reads them.
typedef struct {
    char *bytes; // NULL to measure
    size_t at;
    bool is_reading;
} stream;

static void transfer(stream *s, void *data, size_t size)
{
    if (s->bytes && data)
        memcpy(s->is_reading ? data : s->bytes + s->at, s->is_reading ? s->bytes + s->at : data,
               size);
    s->at += size;
}

#define TRANSFER(s, value) transfer(s, &(value), sizeof(value))
#define TRANSFER_ARRAY(s, pool, array, count)                                                      \
    transfer(s, (s)->is_reading ? ((array) = fs_allocate(pool, count, sizeof *(array))) : (array), \
             (size_t)(count) * sizeof *(array))

static void transfer_passes(stream *s, fs_passes *passes)
{
    fs_demands *demands = &passes->demands;
    TRANSFER(s, demands->pass_number);
    TRANSFER(s, demands->is_last);
    for (fs_pass *pass = passes->passes + 1; pass < passes->passes + demands->pass_number; pass++) {
        TRANSFER(s, pass->unknowns);
        TRANSFER(s, pass->value_count);
        TRANSFER_ARRAY(s, &passes->pool, pass->values, pass->value_count);
    }
    for (int result = 0; result < fs_result_count(passes->study); result++) {
        bool has_records = demands->stalls[result] != NULL;
        TRANSFER(s, has_records);
        if (has_records)
            TRANSFER_ARRAY(s, &passes->pool, demands->stalls[result],
                           passes->first.mesh->element_count);
    }
}

static void transfer_mesh(stream *s, fs_mesh *mesh)
{
    TRANSFER(s, mesh->node_count);
    TRANSFER(s, mesh->corner_count);
    TRANSFER(s, mesh->element_count);
    TRANSFER(s, mesh->element_type);
    TRANSFER(s, mesh->nodes_per_element);
    TRANSFER(s, mesh->largest_node_id);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->positions, mesh->node_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->node_ids, mesh->node_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->first_places, mesh->corner_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->edge_ends, mesh->node_count - mesh->corner_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->element_nodes,
                   (size_t)mesh->nodes_per_element * mesh->element_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->element_ids, mesh->element_count);
    TRANSFER_ARRAY(s, &mesh->pool, mesh->first_elements, mesh->element_count);
}

static fs_digest add_array(fs_digest digest, const void *items, size_t count, size_t size)
{
    const uLong sum = crc32_z(0, items, count * size);
    return fs_add_to_digest(digest, (const size_t[]){sum, count, size}, 3 * sizeof count);
}

static fs_digest digest_of(const fs_passes *passes)
{
    const fs_study_description *study = passes->study;
    const fs_mesh *first = passes->first.mesh;
    const double settings[] = {study->refinement.accuracy, study->refinement.most_unknowns,
                               fs_result_count(study),     sizeof(fs_settling_value),
                               sizeof(fs_stall_record),    sizeof(fs_first_place)};
    fs_digest digest = fs_add_to_digest(FS_EMPTY_DIGEST, FESOLVE_VERSION, sizeof FESOLVE_VERSION);
    digest = fs_add_to_digest(digest, settings, sizeof settings);
    for (int i = 0; i < study->limit_count; i++)
        digest = fs_add_to_digest(digest, study->limits[i].bounds, sizeof study->limits[i].bounds);
    for (int i = 0; i < passes->passes->value_count; i++) {
        const fs_settling_value *value = &passes->passes->values[i];
        digest = fs_add_to_digest(digest, value->name, strlen(value->name) + 1);
        digest = fs_add_to_digest(digest, (const double[]){value->value, value->error},
                                  2 * sizeof(double));
    }
    digest = add_array(digest, first->positions, first->node_count, sizeof *first->positions);
    digest = add_array(digest, first->node_ids, first->node_count, sizeof *first->node_ids);
    digest =
        add_array(digest, first->element_ids, first->element_count, sizeof *first->element_ids);
    digest = add_array(digest, &first->largest_node_id, 1, sizeof first->largest_node_id);
    digest = add_array(digest, first->element_nodes, first->element_count,
                       first->nodes_per_element * sizeof *first->element_nodes);
    for (fs_index k = 0; k < passes->first.patch_corners.count; k++)
        digest =
            add_array(digest, passes->first.patches[k].points, FS_PATCH_POINTS, sizeof(fs_vector3));
    return add_array(digest, passes->demands.factors, passes->demands.mesh->corner_count,
                     sizeof(double));
}

// A file begins with the checksum of the rest.
static uLong checksum_of(const char *bytes, size_t size)
{
    return crc32_z(0, (const Bytef *)bytes + sizeof(uLong), size - sizeof(uLong));
}

bool fs_recall_passes(fs_kept_passes *kept, fs_passes *passes, fs_mesh *mesh)
{
    FS_SCRATCH(scratch);
    const char *stem = fs_path_in_cache(&scratch, digest_of(passes));
    kept->path = stem ? fs_format(&kept->pool, "%s.refined", stem) : NULL;
    fs_file file;
    fs_error ignored;
    if (!kept->path ||
        fs_file_read(&scratch, kept->path, (fs_location){0}, &file, &ignored) != FS_OK ||
        file.size <= sizeof(uLong) ||
        memcmp(file.bytes, &(uLong){checksum_of(file.bytes, file.size)}, sizeof(uLong)) != 0)
        return false;
    stream s = {(char *)file.bytes, sizeof(uLong), true};
    transfer_mesh(&s, mesh);
    mesh->first = &passes->first;
    if (fs_pool_failed(&mesh->pool) || fs_inherit(mesh, &ignored) != FS_OK) {
        fs_pool_release(&mesh->pool);
        *mesh = (fs_mesh){0};
        return false;
    }
    transfer_passes(&s, passes); // the next pass finds out if memory has run out here
    fs_file_touch(kept->path);
    return true;
}

void fs_note_passes(fs_kept_passes *kept, fs_passes *passes, fs_mesh *mesh)
{
    FS_RELEASE(&kept->pool, kept->bytes);
    for (int walk = 0; kept->path && walk < 2; walk++) {
        stream s = {kept->bytes, sizeof(uLong)};
        transfer_mesh(&s, mesh);
        transfer_passes(&s, passes);
        kept->size = s.at;
        if (walk == 0)
            kept->bytes = FS_NEW(&kept->pool, char, kept->size);
    }
}

void fs_keep_passes(fs_kept_passes *kept)
{
    if (!kept->bytes)
        return;
    memcpy(kept->bytes, &(uLong){checksum_of(kept->bytes, kept->size)}, sizeof(uLong));
    fs_interruptions_postpone(true); // until the folder is gone
    const char *folder = fs_open_cache_for_writing(&kept->pool),
               *draft = folder ? fs_format(&kept->pool, "%s/draft", folder) : NULL;
    if (draft) {
        fs_error ignored;
        fs_output output = fs_output_create(draft);
        fs_output_write(&output, kept->bytes, kept->size);
        if (fs_output_close(&output, draft, &ignored) == FS_OK)
            fs_file_replace(kept->path, draft, &ignored);
    }
    if (folder)
        fs_remove_tree(folder);
    fs_interruptions_postpone(false);
    FS_RELEASE(&kept->pool, kept->bytes);
}
