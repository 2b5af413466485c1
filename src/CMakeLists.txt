ferry_need(FERRY_OPENCL_INCLUDE HEADER CL/cl_icd.h opencl-c-headers)
ferry_need(FERRY_XXHASH_INCLUDE HEADER xxhash.h libxxhash-dev)
ferry_need(FERRY_VKFFT_INCLUDE HEADER vkFFT.h libvkfft-dev)

# ops/fft/ reads VkFFT's plans and rewords its kernels, and both change between its releases.
file(STRINGS ${FERRY_VKFFT_INCLUDE}/vkFFT.h vkfft_version REGEX "return 10226;")
if(NOT vkfft_version)
  message(FATAL_ERROR "${FERRY_VKFFT_INCLUDE}/vkFFT.h is not VkFFT 1.2.26, which Debian 12 has. "
    "Set FERRY_VKFFT_INCLUDE to a folder with that release's vkFFT.h")
endif()

# What it takes to include the library's own headers.
add_library(ferry_internal INTERFACE)
target_include_directories(ferry_internal INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(ferry_internal SYSTEM INTERFACE
  ${FERRY_OPENCL_INCLUDE} ${FERRY_XXHASH_INCLUDE})
target_compile_definitions(ferry_internal INTERFACE _GNU_SOURCE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/base/posix/[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "/base/windows/[^/]*$")
endif()
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cl)
add_library(ferry_objects OBJECT ${sources})
ferry_embed(ferry_objects ${kernels})
ferry_strict(ferry_objects)
target_link_libraries(ferry_objects PRIVATE ferry_internal)
target_compile_options(ferry_objects PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)
set_target_properties(ferry_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

# VkFFT only writes text, once for each plan, and is slow to compile with more than this.
target_include_directories(ferry_objects SYSTEM PRIVATE ${FERRY_VKFFT_INCLUDE})
set_source_files_properties(ops/fft/vkfft.c PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all"
  SKIP_PRECOMPILE_HEADERS ON)

# With MinGW, OpenCL's headers bring in every intrinsic, which is most of each file's compile time.
if(MINGW)
  target_precompile_headers(ferry_objects PRIVATE <intrin.h>)
endif()

add_library(ferry SHARED $<TARGET_OBJECTS:ferry_objects>)
add_library(ferry_static STATIC $<TARGET_OBJECTS:ferry_objects>)
foreach(library ferry ferry_static)
  add_library(Ferry::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ferry)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# nodelete: helper threads and the fork handler outlive a dlclose.
set_target_properties(ferry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT APPLE)
  target_link_options(ferry PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()
if(WIN32)
  # MinGW's threads and run-time support go inside, so that the DLL needs only Windows' own.
  target_link_options(ferry PRIVATE -static)
elseif(NOT APPLE)
  target_link_options(ferry PRIVATE "LINKER:-z,nodelete")
endif()
