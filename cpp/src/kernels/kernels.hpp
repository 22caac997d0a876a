// The hot loops, compiled once per instruction set and reached through a table. This is the stream
// models' table, and dense.hpp has the ELMs'.
//
// Code in the .ipp files runs only on CPUs that have its instruction set. So it lives in the
// namespace SUREFOOT_ISA, has no global constructors, and takes no Eigen types as arguments.
#pragma once

#include "kernels/activations.hpp"
#include "kernels/ahead.hpp"
#include "kernels/filter.hpp"

namespace surefoot::detail {

enum class Isa { kBaseline, kAvx2, kAvx512 };

// The best that this build and this CPU both have, and that SUREFOOT_MAX_ISA allows.
Isa best_isa();

struct Kernels {
  const ActivationList& activations;
  const FilterKernels& filter;
  const AheadKernels& ahead;
};

// The table for this CPU. It stops at AVX2, since AVX-512 slows the filter by 10 to 20%.
const Kernels& kernels();

#define SUREFOOT_DECLARE_KERNELS(isa)       \
  namespace isa {                           \
  extern const ActivationList kActivations; \
  extern const FilterKernels kFilter;       \
  extern const AheadKernels kAhead;         \
  }
SUREFOOT_DECLARE_KERNELS(baseline)
SUREFOOT_DECLARE_KERNELS(avx2)
SUREFOOT_DECLARE_KERNELS(avx512)
#undef SUREFOOT_DECLARE_KERNELS

}  // namespace surefoot::detail
