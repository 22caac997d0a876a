cmake_minimum_required(VERSION 3.21...3.31)
project(surefoot VERSION 0.2.0 LANGUAGES CXX)

option(SUREFOOT_ABLATION "Let benchmarks/ablation.py switch rules off; never ship this" OFF)
option(SUREFOOT_AVX512 "Also compile the ELMs' kernels for AVX-512" ON)
option(SUREFOOT_PRECOMPILE "Precompile the standard headers, which shortens a clean build" OFF)
option(SUREFOOT_TESTS "Build the C++ tests" OFF)
option(SUREFOOT_WERROR "Treat compiler warnings as errors" OFF)

if(SKBUILD)
  set(CMAKE_INSTALL_LIBDIR lib)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
elseif(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(cmake/eigen.cmake)
find_package(Threads REQUIRED)

function(surefoot_precompile target)
  if(SUREFOOT_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <filesystem> <functional>
      <memory> <numeric> <optional> <sstream> <string> <vector>)
  endif()
endfunction()

function(surefoot_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 /bigobj)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${SUREFOOT_WERROR}>:-Werror>)
  endif()
endfunction()

# The library hides its internal classes, so their unit tests link these objects instead.
file(GLOB_RECURSE surefoot_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(surefoot_objects OBJECT ${surefoot_sources})
surefoot_warnings(surefoot_objects)
surefoot_precompile(surefoot_objects)
target_compile_features(surefoot_objects PUBLIC cxx_std_17)
target_compile_definitions(surefoot_objects PUBLIC SUREFOOT_BUILDING
  $<$<BOOL:${SUREFOOT_ABLATION}>:SUREFOOT_ABLATION>)
target_include_directories(surefoot_objects PUBLIC cpp/include cpp/src)
target_include_directories(surefoot_objects SYSTEM PRIVATE ${surefoot_eigen})
target_link_libraries(surefoot_objects PUBLIC Threads::Threads)
if(NOT MSVC)
  # Nothing reads errno or floating-point flags, and keeping them stops loops from vectorising.
  target_compile_options(surefoot_objects PRIVATE -fno-math-errno -fno-trapping-math)
  # GCC would fuse multiplications and additions on 64-bit Arm, and so import an old file to other bits.
  target_compile_options(surefoot_objects PRIVATE -ffp-contract=off)
endif()
# Link-time optimisation or a unity build would mix the instruction sets.
set_target_properties(surefoot_objects PROPERTIES CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF
  UNITY_BUILD OFF)

# Shared unless told otherwise. The wheel's modules must share one copy.
if(SKBUILD OR BUILD_SHARED_LIBS OR NOT DEFINED BUILD_SHARED_LIBS)
  add_library(surefoot SHARED $<TARGET_OBJECTS:surefoot_objects>)
  target_link_libraries(surefoot PRIVATE Threads::Threads)
  # Before 1.0 a minor release may change the ABI. A wheel cannot hold the links of a versioned name.
  if(NOT SKBUILD)
    set_target_properties(surefoot PROPERTIES VERSION ${PROJECT_VERSION}
      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(surefoot PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
else()
  set(surefoot_static ON)
  include(cmake/static.cmake)
endif()
add_library(surefoot::surefoot ALIAS surefoot)
target_compile_features(surefoot PUBLIC cxx_std_17)
target_include_directories(surefoot
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(cmake/kernels.cmake)
get_target_property(surefoot_kernels surefoot_objects SOURCES)
list(REMOVE_ITEM surefoot_kernels ${surefoot_sources})
set_source_files_properties(${surefoot_kernels} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(NOT MSVC AND surefoot_static)
  # A linker takes an archive's members in any order, so it might keep an AVX copy of an inline
  # function. Optimised kernels leave no such copies.
  set_property(SOURCE ${surefoot_kernels} APPEND PROPERTY COMPILE_OPTIONS -O3)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC spills AVX registers with aligned moves, to a stack that it cannot align on Windows.
  set_property(SOURCE ${surefoot_kernels} APPEND PROPERTY COMPILE_OPTIONS -Wa,-muse-unaligned-vector-move)
endif()

set(surefoot_config ${CMAKE_INSTALL_LIBDIR}/cmake/surefoot)
install(TARGETS surefoot EXPORT surefoot)
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(FILES LICENSE LICENSE.eigen DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/licenses/surefoot)
install(EXPORT surefoot NAMESPACE surefoot:: FILE surefootConfig.cmake DESTINATION ${surefoot_config})
write_basic_package_version_file(surefootConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/surefootConfigVersion.cmake DESTINATION ${surefoot_config})

if(SKBUILD)
  include(cmake/extensions.cmake)
endif()
if(SUREFOOT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
