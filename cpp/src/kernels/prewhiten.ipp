// A recursive filter down the rows of a panel, with a column in each lane.
#pragma once

#include "kernels/dense_products.ipp"

namespace surefoot::detail::SUREFOOT_ISA {
namespace {

constexpr Index kPanelWidth = kTileCols<float>;

// Copies the lanes from `first` on into the panel, and sums them by phase.
void gather_lanes(const Prewhitening& task, Index first, float* usual) {
  constexpr Index kSize = kLanes<float>;
  const float* columns[kSize];  // Lanes past the last column repeat it.
  for (Index j = 0; j < kSize; ++j) columns[j] = task.columns[lesser(first + j, task.cols - 1)];
  float* const panel = task.panel + first;
  Index t = 0;
  for (; t + kSize <= task.rows; t += kSize) {
    Eigen::internal::PacketBlock<Pack<float>, kSize> block;
    for (Index j = 0; j < kSize; ++j) block.packet[j] = load(columns[j] + t);
    Eigen::internal::ptranspose(block);
    for (Index j = 0; j < kSize; ++j) pstoreu(panel + (t + j) * kPanelWidth, block.packet[j]);
  }
  for (; t < task.rows; ++t) {
    for (Index j = 0; j < kSize; ++j) panel[t * kPanelWidth + j] = columns[j][t];
  }
  for (Index row = 0, phase = 0; row < task.rows; ++row) {
    float* const sum = usual + phase * kSize;
    pstoreu(sum, pmadd(broadcast(task.weights[row]), load<float>(panel + row * kPanelWidth),
                       load<float>(sum)));
    if (++phase == task.cycle) phase = 0;
  }
}

template <bool kHasCycle>
void prewhiten_lanes(const Prewhitening& given, float* room) {
  using Floats = Pack<float>;
  constexpr Index kSize = kLanes<float>;
  const Prewhitening task = given;  // The stores below cannot change a copy.
  for (Index first = 0; first < task.cols; first += kSize) {
    float *const usual = room, *const of_cycle = usual + task.cycle * kSize;
    float *const of_season = of_cycle + task.cycle * kSize, *const ring =
                                                                of_season + task.season * kSize;
    room = ring + task.lead * kSize;
    gather_lanes(task, first, usual);
    for (Index k = 0; k < task.cycle; ++k)
      pstoreu(usual + k * kSize,
              pmul(load<float>(usual + k * kSize), broadcast(task.phase_inverses[k])));

    const auto blend = [&](Index k) { return load(task.blend + k * kPanelWidth + first); };
    const Floats tiny = broadcast(Prewhitening::kTiny), fade = broadcast(Prewhitening::kPhaseDecay);
    Floats last = broadcast(0.0f), quick = last, slow = last, sum = last;
    float total = 0;
    for (Index t = 0, phase = 0, short_phase = 0, place = 0; t < task.rows; ++t) {
      float *const cell = task.panel + t * kPanelWidth + first, *const level = ring + place * kSize;
      float *const in_season = of_season + short_phase * kSize, *const in_cycle =
                                                                    of_cycle + phase * kSize;
      const auto inverse = [&](Index k) {
        return broadcast(task.inverses[t * Prewhitening::kGuesses + k]);
      };
      const Floats weight = broadcast(task.weights[t]);
      const Floats u = psub(load<float>(cell), load<float>(usual + phase * kSize));
      const Floats weighted = pmadd(weight, u, tiny);
      Floats seasonal = pmul(pmul(blend(3), inverse(3)), load<float>(in_season));
      if constexpr (kHasCycle) {
        seasonal = pmadd(pmul(blend(4), inverse(4)), load<float>(in_cycle), seasonal);
        pstoreu(in_cycle, pmadd(fade, load<float>(in_cycle), weighted));
      }
      const Floats left = psub(psub(u, seasonal), load<float>(level));
      pstoreu(cell, left);
      sum = pmadd(weight, left, sum);
      total += task.weights[t];

      pstoreu(in_season, pmadd(fade, load<float>(in_season), weighted));
      last = pmadd(broadcast(task.decays[0]), last, weighted);
      quick = pmadd(broadcast(task.decays[1]), quick,
                    pmadd(weight, psub(pmul(blend(1), u), seasonal), tiny));
      slow = pmadd(broadcast(task.decays[2]), slow, weighted);
      pstoreu(level, pmadd(pmul(blend(0), inverse(0)), last,
                           pmadd(inverse(1), quick, pmul(pmul(blend(2), inverse(2)), slow))));
      if (++phase == task.cycle) phase = 0;
      if (++short_phase == task.season) short_phase = 0;
      if (++place == task.lead) place = 0;
    }

    const Floats mean = pdiv(sum, broadcast(total));
    for (Index t = 0; t < task.rows; ++t) {
      float* const cell = task.panel + t * kPanelWidth + first;
      pstoreu(cell,
              pmul(psub(load<float>(cell), mean), broadcast(task.roots ? task.roots[t] : 1.0f)));
    }
  }
}

void prewhiten(const Prewhitening& task, float* room) {
  task.cycle > task.season ? prewhiten_lanes<true>(task, room) : prewhiten_lanes<false>(task, room);
}

}  // namespace
}  // namespace surefoot::detail::SUREFOOT_ISA
