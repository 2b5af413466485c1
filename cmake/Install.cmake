include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ferry)

install(TARGETS ferry ferry_static EXPORT FerryTargets)
install(DIRECTORY include/ferry TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(FERRY_BUILD_CLI)
  install(TARGETS ferry_cli)
endif()

install(EXPORT FerryTargets NAMESPACE Ferry:: DESTINATION ${package_dir})
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FerryConfig.cmake ${PROJECT_BINARY_DIR}/FerryConfigVersion.cmake
        DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that `cmake --install --prefix` gives a working one.
file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ferry.pc.in ferry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ferry.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
