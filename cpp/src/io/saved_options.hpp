// Saves or loads the options of any model, from their list.
#pragma once

#include "io/archive.hpp"
#include "support/options.hpp"

namespace surefoot::detail {

// The caller validates what was loaded.
template <class Options>
void serialize_options(Archive& archive, Options& options) {
  const auto move = [&](const char* name, auto& value, const auto&...) {
    if constexpr (std::is_same_v<decltype(value), Index&>) {
      archive.field(name, value, -Archive::kMaxCount, Archive::kMaxCount);
    } else {
      archive.field(name, value);
    }
  };
  archive.scope("options", [&] { list_options(options, move); });
}

}  // namespace surefoot::detail
