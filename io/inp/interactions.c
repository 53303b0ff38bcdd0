// *SURFACE INTERACTION with its options, and the cards that change them in a step.
#include "io/inp/reader.h"

#include <float.h>

fs_status fs_inp_read_interaction(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_contacts *contacts = &reader->contacts;
    contacts->interaction = FS_NEW(reader->scratch, fs_inp_interaction, 1);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    return fs_inp_define(&reader->mesh, placed, &contacts->names, contacts->interaction);
}

fs_status fs_inp_name_interaction(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_contacts *contacts = &reader->contacts;
    const fs_inp_parameter *name;
    FS_TRY(fs_inp_require(placed->card, "INTERACTION", &name, reader->error));
    contacts->interaction =
        fs_inp_find_scoped(&reader->mesh, placed->scope, &contacts->names, name->word);
    return contacts->interaction
               ? FS_OK
               : fs_inp_reject_name(&contacts->names, "surface interaction", name->word,
                                    placed->card->where, reader->error);
}

static fs_status require_interaction(const fs_inp_reader *reader, const fs_inp_card *card)
{
    if (reader->contacts.interaction)
        return FS_OK;
    return FS_REJECT(reader->error, card->where,
                     "%s belongs to no interaction\nPut it right after %s.", card->text,
                     reader->step.number == 0 ? "a *SURFACE INTERACTION"
                                              : "*CHANGE FRICTION or *CHANGE SURFACE BEHAVIOR");
}

// An empty field gives 0.
static fs_status take_size(fs_inp_rows *rows, const char *name, double *value)
{
    *value = 0;
    FS_TRY(fs_inp_take_optional(rows, name, value));
    if (*value >= 0)
        return FS_OK;
    return FS_REJECT(rows->error, rows->where, "%s cannot be negative\nCheck its sign.", name);
}

enum { OVERCLOSURE, PRESSURE };

// Without a slope, CalculiX takes a stiff one in the place of hard contact, which we have.
fs_status fs_inp_take_contact_slope(fs_inp_reader *reader, fs_inp_rows *rows, fs_contact_law *law)
{
    double(*points)[2] = FS_NEW(reader->kept, double[2], 2);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    FS_TRY(take_size(rows, "a contact's stiffness", &points[1][PRESSURE]));
    points[1][OVERCLOSURE] = 1;
    law->point_count = points[1][PRESSURE] > 0 ? 2 : 0;
    law->pressures = (const double(*)[2])points;
    return FS_OK;
}

// As a share of the pressure at touching, with the overclosure in units of the given clearance.
static double exponential_pressure(bool is_for_abaqus, double overclosure)
{
    return is_for_abaqus ? (overclosure + 1) * expm1(overclosure + 1) / expm1(1)
                         : pow(100, overclosure);
}

// Both curves begin at that clearance. Abaqus's goes on straight from six times it, and CalculiX's
// has risen 1e8-fold at four times. The chords' pressure is within 0.2% where the faces overlap.
static fs_status take_exponential(fs_inp_reader *reader, fs_inp_rows *rows, fs_contact_law *law)
{
    enum { CHORDS = 210 };
    const double span = reader->is_for_abaqus ? 7 : 5;
    double clearance, pressure;
    FS_TRY(take_size(rows, "a clearance", &clearance));
    FS_TRY(take_size(rows, "a pressure", &pressure));
    if (clearance == 0 || pressure == 0)
        return FS_REJECT(reader->error, rows->where,
                         "an exponential law needs a clearance and a pressure\n"
                         "Give both, greater than 0.");
    double(*points)[2] = FS_NEW(reader->kept, double[2], CHORDS + 1);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (int k = 0; k <= CHORDS; k++) {
        const double share = span * k / CHORDS - 1;
        points[k][OVERCLOSURE] = share * clearance;
        points[k][PRESSURE] =
            k == 0 ? 0 : pressure * exponential_pressure(reader->is_for_abaqus, share);
    }
    law->point_count = CHORDS + 1;
    law->pressures = (const double(*)[2])points;
    return FS_OK;
}

