#pragma once

#include <optional>

#include "regressor/specialist.hpp"
#include "regressor/table.hpp"

namespace surefoot::detail {

// A specialist for the rows that a trained model refuses; none unless it proves itself.
//
// A gate can learn stray outliers by heart. So it first trains on half the table, for
// `gate_epochs`, and the trial is one pass over the other half, as in a stream. Only a winner
// learns all rows. `is_proven` skips the trial, where one has been won on this table already.
std::optional<Specialist> fit_specialist(const RegressorConfig& config, TrainingRows& table,
                                         Learner& model, Index gate_epochs, bool is_proven,
                                         Ticker& ticker);

}  // namespace surefoot::detail
