# Defines frit::frit, the shared library, and frit::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/frit-targets.cmake")

# Only a static program that uses safetensors files needs Jansson.
find_library(JANSSON_LIBRARY jansson)
if(JANSSON_LIBRARY)
  set_property(TARGET frit::static APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${JANSSON_LIBRARY}")
endif()
