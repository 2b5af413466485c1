ferry_need(FERRY_CJSON_INCLUDE HEADER cjson/cJSON.h libcjson-dev)
ferry_need(FERRY_CJSON_LIBRARY LIBRARY cjson libcjson-dev)
ferry_need(FERRY_CSV_INCLUDE HEADER csv.h libcsv-dev)
ferry_need(FERRY_CSV_LIBRARY LIBRARY csv libcsv-dev)
ferry_need(FERRY_JPEG_INCLUDE HEADER jpeglib.h libjpeg-dev)
ferry_need(FERRY_JPEG_LIBRARY LIBRARY jpeg libjpeg-dev)
ferry_need(FERRY_PNG_INCLUDE HEADER png.h libpng-dev)
ferry_need(FERRY_PNG_LIBRARY LIBRARY png libpng-dev)

# Linked statically, because the benchmarks call OpenCL through the library's own table.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(ferry_command STATIC ${sources})
ferry_strict(ferry_command)
target_include_directories(ferry_command PUBLIC .)
target_include_directories(ferry_command SYSTEM PUBLIC
  ${FERRY_CJSON_INCLUDE} ${FERRY_CSV_INCLUDE} ${FERRY_JPEG_INCLUDE} ${FERRY_PNG_INCLUDE})
target_link_libraries(ferry_command PUBLIC ferry_static ferry_internal
  ${FERRY_CJSON_LIBRARY} ${FERRY_CSV_LIBRARY} ${FERRY_JPEG_LIBRARY} ${FERRY_PNG_LIBRARY} m)

add_executable(ferry_cli main.c)
ferry_strict(ferry_cli)
set_target_properties(ferry_cli PROPERTIES OUTPUT_NAME ferry)
target_link_libraries(ferry_cli PRIVATE ferry_command)
