find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS ext/*.c)
Python_add_library(frit_python MODULE WITH_SOABI ${binding_sources})
target_include_directories(frit_python PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(frit_python PRIVATE frit_static)
# Hiding the library's symbols makes calls to it direct. Its worker threads outlive a dlclose.
target_link_options(frit_python PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
target_compile_options(frit_python PRIVATE -fno-plt)

# Links to the sources make the package importable from the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/frit)
set_target_properties(frit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/frit)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${sources} frit/*.py frit/*.pyi frit/py.typed)
foreach(path ${package_files})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${sources}/${path} ${package}/${path} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS frit_python LIBRARY DESTINATION frit COMPONENT python)
endif()
