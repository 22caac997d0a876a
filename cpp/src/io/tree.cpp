#include "io/tree.hpp"

#include <algorithm>
#include <cstring>

namespace surefoot::detail {
namespace {

constexpr std::size_t kMaxChildren = 1'000'000;
constexpr Index kMaxInteger = Index{1} << 53;  // Leaves room for sums, and fits a double.

template <class T>
std::vector<T> elements(std::string_view payload) {
  std::vector<T> values(payload.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), payload.data(), payload.size());
  return values;
}

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace

std::list<Tree>& Tree::children() {
  if (code_ != kScopeCode) fail_as_damaged(name_);
  for (std::string_view rest = payload_; !is_parsed_ && !rest.empty();) {
    if (children_.size() == kMaxChildren) fail_as_damaged(name_);
    const Field field = first_field(rest);
    Tree& child = children_.emplace_back(field.payload);
    child.name_ = field.name;
    child.code_ = field.code;
    child.count_ = field.count;
    rest.remove_prefix(field.whole.size());
  }
  is_parsed_ = true;
  return children_;
}

std::string Tree::bytes() const {
  if (!is_parsed_) return std::string(payload());
  std::string bytes;
  for (const Tree& child : children_) child.append_to(bytes);
  return bytes;
}

void Tree::append_to(std::string& bytes) const {
  if (!is_parsed_) {
    append_heading(bytes, name_, code_, count_);
    bytes.append(payload());
    return;
  }
  append_scope(bytes, name_, [&] {
    for (const Tree& child : children_) child.append_to(bytes);
  });
}

Tree* Tree::find(std::string_view path) {
  const std::size_t slash = path.find('/');
  for (Tree& child : children()) {
    if (child.name_ != path.substr(0, slash)) continue;
    return slash == path.npos ? &child : child.find(path.substr(slash + 1));
  }
  return nullptr;
}

Tree& Tree::at(std::string_view path) {
  Tree* const found = find(path);
  if (!found) fail_as_damaged(path);
  return *found;
}

std::list<Tree>& Tree::items(std::string_view path) {
  static std::list<Tree> none;
  Tree* const list = find(path);
  return list ? list->children() : none;
}

std::string_view Tree::payload_of(std::string_view path, char code) {
  const Tree& field = at(path);
  if (field.code_ != code) fail_as_damaged(path);
  return field.payload();
}

std::vector<double> Tree::reals(std::string_view path) {
  return elements<double>(payload_of(path, 'd'));
}

std::vector<Index> Tree::integers(std::string_view path) {
  return elements<Index>(payload_of(path, 'q'));
}

double Tree::real(std::string_view path) {
  const std::vector<double> values = reals(path);
  if (values.size() != 1) fail_as_damaged(path);
  return values[0];
}

Index Tree::integer(std::string_view path, Index least) {
  const std::vector<Index> values = integers(path);
  if (values.size() != 1 || values[0] < least || values[0] > kMaxInteger) fail_as_damaged(path);
  return values[0];
}

std::string_view Tree::text(std::string_view path) { return payload_of(path, 's'); }

Tree& Tree::set(std::string_view name, char code, Index count, std::string_view payload) {
  Tree* field = name.empty() ? nullptr : find(name);
  if (!field) field = &children().emplace_back("");
  *field = Tree("");
  field->name_ = name;
  field->code_ = code;
  field->count_ = count;
  field->is_owned_ = true;
  field->owned_ = payload;
  return *field;
}

void Tree::set_reals(std::string_view name, const std::vector<double>& values) {
  set(name, 'd', static_cast<Index>(values.size()), bytes_of(values));
}

void Tree::set_integers(std::string_view name, const std::vector<Index>& values) {
  set(name, 'q', static_cast<Index>(values.size()), bytes_of(values));
}

void Tree::set_text(std::string_view name, std::string_view text) {
  set(name, 's', static_cast<Index>(text.size()), text);
}

Tree& Tree::set_scope(std::string_view name) { return set(name, kScopeCode, 0, ""); }

void Tree::remove(std::initializer_list<std::string_view> names) {
  children().remove_if([&](const Tree& child) {
    return std::find(names.begin(), names.end(), child.name_) != names.end();
  });
}

}  // namespace surefoot::detail
