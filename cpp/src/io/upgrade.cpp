#include "io/upgrade.hpp"

#include "io/envelope.hpp"

namespace surefoot::detail {

std::string upgrade(std::string_view body, std::uint32_t version, VectorView recent) {
  const std::string scoped = version == 1 ? import_format_1(body) : "";
  Tree model(version == 1 ? scoped : body);
  if (version == 1) complete_format_1(model);
  if (version <= 2) upgrade_format_2(model, recent);
  return model.bytes();
}

std::string upgrade_file(std::string_view bytes, VectorView recent) {
  const Body body = unseal(bytes);
  std::string upgraded =
      std::string(kHeaderBytes, '\0') + upgrade(body.fields, body.version, recent);
  seal(upgraded);
  return upgraded;
}

}  // namespace surefoot::detail
