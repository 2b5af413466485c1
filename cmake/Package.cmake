# What `cpack` makes: a Debian package, and a tarball that works wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry authors" CACHE STRING "Who maintains the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "C library and command for computing on any OpenCL device")
set(CPACK_PACKAGE_DESCRIPTION
"Ferry builds and caches OpenCL kernels, checks their arguments, and moves or
streams their data. It has built-in ops for arrays, matrices, transforms,
images and video.

This package has the shared and static libraries, their headers, and the
ferry command, which runs kernels and ops on files.")
string(TOLOWER ferry-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/debian/Options.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenCL is loaded at run time, and a vendor's driver can do without the loader.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-c-headers, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
# CPack's own scripts call ldconfig for /usr/lib, but not for a multiarch folder below it.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/debian/triggers)

include(CPack)
