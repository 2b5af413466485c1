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

# The man page and the completions are made from --help, so this machine has to run the command.
if(CMAKE_CROSSCOMPILING)
  message(STATUS "Leaving out the man page and the completions, as this is a cross build")
  return()
endif()
find_program(FERRY_AWK awk REQUIRED)

# Makes help/TEMPLATE from TEMPLATE.in and TEMPLATE.awk, and installs it as PATH.
function(add_help template path)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/help)
  set(output ${PROJECT_BINARY_DIR}/help/${template})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/help)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E env FERRY=$<TARGET_FILE:ferry_cli>
            ${FERRY_AWK} -v version=${PROJECT_VERSION} -f read.awk -f ${template}.awk ${template}.in
            > ${output}
    DEPENDS ferry_cli ${folder}/read.awk ${folder}/${template}.awk ${folder}/${template}.in
    WORKING_DIRECTORY ${folder}
    VERBATIM)
  add_custom_target(help_${template} ALL DEPENDS ${output})
  get_filename_component(destination ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  install(FILES ${output} DESTINATION ${destination} RENAME ${name})
endfunction()

add_help(ferry.1 ${CMAKE_INSTALL_MANDIR}/man1/ferry.1)
add_help(ferry.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions/ferry)
add_help(ferry.zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_ferry)
add_help(ferry.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/ferry.fish)