// Of the points without pressure, only the last matters.
static fs_status take_table(fs_inp_reader *reader, fs_inp_rows *rows, fs_contact_law *law)
{
    FS_GROWING(double) values = {0};
    double last[2] = {-INFINITY, 0};
    do {
        double point[2] = {0};
        FS_TRY(take_size(rows, "a contact's pressure", &point[PRESSURE]));
        FS_TRY(fs_inp_take_optional(rows, "an overclosure", &point[OVERCLOSURE]));
        const bool is_open = point[PRESSURE] == 0 && last[PRESSURE] == 0,
                   rises = values.count > 0 && point[PRESSURE] > last[PRESSURE];
        if (point[OVERCLOSURE] <= last[OVERCLOSURE] || !(is_open || rises))
            return FS_REJECT(reader->error, rows->where,
                             "the table does not rise from a pressure of 0\nGive a pressure and "
                             "an overclosure on each line, each greater than the one before.");
        values.count = is_open ? 0 : values.count;
        for (int k = 0; k < 2; k++)
            FS_APPEND(reader->kept, reader->error, values, last[k] = point[k]);
    } while (fs_inp_next_row(rows));
    law->point_count = (int)values.count / 2;
    law->pressures = (const double(*)[2])values.items;
    if (law->point_count >= 2)
        return FS_OK;
    return FS_REJECT(reader->error, rows->where,
                     "the table has no pressure\nAdd a line with a pressure greater than 0.");
}

// CalculiX reads HARD as LINEAR. In Abaqus, the data of a hard contact only tune its penalty.
fs_status fs_inp_read_surface_behavior(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    const char *kind = fs_inp_option(card, "PRESSURE-OVERCLOSURE");
    FS_TRY(require_interaction(reader, card));
    fs_contact_law *law = &reader->contacts.interaction->law;
    law->is_tied = fs_inp_is(kind, "TIED");
    law->point_count = 0;
    if (!kind || fs_inp_option(card, "PENALTY") ||
        (fs_inp_is(kind, "HARD") && reader->is_for_abaqus))
        return FS_OK;
    fs_inp_rows rows = fs_inp_rows_of(card, reader->error);
    if (!fs_inp_is_listed(kind, "EXPONENTIAL,TABULAR"))
        return fs_inp_next_row(&rows) ? fs_inp_take_contact_slope(reader, &rows, law) : FS_OK;
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    return (fs_inp_is(kind, "TABULAR") ? take_table : take_exponential)(reader, &rows, law);
}

static fs_status require_constant(fs_inp_rows *rows, const char *name, double value)
{
    while (fs_inp_next_row(rows)) {
        double other;
        FS_TRY(take_size(rows, name, &other));
        if (other != value)
            return FS_REJECT(rows->error, rows->where,
                             "%s that varies is not supported\nGive a single line.", name);
    }
    return FS_OK;
}

// In Abaqus a rate of slip follows the coefficient, and in CalculiX the stick slope.
fs_status fs_inp_read_friction(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    static const char NAME[] = "a coefficient of friction";
    fs_inp_rows rows;
    FS_TRY(require_interaction(reader, placed->card));
    fs_contact_law *law = &reader->contacts.interaction->law;
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    FS_TRY(take_size(&rows, NAME, &law->friction));
    if (!reader->is_for_abaqus)
        FS_TRY(take_size(&rows, "a stick slope", &law->stick_stiffness));
    return require_constant(&rows, NAME, law->friction);
}

// Without PRESSURE, Abaqus's table goes by the clearance, and its first line is for closed contact.
fs_status fs_inp_read_gap_conductance(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    static const char NAME[] = "a conductance";
    fs_inp_rows rows;
    double conductance;
    if (!reader->conducts)
        return FS_OK;
    FS_TRY(require_interaction(reader, placed->card));
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    FS_TRY(take_size(&rows, NAME, &conductance));
    reader->contacts.interaction->conductance = fmax(conductance, FLT_MIN); // 0 would be perfect
    if (!reader->is_for_abaqus || fs_inp_option(placed->card, "PRESSURE"))
        return require_constant(&rows, NAME, conductance);
    if (fs_inp_next_row(&rows))
        fs_warn(reader->warnings, rows.where,
                "heat crosses only where the contact is closed, with the conductance of the "
                "table's first line");
    return FS_OK;
}
