# What `cmake --install` puts where, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(packaging/cmake/library.cmake)

# The installed program keeps to the build of OpenBLAS that it was linked with.
set_target_properties(fesolve PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS fesolve)
if(FESOLVE_PETSC)
  set_target_properties(fesolve-petsc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS fesolve-petsc)
endif()
install(FILES ${PROJECT_BINARY_DIR}/fesolve-ccx TYPE BIN)
install(DIRECTORY packaging/fesolve.gid DESTINATION ${CMAKE_INSTALL_DATADIR}/fesolve USE_SOURCE_PERMISSIONS)

# The manual's links lead from docs/ to cases/, so the two stay side by side.
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/fesolve)
install(DIRECTORY cases DESTINATION ${CMAKE_INSTALL_DATADIR}/fesolve
        REGEX "\\.(json|vtu|csv|pvd|png|html|final\\.msh|post\\.[a-z]+)$" EXCLUDE
        REGEX "/(beam|channel|mount)\\.msh$" EXCLUDE
        PATTERN library EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/fesolve)
if(FESOLVE_DIRECT)
  set(gpl_notice "\nThese binaries link UMFPACK and CHOLMOD's supernodal module, and so are under the GPL.")
endif()
file(READ LICENSE licence)
file(CONFIGURE OUTPUT copyright CONTENT "@licence@@gpl_notice@\n" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/copyright TYPE DOC)

# The font and cglm are built into the program, so their licences go with it.
find_file(FONT_LICENCE NAMES copyright LICENSE NO_DEFAULT_PATH PATHS /usr/share/doc /usr/share/licenses
          PATH_SUFFIXES fonts-dejavu-core dejavu-sans-fonts ttf-dejavu)
find_file(CGLM_LICENCE NAMES copyright LICENSE NO_DEFAULT_PATH PATHS /usr/share/doc /usr/share/licenses
          PATH_SUFFIXES libcglm-dev cglm)
install(FILES ${FONT_LICENCE} TYPE DOC RENAME copyright.DejaVu)
install(FILES ${CGLM_LICENCE} TYPE DOC RENAME copyright.cglm)

install(FILES packaging/completion.bash RENAME fesolve
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(CODE "set(PROGRAM \"$<TARGET_FILE:fesolve>\")
              set(VERSION ${PROJECT_VERSION})
              set(TEMPLATE \"${PROJECT_SOURCE_DIR}/packaging/fesolve.1.in\")
              set(PAGE \"${PROJECT_BINARY_DIR}/fesolve.1\")")
install(SCRIPT packaging/cmake/man_page.cmake)
install(FILES ${PROJECT_BINARY_DIR}/fesolve.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/fesolve-ccx.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fesolve developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finite-element solver for stress, modes and heat in solid parts")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Solves structural models from meshes, CAD files and solver decks, on the GPU or the CPU.")
string(APPEND CPACK_DEBIAN_PACKAGE_DESCRIPTION "${gpl_notice}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gmsh (>= 4.8), libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS paraview)
include(CPack)
