// A Gaussian over the weights. It knows nothing of networks or of how the noise was chosen.
#pragma once

#include <memory>
#include <vector>

#include "filter/innovation.hpp"
#include "io/archive.hpp"

namespace surefoot::detail {

// The covariance P of a belief, in one of several forms. All arrays of weights have n entries.
class Covariance {
 public:
  virtual ~Covariance() = default;
  virtual std::unique_ptr<Covariance> clone() const = 0;

  // P ← diag(variances)
  virtual void reset(const double* variances) = 0;

  // P ← P + diag(noise)
  virtual void diffuse(const double* noise) = 0;

  // cross ← H P and spread ← H P Hᵀ.   jacobian, cross: (k, n); spread: (k, k)
  virtual void project(const double* jacobian, Index k, double* cross, double* spread) = 0;

  // P ← P − UᵀU, where the sample's `cross` now holds U = L⁻¹ H P, for L Lᵀ = C + Ω. It follows a
  // `project` with the sample's Jacobian, which it may overwrite.
  virtual void shrink(Innovation& sample) = 0;

  // out (rows) ← the diagonal of H P Hᵀ, for H (rows, n). Allocates, but changes nothing.
  virtual void variances(const double* jacobian, Index rows, double* out) const = 0;

  // out (n, n) ← P
  virtual void expand(double* out) const = 0;

  // After a `reset`: the weights at `places` get the covariance that they have in `part`, and the
  // others stay independent of them. A low-rank form keeps its reset unless `part` has that form.
  virtual void embed(const Covariance& part, const std::vector<Index>& places) = 0;

  virtual void serialize(Archive& archive) = 0;
};

// The forms. `outputs` is the largest k. Each must be `reset` or loaded before use.
std::unique_ptr<Covariance> make_dense_covariance(Index n, Index outputs, bool float32);
std::unique_ptr<Covariance> make_information_covariance(Index n);
std::unique_ptr<Covariance> make_low_rank_covariance(Index n, Index outputs, Index rank);

struct Belief {
  Belief(std::vector<double> weights, std::unique_ptr<Covariance> form)
      : mean(std::move(weights)), covariance(std::move(form)) {}
  Belief(const Belief& other) : mean(other.mean), covariance(other.covariance->clone()) {}
  Belief(Belief&&) = default;
  Belief& operator=(Belief&&) = default;

  // As `Covariance::embed`. The other weights get a mean of 0.
  void embed(const Belief& part, const std::vector<Index>& places) {
    mean.assign(mean.size(), 0);
    for (std::size_t i = 0; i < places.size(); ++i) mean[places[i]] = part.mean[i];
    covariance->embed(*part.covariance, places);
  }

  std::vector<double> mean;
  std::unique_ptr<Covariance> covariance;
};

}  // namespace surefoot::detail
