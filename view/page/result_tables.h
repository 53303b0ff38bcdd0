// What a page shows of one result or envelope of the report.
#pragma once

#include "view/page/tables.h"

// Its peaks, error figures and modes.
void fs_put_result_facts(fs_page *page, const cJSON *result);

// Its reactions, probes and so on.
void fs_put_result_tables(fs_page *page, const cJSON *result);
