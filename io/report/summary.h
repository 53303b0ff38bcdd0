// A report as text for people: lines of a title and its words.
//
// The cells of a row come in their order, each in its column's wording:
//
//   Title\twords\nmore words   A tab ends the title. \r begins a line without any indent.
//   {key}                      That cell with its unit, or nothing. {} is the cell itself, and
//                              {name} the row's name. {key#1} is the second of several values.
//   {key:.4g}  {key:13.6g}     As in printf. A width gives bare numbers, side by side.
//   {key:u}  {key:=node}       The unit alone; a count such as "1,204 nodes".
//   [words]  [these|those]     Only if the row has all cells that they name and each flag is set;
//                              or else the second choice.
//   \b                         Drops the comma or colon that the line ends in.
//
// A wording that ends in a tab only replaces the column's title. Lines with prose are wrapped.
#pragma once

#include "solver/results/frame/table.h"

#include <stdio.h>

// The units may be NULL.
void fs_print_summary(FILE *out, const fs_row *report, const fs_units *units);

// One line in the same layout. The format must end it.
void fs_print_line(FILE *out, const char *title, const char *format, ...) FS_PRINTF(3);
