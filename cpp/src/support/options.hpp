// Each model lists its options once, in a `list_options(options, visit)` that calls
//
//   visit("name", options.member, traits...)
//
// for every member. That list serves validation (here), saving (io/saved_options.hpp) and the
// Python binding. A trait is a rule, which is called with the name and the value and throws if the
// value is bad, or the mark below. The rules of an empty optional are not called.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "support/marks.hpp"

#include "support/checks.hpp"

namespace surefoot::detail {

// Marks an option that may change once the model has learned.
struct Midstream {};
inline constexpr Midstream kMidstream;

template <class Mark, class... Traits>
inline constexpr bool has_trait = (std::is_same_v<Mark, std::decay_t<Traits>> || ...);

inline auto in_range(Index least, Index most, const char* remedy) {
  return [=](const char* name, Index value) { check_range(name, value, least, most, remedy); };
}

inline auto positive(const char* remedy) {
  return [=](const char* name, double value) { check_positive(name, value, remedy); };
}

inline auto not_negative(const char* remedy) {
  return [=](const char* name, double value) { check_not_negative(name, value, remedy); };
}

inline auto valid_level() {
  return [](const char*, double level) { check_confidence_level(level); };
}

inline auto valid_dof() {
  return [](const char*, double dof) { check_dof(dof); };
}

template <class Trait, class T>
void apply_rule(const Trait& trait, const char* name, const T& value) {
  if constexpr (!std::is_same_v<Trait, Midstream>) trait(name, value);
}

template <class Trait, class T>
void apply_rule(const Trait& trait, const char* name, const std::optional<T>& value) {
  if (value) apply_rule(trait, name, *value);
}

// Throws std::invalid_argument at the first option that breaks one of its rules.
template <class Options>
void validate(Options options) {
  list_options(options, []([[maybe_unused]] const char* name, [[maybe_unused]] const auto& value,
                           const auto&... traits) { (apply_rule(traits, name, value), ...); });
}

template <class T>
bool same_option(const T& first, const T& second) {
  return first == second;
}

// A list of marks may hold NaN, which here equals NaN.
inline bool same_option(const std::vector<double>& first, const std::vector<double>& second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(), same_value);
}

// Like `validate` for `next`, which may differ from `current` only in its Midstream options.
template <class Options>
void validate_change(Options current, Options next) {
  validate(next);
  std::vector<const void*> members;
  list_options(current,
               [&](const char*, const auto& value, const auto&...) { members.push_back(&value); });
  auto member = members.begin();
  list_options(next, [&](const char* name, const auto& value, const auto&... traits) {
    const auto& old = *static_cast<decltype(&value)>(*member++);
    if (has_trait<Midstream, decltype(traits)...> || same_option(value, old)) return;
    fail(name, " cannot change once a model is made; keep its value, or make a new model");
  });
}

}  // namespace surefoot::detail
