cmake_minimum_required(VERSION 3.22)
project(poisson LANGUAGES C)

find_package(fesolve 0.1 REQUIRED)
add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE fesolve::algebra)
