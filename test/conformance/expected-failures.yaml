server:
  # These need diagnostic tools that only the suite's fixture server has.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # This calls prompts/list although no prompts are declared, which server-stateless requires a server to refuse.
  - caching:sep-2549-prompts-list-caching-hints
