// What `strew view` serves, and to whom.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "commands/live/session.hpp"
#include "strew/commands.hpp"

namespace strew::live {

/// Answers only requests that name this machine and come from no other site, and turns errors into
/// answers.
command::Answer guarded(command::Answer answer);

/// The files of a page that has been written, and nothing else.
command::Answer written_site(const ViewerPage& page);

/// The page of a session, as bindings/viewer/server.js describes it. The session must outlive it.
class LiveSite {
 public:
  explicit LiveSite(Session& session);

  /// What a request must hold to write. Empty if the session is not for editing.
  [[nodiscard]] const std::string& key() const { return key_; }

  command::Response operator()(const command::Request& request) const;

 private:
  [[nodiscard]] bool has_key(const command::Request& request) const;
  [[nodiscard]] command::Response get(const std::string& name,
                                      const command::Request& request) const;
  [[nodiscard]] command::Response post(const std::string& name,
                                       const command::Request& request) const;

  Session& session_;
  MemoryFiles code_;
  std::string index_, run_, key_;
};

}  // namespace strew::live
