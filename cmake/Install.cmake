include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ferry)
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/ferry)

# The library holds code from these two headers, whose licences ask that their notices go with it.
file(READ ${FERRY_VKFFT_INCLUDE}/vkFFT.h vkfft_head LIMIT 4096)
string(REGEX MATCH "// Copyright.*// THE SOFTWARE\\." vkfft_notice "${vkfft_head}")
file(READ ${FERRY_XXHASH_INCLUDE}/xxhash.h xxhash_head LIMIT 4096)
string(REGEX MATCH " \\* Copyright.*SUCH DAMAGE\\." xxhash_notice "${xxhash_head}")
if(NOT vkfft_notice OR NOT xxhash_notice)
  message(FATAL_ERROR "vkFFT.h or xxhash.h does not open with the notice that Ferry must pass on")
endif()
string(REGEX REPLACE "\n(//| \\*) ?" "\n" notices
  "Ferry's library includes VkFFT:\n\n${vkfft_notice}\n\n\nIt also includes xxHash:\n\n${xxhash_notice}\n")
file(WRITE ${PROJECT_BINARY_DIR}/NOTICES "${notices}")

install(TARGETS ferry ferry_static EXPORT FerryTargets)
install(DIRECTORY include/ferry TYPE INCLUDE)
install(FILES LICENSE ${PROJECT_BINARY_DIR}/NOTICES README.md DESTINATION ${doc_dir})
install(DIRECTORY docs examples DESTINATION ${doc_dir} PATTERN CMakeLists.txt EXCLUDE)
if(FERRY_BUILD_CLI)
  install(TARGETS ferry_cli)
endif()

install(EXPORT FerryTargets NAMESPACE Ferry:: DESTINATION ${package_dir})
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FerryConfig.cmake ${PROJECT_BINARY_DIR}/FerryConfigVersion.cmake
        DESTINATION ${package_dir})

set(pc_private -pthread ${CMAKE_DL_LIBS} m)
list(JOIN pc_private " -l" pc_private)

# Under /usr, the compiler and the loader find Ferry unaided. Anywhere else, paths are relative to
# the .pc file, so that the tree can be moved, and programs get a run path to the library.
set(pc_libdir /usr/${CMAKE_INSTALL_LIBDIR})
set(pc_includedir /usr/${CMAKE_INSTALL_INCLUDEDIR})
set(pc_run_path "")
if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  set(pc_libdir ${CMAKE_INSTALL_LIBDIR})
endif()
if(IS_ABSOLUTE ${CMAKE_INSTALL_INCLUDEDIR})
  set(pc_includedir ${CMAKE_INSTALL_INCLUDEDIR})
endif()
configure_file(cmake/ferry.pc.in pkgconfig/system/ferry.pc @ONLY)

file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_libdir [[${pcfiledir}/..]])
set(pc_includedir "\${pcfiledir}/${pc_to_include}")
if(NOT WIN32)
  set(pc_run_path [[ -Wl,-rpath,${libdir}]])
endif()
configure_file(cmake/ferry.pc.in pkgconfig/movable/ferry.pc @ONLY)

# `cmake --install --prefix` and CPack choose the prefix only when they install.
install(CODE [[
  set(ferry_pc_kind movable)
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(ferry_pc_kind system)
  endif()]])
install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/\${ferry_pc_kind}/ferry.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
