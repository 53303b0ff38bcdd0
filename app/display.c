#include "app/display.h"

#include "base/platform.h"
#include "base/printable.h"
#include "mesh/label.h"
#include "solver/analysis/refinement/pass_tables.h"
#include "solver/model/doubts.h"

static const char *const ACTIVITIES[FS_PHASE_COUNT] = {
    "reading", "renumbering",         "assembling", "setting up the solver",
    "solving", "recovering stresses", "writing",    "refining"};

static const char CLEAR_LINE[] = "\r\033[K";
static const double SECONDS_BETWEEN_REDRAWS = 0.1, SECONDS_BETWEEN_LOG_LINES = 5;

// A log gets each phase once, and an iteration when the error has fallen a hundredfold.
static bool is_news(const fs_display *display, bool terminal, fs_phase phase, int iterations,
                    double estimated_error)
{
    const double waited = fs_seconds() - display->shown_at;
    if (display->progress->increment > 0) // each Newton iteration goes through the phases again
        return terminal ? display->progress->increment != display->increment_shown
                        : waited >= SECONDS_BETWEEN_LOG_LINES;
    if (terminal)
        return iterations == 0 || waited >= SECONDS_BETWEEN_REDRAWS;
    if (display->has_shown_pass)
        return iterations > 0 && waited >= SECONDS_BETWEEN_LOG_LINES;
    if (iterations == 0)
        return !(display->phases_logged & 1U << phase);
    return estimated_error < display->shown_error / 100 || waited >= SECONDS_BETWEEN_LOG_LINES;
}

void fs_display_progress(void *context, fs_phase phase, int iterations, double estimated_error)
{
    fs_display *display = context;
    const bool terminal = display->is_terminal;
    if (!display->shows_progress || !is_news(display, terminal, phase, iterations, estimated_error))
        return;
    fprintf(display->out, "%s  %s", terminal ? CLEAR_LINE : "",
            ACTIVITIES[display->progress->increment > 0 ? FS_PHASE_SOLVE : phase]);
    if (display->progress->increment > 0)
        fprintf(display->out, ": increment %d has reached %.4g%% of the load",
                display->progress->increment, 100 * display->progress->load_factor);
    else if (iterations > 0)
        fprintf(display->out, ": iteration %d, error about %.0e", iterations, estimated_error);
    fputs(terminal ? " ..." : "\n", display->out);
    fflush(display->out);
    display->line_is_open = terminal;
    display->phases_logged |= 1U << phase;
    display->shown_at = fs_seconds();
    display->shown_error = estimated_error;
    display->increment_shown = display->progress->increment;
}

void fs_display_load_case(fs_display *display, const char *name)
{
    if (!display->shows_progress || display->is_terminal || display->has_shown_pass)
        return;
    fprintf(display->out, "  load case \"%s\"\n", fs_printable(name).text);
    display->phases_logged &= ~(1U << FS_PHASE_SOLVE | 1U << FS_PHASE_RECOVER);
}

static void clear_line(fs_display *display)
{
    if (display->line_is_open)
        fputs(CLEAR_LINE, display->out);
    display->line_is_open = false;
    fflush(display->out);
}

void fs_display_pass(fs_display *display, const fs_passes *passes, const fs_units *units)
{
    if (!display->shows_progress)
        return;
    clear_line(display);
    const int number = passes->demands.pass_number;
    fprintf(display->out, "  pass %d: %s, %.2f s", number + 1,
            fs_count_label(passes->passes[number].unknowns, "unknown").text,
            passes->passes[number].seconds);
    const fs_settling_value *value;
    if (fs_find_leading_values(passes, 1, &value) > 0)
        fprintf(display->out, "; %s %s", fs_printable(value->name).text,
                fs_settling_label(value, units).text);
    fputc('\n', display->out);
    fflush(display->out);
    display->has_shown_pass = true;
    display->shown_at = fs_seconds();
}

void fs_display_warnings(fs_display *display, const fs_warnings *warnings)
{
    clear_line(display);
    for (; display->warnings_shown < warnings->count; display->warnings_shown++)
        fprintf(display->err, "%s%s\n", display->as_calculix ? " *WARNING " : "warning: ",
                fs_printable_lines(warnings->messages[display->warnings_shown]).text);
    const fs_doubts doubts = fs_doubts_of(warnings);
    for (;
         (display->as_calculix || !display->shows_progress) && display->doubts_shown < doubts.count;
         display->doubts_shown++) {
        const fs_doubt *doubt = &doubts.items[display->doubts_shown];
        fprintf(display->err, "%s%s, at %s\n%s\n",
                display->as_calculix ? " *WARNING " : "doubt: ", fs_printable(doubt->message).text,
                fs_position_label(doubt->position).text, fs_printable(doubt->remedy).text);
    }
}

void fs_display_error(fs_display *display, const fs_error *error)
{
    clear_line(display);
    fprintf(display->err, "%s%s\n", display->as_calculix ? FS_CALCULIX_ERROR_MARK : "",
            fs_printable_lines(error->message).text);
}
