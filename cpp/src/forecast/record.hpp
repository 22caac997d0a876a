// How the pretrained network and the one-step model's free run did at recent origins.
//
// Every so many rows is an origin. Both forecast from there, and are scored at a ladder of steps
// ahead as the rows come. So the record holds only errors that a user could have made. The network
// has no effects here: a fit at every origin would cost ten times as much as the rows.
#pragma once

#include <vector>

#include "forecast/ahead/outlook.hpp"
#include "forecast/tracking/free_run.hpp"
#include "forecast/tracking/stream.hpp"

namespace surefoot::detail {

class Record {
 public:
  static constexpr Index kOrigins = 32;
  static constexpr Index kMaxRungs = 15;

  // The value less each model's point. Both are NaN where nothing was scored.
  struct Errors {
    double network;
    double free_run;
    double bound;  // How far the network's 90% interval reached, on the side of its error.
  };

  Record(const ForecasterOptions& options, Cycles cycles);

  // The steps ahead that are scored, rising from 1.
  const std::vector<Index>& ladder() const { return ladder_; }
  const Errors& errors(Index rung, Index origin) const { return errors_[rung * kOrigins + origin]; }

  // The share that the free run has whatever the errors say, since the window is not yet to be
  // trusted. It is 0 but for a while after an old file was upgraded.
  double head_start() const;

  // Takes the row that `stream` has just learned, which is `row` of the window.
  //   rows_to_come: that are sure to follow. Most origins that they would overwrite are skipped.
  void advance(const SeriesStream& stream, const Window& window, Index row, Index rows_to_come);

  void serialize(Archive& archive, const SeriesStream& stream);

 private:
  // The network's median at a rung, and the reach of its interval below and above.
  struct Said {
    double median, below, above;
  };

  // The two forecasts from one origin, while they wait to be scored.
  struct Trial {
    explicit Trial(Index lags) : free_run(lags) {}

    Index row = 0;  // The origin's, counted from 1; 0 once it has ended, or if it is skipped.
    bool is_open = false;  // Otherwise the origin had no forecasts, and scores as NaN.
    FreeRun free_run;
    std::array<Said, kMaxRungs> said{};
  };

  Index stride(Index rows, bool is_full) const;
  Trial& trial_of(Index origin) { return trials_[origin % length(trials_)]; }
  void score(Index origin, const SeriesStream& stream);
  void open(Trial& trial, const SeriesStream& stream, const Window& window, Index row);

  Cycles cycles_;
  Index sparing_;  // The factor on the stride once the record is full.
  Index longest_stride_;
  std::vector<Index> ladder_;
  std::vector<Errors> errors_;  // (rungs, origins); the origins are a ring.
  std::vector<Trial> trials_;   // A ring too.
  Index rows_ = 0;
  Index origins_ = 0;
  Index next_origin_;
  bool has_head_start_ = false;
  StepScratch work_;
};

}  // namespace surefoot::detail
