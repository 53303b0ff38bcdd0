// Doubts, limits and the verdict.
#include "solver/model/doubts.h"
#include "solver/results/contact/limits.h"
#include "solver/results/frame/tabulation.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/verdict/decision.h"

enum { MOST_PRINTED_DOUBTS = 20 };

void fs_tabulate_doubts(fs_row *row, const fs_study_description *study, const fs_warnings *warnings)
{
    const fs_doubts doubts = fs_doubts_of(warnings);
    fs_table *list = fs_put_table(
        row, FS_CELL_LIST,
        FS_COLUMN("doubts", .wording = "\nDoubt\t{message}\nat {position}[, in \"{_case}\""
                                       "[{ingredient}, which is only an ingredient]]\n{remedy}"));
    for (int i = 0; i < doubts.count; i++) {
        const fs_doubt *doubt = &doubts.items[i];
        fs_row *item = fs_add_row(list, NULL);
        fs_print_row_if(item, i < MOST_PRINTED_DOUBTS);
        fs_put_text(item, FS_COLUMN("kind"), doubt->kind);
        if (doubt->result != FS_ALL_RESULTS) {
            const char *name = fs_result_name(study, doubt->result);
            fs_put_text(item, FS_COLUMN("case"), name);
            fs_put_text(item, FS_COLUMN("_case"), study->lists_cases ? name : NULL);
            fs_put_flag(item, "ingredient", fs_is_ingredient(study, doubt->result));
        }
        fs_put_vector(item, FS_COLUMN("position", NULL, FS_AS_POSITION), doubt->position);
        fs_put_text(item, FS_COLUMN("message", NULL, FS_AS_PROSE), doubt->message);
        fs_put_text(item, FS_COLUMN("remedy", NULL, FS_AS_PROSE), doubt->remedy);
    }
    if (doubts.count > MOST_PRINTED_DOUBTS)
        fs_put_number(row, FS_COLUMN("_more_doubts", .wording = "The report lists {} more."),
                      doubts.count - MOST_PRINTED_DOUBTS);
    if (doubts.count > 0)
        fs_put_wording(row, "\n");
}

static void put_outcome(fs_row *row, fs_verdict verdict, const char *reason)
{
    fs_put_text(row, FS_COLUMN("verdict", "Verdict", FS_AS_VERDICT), fs_verdict_name(verdict));
    fs_put_text(row, FS_COLUMN("_shouted"),
                (const char *const[]){"", "pass", "UNDECIDED", "FAIL"}[verdict]);
    fs_put_text(row, FS_COLUMN("reason", NULL, FS_AS_PROSE), reason);
    fs_put_flag(row, "passed", verdict == FS_PASSES);
}

static void put_check(fs_row *row, const fs_model *model, const fs_study_description *study,
                      const fs_check *check)
{
    const fs_peak *worst = &check->worst.peak;
    const fs_label unit = fs_unit_of(model->units, fs_measure_of(check->quantity));
    fs_put_text(row, FS_COLUMN("name", "Limit"), check->limit->entry.name);
    put_outcome(row, check->verdict, check->reason);
    fs_put_text(row, FS_COLUMN("quantity", "Quantity"), fs_quantity_key(check->quantity));
    if (check->worst.result < 0) {
        fs_put_number(row, FS_COLUMN("limit", "Bound"), fs_check_bound(check));
        return;
    }
    fs_put_number(row, FS_COLUMN("value", "Value"), worst->value);
    fs_put_number(row, FS_COLUMN("limit", "Bound"), fs_check_bound(check));
    fs_put_text(row, FS_COLUMN("_unit", "Unit"), *unit.text ? unit.text : NULL);
    fs_put_number(row, FS_COLUMN("margin", "Margin", FS_AS_PERCENTAGE), fs_check_margin(check));
    fs_put_number(row, FS_COLUMN("error", "Error", FS_AS_PERCENTAGE), fs_check_error(check));
    fs_put_text(row, FS_COLUMN("case", study->lists_cases ? "Governing case" : NULL),
                fs_result_name(study, check->worst.result));
    if (!fs_is_field(check->quantity))
        return;
    fs_put_id(row, FS_COLUMN("node"), model->mesh->node_ids[worst->node]);
    fs_put_vector(row, FS_COLUMN("position", "Position", FS_AS_POSITION),
                  model->mesh->positions[worst->node]);
    if (check->quantity == FS_BOLT_FORCE)
        fs_put_text(row, FS_COLUMN("bolt", "Bolt"), fs_bolt_at(model, worst->node));
    if (check->quantity == FS_CONTACT_PRESSURE)
        fs_put_flag(row, "_is_mean", worst->singularity != FS_SMOOTH);
    if (!fs_comes_from_stress(check->quantity) && check->quantity != FS_PLASTIC_STRAIN &&
        check->quantity != FS_CONTACT_PRESSURE)
        return;
    fs_put_flag(row, "singular", worst->singularity != FS_SMOOTH);
    if (worst->singularity != FS_SMOOTH && fs_comes_from_stress(check->quantity))
        fs_put_text(row, FS_COLUMN("singularity", "Structural stress at"),
                    fs_singularity_name(worst->singularity));
}

void fs_tabulate_verdict(fs_row *row, const fs_model *model, const fs_checks *checks)
{
    if (checks->count == 0)
        return;
    fs_table *limits = fs_put_table(
        row, FS_CELL_LIST,
        FS_COLUMN(
            "limits", "Limits",
            .wording =
                "Limit: {_shouted}\t\"{name}\": [{value}[ {_unit}] against {quantity} = "
                "{limit}, margin {margin:.1f}, error up to {error:.1f}\n"
                "in \"{case}\"[, bolt \"{bolt}\"][, node {node} at {position}]"
                "[{_is_mean}\nby the local mean, since the sharp rim of a contact is a singularity]"
                "[\nby the structural stress, since {singularity} is a singularity]|{reason}]"));
    for (int i = 0; i < checks->count; i++)
        put_check(fs_add_row(limits, NULL), model, checks->study, &checks->items[i]);
    put_outcome(row, checks->verdict, checks->reason);
    fs_put_wording(row, "Verdict: {_shouted}\t{reason}");
}
