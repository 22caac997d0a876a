# Compiles the PARTS of cpp/src/kernels, which are .ipp files, for one instruction set.
#
# A linker keeps the first copy that it meets of an inline function. So Eigen gets a namespace per
# instruction set, and the sets come last and in rising order: otherwise an old CPU runs AVX code.
function(surefoot_add_kernels isa)
  cmake_parse_arguments(PARSE_ARGV 1 with "" "" "PARTS;FLAGS")
  if(NOT MSVC)
    list(APPEND with_FLAGS -Wno-ignored-attributes) # Vector types lose their alignment in templates.
    list(APPEND with_FLAGS -ffp-contract=fast) # The rest of the library has it off.
  endif()
  foreach(part ${with_PARTS})
    set(source "${PROJECT_BINARY_DIR}/kernels/${part}_${isa}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT
      "#define Eigen surefoot_eigen_${isa}\n#define SUREFOOT_ISA ${isa}\n#include \"kernels/${part}.ipp\"\n")
    target_sources(surefoot_objects PRIVATE "${source}")
    set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${with_FLAGS}")
  endforeach()
  string(TOUPPER "SUREFOOT_HAS_${isa}" macro)
  set_property(SOURCE cpp/src/kernels/dense.cpp cpp/src/kernels/kernels.cpp
    APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
endfunction()

surefoot_add_kernels(baseline PARTS activations ahead dense filter)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  surefoot_add_kernels(avx2 PARTS activations ahead dense filter FLAGS -mavx2 -mfma)
  if(SUREFOOT_AVX512)
    # Only the ELMs gain from it. GCC 12 reports its own AVX-512 intrinsics as uninitialised.
    surefoot_add_kernels(avx512 PARTS activations dense
      FLAGS -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw
      -DEIGEN_USE_AVX512_TRSM_KERNELS=0 -DEIGEN_USE_AVX512_GEMM_KERNELS=0
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> -Wno-uninitialized)
  endif()
endif()
