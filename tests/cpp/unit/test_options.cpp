// One list of options serves validation, changes midstream and saving.
#include "check.hpp"
#include "io/saved_options.hpp"

using namespace surefoot;
using namespace surefoot::detail;

namespace {

struct OldOptions {
  std::optional<Index> lags;
};

struct Options {
  std::optional<Index> lags;
  double rate = 0.5;
  std::vector<double> marks = {kNan, -9999};
};

template <class Visit>
void list_options(OldOptions& options, Visit&& visit) {
  visit("lags", options.lags);
}

template <class Visit>
void list_options(Options& options, Visit&& visit) {
  visit("lags", options.lags, in_range(1, 9, "use fewer"));
  visit("rate", options.rate, positive("use 0.5"), kMidstream);
  visit("marks", options.marks);
}

template <class Loaded, class Saved>
Loaded reloaded(Saved saved) {
  std::string bytes;
  Archive writer(bytes);
  serialize_options(writer, saved);
  Archive reader{std::string_view(bytes)};
  Loaded loaded;
  serialize_options(reader, loaded);
  return loaded;
}

}  // namespace

TEST(rules_hold_for_every_option_that_has_a_value) {
  validate(Options{});
  CHECK_THROWS(std::invalid_argument, validate(Options{10}));
  CHECK_THROWS(std::invalid_argument, validate(Options{9, -1}));
}

TEST(only_midstream_options_may_change) {
  validate_change(Options{3, 0.5}, Options{3, 0.7});
  CHECK_THROWS(std::invalid_argument, validate_change(Options{3}, Options{3, -1}));
  CHECK_THROWS(std::invalid_argument, validate_change(Options{3}, Options{4}));
  CHECK_THROWS(std::invalid_argument, validate_change(Options{3}, Options{3, 0.5, {0, -9999}}));
}

TEST(a_file_has_exactly_the_listed_options) {
  CHECK_THROWS(FormatError, reloaded<Options>(OldOptions{4}));
  const auto current = reloaded<Options>(Options{});
  CHECK(!current.lags && current.rate == 0.5 && current.marks.size() == 2);
  CHECK_THROWS(FormatError, reloaded<OldOptions>(Options{}));
}
