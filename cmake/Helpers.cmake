# The warnings that all of Ferry's own source is held to.
function(ferry_strict target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wformat=2 -Wundef -Wvla
    -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${FERRY_WERROR}>:-Werror>)
  if(MINGW)
    # Its isnan() and the like have a branch for each type, and warn of those that are not taken.
    target_compile_options(${target} PRIVATE -Wno-float-conversion)
  endif()
endfunction()

# Compiles each NAME.cl into the target as `const fy_embedded fy_NAME_cl`.
function(ferry_embed target)
  foreach(kernel IN LISTS ARGN)
    get_filename_component(name ${kernel} NAME_WE)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}_cl.c)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${kernel} -DNAME=${name} -DOUTPUT=${output}
              -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
      DEPENDS ${kernel} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

# Finds a header or library, or says which Debian package has it.
function(ferry_need variable kind name package)
  if(kind STREQUAL HEADER)
    find_path(${variable} ${name})
  else()
    find_library(${variable} ${name})
  endif()
  if(NOT ${variable})
    message(FATAL_ERROR "${name} was not found. On Debian and Ubuntu: apt install ${package}")
  endif()
endfunction()
