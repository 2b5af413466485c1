file(GLOB parts CONFIGURE_DEPENDS *.c)
target_sources(test_sweeps PRIVATE ${parts})
target_include_directories(test_sweeps PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# heap.c stands between the library and each of these.
foreach(function malloc calloc realloc posix_memalign free realpath newlocale opendir pthread_create
    sched_yield)
  target_link_options(test_sweeps PRIVATE "LINKER:--wrap=${function}")
endforeach()

# The suite checks that it has swept each public function that returns a status.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/ferry/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\n([A-Z_]+ )?ferry_status[ \n]ferry_[a-z0-9_]+\\(" found "${text}")
  list(TRANSFORM found REPLACE ".*[ \n](ferry_[a-z0-9_]+)\\($" "\"\\1\",\n")
  string(APPEND names ${found})
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/fallible.inc CONTENT "${names}")

add_test(NAME test_sweeps_discrete COMMAND test_sweeps --discrete)
set_tests_properties(test_sweeps_discrete PROPERTIES LABELS library COST 40)
