#include "elm/buffered_fitter.hpp"

#include <algorithm>
#include <cmath>

#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kMaxWaitingChunk = 16;  // rows; a preview of many more costs as much as a solve

// In deviations. A wilder input or target may overflow sums in single precision, and the call that
// brings it must be the one to fail.
constexpr double kMaxWaitingValue = 1e4;

bool is_moderate(const Matrix& values) {
  return std::all_of(values.data(), values.data() + values.size(),
                     [](double value) { return std::abs(value) <= kMaxWaitingValue; });
}

}  // namespace

BufferedFitter::Backlog BufferedFitter::Backlog::followed_by(const Rows& rows) const {
  Indices present;
  for (Index i = 0; i < rows.size(); ++i) {
    if (rows.importance(i) > 0) present.push_back(i);
  }
  const Index total = size() + length(present);
  Backlog longer{Matrix(total, rows.x.cols()), Matrix(total, rows.y.cols()), importance};
  set_rows(longer.x, 0, x);
  set_rows(longer.y, 0, y);
  for (const Index i : present) {
    rows.x.read_row(i, longer.x.row(longer.size()));
    rows.y.read_row(i, longer.y.row(longer.size()));
    longer.importance.push_back(rows.importance(i));
  }
  return longer;
}

BufferedFitter::BufferedFitter(Fitter fitter)
    : fitter_(std::make_shared<Fitter>(std::move(fitter))),
      unlearned_(fitter_->unlearned(fitter_->sample().x)) {}

BufferedFitter::Preview BufferedFitter::latest_preview() const {
  const std::lock_guard<std::mutex> lock(preview_->mutex);
  return preview_->latest;
}

const Predictor& BufferedFitter::predictor() const {
  if (backlog_.size() == 0) return fitter_->predictor();
  const Preview start = latest_preview();
  if (start.rows == backlog_.size()) return *start.predictor;
  const auto made = std::make_shared<const Predictor>(fitter_->preview(
      start.predictor ? *start.predictor : fitter_->predictor(), backlog_.rows(), start.rows));
  // Readers that race make the same predictor. The first one stays, since it may be in use.
  const std::lock_guard<std::mutex> lock(preview_->mutex);
  if (preview_->latest.rows < backlog_.size()) preview_->latest = {made, backlog_.size()};
  return *preview_->latest.predictor;
}

std::vector<ColumnValue> BufferedFitter::unlearned() const {
  std::vector<ColumnValue> found = unlearned_;
  for (const ColumnValue& waiting : fitter_->unlearned(backlog_.x)) {
    const auto is_same = [&](const ColumnValue& known) {
      return known.column == waiting.column &&
             (known.value == waiting.value ||
              (std::isnan(known.value) && std::isnan(waiting.value)));
    };
    if (std::none_of(found.begin(), found.end(), is_same)) found.push_back(waiting);
  }
  return found;
}

bool BufferedFitter::can_wait(const Backlog& backlog) const {
  if (backlog.size() >= kBlockRows || fitter_->is_due(backlog.size())) return false;
  const Predictor& coders = fitter_->predictor();
  const Index first = backlog_.size(), count = backlog.size() - first;
  const MatrixView x = MatrixView(backlog.x).middle_rows(first, count);
  const MatrixView y = MatrixView(backlog.y).middle_rows(first, count);
  return *std::max_element(backlog.importance.begin(), backlog.importance.end()) <= kWeightRange &&
         is_moderate(coders.inputs.apply(x)) && is_moderate(coders.targets.encode(y)) &&
         !fitter_->has_suspects(x, y);
}

BufferedFitter BufferedFitter::without_rows() const {
  if (!fitter_->is_trainable() || fitter_->wants_pass()) return BufferedFitter(*fitter_);
  if (backlog_.size() == 0) return BufferedFitter(fitter_->without_rows(predictor()));
  Executor executor(1, {}, 0);
  return BufferedFitter(fitter_->extended(backlog_.rows(), executor).without_rows(predictor()));
}

BufferedFitter BufferedFitter::extended(const Rows& rows, Executor& executor) const {
  if (rows.size() > kMaxWaitingChunk) {
    if (backlog_.size() == 0) return BufferedFitter(fitter_->extended(rows, executor));
    return BufferedFitter(fitter_->extended(backlog_.rows(), executor).extended(rows, executor));
  }
  Backlog longer = backlog_.followed_by(rows);
  const bool has_grown = longer.size() > backlog_.size();
  if (has_grown && !can_wait(longer))
    return BufferedFitter(fitter_->extended(longer.rows(), executor));
  BufferedFitter next;
  next.unlearned_ = unlearned_;
  next.backlog_ = std::move(longer);
  if (has_grown && fitter_->predictor().new_scores) {
    next.fitter_ = std::make_shared<Fitter>(fitter_->uncalibrated());
  } else {
    next.fitter_ = fitter_;
    next.preview_->latest = latest_preview();
  }
  return next;
}

BufferedFitter BufferedFitter::calibrated(const Rows& rows, Executor& executor) const {
  BufferedFitter next(fitter_->calibrated(predictor(), rows, executor));
  next.backlog_ = backlog_;
  return next;
}

void BufferedFitter::serialize(Archive& archive, const ElmOptions& options) {
  if (archive.loading()) {
    Fitter fitter;
    fitter.serialize(archive, options);
    *this = BufferedFitter(std::move(fitter));
  } else {
    const_cast<Fitter&>(*fitter_).serialize(archive, options);  // Saving only reads.
  }
  if (archive.loading() ? !archive.has("backlog") : backlog_.size() == 0) return;
  archive.scope("backlog", [&] {
    archive.field("x", backlog_.x);
    archive.field("y", backlog_.y);
    serialize_sized(archive, "importance", backlog_.importance, backlog_.x.rows());
  });
  if (!archive.loading()) return;
  const auto is_present = [](double importance) {
    return 0 < importance && importance < kInfinity;
  };
  archive.check(fitter_->is_trainable() && !fitter_->wants_pass() && backlog_.size() < kBlockRows &&
                    std::all_of(backlog_.importance.begin(), backlog_.importance.end(), is_present),
                "backlog");
  const Predictor& coders = fitter_->predictor();
  Executor executor(1, {}, 0);
  checked_rows(options, backlog_.x, backlog_.y, {}, coders.inputs.columns(),
               coders.targets.columns(), executor);
}

}  // namespace surefoot::detail::elm
