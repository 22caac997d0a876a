#include "kernels/kernels.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <surefoot/instruction_set.hpp>

namespace surefoot::detail {
namespace {

Isa choose() {
  const char* variable = std::getenv("SUREFOOT_MAX_ISA");
  const std::string cap = variable && *variable ? variable : "avx512";
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    throw std::invalid_argument("SUREFOOT_MAX_ISA must be baseline, avx2 or avx512, got '" + cap +
                                "'; unset it to use the best that the CPU has");
  }
#ifdef SUREFOOT_HAS_AVX2
  __builtin_cpu_init();
#ifdef SUREFOOT_HAS_AVX512
  if (cap == "avx512" && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    return Isa::kAvx512;
  }
#endif
  if (cap != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return Isa::kAvx2;
  }
#endif
  return Isa::kBaseline;
}

}  // namespace

Isa best_isa() {
  static const Isa best = choose();
  return best;
}

const Kernels& kernels() {
#ifdef SUREFOOT_HAS_AVX2
  static constexpr Kernels kAvx2{avx2::kActivations, avx2::kFilter, avx2::kAhead};
  if (best_isa() != Isa::kBaseline) return kAvx2;
#endif
  static constexpr Kernels kBaseline{baseline::kActivations, baseline::kFilter, baseline::kAhead};
  return kBaseline;
}

}  // namespace surefoot::detail

const char* surefoot::instruction_set() {
  constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};
  return kNames[static_cast<int>(detail::best_isa())];
}
