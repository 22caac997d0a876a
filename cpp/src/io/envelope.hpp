// What surrounds the body of a saved model (docs/saving.md):
//   "SUREFOOT", format version (4 bytes), length of the whole (8), body, CRC-32 of all that (4)
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "io/archive.hpp"
#include "io/upgrade.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

inline constexpr std::uint32_t kVersion = 3;
inline constexpr std::size_t kHeaderBytes = 20;

// Turns kHeaderBytes of room, followed by a body, into a saved model.
void seal(std::string& bytes, std::uint32_t version = kVersion);

// Throws FormatError unless `start` begins a saved model of `size` bytes that this release reads.
void check_header(std::string_view start, std::uint64_t size);

struct Body {
  std::string_view fields;
  std::uint32_t version;
};

// The body, once the header and the checksum have passed.
Body unseal(std::string_view bytes);

// `read(Archive&)` returns the model, of this `kind`.
template <class Read>
auto restore(Body body, const char* kind, Read read) {
  const bool is_old = body.version < kVersion;
  const std::string upgraded = is_old ? upgrade(body.fields, body.version) : "";
  Archive archive(is_old ? upgraded : body.fields);
  std::string found, metadata;
  archive.field("kind", found);
  if (found != kind) {
    throw FormatError(join("the saved model is of kind '", printable(found), "', not '", kind,
                           "'; load it with that model's class"));
  }
  archive.field("metadata", metadata);
  try {
    auto model = read(archive);
    archive.finish();
    model.set_metadata(std::move(metadata));
    return model;
  } catch (const FormatError&) {
    throw;
  } catch (const std::invalid_argument& error) {
    throw FormatError(join("the saved model is damaged: ", error.what()));
  }
}

// The whole of a model's `from_bytes`.
template <class Read>
auto restore(std::string_view bytes, const char* kind, Read read) {
  return restore(unseal(bytes), kind, read);
}

}  // namespace surefoot::detail
