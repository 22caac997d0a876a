// The rival guesses of a label: some models, and holding the anchor's label.
//
// The models' scales come from the last labelled rows. When those rows no longer fit the scales,
// new models learn them again in new ones. That one rule serves the start, an input that first
// moves late, and a change of units.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "robust/expert.hpp"
#include "robust/scaler.hpp"
#include "soft_sensor/row_context.hpp"
#include "support/ring.hpp"

namespace surefoot::detail {

class Panel {
 public:
  static constexpr std::size_t kModels = 4;
  using PerRival = std::array<double, kModels + 1>;

  // A lower bound on the size of a saved panel.
  static double least_saved_bytes(Index inputs);

  Panel(Index inputs, std::uint64_t seed);

  // That of the last labels themselves.
  double label_deviation() const { return scalers_.back().scale; }

  // NaN without an anchor.
  PerRival guess(const RowContext& context);

  // `example.now` has its label.
  void learn(const RowContext& example);

  void serialize(Archive& archive);

 private:
  void start_models();
  double read_features(std::size_t model, const RowContext& context);
  void teach(const RowContext& example);
  std::vector<Scaler> estimate_scalers() const;
  void review_scalers();

  Index inputs_;
  std::uint64_t seed_;
  Ring<RowContext> examples_;
  std::vector<Scaler> scalers_;  // Of each input, and then of the label.
  std::vector<Expert> models_;

  std::vector<Network::Workspace> workspaces_;
  std::vector<double> features_;
};

}  // namespace surefoot::detail
