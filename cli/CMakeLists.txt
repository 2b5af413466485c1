ferry_need(FERRY_CJSON_INCLUDE HEADER cjson/cJSON.h libcjson-dev)
ferry_need(FERRY_CJSON_LIBRARY LIBRARY cjson libcjson-dev)

# Linked statically, because the benchmarks call OpenCL through the library's own table.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(ferry_cli ${sources})
ferry_strict(ferry_cli)
set_target_properties(ferry_cli PROPERTIES OUTPUT_NAME ferry)
target_include_directories(ferry_cli PRIVATE .)
target_include_directories(ferry_cli SYSTEM PRIVATE ${FERRY_CJSON_INCLUDE})
target_link_libraries(ferry_cli PRIVATE ferry_static ferry_internal ${FERRY_CJSON_LIBRARY} m)
