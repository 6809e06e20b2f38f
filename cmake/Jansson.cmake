# C programs need Jansson for safetensors files. Python has its own parser, so the wheel goes without.
if(FRIT_JANSSON AND NOT SKBUILD)
  find_path(JANSSON_INCLUDE_DIR jansson.h)
  find_library(JANSSON_LIBRARY jansson)
endif()

if(FRIT_JANSSON AND JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY)
  set_source_files_properties(src/io/json.c PROPERTIES INCLUDE_DIRECTORIES ${JANSSON_INCLUDE_DIR})
  target_link_libraries(frit PRIVATE ${JANSSON_LIBRARY})
  # Once installed, frit-config.cmake and frit.pc find it afresh.
  target_link_libraries(frit_static PRIVATE $<BUILD_INTERFACE:${JANSSON_LIBRARY}>)
  set(private_requirements jansson)
else()
  set_source_files_properties(src/io/json.c PROPERTIES COMPILE_DEFINITIONS FR_WITHOUT_JANSSON)
  message(STATUS "Without Jansson (libjansson-dev), C programs cannot use safetensors files")
endif()
