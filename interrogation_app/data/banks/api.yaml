about: apis?|endpoints?|restful|(?-i:REST)|graphql|grpc|webhooks?|sdk
means:
  - Expose a REST API with endpoints that clients call.
  - Other programs send HTTP requests and get JSON back.
  - Send webhooks to subscribers.
questions:
  - key: authentication
    priority: critical
    audience: dev
    settled_by: api keys?|oauth\w*|jwt|bearer|tokens?|mtls|unauthenticated|no auth\w*|signed
      |signatures?|hmac
    ask: How is each request authenticated?
    why: It decides who can call what, and cannot be changed once clients exist.
    topic: Authentication of requests
    given: a client with no valid credential
    when: it sends a request
    options:
      - text: Each request is authenticated with an API key that can be revoked.
        then: the request is refused, and succeeds only with an API key that has not been revoked
      - text: Each request is authenticated with an OAuth access token.
        then: the request is refused, and succeeds only with a valid OAuth access token
      - text: Each request is authenticated with the existing session.
        then: the request is refused, and succeeds only with a valid session
  - key: contract
    priority: critical
    audience: dev
    trigger: (build|create|add|expose|provide|design|need|offer)s? (\S{1,40} ){0,3}(apis?|endpoints?)
    settled_by: (?-i:GET|POST|PUT|PATCH|DELETE) /\S*|openapi|payload|fields?
    ask: Which operations does the API offer, and which fields go in and come back?
    why: The contract is what clients build on.
    topic: Operations and fields
    when: a client calls each operation
  - key: compatibility
    type: constraint
    audience: dev
    settled_by: version(ed|ing)|backwards?|breaking|/v\d
    ask: How are later changes versioned, so that the API's clients keep working?
    why: A published interface is a promise to people who do not redeploy with you.
    topic: Compatibility and versioning
    given: a client written for the current API
    when: a later change is released
    options:
      - text: Breaking changes go in a new version in the URL, and the old version keeps working.
        then: the client keeps working at its version's URL
      - text: Only additive changes are allowed, so that existing clients keep working.
        then: every operation and field that the client uses is unchanged
  - key: errors
    audience: dev
    settled_by: (4\d\d|5\d\d)|error (codes?|responses?|format)|status codes?
    ask: What does a caller get back for an invalid or failed request?
    why: Clients need to tell a mistake from an outage, to know whether to retry.
    topic: Response to a failed request
    when: a request is invalid or fails
  - key: rate
    type: constraint
    audience: dev
    settled_by: rate[- ]limit\w*|throttl\w+|quotas?|requests (per|a) \w+
    ask: How many requests a minute may one caller make?
    why: One runaway client can otherwise take the service down for all.
    topic: Requests allowed per caller per minute
    when: a caller reaches the limit
  - key: limit-value
    type: constraint
    priority: critical
    trigger: rate[- ]limit\w*|throttl\w+|quotas?
    settled_by: \d[\d,]{0,12} (requests|calls|req|rps|rpm)
    ask: What is the limit, and is it counted per key, per user or per address?
    why: The unit of counting decides who is punished for whose traffic.
    topic: The rate limit and what it is counted by
    when: a caller reaches the limit
  - key: limit-reply
    trigger: rate[- ]limit\w*|throttl\w+|quotas?
    settled_by: "429|retry-after"
    ask: What happens to a request that is over the limit?
    why: Clients have to be told when to come back.
    topic: A request over the limit
    given: a caller who has reached the rate limit
    when: they send another request
    options:
      - text: A request over the limit is refused with status 429 and a Retry-After header.
        then: the response has status 429 and a Retry-After header
      - text: A request over the limit is queued until the limit allows it.
        then: the request waits, and is served once the limit allows it
  - key: webhook-retry
    type: risk
    priority: critical
    audience: dev
    trigger: webhooks?
    settled_by: retr(y|ies|ied)|backoff
    ask: When the receiver is down, how often is a delivery retried, and for how long?
    why: Retries mean duplicates and disorder, which receivers must be told to expect.
    topic: Retries of a webhook delivery
    when: the receiver is down
  - key: shared-counter
    audience: dev
    in_code: [Redis, Memcached]
    trigger: rate[- ]limit\w*|throttl\w+
    ask: The code already uses {technology}. Should the counters be kept there?
    why: Counters in each process let more through than the limit. {technology} is at {place}.
    topic: Where the rate counters are kept
    if_yes: The rate counters are kept in the existing {technology}.
    if_no: The rate counters are not kept in {technology}.
