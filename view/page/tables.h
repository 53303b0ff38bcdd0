// The rows and tables of a report as HTML.
#pragma once

#include "solver/results/frame/table.h"
#include "view/page/html.h"

typedef struct {
    fs_html html;
    const fs_units *units; // or NULL
    double part_size;
} fs_page;

// Its numbers or texts, without a unit; nothing for NULL.
void fs_show_cell(fs_page *page, const fs_cell *cell);

// A line for each of the row's titled values, with its place, its result and its note.
void fs_show_facts(fs_page *page, const fs_row *row);

// Its titled columns. Nothing for NULL, or for a table without rows.
void fs_show_table(fs_page *page, const fs_table *table);

// Those of the row's titled tables that precede its pictures, or the others.
void fs_show_tables(fs_page *page, const fs_row *row, bool preceding);
