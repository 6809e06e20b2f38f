cmake_minimum_required(VERSION 3.20)

file(STRINGS include/frit/common.h version_line REGEX "define FRIT_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(frit VERSION ${version} LANGUAGES C)

option(FRIT_PYTHON "Build the Python module" OFF)
option(FRIT_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla $<$<BOOL:${FRIT_WERROR}>:-Werror>)

# Without contraction a result has the same bits wherever it is computed; the rest lets loops vectorise.
function(frit_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                         -fno-semantic-interposition)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

file(GLOB loop_sources CONFIGURE_DEPENDS src/cpu/loops/*.c)
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
endif()
foreach(isa ${isas})
  frit_objects(frit_loops_${isa} ${loop_sources})
  target_compile_definitions(frit_loops_${isa} PRIVATE FR_ISA=${isa})
  target_compile_options(frit_loops_${isa} PRIVATE ${${isa}_flags} -fno-strict-aliasing)
endforeach()

file(GLOB engine_sources CONFIGURE_DEPENDS src/*/*.c)
frit_objects(frit_engine ${engine_sources})

add_library(frit SHARED ${objects})
add_library(frit_static STATIC ${objects})
set_target_properties(frit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(frit_static PROPERTIES OUTPUT_NAME frit)
# Worker threads outlive a dlclose.
target_link_options(frit PRIVATE LINKER:-z,nodelete)
foreach(library frit frit_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads m)
endforeach()

if(FRIT_PYTHON)
  add_subdirectory(python)
endif()
