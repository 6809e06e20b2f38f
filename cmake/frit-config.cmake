# Defines frit::frit, the shared library, and frit::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/frit-targets.cmake")
