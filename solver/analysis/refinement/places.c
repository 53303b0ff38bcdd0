#include "solver/analysis/refinement/places.h"

#include "solver/constraints/ties.h"
#include "solver/model/contact_entries.h"

typedef struct {
    fs_imprints *imprints;
    fs_pool *pool;
    fs_error *error;
    FS_GROWING(const fs_place *) done; // load cases share the places of their common entries
} walk;

static fs_status imprint(walk *w, const fs_region *region, bool takes_elements)
{
    for (size_t i = 0; i < w->done.count; i++)
        if (w->done.items[i] == region->places)
            return FS_OK;
    FS_APPEND(w->pool, w->error, w->done, region->places);
    for (int p = 0; p < region->place_count; p++)
        FS_TRY(fs_imprint(w->imprints, &region->places[p],
                          takes_elements ? FS_SELECT_ELEMENTS : FS_SELECT_NODES_EDGES_FACES,
                          w->error));
    return FS_OK;
}

static bool acts_on_elements(fs_load_kind kind)
{
    return kind == FS_LOAD_GRAVITY || kind == FS_LOAD_ACCELERATION || kind == FS_LOAD_SPIN ||
           kind == FS_LOAD_TEMPERATURE || kind == FS_LOAD_TEMPERATURE_CHANGE;
}

static fs_status imprint_case(walk *w, const fs_description *d)
{
    for (int i = 0; i < d->material_count; i++)
        FS_TRY(imprint(w, &d->materials[i].entry.region, true));
    for (int i = 0; i < d->support_count; i++)
        FS_TRY(imprint(w, &d->supports[i].entry.region, false));
    for (int i = 0; i < d->coupling_count; i++)
        FS_TRY(imprint(w, &d->couplings[i].entry.region, false));
    for (int i = 0; i < d->tie_count; i++) {
        FS_TRY(imprint(w, &d->ties[i].entry.region, false));
        FS_TRY(imprint(w, &d->ties[i].other_side, false));
    }
    for (int i = 0; i < d->contact_count; i++) {
        FS_TRY(imprint(w, &d->contacts[i].entry.region, false));
        FS_TRY(imprint(w, &d->contacts[i].other_side, false));
    }
    for (int i = 0; i < d->load_count; i++)
        FS_TRY(imprint(w, &d->loads[i].entry.region, acts_on_elements(d->loads[i].kind)));
    for (int i = 0; i < d->mass_count; i++)
        FS_TRY(imprint(w, &d->masses[i].entry.region, false));
    for (int i = 0; i < d->thermal_count; i++)
        FS_TRY(imprint(w, &d->thermal[i].entry.region, d->thermal[i].kind == FS_THERMAL_SOURCE));
    for (int i = 0; i < d->requests.section_count; i++)
        FS_TRY(imprint(w, &d->requests.sections[i].region, true));
    return FS_OK;
}

static fs_status sweep(fs_imprints *imprints, const fs_study_description *study, fs_error *error)
{
    FS_SCRATCH(scratch);
    walk w = {imprints, &scratch, error};
    for (int i = 0; i < study->case_count; i++)
        FS_TRY(imprint_case(&w, &study->cases[i].description));
    for (int i = 0; i < study->limit_count; i++) {
        FS_TRY(imprint(&w, &study->limits[i].entry.region, false));
        FS_TRY(imprint(&w, &study->limits[i].except, false));
    }
    return FS_OK;
}

fs_status fs_imprint_places(fs_imprints *imprints, const fs_study_description *study,
                            fs_error *error)
{
    enum { SWEEPS_THAT_PUT_OFF = 6, MOST_SWEEPS = 9 };
    // A tie may end anywhere on a shank, and a long face would reach from there over the cut.
    const fs_description *common = &study->cases->description;
    for (int i = 0; common->tie_count > 0 && i < common->bolt_count; i++)
        FS_TRY(fs_imprint_layer(imprints, &common->bolts[i].entry.region, common->bolts[i].point,
                                common->bolts[i].axis, error));
    imprints->has_changed = true;
    for (int count = 0; imprints->has_changed && count < MOST_SWEEPS; count++) {
        imprints->has_changed = false;
        imprints->must_cut = count >= SWEEPS_THAT_PUT_OFF;
        FS_TRY(sweep(imprints, study, error));
    }
    return FS_OK;
}
