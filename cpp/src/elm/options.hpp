#pragma once

#include <surefoot/elm_options.hpp>

#include "elm/limits.hpp"
#include "support/options.hpp"

namespace surefoot::detail {
namespace elm {

// Each throws unless there is one of that name.
void check_activation(const std::string& name);
void check_features(const std::string& name);
void check_solver(const std::string& name);
void check_interval(const std::string& name);

}  // namespace elm

// elm::check_options adds the rules that tie options to each other.
template <class Visit>
void list_options(ElmOptions& options, Visit&& visit) {
  using namespace elm;
  using Name = const std::string&;
  constexpr const char* kOrAuto = "use 'auto' to have it chosen";
  const auto valid_penalty = [](const char* name, double value) {
    if (value >= 1e-8 && value <= 1e8) return;
    fail(name, " must be from 1e-8 to 1e8, got ", value, "; 'auto' is 0.01");
  };
  const auto not_zero = [](const char* name, Index value) {
    if (value == 0) fail(name, " must not be 0; use 1 for one thread or -1 for all cores");
  };
  visit("n_classes", options.n_classes);
  visit("n_neurons", options.n_neurons,
        in_range(1, kMaxNeurons,
                 "memory grows with its square, so use fewer; for a larger network see the rank "
                 "argument of KalmanMLPRegressor"));
  visit("activation", options.activation, [](const char*, Name name) { check_activation(name); });
  visit("ridge", options.ridge, not_negative(kOrAuto));
  visit("solver", options.solver, [](const char*, Name name) { check_solver(name); });
  visit("interval", options.interval, [](const char*, Name name) { check_interval(name); });
  visit("adapt", options.adapt);
  visit("dof", options.dof, valid_dof());
  visit("class_weight", options.class_weight);
  visit("n_members", options.n_members, in_range(2, kMaxMembers, "30 is usually enough"));
  visit("subset_size", options.subset_size, in_range(2, kSampleRows, kOrAuto));
  visit("cw_penalty", options.cw_penalty, valid_penalty);
  visit("dtype", options.dtype, [](const char*, Name name) { is_float32(name); });
  visit("n_jobs", options.n_jobs, in_range(-kMaxJobs, kMaxJobs, "use -1 for all cores"), not_zero,
        kMidstream);
  visit("seed", options.seed);
  visit("features", options.features, [](const char*, Name name) { check_features(name); });
  visit("merge_repeats", options.merge_repeats);
  visit("category_columns", options.category_columns);
  visit("time_columns", options.time_columns);
}

}  // namespace surefoot::detail
