about: &speed performance|cach(e|es|ing)|latency|speed up|load times?|too slow|optimi[sz]\w+
  |(make|load|run)s? (\w+ ){0,4}faster
means:
  - Make slow pages and queries load faster.
  - Cache results to reduce latency.
questions:
  - key: baseline
    type: success
    priority: critical
    audience: dev
    settled_by: (currently|today|now|from) (takes )?\d[\d.]{0,12} ?(ms|s|seconds?|minutes?)|p9\d
    ask: Which operations are slow today, and how long do they take?
    why: Without a measurement, the wrong thing gets optimised.
    topic: Slow operations and their times today
  - key: staleness
    type: constraint
    priority: critical
    trigger: cach(e|es|ing)
    settled_by: ttl|invalidat\w+|expires?|stale
    ask: How stale may a cached value be, and what must clear it at once?
    why: Every cache trades being right for being quick.
    topic: Staleness allowed in the cache
    when: the underlying data changes
  - key: store
    audience: dev
    in_code: [Redis, Memcached]
    trigger: *speed
    ask: The code already uses {technology}. Should results be cached there?
    why: A cache in each process gives each its own answer. {technology} is at {place}.
    topic: Where results are cached
    if_yes: Results are cached in the existing {technology}.
    if_no: Results are not cached in {technology}.
