// Writing a self-contained HTML page.
#pragma once

#include "base/platform.h"

#define FS_PAGE_START                                                                              \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"fesolve\">\n"

// Starts zeroed but for the output.
typedef struct {
    fs_output *output;
    size_t used;
    char buffer[1 << 15];
} fs_html;

// In the markup, %s takes a text and keeps it text, %m takes more markup, %d an int, %n a double
// for people, and %f a double for a drawing. A NULL text is empty.
void fs_html_put(fs_html *html, const char *markup, ...);

// As parts of an attribute's value.
void fs_html_put_base64(fs_html *html, const fs_file *file);
void fs_html_put_address(fs_html *html, const char *path);

void fs_html_begin(fs_html *html, const char *title);
void fs_html_end(fs_html *html);
