#include "io/envelope.hpp"

#include <array>
#include <cstring>

namespace surefoot::detail {
namespace {

constexpr std::string_view kMagic = "SUREFOOT";

constexpr std::size_t kVersionAt = 8;
constexpr std::size_t kLengthAt = 12;
constexpr std::size_t kChecksumBytes = 4;
constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 34;
constexpr const char* kRestore = "; restore the file from a copy";

template <class T>
T number_at(std::string_view bytes, std::size_t at) {
  T number;
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

// Table k gives the CRC of a byte that is followed by k zero bytes.
// They are made at run time, since they would add 8 kB to a static program.
auto crc_tables() {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
      table[byte] = crc;
    }
  }
  return tables;
}

// The CRC-32 of zlib, eight bytes at a time.
std::uint32_t checksum(std::string_view bytes) {
  static const auto kTables = crc_tables();
  std::uint32_t crc = 0xffffffff;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t word = number_at<std::uint64_t>(bytes, 0) ^ crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kTables[7 - i][(word >> 8 * i) & 0xff];
  }
  for (const char byte : bytes)
    crc = kTables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xff] ^ (crc >> 8);
  return ~crc;
}

}  // namespace

void seal(std::string& bytes, std::uint32_t version) {
  const std::uint64_t length = bytes.size() + kChecksumBytes;
  if (length > kMaxBytes) {
    fail("the model takes ", length, " bytes, and a saved one may take 16 GiB; use a smaller one");
  }
  kMagic.copy(bytes.data(), kMagic.size());
  std::memcpy(&bytes[kVersionAt], &version, sizeof version);
  std::memcpy(&bytes[kLengthAt], &length, sizeof length);
  const std::uint32_t crc = checksum(bytes);
  bytes.append(reinterpret_cast<const char*>(&crc), sizeof crc);
}

void check_header(std::string_view start, std::uint64_t size) {
  if (start.substr(0, kMagic.size()) != kMagic.substr(0, start.size())) {
    throw FormatError(
        "this is not a saved surefoot model, or it is damaged: it does not begin with SUREFOOT; "
        "pass a file that `save` wrote");
  }
  if (start.size() < kHeaderBytes || size < kHeaderBytes + kChecksumBytes) {
    throw FormatError(join("the saved model is cut short: it has only ", size, " bytes", kRestore));
  }
  const auto version = number_at<std::uint32_t>(start, kVersionAt);
  if (version == 0) throw FormatError(join("the saved model is damaged: format 0", kRestore));
  if (version > kVersion) {
    throw FormatError(join("the saved model has format ", version, ", newer than the format ",
                           kVersion, " that this release reads; upgrade surefoot"));
  }
  const auto length = number_at<std::uint64_t>(start, kLengthAt);
  if (length != size) {
    const char* fault = length > kMaxBytes || length < size ? "oversized" : "cut short";
    throw FormatError(join("the saved model is ", fault, ": it states ", length, " bytes and has ",
                           size, kRestore));
  }
  if (length > kMaxBytes) {
    throw FormatError(
        join("the saved model is oversized: ", size, " bytes, over 16 GiB", kRestore));
  }
}

Body unseal(std::string_view bytes) {
  check_header(bytes, bytes.size());
  const std::size_t end = bytes.size() - kChecksumBytes;
  if (checksum(bytes.substr(0, end)) != number_at<std::uint32_t>(bytes, end)) {
    throw FormatError(join("the saved model is damaged: its checksum does not match", kRestore));
  }
  return {bytes.substr(kHeaderBytes, end - kHeaderBytes),
          number_at<std::uint32_t>(bytes, kVersionAt)};
}

}  // namespace surefoot::detail
