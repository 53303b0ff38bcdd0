cmake_minimum_required(VERSION 3.22)
project(fesolve VERSION 0.5.0 LANGUAGES C)

option(FESOLVE_DIRECT "Include the direct solver, which links CHOLMOD and UMFPACK (GPL)" ON)
option(FESOLVE_EGL "Reach the GPU through EGL; without it, OpenGL needs a display" ON)
option(FESOLVE_PETSC "Add fesolve-petsc, for --engine petsc under mpiexec" OFF)
option(FESOLVE_TESTS "Build the unit tests, which need cmocka" OFF)
option(FESOLVE_FUZZ "Build the fuzz targets, which need Clang" OFF)
option(FESOLVE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE FESOLVE_VERSION="${PROJECT_VERSION}"
                        FESOLVE_DIRECT=$<BOOL:${FESOLVE_DIRECT}> FESOLVE_EGL=$<BOOL:${FESOLVE_EGL}>)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2
                    -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wno-psabi
                    -Wno-missing-field-initializers $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>
                    -fno-math-errno -ffp-contract=fast $<$<BOOL:${FESOLVE_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-mprefer-vector-width=512) # where a function is compiled for AVX-512
endif()
if(FESOLVE_FUZZ)
  add_compile_options(-gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(FESOLVE_SANITIZED)
  add_link_options(-fsanitize=address,undefined)
endif()

include(packaging/cmake/dependencies.cmake)

# Each folder is a library, and may include only those it links.
function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/app/(main|petsc/[a-z_]+)\\.c$")
  add_library(fesolve_${name} STATIC ${sources})
  if(FESOLVE_FUZZ) # Guiding the fuzzer through the arithmetic would make that ten times slower.
    list(FILTER sources EXCLUDE REGEX "/(base/numeric|sparse|solver/(material|fem|results|analysis))/.*\\.c$")
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  endif()
  target_include_directories(fesolve_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(fesolve_${name} PUBLIC ${ARGN})
endfunction()

add_folder(base OpenMP::OpenMP_C Threads::Threads m ${CSV_LIBRARY} ${METIS_LIBRARY} ${gl_libraries}
           ${GLUT_LIBRARY})
add_folder(mesh fesolve_base EXPAT::EXPAT ZLIB::ZLIB PkgConfig::LZ4 PkgConfig::LZMA)
add_folder(sparse fesolve_base ${OPENBLAS_LIBRARY})
set(solver_libraries fesolve_mesh ${OPENBLAS_LIBRARY} PkgConfig::MUPARSER)
set(io_libraries PkgConfig::LIBCONFIG PkgConfig::CJSON)
set(view_libraries PkgConfig::STB PNG::PNG)
add_folder(solver fesolve_sparse ${solver_libraries})
add_folder(io fesolve_solver ${io_libraries})
add_folder(view fesolve_io ${view_libraries})
target_include_directories(fesolve_view SYSTEM PUBLIC ${CGLM_INCLUDE_DIR})
add_folder(app fesolve_view)

if(FESOLVE_DIRECT)
  target_include_directories(fesolve_sparse SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
  target_link_libraries(fesolve_sparse PUBLIC ${CHOLMOD_LIBRARY} ${UMFPACK_LIBRARY})
endif()

function(embed target file symbol)
  set(embedded ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(
    OUTPUT ${embedded}
    DEPENDS ${file} packaging/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${embedded} -DSYMBOL=${symbol} -P
            ${PROJECT_SOURCE_DIR}/packaging/cmake/embed.cmake)
  target_sources(${target} PRIVATE ${embedded})
endfunction()

function(embed_shaders target folder)
  file(GLOB shaders CONFIGURE_DEPENDS shaders/${folder}/*)
  foreach(shader ${shaders})
    get_filename_component(name ${shader} NAME_WE)
    embed(${target} ${shader} fs_shader_${name})
  endforeach()
endfunction()

embed_shaders(fesolve_sparse algebra)
embed_shaders(fesolve_solver elements)
embed_shaders(fesolve_view view)
embed(fesolve_view ${FONT_FILE} fs_font)
embed(fesolve_view ${PROJECT_SOURCE_DIR}/view/page/style.css fs_page_style)

add_executable(fesolve app/main.c)
target_link_libraries(fesolve PRIVATE fesolve_app)
# Under this name it stands in for CalculiX.
add_custom_command(TARGET fesolve POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink fesolve fesolve-ccx)
if(FESOLVE_PETSC)
  file(GLOB petsc_sources CONFIGURE_DEPENDS app/petsc/*.c)
  list(FILTER petsc_sources EXCLUDE REGEX "/main\\.c$")
  add_library(fesolve_petsc STATIC ${petsc_sources})
  target_link_libraries(fesolve_petsc PUBLIC fesolve_app PkgConfig::PETSC MPI::MPI_C)
  add_executable(fesolve-petsc app/petsc/main.c)
  target_link_libraries(fesolve-petsc PRIVATE fesolve_petsc)
  add_dependencies(fesolve fesolve-petsc)
  add_executable(bench_gamg tests/bench/gamg.c)
  target_link_libraries(bench_gamg PRIVATE fesolve_petsc)
endif()
add_executable(bench_sharing tests/bench/sharing.c)
target_link_libraries(bench_sharing PRIVATE fesolve_sparse)
add_executable(bench_kernels tests/bench/kernels.c)
target_link_libraries(bench_kernels PRIVATE fesolve_app)
include(packaging/cmake/install.cmake)

if(FESOLVE_TESTS)
  enable_testing()
  add_executable(fesolve_on_shared_library app/main.c)
  foreach(folder solver io view app)
    target_sources(fesolve_on_shared_library PRIVATE $<TARGET_OBJECTS:fesolve_${folder}>)
  endforeach()
  target_link_libraries(fesolve_on_shared_library PRIVATE ${solver_libraries} ${io_libraries}
                                                          ${view_libraries} fesolve_algebra)
  file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/support/*.c)
  add_library(test_support STATIC ${support_sources})
  target_link_libraries(test_support PUBLIC fesolve_app PkgConfig::CMOCKA)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  set_tests_properties(test_session PROPERTIES COST 100) # the longest starts first
endif()

if(FESOLVE_FUZZ)
  file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
  foreach(source ${fuzz_targets})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fesolve_app -fsanitize=fuzzer)
  endforeach()
endif()
