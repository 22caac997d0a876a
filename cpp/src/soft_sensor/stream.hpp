// A SoftSensor from its first row on. The arguments have been checked, and missing values are NaN.
#pragma once

#include <array>
#include <vector>

#include <surefoot/soft_sensor.hpp>

#include "robust/mark_detector.hpp"
#include "robust/rivals.hpp"
#include "soft_sensor/label_judge.hpp"
#include "soft_sensor/panel.hpp"

namespace surefoot::detail {

class PlantStream {
 public:
  PlantStream(const SoftSensorOptions& options, Index inputs);

  Index inputs() const { return static_cast<Index>(sensors_.size()); }
  Index rows() const { return rows_.count(); }

  Estimate update(const double* x);

  // The label is not NaN. Returns whether it is wild, as a mark or infinity is.
  bool label(double y, Index age);

  // What `label` would return now. It learns nothing.
  bool looks_wild(double y, Index age) const;

  std::vector<double> marks() const { return marks_.marks(); }

  void serialize(Archive& archive);

 private:
  // Labels are few, so a higher power would follow luck.
  using Standings = Blend<Panel::kModels + 1, 6>;

  // What was known and said at one row, kept for a label that comes later.
  struct Row {
    RowContext context;
    Panel::PerRival guesses{};
    double estimate = kNan;
    bool is_stale = false;  // In some input. Its label would mislead the models.

    void serialize(Archive& archive);
  };

  Index count_stale() const;
  Standings& standings_of(const Row& row);
  void score_rivals(const Row& row, double y);

  MarkSearch marks_;  // In each input, and then in the labels.
  Row blank_row_;
  std::vector<Sensor> sensors_;
  Ring<Row> rows_;
  Snapshot anchor_;       // The newest labelled row,
  Index anchor_row_ = 0;  // and its number.
  Panel panel_;
  std::array<Standings, 2> standings_;  // On sound rows, and on stale ones, where others lead.
  LabelJudge judge_;
};

}  // namespace surefoot::detail
