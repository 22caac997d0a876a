#include "forecast/record.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace surefoot::detail {
namespace {

constexpr Index kRungs[Record::kMaxRungs] = {1,  2,  3,  4,  6,  8,   12, 16,
                                             24, 32, 48, 64, 96, 128, 192};

// An origin costs time in proportion to the values that the network reads. So origins are a row
// apart for every so many of those values.
constexpr Index kValuesPerRow = 80;
constexpr Index kLeastStride = 11;
// Under this horizon they lie further apart once the record is full, so that a row stays cheap.
constexpr Index kShortHorizon = 12;
constexpr Index kMaxTrials = 12;  // This bounds how far a trial is followed.
// A long run keeps one in so many of the origins that it would overwrite, in case it is
// interrupted.
constexpr Index kKeptEvery = 7;
constexpr Index kHeadStartOrigins = 8;  // Over which a head start runs out.

constexpr Record::Errors kUnscored{kNan, kNan, kNan};

// An error keeps the upper half of its bits, and so takes half the room in a file. That is six
// digits, and unlike a float it has the range of any series.
double rounded(double value) {
  std::uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  bits = bits >> 32 << 32;
  std::memcpy(&value, &bits, sizeof bits);
  return value;
}

void serialize_rounded(Archive& archive, const char* name, double* values, Index count) {
  constexpr Index kHalf = sizeof(double) / 2;
  char* const upper = reinterpret_cast<char*>(values) + kHalf;
  std::string halves(count * kHalf, '\0');
  for (Index i = 0; i < count; ++i) std::memcpy(&halves[i * kHalf], upper + 2 * i * kHalf, kHalf);
  archive.field(name, halves);
  archive.check(length(halves) == count * kHalf, name);
  for (Index i = 0; i < count && archive.loading(); ++i)
    std::memcpy(upper + 2 * i * kHalf, &halves[i * kHalf], kHalf);
}

}  // namespace

Record::Record(const ForecasterOptions& options, Cycles cycles)
    : cycles_(cycles),
      sparing_(1 + (kShortHorizon - 1) / options.horizon),
      longest_stride_(stride(context_length(cycles), true)),
      next_origin_(stride(0, false)) {
  const Index reach = std::min(options.horizon, kMaxTrials * kLeastStride);
  for (const Index step : kRungs) {
    if (ladder_.empty() || ladder_.back() < reach) ladder_.push_back(std::min(step, reach));
  }
  errors_.assign(ladder_.size() * kOrigins, kUnscored);
  trials_.assign((reach + kLeastStride - 1) / kLeastStride, Trial(options.lags));
}

// Origins must fall on every phase, also of a day or a week that nobody named.
Index Record::stride(Index rows, bool is_full) const {
  const Index read = std::min(rows, context_length(cycles_));
  Index stride = (is_full ? sparing_ : 1) * std::max(kLeastStride, read / kValuesPerRow);
  const Index phases = 2 * 3 * 5 * 7 * std::max<Index>(cycles_.period * cycles_.long_period, 1);
  while (std::gcd(stride, phases) > 1) ++stride;
  return stride;
}

double Record::head_start() const {
  return has_head_start_ ? std::max(1 - static_cast<double>(origins_) / kHeadStartOrigins, 0.0) : 0;
}

void Record::advance(const SeriesStream& stream, const Window& window, Index row,
                     Index rows_to_come) {
  ++rows_;
  for (Index origin = std::max<Index>(origins_ - length(trials_), 0); origin < origins_; ++origin)
    score(origin, stream);
  if (rows_ < next_origin_) return;

  const bool is_skipped =
      rows_to_come >= kOrigins * longest_stride_ + ladder_.back() && origins_ % kKeptEvery != 0;
  Trial& trial = trial_of(origins_++);
  next_origin_ = rows_ + stride(rows_, origins_ >= kOrigins);
  trial.row = is_skipped ? 0 : rows_;
  trial.is_open = !is_skipped && stream.tracker() && stream.last().has_value;
  if (trial.is_open) open(trial, stream, window, row);
}

void Record::open(Trial& trial, const SeriesStream& stream, const Window& window, Index row) {
  trial.free_run.start(*stream.tracker());
  if (work_.inputs.empty()) work_ = stream.tracker()->model().workspace();

  Index steps[kMaxRungs];
  StepOutlook ahead[kMaxRungs];
  std::transform(ladder_.begin(), ladder_.end(), steps, [](Index lead) { return lead - 1; });
  Outlook(window, row, cycles_).predict(steps, length(ladder_), ahead);
  for (Index rung = 0; rung < length(ladder_); ++rung)
    trial.said[rung] = {ahead[rung].median(), ahead[rung].below(), ahead[rung].above()};
}

void Record::score(Index origin, const SeriesStream& stream) {
  Trial& trial = trial_of(origin);
  const Index lead = rows_ - trial.row;
  if (trial.row == 0 || lead > ladder_.back()) return;
  const SeriesStream::LastRow& last = stream.last();
  const double free_run =
      trial.is_open ? trial.free_run.step(*stream.tracker(), stream.exogenous(), last.known, work_)
                    : kNan;
  const Index rung = std::lower_bound(ladder_.begin(), ladder_.end(), lead) - ladder_.begin();
  if (ladder_[rung] != lead) return;

  Errors& errors = errors_[rung * kOrigins + origin % kOrigins] = kUnscored;
  if (trial.is_open && !std::isnan(last.believed)) {
    const Said& said = trial.said[rung];
    const double error = last.believed - stream.range().confine(said.median);
    errors = {rounded(error), rounded(last.believed - stream.range().confine(free_run)),
              rounded(error < 0 ? said.below : said.above)};
  }
  if (lead < ladder_.back()) return;
  trial.row = 0;
  trial.is_open = false;
}

void Record::serialize(Archive& archive, const SeriesStream& stream) {
  archive.field("rows", rows_, 0, Window::kMaxSteps);
  archive.field("has_head_start", has_head_start_);
  if (rows_ == 0) return;
  archive.field("origins", origins_);
  archive.field("next_origin", next_origin_);
  static_assert(sizeof(Errors) == 3 * sizeof(double) && sizeof(Said) == 3 * sizeof(double));
  serialize_rounded(archive, "errors", &errors_[0].network, 3 * length(errors_));
  archive.list("trials", length(trials_), [&](Index i) {
    Trial& trial = trials_[i];
    archive.field("row", trial.row, 0, rows_);
    archive.field("is_open", trial.is_open);
    if (!trial.is_open) return;
    archive.check(stream.tracker(), "is_open");
    archive.part("free_run", trial.free_run, *stream.tracker());
    archive.array("said", &trial.said[0].median, 3 * length(ladder_));
    if (archive.loading()) work_ = stream.tracker()->model().workspace();
  });
}

}  // namespace surefoot::detail
