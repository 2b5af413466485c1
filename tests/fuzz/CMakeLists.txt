set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
set(seeds ${PROJECT_BINARY_DIR}/fuzz/seeds)
add_custom_command(OUTPUT ${seeds}/npy/0 DEPENDS seeds.py
  COMMAND ${FERRY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
add_custom_target(fuzz_targets ALL DEPENDS ${seeds}/npy/0)

add_library(fuzz_support OBJECT fuzz.c $<$<NOT:$<BOOL:${FERRY_FUZZ}>>:replay.c>)
target_link_libraries(fuzz_support PUBLIC ferry_command)

foreach(target npy picture program table tuning y4m)
  add_executable(fuzz_${target} ${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_support)
  add_dependencies(fuzz_targets fuzz_${target})
  if(FERRY_FUZZ)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_test(NAME fuzz_${target} COMMAND fuzz_${target} ${seeds}/${target}/*)
  endif()
endforeach()
