#include <surefoot/soft_sensor.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "io/envelope.hpp"
#include "io/saved_options.hpp"
#include "soft_sensor/lab_book.hpp"
#include "soft_sensor/options.hpp"
#include "soft_sensor/stream.hpp"
#include "support/marks.hpp"
#include "support/ticker.hpp"

namespace surefoot {

using detail::fail;

namespace {

constexpr const char* kKind = "soft_sensor";

using Entry = detail::LabBook::Entry;

// A result that `run` has been given, and may not use yet.
struct HeldLabel {
  double value = 0;
  Index age = 0;  // At which it arrives,
  Index due = 0;  // when the model has seen this many rows.

  Index row() const { return due - 1 - age; }
};

}  // namespace

struct SoftSensor::Impl {
  explicit Impl(const SoftSensorOptions& given) : options(given), book(given) {}

  SoftSensorOptions options;
  detail::LabBook book;
  std::optional<detail::PlantStream> stream;  // Made at the first row.
  std::deque<HeldLabel> held;                 // The first to arrive is first.
  std::vector<double> row;                    // Scratch.

  Index seen() const { return stream ? stream->rows() : 0; }

  double read(double value) const {
    return detail::is_marked(value, options.missing_values) ? detail::kNan : value;
  }

  void check_inputs(const char* name, Index count) const {
    detail::check_range("the number of inputs", count, 1, detail::kMaxSensors,
                        "pass the sensors that bear most on the label");
    if (!stream || count == stream->inputs()) return;
    fail(name, " has ", count, " input(s), but the model learned with ", stream->inputs(),
         "; pass them all, with NaN for one that is missing");
  }

  void check_result(const LabResult& result, Index rows) const {
    if (result.row < -seen() || result.row >= rows) {
      fail("a result is for row ", result.row, ", but the record has the rows from ", -seen(),
           " to ", rows - 1, "; give it once its row has come");
    }
    if (result.arrival <= result.row || result.arrival > result.row + options.max_delay) {
      fail("the result for row ", result.row, " arrives at row ", result.arrival,
           ", but its delay must be from 1 to max_delay=", options.max_delay,
           " rows; mend it, or make a model with a larger max_delay");
    }
    if (-1 - result.row > options.max_delay && !book.may_have_had(seen() + result.row, seen())) {
      fail("a result is for a row ", -1 - result.row,
           " before the newest, but the model keeps only max_delay=", options.max_delay,
           "; drop it, or make a model with a larger max_delay");
    }
  }

  // Takes the inputs in `row`, and then the held labels that arrive before the next row.
  Estimate update() {
    if (!stream) stream.emplace(options, static_cast<Index>(row.size()));
    for (double& value : row) value = read(value);
    Estimate estimate = stream->update(row.data());
    for (; !held.empty() && held.front().due == seen(); held.pop_front())
      learn(held.front().row(), held.front().value);
    return estimate;
  }

  void learn(Index at, double value) {
    book.verdict(at, value) =
        stream->label(value, seen() - 1 - at) ? Verdict::kWild : Verdict::kBelieved;
  }

  // Enters a value for the row `at`, to be learned once `due` rows have been seen. Returns whether
  // it is a result.
  bool enter(Index at, double value, Index due) {
    const Entry entry = book.enter(at, value);
    if (entry == Entry::kNoResult) return false;
    if (entry == Entry::kSentTwice) {
      const auto waiting = std::find_if(held.begin(), held.end(), [&](const HeldLabel& label) {
        return label.row() == at && label.value == value && due < label.due;
      });
      if (waiting == held.end()) return true;
      held.erase(waiting);
    }
    if (due <= seen()) {
      learn(at, value);
    } else {
      const auto later = std::find_if(held.rbegin(), held.rend(),
                                      [due](const HeldLabel& label) { return label.due <= due; });
      held.insert(later.base(), {value, due - 1 - at, due});
    }
    return true;
  }

  // `results` are sorted, and their rows count from the model's first.
  std::vector<Estimate> run(MatrixView x, std::vector<LabResult>& results,
                            const Progress& progress) {
    book.prune(seen());
    book.look_ahead(results);
    auto next = results.begin();
    const auto enter_before = [&](Index end) {
      for (; next != results.end() && next->row < end; ++next) {
        if (!book.may_have_had(next->row, seen()) && enter(next->row, next->value, next->arrival))
          next->verdict = Verdict::kPending;
      }
    };
    enter_before(seen());
    row.resize(x.cols());
    std::vector<Estimate> estimates;
    estimates.reserve(x.rows());
    detail::Ticker ticker(progress, x.rows());
    for (Index at = 0; at < x.rows(); ++at, ticker.advance()) {
      enter_before(seen() + 1);
      x.read_row(at, row.data());
      estimates.push_back(update());
    }
    for (LabResult& result : results) {
      if (result.verdict != Verdict::kPending) continue;
      result.verdict = book.verdict(result.row, result.value);
      // It arrives in a later call, whose rows may not include its own.
      const bool is_held = result.verdict == Verdict::kPending && result.arrival > seen();
      if (is_held && stream->looks_wild(result.value, seen() - 1 - result.row))
        result.verdict = Verdict::kWild;
    }
    book.prune(seen());
    ticker.finish();
    return estimates;
  }

