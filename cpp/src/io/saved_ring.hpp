// Saves or loads a Ring as two fields of its owner's.
#pragma once

#include <algorithm>
#include <vector>

#include "io/archive.hpp"
#include "support/ring.hpp"

namespace surefoot::detail {

template <class Number>
void serialize_ring(Archive& archive, Ring<Number>& ring, const char* count_name,
                    const char* items_name) {
  Index count = ring.count();
  std::vector<Number> items = ring.items();
  archive.field(count_name, count);
  archive.field(items_name, items);
  if (archive.loading()) archive.check(ring.restore(count, std::move(items)), items_name);
}

// For items that serialize themselves. Each is loaded into a copy of `blank`.
template <class Item>
void serialize_ring(Archive& archive, Ring<Item>& ring, const Item& blank) {
  Index count = ring.count();
  std::vector<Item> loaded;
  archive.field("count", count);
  archive.list("items", std::min(count, ring.capacity()), [&](Index i) {
    // Saving only reads.
    (archive.loading() ? loaded.emplace_back(blank) : const_cast<Item&>(ring.items()[i]))
        .serialize(archive);
  });
  if (archive.loading()) ring.restore(count, std::move(loaded));
}

}  // namespace surefoot::detail
