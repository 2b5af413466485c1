# Gives the targets Ferry::ferry (shared) and Ferry::ferry_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/FerryTargets.cmake")
