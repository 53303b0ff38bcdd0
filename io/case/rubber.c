#include "io/case/rubber.h"

#include <string.h>

// The bulk modulus over the shear modulus, if d1 does not say.
static const double BULK_RATIO = 1000;

static const struct {
    const char *name;
    int required_count; // of its first keys
    const char *keys[7];
} LAWS[] = {{"neo_hooke", 1, {"c10", "d1"}},
            {"mooney_rivlin", 2, {"c10", "c01", "d1"}},
            {"yeoh", 1, {"c10", "c20", "c30", "d1", "d2", "d3"}},
            {"ogden", 2, {"mu", "alpha", "d1", "d2", "d3"}}};
enum { LAW_COUNT = sizeof LAWS / sizeof *LAWS };

static int first_law(fs_setting *material, int from)
{
    while (from < LAW_COUNT && !fs_member(material, LAWS[from].name))
        from++;
    return from;
}

fs_setting *fs_find_rubber(fs_setting *material)
{
    const int law = first_law(material, 0);
    return law < LAW_COUNT ? fs_member(material, LAWS[law].name) : NULL;
}

static fs_status refuse_other_laws(const fs_settings *from, fs_setting *material, int law)
{
    static const char *const ELASTIC[] = {"young", "poisson", "shear", "stiffness"};
    for (size_t i = 0; i < sizeof ELASTIC / sizeof *ELASTIC; i++)
        if (fs_member(material, ELASTIC[i]))
            return FS_REJECT_SETTING(from, fs_member(material, ELASTIC[i]),
                                     "a material with `%s` cannot have `%s` too\nRemove it. The "
                                     "law sets both moduli; the bulk modulus is 2 / d1.",
                                     LAWS[law].name, ELASTIC[i]);
    const int second = first_law(material, law + 1);
    fs_setting *other = fs_member(material, second < LAW_COUNT ? LAWS[second].name : "plastic");
    if (other)
        return FS_REJECT_SETTING(from, other,
                                 "a material with `%s` cannot have `%s` too\nKeep one of the two.",
                                 LAWS[law].name, other->name);
    return FS_OK;
}

static fs_status read_ogden_terms(const fs_settings *from, fs_setting *group,
                                  fs_law_constants *constants)
{
    fs_setting *mu = fs_member(group, "mu"), *alpha = fs_member(group, "alpha");
    const int count = fs_item_count(mu);
    if (fs_item_count(alpha) != count || count > FS_MAX_LAW_TERMS)
        return FS_REJECT_SETTING(from, group,
                                 "`mu` has %d numbers and `alpha` has %d\n"
                                 "Give one of each for every term, and at most %d terms.",
                                 count, fs_item_count(alpha), FS_MAX_LAW_TERMS);
    for (int i = 0; i < count; i++) {
        FS_TRY(fs_read_number(from, fs_item(mu, i), &constants->mu[i]));
        FS_TRY(fs_read_number(from, fs_item(alpha, i), &constants->alpha[i]));
    }
    return FS_OK;
}

static fs_status read_constants(const fs_settings *from, fs_setting *group,
                                fs_law_constants *constants)
{
    const struct {
        const char *key;
        double *value;
    } places[] = {{"c10", &constants->c[1][0]}, {"c01", &constants->c[0][1]},
                  {"c20", &constants->c[2][0]}, {"c30", &constants->c[3][0]},
                  {"d1", &constants->d[0]},     {"d2", &constants->d[1]},
                  {"d3", &constants->d[2]}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        FS_TRY(fs_read_number(from, fs_member(group, places[i].key), places[i].value));
    FS_TRY(read_ogden_terms(from, group, constants));
    const double shear = 2 * (constants->c[1][0] + constants->c[0][1]) + constants->mu[0] +
                         constants->mu[1] + constants->mu[2];
    if (!(shear > 0))
        return FS_REJECT_SETTING(from, group,
                                 "the constants of `%s` give a shear modulus of %g\n"
                                 "It must be above 0. Check their signs.",
                                 group->name, shear);
    if (constants->d[0] == 0)
        constants->d[0] = 2 / (BULK_RATIO * shear);
    return FS_OK;
}

fs_status fs_read_rubber(const fs_settings *from, fs_setting *material, fs_nonlinear_law *law)
{
    const int chosen = first_law(material, 0);
    fs_setting *group = fs_find_rubber(material);
    char owner[32];
    snprintf(owner, sizeof owner, "the law `%s`", group->name);
    FS_TRY(refuse_other_laws(from, material, chosen));
    FS_TRY(fs_check_keys(from, group, owner, LAWS[chosen].keys));
    const bool is_ogden = strcmp(group->name, "ogden") == 0;
    for (int i = 0; i < LAWS[chosen].required_count; i++)
        FS_TRY(fs_require_key(from, group, LAWS[chosen].keys[i], is_ogden ? "(1.3, 2)" : "0.5"));
    fs_law_constants *constants = FS_NEW(from->pool, fs_law_constants, 1);
    FS_CHECK_MEMORY(from->pool, from->error);
    law->kind = is_ogden ? FS_OGDEN : FS_POLYNOMIAL;
    law->constant_count = 1;
    law->constants = constants;
    return read_constants(from, group, constants);
}
