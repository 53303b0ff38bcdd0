cmake_minimum_required(VERSION 3.22)
project(string LANGUAGES C)

find_package(fesolve 0.1.1 REQUIRED)
add_executable(string string.c)
target_link_libraries(string PRIVATE fesolve::algebra m)
