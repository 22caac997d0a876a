// The one-step model of one moment, fed its own predictions. It keeps that moment's weights, so it
// may take its steps while the tracker goes on learning, for up to `horizon` rows.
#pragma once

#include "forecast/options.hpp"
#include "forecast/tracking/tracker.hpp"

namespace surefoot::detail {

class FreeRun {
 public:
  explicit FreeRun(Index lags) : lags_(lags) {}

  void start(const Tracker& tracker) {
    tracker.model().copy_weights(weights_);
    lags_ = tracker.origin();
    scale_ = tracker.scales().series();
    origin_ = time_ = tracker.history().time() - 1;
  }

  // The next value. `exogenous` holds its row.
  double step(const Tracker& tracker, const Exogenous& exogenous, KnownStep known,
              StepScratch& work) {
    const Season& season = tracker.history().season();
    lags_.level += known.total();
    const double next = tracker.model().predict(
        {lags_, scale_, season, exogenous, ++time_, origin_}, weights_, work);
    lags_.push(next, season.usual_step(time_, origin_), scale_);
    return next;
  }

  void serialize(Archive& archive, const Tracker& tracker) {
    if (archive.loading()) tracker.model().copy_weights(weights_);  // For their sizes.
    archive.part("weights", weights_);
    archive.part("lags", lags_);
    archive.part("scale", scale_);
    archive.field("origin", origin_, 0, Archive::kMaxCount - kMaxHorizon);
    archive.field("time", time_, origin_, origin_ + kMaxHorizon);
  }

 private:
  StepWeights weights_;
  LagState lags_;
  SeriesScale scale_;
  Index origin_ = 0;
  Index time_ = 0;  // Of the last step taken.
};

}  // namespace surefoot::detail
