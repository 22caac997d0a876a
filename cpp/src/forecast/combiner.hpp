// Joins the pretrained network's forecast with the one-step model's free run, by their record.
//
// The network knows what series are like, and the one-step model knows this one: its dynamics and
// its inputs. At each step ahead the free run has the share
//
//   1 / (1 + (handicap · its mean error / the network's)⁶)
//
// The handicap is larger on few origins. So the free run counts only where it is clearly ahead.
#pragma once

#include "forecast/record.hpp"

namespace surefoot::detail {

// What the one-step model says of a step ahead.
struct FreeStep {
  double value;
  double novelty;  // How much wider bounds should be, for inputs far from those it has seen.
};

class Combiner {
 public:
  // `deviation` is that of the one-step model's errors, for a head start without a record.
  //   gains: (rungs) the factors by which effects lower the network's errors in the record
  Combiner(const Record& record, const std::vector<double>& gains, double deviation);

  // `lead` is the steps since the last value, from 1.
  StepOutlook operator()(const StepOutlook& network, FreeStep free_run, Index lead) const;

 private:
  struct Verdict {
    double share;
    double narrowing;  // The joint mean error over the network's.
    double error;      // The joint mean error.
  };

  static Verdict further(Verdict verdict, Index from, Index to);
  Verdict at(Index lead) const;

  const std::vector<Index>& ladder_;
  std::array<Verdict, Record::kMaxRungs> verdicts_;
  double widening_;  // Of the network's bounds, so that they would have held on this series.
};

}  // namespace surefoot::detail
