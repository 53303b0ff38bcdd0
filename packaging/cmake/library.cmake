# The algebra as a shared library, with its header, CMake package and pkg-config file. The program
# links the same objects statically.
set_target_properties(fesolve_base fesolve_sparse PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(fesolve_base PRIVATE -fno-semantic-interposition)
target_compile_options(fesolve_sparse PRIVATE -fno-semantic-interposition)

# The library exports the functions that its header declares, and no others.
set(headers ${PROJECT_BINARY_DIR}/library/fesolve)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sparse/algebra.h)
file(READ sparse/algebra.h header)
string(REPLACE "base/status.h" "status.h" header "${header}")
file(CONFIGURE OUTPUT ${headers}/algebra.h CONTENT "@header@" @ONLY)
configure_file(base/status.h ${headers}/status.h COPYONLY)
string(REGEX MATCHALL "\n[a-z][a-z_ ]*[ *]fs_[a-z_]+\\(" declarations "${header}")
list(FILTER declarations EXCLUDE REGEX "static inline|typedef")
list(TRANSFORM declarations REPLACE ".*[ *](fs_[a-z_]+)\\($" "\\1")
set(exports ${PROJECT_BINARY_DIR}/library/exports)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${declarations}; local: *; };\n")

add_library(fesolve_algebra SHARED $<TARGET_OBJECTS:fesolve_sparse>)
target_link_libraries(fesolve_algebra PRIVATE fesolve_sparse)
target_link_options(fesolve_algebra PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(
  fesolve_algebra
  PROPERTIES OUTPUT_NAME fesolve-algebra
             EXPORT_NAME algebra
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LINK_DEPENDS ${exports}
             INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(fesolve fesolve_algebra) # so that whatever can be run can be installed

foreach(name poisson string)
  add_executable(example_${name} cases/library/${name}/${name}.c)
  target_include_directories(example_${name} PRIVATE ${PROJECT_BINARY_DIR}/library)
  target_link_libraries(example_${name} PRIVATE fesolve_algebra m)
endforeach()

install(TARGETS fesolve_algebra EXPORT fesolve INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${headers}/algebra.h ${headers}/status.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fesolve)
install(DIRECTORY cases/library/ DESTINATION ${CMAKE_INSTALL_DATADIR}/fesolve/examples)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fesolve)
install(EXPORT fesolve NAMESPACE fesolve:: FILE fesolveConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(library/fesolveConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/library/fesolveConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH LIBRARY_TO_HEADERS ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/fesolve-algebra.pc.in library/fesolve-algebra.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/library/fesolve-algebra.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
