// Every robustness rule stands behind `uses_rule("its name")`, so that benchmarks/ablation.py can
// show what it earns. The shipped library has no switches: there the call is the constant true.
#pragma once

#ifdef SUREFOOT_ABLATION
#include <cstdlib>
#include <cstring>
#endif

namespace surefoot::detail {

#ifdef SUREFOOT_ABLATION
inline bool uses_rule(const char* rule) {
  static const char* const kWithout = std::getenv("SUREFOOT_WITHOUT");  // One name, or several.
  return !kWithout || !std::strstr(kWithout, rule);
}
#else
constexpr bool uses_rule(const char* /*rule*/) { return true; }
#endif

}  // namespace surefoot::detail