  void serialize(detail::Archive& archive) {
    Index inputs = stream ? stream->inputs() : 0;
    archive.field("inputs", inputs, 0, detail::kMaxSensors);
    if (inputs == 0) return;
    archive.expect_bytes(detail::Panel::least_saved_bytes(inputs), "stream");
    archive.part("stream", stream ? *stream : stream.emplace(options, inputs));
    archive.part("book", book);

    auto n_held = static_cast<Index>(held.size());
    archive.field("n_held", n_held);
    archive.list("held", n_held, [&](Index i) {
      HeldLabel& label = archive.loading() ? held.emplace_back() : held[i];
      archive.field("value", label.value);
      archive.field("age", label.age, 0, options.max_delay);
      archive.field("due", label.due, std::max(seen(), label.age) + 1, seen() + label.age + 1);
    });
  }
};

SoftSensor::SoftSensor(const SoftSensorOptions& options) : impl_(new Impl(options)) {
  detail::validate(options);
}

SoftSensor::SoftSensor(const SoftSensor& other) : Model(other), impl_(new Impl(*other.impl_)) {}
SoftSensor::SoftSensor(SoftSensor&&) noexcept = default;
SoftSensor& SoftSensor::operator=(const SoftSensor& other) { return *this = SoftSensor(other); }
SoftSensor& SoftSensor::operator=(SoftSensor&&) noexcept = default;
SoftSensor::~SoftSensor() = default;

const SoftSensorOptions& SoftSensor::options() const { return impl_->options; }

std::optional<Index> SoftSensor::n_inputs() const {
  return impl_->stream ? std::optional<Index>(impl_->stream->inputs()) : std::nullopt;
}

Index SoftSensor::n_seen() const { return impl_->seen(); }

std::vector<double> SoftSensor::marks() const {
  std::vector<double> found = impl_->stream ? impl_->stream->marks() : std::vector<double>();
  const double padding = impl_->book.padding();
  if (!std::isnan(padding) && !detail::is_marked(padding, found)) found.push_back(padding);
  return found;
}

Estimate SoftSensor::update(VectorView x) {
  impl_->check_inputs("x", x.size());
  impl_->row.resize(x.size());
  x.read(impl_->row.data());
  return impl_->update();
}

bool SoftSensor::label(double y, Index age) {
  if (age < 0) fail("age must not be negative, got ", age, "; 0 is the newest row");
  if (age > options().max_delay) {
    fail("age is ", age, ", but the model keeps only max_delay=", options().max_delay,
         " row(s) before the newest; drop this label, or make a model with a larger max_delay");
  }
  if (age >= n_seen()) {
    fail("age is ", age, ", which is before the first of the ", n_seen(),
         " row(s) so far; give update a row before its label, and count the newest row as 0");
  }
  const Index row = n_seen() - 1 - age;
  impl_->book.prune(n_seen());
  return !std::isnan(impl_->read(y)) && impl_->enter(row, y, n_seen()) &&
         impl_->book.verdict(row, y) == Verdict::kWild;
}

std::vector<Estimate> SoftSensor::run(MatrixView x, VectorView y, Index delay,
                                      const Progress& progress) {
  detail::check_range("delay", delay, 1, options().max_delay,
                      "1 uses a label from the next row on, and max_delay sets the limit");
  if (x.rows() != y.size()) {
    fail("X has ", x.rows(), " row(s) and y has ", y.size(),
         "; give y a value for each row, with NaN where there is no label");
  }
  std::vector<LabResult> results;
  for (Index row = 0; row < y.size(); ++row) {
    if (!std::isnan(y[row])) results.push_back({y[row], row, row + delay});
  }
  std::vector<Estimate> estimates = run(x, results, progress);
  for (const LabResult& result : results)
    estimates[result.row].wild_label = result.verdict == Verdict::kWild;
  return estimates;
}

std::vector<Estimate> SoftSensor::run(MatrixView x, std::vector<LabResult>& results,
                                      const Progress& progress) {
  impl_->check_inputs("X", x.cols());
  std::vector<LabResult*> given;
  for (LabResult& result : results) {
    result.verdict = Verdict::kNoResult;
    if (std::isnan(impl_->read(result.value))) continue;
    impl_->check_result(result, x.rows());
    given.push_back(&result);
  }
  std::stable_sort(given.begin(), given.end(),
                   [](const LabResult* a, const LabResult* b) { return a->row < b->row; });
  std::vector<LabResult> sorted;
  for (const LabResult* result : given)
    sorted.push_back({result->value, n_seen() + result->row, n_seen() + result->arrival});
  std::vector<Estimate> estimates = impl_->run(x, sorted, progress);
  for (std::size_t i = 0; i < given.size(); ++i) given[i]->verdict = sorted[i].verdict;
  return estimates;
}

const char* SoftSensor::kind() const { return kKind; }

void SoftSensor::write(detail::Archive& archive) const {
  detail::serialize_options(archive, impl_->options);
  impl_->serialize(archive);
}

SoftSensor SoftSensor::from_bytes(std::string_view bytes) {
  return detail::restore(bytes, kKind, [](detail::Archive& archive) {
    SoftSensorOptions options;
    detail::serialize_options(archive, options);
    SoftSensor model(options);
    model.impl_->serialize(archive);
    return model;
  });
}

SoftSensor SoftSensor::load(const std::filesystem::path& path) {
  return from_bytes(read_saved(path));
}

}  // namespace surefoot
