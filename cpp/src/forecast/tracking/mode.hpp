// The tracker's modes, and the events that lead from one to another.
// docs/methods/tracker.md draws them.
#pragma once

#include <stdexcept>

namespace surefoot::detail {

enum class Mode {
  kFollowing,  // The history ends in the last observation.
  kBridging,   // It ends in guesses, which stand for missing values or for spikes.
  kHolding,    // A surprise waits for the values that will tell what it was.
  kStuck,      // The sensor repeats itself. The prediction is its value, which teaches nothing.
};

enum class Event {
  // What a value is, in any mode but kHolding.
  kOrdinary,
  kMissing,
  kSurprise,
  kLongRepeat,
  // What a surprise turns out to be, in kHolding. A value that settles it is then taken as above.
  kStillUnclear,
  kWasSpike,
  kWasReal,
};

constexpr Mode next_mode(Mode mode, Event event) {
  const bool is_verdict =
      event == Event::kStillUnclear || event == Event::kWasSpike || event == Event::kWasReal;
  if (is_verdict != (mode == Mode::kHolding))
    throw std::logic_error("an event that cannot come in this mode");
  switch (event) {
    case Event::kOrdinary:
    case Event::kWasReal:
      return Mode::kFollowing;
    case Event::kMissing:
    case Event::kWasSpike:
      return Mode::kBridging;
    case Event::kSurprise:
    case Event::kStillUnclear:
      return Mode::kHolding;
    case Event::kLongRepeat:
      return Mode::kStuck;
  }
  return mode;
}

}  // namespace surefoot::detail
