# Scenarios, or single checks, that need something this server does not offer. docs/mcp.md lists
# them too. Any other failure fails the run, and so does one of these that starts to pass.
server:
  # The suite's own resources, and prompts, completion and logging.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete
  - logging-set-level
  - input-required-result-non-tool-request
  - caching:sep-2549-prompts-list-caching-hints

  # A tool that embeds resources or logs.
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-with-logging

  # A tool that uses the client's model or roots.
  - tools-call-sampling
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-capability-check
  - input-required-result-multiple-input-requests
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # A tool that asks the suite's own questions. This server asks only for approval.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - input-required-result-basic-elicitation
  - input-required-result-ignore-extra-params
  - input-required-result-multi-round

  # A tool whose schema has `$defs`, `if` or `x-mcp-header`.
  - json-schema-2020-12
  - http-custom-header-server-validation

  # Streams that can be resumed.
  - server-sse-polling
