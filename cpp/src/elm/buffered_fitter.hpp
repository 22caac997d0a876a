// A Fitter, and a backlog of rows that it has yet to take in.
//
// Extending a Fitter copies its sample and solves again, which takes milliseconds however few the
// rows are. So small chunks wait until they fill a block, or make a new layer or ridge due. A
// prediction in the meantime comes from a preview of the backlog. Previews never feed back into
// learning, so reading changes no later bit. Nor does saving with the rows, which keeps the
// backlog.
#pragma once

#include <memory>
#include <mutex>

#include "elm/fitter.hpp"

namespace surefoot::detail::elm {

// It does not change once it is built or loaded, and any number of threads may read it.
class BufferedFitter {
 public:
  BufferedFitter() = default;  // to be loaded
  explicit BufferedFitter(Fitter fitter);

  // Without the backlog. Its layer, its ridge and its coders are current all the same.
  const Fitter& fitter() const { return *fitter_; }

  // With every row so far.
  const Predictor& predictor() const;
  std::vector<ColumnValue> unlearned() const;

  // As the Fitter's.
  BufferedFitter extended(const Rows& rows, Executor& executor) const;
  BufferedFitter calibrated(const Rows& rows, Executor& executor) const;
  BufferedFitter without_rows() const;
  BufferedFitter untrainable() const { return BufferedFitter(fitter_->untrainable(predictor())); }

  void serialize(Archive& archive, const ElmOptions& options);

 private:
  // Only rows with some importance.
  struct Backlog {
    Matrix x, y;
    Vector importance;

    Index size() const { return length(importance); }
    Rows rows() const { return {x, y, importance, {}}; }
    Backlog followed_by(const Rows& rows) const;
  };

  // The predictor with the first `rows` of the backlog, which spares the next reader those.
  struct Preview {
    std::shared_ptr<const Predictor> predictor;
    Index rows = 0;
  };
  struct SharedPreview {
    std::mutex mutex;  // Never held during work, so that no reader waits for long.
    Preview latest;
  };

  Preview latest_preview() const;
  bool can_wait(const Backlog& backlog) const;

  std::shared_ptr<const Fitter> fitter_;
  std::vector<ColumnValue> unlearned_;  // in the fitter's sample
  Backlog backlog_;
  std::unique_ptr<SharedPreview> preview_ = std::make_unique<SharedPreview>();
};

}  // namespace surefoot::detail::elm
