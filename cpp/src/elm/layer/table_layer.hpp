// The hidden layer for real tables. Its neurons are, in this order:
//
//   ramps  z, additive in the inputs (ramps.hpp)
//   bumps  exp(−Σ wₖ (zₖ − cₖ)²) around the ramps c of means of rows, for smooth interactions
//   boxes  1 where a few inputs all lie on their side of a cut, for sharp ones (boxes.hpp)
//
// Each block of ramps has a ridge of its own, and so have the bumps and the boxes. The bumps are
// penalised by their centres' kernel matrix, which makes them a sparse Gaussian process.
#pragma once

#include "elm/layer/boxes.hpp"
#include "elm/layer/ramps.hpp"

namespace surefoot::detail::elm {

// exp(−Σ wₖ (zₖ − z′ₖ)²) between all columns of z (ramps, rows).
Matrix gaussian_kernel(const Matrix& z, const Vector& sharpness);

class TableLayer {
 public:
  TableLayer() = default;
  // sharpness: (blocks of ramps) w    centres: (bumps, inputs)    ridges: see `ridges`
  TableLayer(Ramps ramps, Vector sharpness, Matrix centres, Vector ridges);

  Index inputs() const { return centres_.cols(); }
  Index bumps() const { return centres_.rows(); }
  Index neurons() const { return ramps_.size() + bumps() + length(boxes_); }
  const Ramps& ramps() const { return ramps_; }
  void apply(const Matrix& inputs, Matrix& out) const;

  const std::vector<Box>& boxes() const { return boxes_; }
  void set_boxes(std::vector<Box> boxes) { boxes_ = std::move(boxes); }

  // For rows of weight 1: those of the blocks of ramps, then the bumps', then the boxes'.
  const Vector& ridges() const { return ridges_; }
  void set_ridges(Vector ridges) { ridges_ = std::move(ridges); }
  Index block_of(Index neuron) const;

  // (neurons, neurons), with the ridges in it.
  Matrix penalty(const Matrix& centre_kernel) const;
  Matrix centre_kernel() const;  // (bumps, bumps) each bump at each centre

  void serialize(Archive& archive, Index inputs);

 private:
  void prepare();

  Ramps ramps_;
  Vector sharpness_;
  Matrix centres_;
  std::vector<Box> boxes_;
  Vector ridges_;

  // Derived: a bump's exponent is z · slopes + offset − Σ w z².
  Matrix slopes_;   // (ramps, bumps)
  Vector offsets_;  // (bumps)
  Vector weights_;  // (ramps) w
};

}  // namespace surefoot::detail::elm
