#include "forecast/tracking/season.hpp"

#include "robust/averages.hpp"

namespace surefoot::detail {
namespace {

constexpr double kProfileRate = 0.12;  // Per cycle: the profile remembers about eight.

constexpr double kLongRate = 0.2;  // Per long cycle.
constexpr double kLongStart = 2;
constexpr double kShareRate = 0.002;
constexpr double kLeastShare = 0.3;  // A smaller slope may be chance.

Index ring_size(Index reach, Index slack) { return reach ? reach + slack + 2 : 0; }

}  // namespace

Season::Season(Cycles cycles, Index slack)
    : cycles_(cycles),
      steps_(ring_size(std::max(cycles.long_period, 2 * cycles.period), slack)),
      profile_(ring_size(2 * cycles.period, slack)),
      long_profile_(ring_size(cycles.long_period, slack)) {}

void Season::record(Index time, double step) {
  if (!knows(time)) return;
  const double rate = averaging_rate((time - start_) / period() + 1, kProfileRate);
  const double usual = read(profile_, time - period(), time) / unit_;
  step /= unit_;
  steps_.set(time, step);
  profile_.set(time, usual + rate * (step - usual));

  const double miss = step - usual, expected = long_miss(time, time) / unit_;
  long_product_ += kShareRate * (miss * expected - long_product_);
  long_square_ += kShareRate * (expected * expected - long_square_);
  long_share_ =
      long_square_ > 0
          ? std::clamp((long_product_ / long_square_ - kLeastShare) / (1 - kLeastShare), 0.0, 1.0)
          : 0;
  const bool has_profile = time - start_ >= 2 * period();
  const double long_rate =
      has_profile ? averaging_rate((time - start_) / long_period() + kLongStart, kLongRate) : 0;
  long_profile_.set(time, expected + long_rate * (miss - expected));
}

void Season::serialize(Archive& archive) {
  archive.field("start", start_);
  archive.field("unit", unit_);
  steps_.serialize(archive, "steps");
  profile_.serialize(archive, "profile");
  long_profile_.serialize(archive, "long_profile");
  archive.field("long_share", long_share_);
  archive.field("long_product", long_product_);
  archive.field("long_square", long_square_);
}

}  // namespace surefoot::detail
