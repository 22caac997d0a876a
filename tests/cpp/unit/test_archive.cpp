// How fields are found, and what is refused.
#include <functional>

#include "check.hpp"
#include "io/archive.hpp"
#include "io/tree.hpp"

using namespace surefoot;
using detail::Archive;

namespace {

using Fields = std::function<void(Archive&)>;

void save_then_load(const Fields& saved, const Fields& loaded) {
  std::string bytes;
  Archive writer(bytes);
  writer.scope("model", [&] { saved(writer); });
  Archive reader{std::string_view(bytes)};
  reader.scope("model", [&] { loaded(reader); });
  reader.finish();
}

void three_fields(Archive& archive) {
  double a = 1, b = 2, c = 3;
  archive.field("a", a);
  archive.scope("inner", [&] { archive.field("b", b); });
  archive.field("c", c);
}

}  // namespace

TEST(fields_may_be_read_in_any_order) {
  double a = 0, b = 0, c = 0;
  save_then_load(three_fields, [&](Archive& archive) {
    archive.field("c", c);
    archive.scope("inner", [&] { archive.field("b", b); });
    archive.field("a", a);
  });
  CHECK(a == 1 && b == 2 && c == 3);
}

TEST(a_tree_changes_only_the_fields_that_it_is_told_to) {
  std::string bytes;
  Archive writer(bytes);
  three_fields(writer);
  detail::Tree tree(bytes);
  CHECK(tree.real("inner/b") == 2 && !tree.find("inner/a") && tree.bytes() == bytes);
  CHECK_THROWS(FormatError, tree.integer("a"));
  CHECK_THROWS(FormatError, tree.real("a/b"));

  tree.remove({"a", "never saved"});
  tree.at("inner").set_real("b", 5);
  tree.set_scope("more").set_integer("count", 7);
  const std::string changed = tree.bytes();
  Archive reader{std::string_view(changed)};
  double b = 0, c = 0;
  Index count = 0;
  reader.scope("inner", [&] { reader.field("b", b); });
  reader.scope("more", [&] { reader.field("count", count); });
  reader.field("c", c);
  reader.finish();
  CHECK(b == 5 && c == 3 && count == 7);
}

TEST(an_unknown_a_missing_and_a_mistyped_field_are_errors) {
  double number = 0;
  Index count = 0;
  const Fields readers[] = {
      [&](Archive& archive) { archive.field("a", number); },
      [&](Archive& archive) { archive.field("b", number); },
      [&](Archive& archive) { archive.field("a", count); },
  };
  for (const Fields& reader : readers)
    CHECK_THROWS(FormatError, save_then_load(three_fields, reader));
}

TEST(a_list_must_have_the_expected_length) {
  const auto list_of = [](Index count) -> Fields {
    return [count](Archive& archive) {
      archive.list("items", count, [&](Index) { three_fields(archive); });
    };
  };
  save_then_load(list_of(2), list_of(2));
  for (const Index count : {0, 1, 3})
    CHECK_THROWS(FormatError, save_then_load(list_of(2), list_of(count)));
  CHECK_THROWS(FormatError, save_then_load(list_of(0), list_of(1)));
}
