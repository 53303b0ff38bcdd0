#include "io/case/deck_refinement.h"

#include "io/case/refinement.h"
#include "io/case/syntax.h"
#include "io/refined_deck/obstacles.h"
#include "solver/model/doubts.h"

#include <string.h>

fs_status fs_check_deck_overrides(const fs_case *input, fs_error *error)
{
    for (int i = 0; i < input->overrides.count; i++) {
        const char *key = input->overrides.items[i].path;
        if (strcmp(key, "refine") != 0 && strcmp(key, "accuracy") != 0 &&
            strcmp(key, "max_dofs") != 0)
            return FS_REJECT(error, input->overrides.items[i].origin,
                             "%s is a deck, for which only `refine`, `accuracy` and `max_dofs` can "
                             "be set\nEdit the deck, or name it as the `mesh` of a case file.",
                             input->path);
    }
    return FS_OK;
}

// The overrides are read as additions to an empty case file.
static fs_status read_overrides(fs_case *input, bool *sets_refine, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_file empty = {input->path, ""};
    fs_tokens tokens = {.file_count = 1, .files = &empty};
    FS_TRY(
        fs_tokens_scan(&scratch, (fs_token){.text = empty.bytes, .file = &empty}, &tokens, error));
    FS_TRY(fs_tokens_override(&scratch, input->overrides, &tokens, error));
    config_t config __attribute__((cleanup(config_destroy)));
    config_init(&config);
    FS_TRY(fs_tokens_parse(&tokens, &config, error));
    *sets_refine = fs_member(config_root_setting(&config), "refine") != NULL;
    return fs_read_refinement(&(fs_settings){&scratch, &tokens, error},
                              config_root_setting(&config), input);
}

static fs_status doubt_unrefined(const fs_case *input, fs_warnings *warnings, fs_error *error)
{
    const fs_error obstacle = *error;
    const fs_location card = input->refinement_asked_at;
    const char *cause = obstacle.message;
    char place[FS_MESSAGE_SIZE];
    const size_t length = (size_t)snprintf(place, sizeof place, "%s:%ld: ", card.file, card.line);
    cause += strncmp(cause, place, length) == 0 ? length : 0;
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"unrefined_mesh", FS_ALL_RESULTS, FS_OF_EVERYTHING,
                   .remedy = "Refine the mesh in your mesher, and remove the keyword."},
        error,
        "%s*REFINE MESH is not carried out, so the results are those of the deck's own mesh: %.*s",
        place, (int)strcspn(cause, "\n"), cause);
}

fs_status fs_choose_deck_refinement(fs_case *input, fs_warnings *warnings, fs_error *error)
{
    fs_refinement_entry *entry = &input->study.refinement;
    bool sets_refine;
    FS_TRY(read_overrides(input, &sets_refine, error));
    if (!sets_refine)
        entry->where = input->refinement_asked_at;
    entry->is_on &= !input->deck_requests.only_checks;
    if (!entry->is_on || input->is_outline)
        return FS_OK;
    const fs_status status = fs_check_deck_for_refinement(input, error);
    if (status == FS_BAD_INPUT && !sets_refine) {
        entry->is_on = false;
        return doubt_unrefined(input, warnings, error);
    }
    input->order = 2;
    input->largest_node_id = input->mesh.largest_node_id;
    return status;
}
