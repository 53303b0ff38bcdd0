#pragma once

#include "solver/fem/face_points.h"
