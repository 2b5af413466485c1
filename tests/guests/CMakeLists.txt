# Programs that use Ferry, and that test_processes.py starts, kills, loads and unloads.
add_executable(guest guest.c)
target_link_libraries(guest PRIVATE ferry)

add_executable(plugin_host plugin_host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_host PRIVATE _GNU_SOURCE)

foreach(library ferry ferry_static)
  add_library(plugin_${library} MODULE plugin.c)
  target_link_libraries(plugin_${library} PRIVATE ${library})
endforeach()

# It is loaded before a sanitizer's own library, so it cannot use one.
add_library(test_disk MODULE ../driver/disk.c)
target_compile_definitions(test_disk PRIVATE _GNU_SOURCE)
target_compile_options(test_disk PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(test_disk PRIVATE -fno-sanitize=all)
target_link_libraries(test_disk PRIVATE ${CMAKE_DL_LIBS})
