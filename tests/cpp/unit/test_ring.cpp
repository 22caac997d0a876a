#include <vector>

#include "check.hpp"
#include "support/ring.hpp"

using surefoot::detail::Ring;

TEST(a_ring_keeps_its_newest_rows_by_age_and_goes_on_from_its_items) {
  Ring<int> ring(3, 2);
  for (int t = 0; t < 8; ++t) {
    int* const row = ring.push();
    row[0] = t, row[1] = -t;
    Ring<int> restored(3, 2);
    CHECK(restored.restore(ring.count(), ring.items()));
    ring = restored;
    CHECK(ring.size() == std::min(t + 1, 3));
    for (int age = 0; age < ring.size(); ++age)
      CHECK(ring.row(age)[0] == t - age && ring.row(age)[1] == age - t);
  }
  CHECK(!ring.restore(2, ring.items()));
  CHECK(ring.count() == 8);
}
