// Estimates a quantity that a lab measures rarely and late, from sensors that sometimes fail.
// docs/soft-sensor.md shows its use, and docs/methods/soft-sensor.md how it works.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <surefoot/matrix.hpp>
#include <surefoot/model.hpp>
#include <surefoot/progress.hpp>

namespace surefoot {

struct SoftSensorOptions {
  Index max_delay = 1000;  // The most rows by which a label may be late. That many rows are kept.
  double confidence_level = 0.9;
  std::vector<double> missing_values;  // Read as NaN in inputs and labels, also where in float.
  std::uint64_t seed = 0;
  bool find_marks = true;  // Whether codes such as −9999, and padding between labels, are found.
};

// What became of a lab's value.
enum class Verdict {
  kNoResult,  // It is missing, padding, or the last result filled forward.
  kPending,   // It has not arrived yet, and does not look wild.
  kBelieved,
  kWild,  // It is worth a second test, and taught little.
};

// Both rows count from the first row of the `run` that it is given to, so those of earlier calls
// are negative.
struct LabResult {
  double value;
  Index row;      // At which the sample was drawn.
  Index arrival;  // The first whose estimate may use it.
  Verdict verdict = Verdict::kNoResult;
};

// All three numbers are NaN until the first label. Then the bounds, which are for this row's label,
// are infinite until there are enough errors to calibrate the confidence level.
struct Estimate {
  double prediction;
  double lower;
  double upper;
  std::vector<bool> bad_inputs;  // (inputs): which were missing, spiked or stuck.
  bool wild_label = false;  // In a `run` with a label for each row: whether this one looked wild.
};

// Rows come at equal steps of time. The first one fixes the number of inputs.
class SUREFOOT_EXPORT SoftSensor final : public Model {
 public:
  explicit SoftSensor(const SoftSensorOptions& options = {});
  SoftSensor(const SoftSensor&);
  SoftSensor(SoftSensor&&) noexcept;
  SoftSensor& operator=(const SoftSensor&);
  SoftSensor& operator=(SoftSensor&&) noexcept;
  ~SoftSensor() override;

  static SoftSensor load(const std::filesystem::path& path);
  static SoftSensor from_bytes(std::string_view bytes);

  const SoftSensorOptions& options() const;

  // Nothing before the first row.
  std::optional<Index> n_inputs() const;

  // The rows taken so far.
  Index n_seen() const;

  // The marks for "missing" that it has found in the inputs or the labels, and any padding.
  std::vector<double> marks() const;

  // Takes the next row. NaN is a missing input, and infinity a spike.   x: (inputs)
  Estimate update(VectorView x);

  // Learns the lab value of the row `age` rows before the newest, and says whether it looks wild.
  // Labels may come in any order. NaN teaches nothing, and nor does infinity, which is wild.
  // A result that is sent twice or filled forward counts once.
  bool label(double y, Index age = 0);

  // Replays a record, in which y is NaN between labs. y[t] is first used at row t + delay, even if
  // that row comes in a later call.   x: (rows, inputs), y: (rows)
  std::vector<Estimate> run(MatrixView x, VectorView y, Index delay, const Progress& progress = {});

  // The same for results in any order, each with its own arrival. It sets their verdicts. One that
  // is over max_delay rows old, and older than another that the model has had, is passed over.
  std::vector<Estimate> run(MatrixView x, std::vector<LabResult>& results,
                            const Progress& progress = {});

 private:
  struct Impl;

  const char* kind() const override;
  void write(detail::Archive& archive) const override;

  std::unique_ptr<Impl> impl_;
};

}  // namespace surefoot
