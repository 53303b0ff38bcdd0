#include "view/page/result_tables.h"

static const fs_column FACTS[] = {
    {"cases", "Covers"},
    {"max_von_mises", "Peak von Mises stress", FS_AS_STRESS},
    {"max_displacement", "Peak displacement", FS_AS_LENGTH},
    {"min_safety_factor", "Least safety factor"},
    {"max_temperature", "Highest temperature", FS_AS_TEMPERATURE},
    {"min_temperature", "Lowest temperature", FS_AS_TEMPERATURE},
    {"max_heat_flux", "Peak heat flux", FS_AS_HEAT_FLUX},
    {"strain_energy", "Strain energy", FS_AS_ENERGY},
    {"mesh_error", "Mesh error", FS_AS_PERCENTAGE},
    {"solver_error", "Solver error"},
    {"heat_solver_error", "Solver error of the temperature"},
    {"mode_solver_error", "Solver error of the modes"},
    {"reversed_buckling_factor", "Buckling factor of the reversed load"},
    {0}};

static const fs_column MODES[] = {{"number", "Mode", FS_AS_COUNT},
                                  {"frequency", "Frequency", FS_AS_FREQUENCY},
                                  {"buckling_factor", "Buckling factor"},
                                  {"error", "Error", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.0", "Effective mass: x", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.1", "y", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.2", "z", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.3", "about x", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.4", "about y", FS_AS_PERCENTAGE},
                                  {"effective_mass_share.5", "about z", FS_AS_PERCENTAGE},
                                  {0}};

static const fs_column HOT_SPOTS[] = {{"von_mises", "von Mises", FS_AS_STRESS},
                                      {"error", "Error", FS_AS_PERCENTAGE},
                                      {"position", "Position", FS_AS_POSITION},
                                      {"singularity", "Singular at"},
                                      {0}};

static const fs_column PROBES[] = {{"displacement", "Displacement", FS_AS_LENGTH},
                                   {"von_mises", "von Mises", FS_AS_STRESS},
                                   {"stress", "Stress xx, yy, zz, xy, yz, xz", FS_AS_STRESS},
                                   {"safety_factor", "Safety factor"},
                                   {"temperature", "Temperature", FS_AS_TEMPERATURE},
                                   {"heat_flux", "Heat flux", FS_AS_HEAT_FLUX},
                                   {0}};

static const fs_column HEAT_FLOWS[] = {{"", "Flow into the part", FS_AS_POWER}, {0}};

static const fs_column SECTIONS[] = {{"area", "Area", FS_AS_AREA},
                                     {"normal_force", "Normal force", FS_AS_FORCE},
                                     {"shear_force", "Shear force", FS_AS_FORCE},
                                     {"bending_moment", "Bending moment", FS_AS_MOMENT},
                                     {"torque", "Torque", FS_AS_MOMENT},
                                     {0}};

static const fs_column JOINTS[] = {{"kind", "Kind"},
                                   {"force", "Force on the first side", FS_AS_FORCE},
                                   {"moment", "Moment about the centroid", FS_AS_MOMENT},
                                   {0}};

static const fs_column PATHS[] = {
    {"length", "Length", FS_AS_LENGTH},
    {"membrane.von_mises", "Membrane", FS_AS_STRESS},
    {"bending.von_mises", "Bending", FS_AS_STRESS},
    {"from.membrane_plus_bending.von_mises", "Both, at the start", FS_AS_STRESS},
    {"to.membrane_plus_bending.von_mises", "Both, at the end", FS_AS_STRESS},
    {0}};

static const fs_column POINTS[] = {{"position", "Position", FS_AS_POSITION},
                                   {"displacement", "Displacement", FS_AS_LENGTH},
                                   {"rotation", "Rotation in radians"},
                                   {0}};

static const fs_column BOLTS[] = {
    {"force", "Force", FS_AS_FORCE}, {"shortening", "Shortening", FS_AS_LENGTH}, {0}};

static const fs_column RELIEF[] = {{"centre_of_mass", "Centre of mass", FS_AS_POSITION},
                                   {"acceleration", "Acceleration"},
                                   {"angular_acceleration", "Angular acceleration"},
                                   {0}};

void fs_put_result_facts(fs_page *page, const cJSON *result)
{
    fs_put_facts(page, result, FACTS);
    fs_put_table(page, "Hot spots", fs_report_item(result, "hot_spots"), HOT_SPOTS);
    fs_put_table(page, "Modes", fs_report_item(result, "modes"), MODES);
}

static double largest_in(const cJSON *applied, const cJSON *reactions)
{
    double size = fs_size_of_value(applied);
    for (const cJSON *reaction = reactions->child; reaction; reaction = reaction->next)
        size = fmax(size, fs_size_of_value(reaction));
    return size;
}

static void put_resultant(fs_page *page, const char *name, const cJSON *const vectors[2],
                          const double sizes[2])
{
    fs_html_put(&page->html, "<tr><th>%m%s</th>", name ? "" : "<i>Applied load</i>", name);
    for (int i = 0; i < 6; i++) {
        fs_html_put(&page->html, "<td class=\"number\">");
        fs_put_value(page, cJSON_GetArrayItem(vectors[i / 3], i % 3), FS_AS_NUMBER, sizes[i / 3]);
        fs_html_put(&page->html, "</td>");
    }
    fs_html_put(&page->html, "</tr>\n");
}

static void put_reactions(fs_page *page, const cJSON *result)
{
    static const char *const HEADINGS[] = {"Fx", "Fy", "Fz", "Mx", "My", "Mz"};
    const cJSON *forces = fs_report_item(result, "reactions"),
                *moments = fs_report_item(result, "reaction_moments");
    const cJSON *const applied[2] = {fs_report_item(result, "applied"),
                                     fs_report_item(result, "applied_moment")};
    if (!forces || !moments)
        return;
    // Under initial strain, inner forces of about this size cancel, and leave their rounding.
    const double travel = fs_size_of_value(fs_report_item(result, "max_displacement"));
    const double inner =
        travel > 0 ? fs_size_of_value(fs_report_item(result, "strain_energy")) / travel : 0;
    const double lever = fs_size_of_value(fs_report_item(result, "max_displacement_at.position"));
    const double sizes[2] = {fmax(largest_in(applied[0], forces), inner),
                             fmax(largest_in(applied[1], moments), inner * lever)};
    fs_html_put(&page->html, "<h3>Reactions <small>with moments about the origin</small></h3>\n"
                             "<div class=\"scroll\"><table>\n<thead><tr><th></th>");
    for (int i = 0; i < 6; i++) {
        fs_html_put(&page->html, "<th class=\"number\">%s<small>", HEADINGS[i]);
        fs_put_unit(page, i < 3 ? FS_AS_FORCE : FS_AS_MOMENT);
        fs_html_put(&page->html, "</small></th>");
    }
    fs_html_put(&page->html, "</tr></thead>\n<tbody>\n");
    for (const cJSON *force = forces->child, *moment = moments->child; force && moment;
         force = force->next, moment = moment->next)
        put_resultant(page, force->string, (const cJSON *const[]){force, moment}, sizes);
    put_resultant(page, NULL, applied, sizes);
    fs_html_put(&page->html, "</tbody></table></div>\n");
}

void fs_put_result_tables(fs_page *page, const cJSON *result)
{
    put_reactions(page, result);
    fs_put_table(page, "Heat balance", fs_report_item(result, "heat_flows"), HEAT_FLOWS);
    fs_put_table(page, "Probes", fs_report_item(result, "probes"), PROBES);
    fs_put_table(page, "Sections", fs_report_item(result, "sections"), SECTIONS);
    fs_put_table(page, "Joints", fs_report_item(result, "joints"), JOINTS);
    fs_put_table(page, "Linearised von Mises stress", fs_report_item(result, "paths"), PATHS);
    fs_put_table(page, "Reference points", fs_report_item(result, "reference_points"), POINTS);
    fs_put_table(page, "Bolts", fs_report_item(result, "bolts"), BOLTS);
    const cJSON *relief = fs_report_item(result, "inertia_relief");
    if (relief) {
        fs_html_put(&page->html, "<h3>Inertia relief</h3>\n");
        fs_put_facts(page, relief, RELIEF);
    }
}
