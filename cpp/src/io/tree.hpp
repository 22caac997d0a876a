// A saved model's fields as a tree that an upgrade may change. See field.hpp for their bytes.
//
// It trusts nothing: asking for a field that is absent, or of another type, throws FormatError.
#pragma once

#include <initializer_list>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "io/field.hpp"

namespace surefoot::detail {

class Tree {
 public:
  // A scope with the fields in `body`, which must outlive it.
  explicit Tree(std::string_view body) : payload_(body) {}

  // Those of its fields.
  std::string bytes() const;

  // A path is names, joined by slashes. `find` gives null where `at` throws.
  Tree* find(std::string_view path);
  Tree& at(std::string_view path);
  // The scopes of the list at `path`; none if it is absent.
  std::list<Tree>& items(std::string_view path);

  std::vector<double> reals(std::string_view path);
  std::vector<Index> integers(std::string_view path);
  double real(std::string_view path);
  Index integer(std::string_view path, Index least = 0);
  std::string_view text(std::string_view path);

  // Each replaces a field of the same name.
  void set_reals(std::string_view name, const std::vector<double>& values);
  void set_integers(std::string_view name, const std::vector<Index>& values);
  void set_real(std::string_view name, double value) { set_reals(name, {value}); }
  void set_integer(std::string_view name, Index value) { set_integers(name, {value}); }
  void set_text(std::string_view name, std::string_view text);
  Tree& set_scope(std::string_view name);

  void remove(std::initializer_list<std::string_view> names);

 private:
  std::list<Tree>& children();
  std::string_view payload() const { return is_owned_ ? owned_ : payload_; }
  std::string_view payload_of(std::string_view path, char code);
  Tree& set(std::string_view name, char code, Index count, std::string_view payload);
  void append_to(std::string& bytes) const;

  std::string_view name_;  // Of a field in the body, or a literal.
  char code_ = kScopeCode;
  Index count_ = 0;
  std::string_view payload_;
  bool is_owned_ = false;  // Whether `owned_` stands for the payload.
  std::string owned_;
  // A scope is parsed when it is first entered, so a file's depth cannot exhaust the stack.
  bool is_parsed_ = false;
  std::list<Tree> children_;
};

}  // namespace surefoot::detail
