about: (add|up|and|error|service|server|system|api|application|infrastructure|production) monitoring
  |observability|logging(?! (in|out|on)\b)|uptime|health checks?|tracing|status page|disaster recovery
  |backups?|high availability|failover
means:
  - Add monitoring, logging and health checks to the production service.
  - Back up the data and recover from an outage.
questions:
  - key: signals
    type: scope
    priority: critical
    audience: dev
    trigger: monitoring|observability|logging|health checks?|tracing|status page
    settled_by: error rates?|latency|p9\d
    ask: Which failures must the monitoring reveal, and at what threshold is someone woken?
    why: Collecting everything costs much and reveals little.
    topic: Failures to reveal, and alert thresholds
  - key: sensitive
    type: risk
    audience: dev
    trigger: logging|tracing|observability
    settled_by: redact\w*|mask\w*|pii
    ask: Which data must never appear in logs or traces?
    why: Logs are read by more people, and kept for longer, than the database.
    topic: Data kept out of logs
  - key: recovery
    type: constraint
    priority: critical
    trigger: disaster recovery|backups?|high availability|failover|uptime
    settled_by: rpo|rto|99\.\d+ ?%
    ask: After a failure, how much data may be lost, and how long may recovery take?
    why: Those two figures decide the architecture and its cost.
    topic: Acceptable data loss and recovery time
    when: the service fails
