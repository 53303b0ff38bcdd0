// Refusing a job that cannot fit, before any time is spent on it.
#pragma once

#include "mesh/mesh.h"

// For a mesh as read, to be prepared to `order` and solved by iteration.
fs_status fs_check_memory_need(const fs_mesh *mesh, int order, fs_error *error);
