# One abi3 extension module per .pyx file, each linked to the shared library in the wheel. A file's
# path in src/ is its module's path in the package.
set(cython_root ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE cython_sources CONFIGURE_DEPENDS RELATIVE ${cython_root} src/*.pyx)
file(GLOB_RECURSE cython_headers CONFIGURE_DEPENDS RELATIVE ${cython_root} src/*.pxd)

# `cimport surefoot._bridge` looks for the declarations in a package folder.
set(declarations ${PROJECT_BINARY_DIR}/pxd/surefoot)
foreach(header ${cython_headers})
  cmake_path(GET header PARENT_PATH folder)
  file(CONFIGURE OUTPUT ${declarations}/${folder}/__init__.pxd CONTENT "")
  configure_file(${cython_root}/${header} ${declarations}/${header} COPYONLY)
endforeach()
list(TRANSFORM cython_headers PREPEND ${declarations}/)

if(SKBUILD_SABI_VERSION)
  set(stable_abi USE_SABI ${SKBUILD_SABI_VERSION})
endif()
foreach(source ${cython_sources})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE module)
  string(REPLACE / . module surefoot/${module})
  string(REPLACE . _ target ${module})
  file(RELATIVE_PATH to_library ${cython_root}/${folder} ${cython_root}/lib)
  add_custom_command(OUTPUT ${target}.cpp DEPENDS ${cython_root}/${source} ${cython_headers} VERBATIM
    COMMAND Python::Interpreter -m cython -3 --cplus --module-name ${module}
      -I ${PROJECT_BINARY_DIR}/pxd -X auto_pickle=False,embedsignature=True
      ${cython_root}/${source} -o ${target}.cpp)
  python_add_library(${target} MODULE WITH_SOABI ${stable_abi} ${PROJECT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE surefoot)
  target_include_directories(${target} PRIVATE src cpp/src) # For the lists of options.
  # Only a class on the heap can name a public `__module__`.
  target_compile_definitions(${target} PRIVATE CYTHON_USE_TYPE_SPECS=1)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY modules/${folder}
    INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
  install(TARGETS ${target} DESTINATION ./${folder})
endforeach()

if(WIN32) # Windows has no run path: it finds the DLL beside _bridge, which is loaded first.
  install(TARGETS surefoot RUNTIME DESTINATION .)
endif()
