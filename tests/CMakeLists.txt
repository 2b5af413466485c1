ferry_need(FERRY_CMOCKA_INCLUDE HEADER cmocka.h libcmocka-dev)
ferry_need(FERRY_CMOCKA_LIBRARY LIBRARY cmocka libcmocka-dev)
find_program(FERRY_LOCALEDEF localedef REQUIRED)
find_program(FERRY_FFMPEG ffmpeg REQUIRED)
find_program(FERRY_PYTHON python3 HINTS /usr/bin REQUIRED)
add_compile_options(-Wall -Wextra $<$<BOOL:${FERRY_WERROR}>:-Werror>)

# It takes only the loader from the static library, and keeps its copy to itself.
add_library(test_driver SHARED driver/forward.c driver/disguise.c driver/limits.c driver/memo.c
  driver/clock.c driver/refusals.c driver/shadow.c)
target_link_libraries(test_driver PRIVATE ferry_static ferry_internal)
target_link_options(test_driver PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map")

add_library(unregistered_driver MODULE driver/unregistered.c)
target_link_libraries(unregistered_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(unregistered_driver PROPERTIES OUTPUT_NAME nvidia-opencl SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/unregistered)

# Test programs find these beside their own folder, so that a bundle can carry them.
set(locale ${PROJECT_BINARY_DIR}/locale/de_DE)
add_custom_command(OUTPUT ${locale}/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory ${locale}
  COMMAND ${FERRY_LOCALEDEF} -i de_DE -f ISO-8859-1 ${locale})
set(wavelets ${PROJECT_BINARY_DIR}/data/wavelets.npz)
add_custom_command(OUTPUT ${wavelets} DEPENDS wavelet_references.py
  COMMAND ${FERRY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/wavelet_references.py ${wavelets})
set(clips ${PROJECT_BINARY_DIR}/data/clips)
add_custom_command(OUTPUT ${clips}/planted_10.y4m DEPENDS ffmpeg_clips.py
  COMMAND ${FERRY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/ffmpeg_clips.py ${FERRY_FFMPEG} ${clips})
add_custom_target(test_data ALL DEPENDS ${locale}/LC_NUMERIC ${wavelets} ${clips}/planted_10.y4m
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data)

add_library(support STATIC support.c)
target_compile_definitions(support PUBLIC _GNU_SOURCE)
target_include_directories(support SYSTEM PUBLIC ${FERRY_CMOCKA_INCLUDE})
target_link_libraries(support PUBLIC ferry ${FERRY_CMOCKA_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(harness STATIC ${harness_sources})
target_include_directories(harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(harness PUBLIC -fno-strict-aliasing)
target_link_libraries(harness PUBLIC support)

# Every suite that includes harness.h is an op's, and runs in these four ways. A test with
# a higher cost starts sooner, so that no core waits for a long one at the end.
function(add_op_suite suite)
  target_link_libraries(${suite} PRIVATE harness)
  add_test(NAME ${suite} COMMAND ${suite})
  add_test(NAME ${suite}_discrete COMMAND ${suite} --discrete)
  add_test(NAME ${suite}_groups_64 COMMAND ${suite} --discrete --group-limit 64)
  add_test(NAME ${suite}_groups_1 COMMAND ${suite} --discrete --group-limit 1)
  set_tests_properties(${suite} ${suite}_discrete ${suite}_groups_64 ${suite}_groups_1
    PROPERTIES LABELS ops COST 20)
  set_tests_properties(${suite}_discrete PROPERTIES COST 40)
  file(APPEND ${PROJECT_BINARY_DIR}/data/op-suites "${suite}\n")
endfunction()
file(WRITE ${PROJECT_BINARY_DIR}/data/op-suites "")

# These take other routes on a device with its own memory.
set(discrete_suites test_arguments test_check test_copy test_faults test_images test_limit test_locks test_memory
  test_op_room test_opencl test_queues test_records test_signals test_stream test_summary test_threads)

file(GLOB suites CONFIGURE_DEPENDS test_*.c)

# These reach inside the library or the command, so they take it statically.
function(add_inner_suite suite)
  add_executable(${suite} ${suite}.c support.c)
  add_dependencies(${suite} test_driver)
  target_include_directories(${suite} SYSTEM PRIVATE ${FERRY_CMOCKA_INCLUDE})
  target_link_libraries(${suite} PRIVATE ${ARGN} ${FERRY_CMOCKA_LIBRARY})
  add_test(NAME ${suite} COMMAND ${suite})
  set_tests_properties(${suite} PROPERTIES LABELS library)
endfunction()

list(FILTER suites EXCLUDE REGEX "/test_(rewording|rounding|search|sweeps|tuning|workloads)\\.c$")
add_inner_suite(test_rewording ferry_static ferry_internal m)
add_inner_suite(test_rounding ferry_static ferry_internal m)
add_inner_suite(test_tuning ferry_static ferry_internal m)
add_inner_suite(test_sweeps ferry_static ferry_internal m)
add_subdirectory(sweeps)
add_subdirectory(guests)
if(FERRY_BUILD_CLI)
  add_inner_suite(test_search ferry_command)
  add_inner_suite(test_workloads ferry_command)
  add_subdirectory(fuzz)
endif()

foreach(source IN LISTS suites)
  get_filename_component(suite ${source} NAME_WE)
  add_executable(${suite} ${source})
  add_dependencies(${suite} test_driver)
  file(STRINGS ${source} on_harness REGEX "^#include \"harness\\.h\"")
  if(on_harness)
    add_op_suite(${suite})
    continue()
  endif()
  target_link_libraries(${suite} PRIVATE support)
  add_test(NAME ${suite} COMMAND ${suite})
  set_tests_properties(${suite} PROPERTIES LABELS library)
  if(suite IN_LIST discrete_suites)
    add_test(NAME ${suite}_discrete COMMAND ${suite} --discrete)
    set_tests_properties(${suite}_discrete PROPERTIES LABELS library)
  endif()
endforeach()

# Ferry's own kernels must fit whatever the device's largest work-group is.
add_test(NAME test_copy_small_groups COMMAND test_copy)
set_tests_properties(test_copy_small_groups PROPERTIES ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=3)

# Under FERRY_CHECK every device array is a sub-buffer, which drivers mishandle in many copies.
foreach(suite test_copy test_images)
  add_test(NAME ${suite}_checked COMMAND ${suite})
  set_tests_properties(${suite}_checked PROPERTIES ENVIRONMENT FERRY_CHECK=1 LABELS library)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
if(NOT FERRY_BUILD_EXAMPLES)
  list(FILTER scripts EXCLUDE REGEX "/test_examples\\.py$")
endif()
foreach(script IN LISTS scripts)
  get_filename_component(suite ${script} NAME_WE)
  add_test(NAME ${suite} COMMAND ${FERRY_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT FERRY_TEST_BUILD=${PROJECT_BINARY_DIR})
  if(suite MATCHES "_commands?$")
    set_tests_properties(${suite} PROPERTIES LABELS commands COST 30)
    list(APPEND uncached ${suite})
  endif()
endforeach()

# To hand Ferry's cache a binary, PoCL compiles every kernel once more. Other suites test that cache.
if(FERRY_BUILD_CLI)
  list(APPEND uncached test_workloads)
endif()
if(FERRY_BUILD_EXAMPLES)
  list(APPEND uncached test_examples)
endif()
set_property(TEST ${uncached} test_op_room test_op_room_discrete test_tune
  test_convert test_npy test_run test_run_stream
  APPEND PROPERTY ENVIRONMENT FERRY_CACHE_LIMIT=0)

# libcrypto is linked statically, so that a bundle does not depend on the other machine's.
ferry_need(FERRY_RANDOM123_INCLUDE HEADER Random123/philox.h librandom123-dev)
ferry_need(FERRY_OPENSSL_INCLUDE HEADER openssl/sha.h libssl-dev)
ferry_need(FERRY_CRYPTO_LIBRARY LIBRARY libcrypto.a libssl-dev)
target_include_directories(test_random SYSTEM PRIVATE ${FERRY_RANDOM123_INCLUDE})
target_include_directories(test_noise SYSTEM PRIVATE ${FERRY_RANDOM123_INCLUDE})
target_include_directories(test_digest SYSTEM PRIVATE ${FERRY_OPENSSL_INCLUDE})
target_link_libraries(test_digest PRIVATE ${FERRY_CRYPTO_LIBRARY})

ferry_need(FERRY_OPENCL_LOADER LIBRARY OpenCL ocl-icd-opencl-dev)
ferry_need(FERRY_CLBLAST_LIBRARY LIBRARY clblast libclblast-dev)
target_link_libraries(test_clblast PRIVATE ${FERRY_CLBLAST_LIBRARY} ${FERRY_OPENCL_LOADER})
target_link_libraries(test_opencl PRIVATE ${FERRY_OPENCL_LOADER})
# Only a GPU's rows are padded. Running second, this finds CLBlast's kernels in PoCL's cache.
add_test(NAME test_clblast_discrete COMMAND test_clblast --discrete)
set_tests_properties(test_clblast_discrete PROPERTIES LABELS library DEPENDS test_clblast)

if(TARGET example_opengl)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
  add_library(gl_sharing MODULE driver/gl_sharing.c)
  target_compile_definitions(gl_sharing PRIVATE _GNU_SOURCE)
  target_link_libraries(gl_sharing PRIVATE
    ${FERRY_OPENCL_LOADER} OpenGL::OpenGL OpenGL::EGL ${CMAKE_DL_LIBS})
endif()
