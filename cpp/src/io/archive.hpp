// The body of a saved model: named, typed fields in named scopes (docs/saving.md).
//
// A class lists its state once, in `void serialize(Archive&)`, which both saves and loads it.
// Saving changes nothing. Loading trusts nothing: a file with a valid checksum may still be made
// up, so every size or index that later code relies on is read with a range or tested with `check`.
//
// Fields are found by name, so a class may reorder them. It knows only today's: upgrade.hpp brings
// an older file up to date first. A field that nothing asks for is an error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <surefoot/matrix.hpp>
#include <surefoot/model.hpp>

#include "io/field.hpp"

namespace surefoot::detail {

class Archive {
 public:
  static constexpr Index kMaxCount = Index{1} << 62;  // Leaves room to go on counting.

  explicit Archive(std::string& output) : output_(&output) {}  // Appends to `output`.
  explicit Archive(std::string_view body) : scope_{body, {}}, unread_bytes_(body.size()) {}

  bool loading() const { return output_ == nullptr; }

  void field(const char* name, double& value) { array(name, &value, 1); }
  void field(const char* name, bool& value);
  void field(const char* name, std::uint64_t& value);
  void field(const char* name, Index& value, Index least = 0, Index most = kMaxCount);
  void field(const char* name, std::string& text);

  // These take the size that the file states, once they have seen that the file is that long.
  void field(const char* name, std::optional<double>& value);
  void field(const char* name, std::optional<Index>& value);
  void field(const char* name, std::vector<double>& values);
  void field(const char* name, std::vector<float>& values);
  void field(const char* name, std::vector<Index>& values);
  void field(const char* name, Matrix& matrix);

  // These know their size, and the file must agree.
  void array(const char* name, double* values, Index size);
  void array(const char* name, float* values, Index size);
  template <class Values>
  void array(const char* name, Values& values) {
    array(name, values.data(), static_cast<Index>(values.size()));
  }

  // A scope of the fields that `body()` lists.
  template <class Body>
  void scope(const char* name, Body body) {
    if (!loading()) return append_scope(*output_, name, body);
    Scope outer = enter(name);
    body();
    finish();
    scope_ = std::move(outer);
  }

  // A scope of the fields of `member.serialize(archive, arguments...)`.
  template <class Member, class... Arguments>
  void part(const char* name, Member& member, const Arguments&... arguments) {
    scope(name, [&] { member.serialize(*this, arguments...); });
  }

  // A scope of `count` nameless scopes, each with the fields that `body(i)` lists. An empty
  // list is left out.
  template <class Body>
  void list(const char* name, Index count, Body body) {
    if (count == 0) return check(!has(name), name);
    scope(name, [&] {
      for (Index i = 0; i < count; ++i) {
        check(is_at_item(), name);
        scope("", [&] { body(i); });
      }
      check(!is_at_item(), name);
    });
  }

  // A list of members that serialize themselves. The file must hold as many as there are.
  template <class Members>
  void parts(const char* name, Members& members) {
    list(name, static_cast<Index>(members.size()), [&](Index i) { members[i].serialize(*this); });
  }

  // While loading, whether a field or scope that is not always saved is there.
  bool has(const char* name) const { return loading() && find(name); }

  // While loading, throws FormatError about `what` unless the condition holds.
  void check(bool condition, const char* what) const {
    if (loading() && !condition) fail_as_damaged(what);
  }

  // While loading, throws unless this many bytes are left. Call it before allocating by a size that
  // came from the file.
  void expect_bytes(double bytes, const char* what) const;

  // While loading, throws if the current scope has a field that nothing has asked for.
  void finish() const;

 private:
  struct Scope {
    std::string_view rest;           // From the first field that has not been read.
    std::vector<const char*> ahead;  // Fields in `rest` that were read out of turn.

    bool was_read(const char* field) const;
  };

  std::optional<Field> find(const char* name) const;
  void mark_read(const Field& field);
  Field take(const char* name, char code);
  Scope enter(const char* name);  // Returns the scope that it leaves.
  bool is_at_item() const;
  template <class T>
  void fixed(const char* name, T* values, Index size);
  template <class Container>
  void resizable(const char* name, Container& values);

  std::string* output_ = nullptr;
  Scope scope_;
  std::size_t unread_bytes_ = 0;
};

}  // namespace surefoot::detail
