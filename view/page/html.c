#include "view/page/html.h"

#include "base/printable.h"
#include "view/round_numbers.h"

#include <string.h>

extern const char fs_page_style[];

static void put_character(fs_html *html, char character)
{
    if (html->used == sizeof html->buffer) {
        fs_output_write(html->output, html->buffer, html->used);
        html->used = 0;
    }
    html->buffer[html->used++] = character;
}

static void put_markup(fs_html *html, const char *markup)
{
    while (*markup)
        put_character(html, *markup++);
}

static void put_text(fs_html *html, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    const fs_text printable = fs_printable_lines(text ? text : "");
    for (const char *at = printable.text; *at; at++) {
        const char *found = strchr(special, *at);
        if (found)
            put_markup(html, entities[found - special]);
        else
            put_character(html, *at);
    }
}

void fs_html_put(fs_html *html, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *at = markup; *at; at++) {
        char number[32] = "";
        if (*at != '%' || *++at == '%')
            put_character(html, *at);
        else if (*at == 's')
            put_text(html, va_arg(arguments, const char *));
        else if (*at == 'm')
            put_markup(html, va_arg(arguments, const char *));
        else if (*at == 'n')
            put_markup(html, fs_numeral_of(va_arg(arguments, double)).text);
        else if (*at == 'd')
            snprintf(number, sizeof number, "%d", va_arg(arguments, int));
        else
            snprintf(number, sizeof number, "%.1f", va_arg(arguments, double));
        put_markup(html, number);
    }
    va_end(arguments);
}

void fs_html_put_base64(fs_html *html, const fs_file *file)
{
    static const char DIGITS[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t i = 0; i < file->size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++)
            bits = bits << 8 | (k < file->size ? (uint8_t)file->bytes[k] : 0);
        for (size_t k = 0; k < 4; k++)
            put_character(html, DIGITS[i + k <= file->size ? bits >> (18 - 6 * k) & 63 : 64]);
    }
}

void fs_html_put_address(fs_html *html, const char *path)
{
    static const char PLAIN[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._/";
    for (; *path; path++) {
        char escape[4];
        snprintf(escape, sizeof escape, "%%%02X", (uint8_t)*path);
        put_markup(html, strchr(PLAIN, *path) ? (char[]){*path, '\0'} : escape);
    }
}

void fs_html_begin(fs_html *html, const char *title)
{
    fs_html_put(html,
                FS_PAGE_START
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<title>%s</title>\n<style>\n%m</style>\n</head>\n<body>\n<h1>%s</h1>\n",
                title, fs_page_style, title);
}

void fs_html_end(fs_html *html)
{
    fs_html_put(html, "<footer>fesolve " FESOLVE_VERSION "</footer>\n</body>\n</html>\n");
    fs_output_write(html->output, html->buffer, html->used);
    html->used = 0;
}
