about: pipelines?|etl|elt|ingest\w*|data (warehouse|lake)|batch jobs?|sync(s|ed|ing|hroni[sz]\w+)?
  |replicat\w+|snowflake|bigquery|redshift|kafka
means:
  - A pipeline loads data from a source database into the warehouse.
  - Synchronise records between two systems.
  - A batch job ingests and transforms events.
questions:
  - key: freshness
    type: constraint
    priority: critical
    settled_by: nightly|hourly|daily|weekly|real[- ]?time
      |every (\d+ )?(seconds?|minutes?|hours?|days?|night)
    ask: How old may the data be at its destination?
    why: Minutes, hours and a day are three different architectures.
    topic: Greatest age of the data at its destination
    given: a running pipeline
    when: a record changes at its source
    options:
      - text: The data reaches its destination within one minute.
        then: the change is at the destination within one minute
      - text: The data is loaded every hour.
        then: the change is at the destination after the next hourly load
      - text: The data is loaded once a day.
        then: the change is at the destination after the next daily load
  - key: bad-records
    type: risk
    priority: critical
    audience: dev
    settled_by: malformed|invalid (rows|records)|bad (rows|records)|dead[- ]letter|quarantin\w+
    ask: What happens to a record that is malformed or does not match the schema?
    why: One bad record must neither stop the rest unnoticed nor vanish.
    topic: A malformed record
    given: a batch with a malformed record
    when: the batch is processed
    options:
      - text: A malformed record is set aside with its reason, and the rest are loaded.
        then: that record is set aside with its reason and the others are loaded
      - text: A malformed record stops the run, and nothing from that run is loaded.
        then: the run stops and none of its records is loaded
  - key: rerun
    audience: dev
    settled_by: idempoten\w+|de-?duplicat\w+|upserts?|exactly[- ]once
    ask: When a run is repeated after a failure, which key stops records from being duplicated?
    why: Every pipeline gets run twice on the same data.
    topic: Key that prevents duplicates on a repeated run
    when: a run is repeated
  - key: volume
    type: constraint
    audience: dev
    settled_by: \d[\d,.]{0,12} ?([mgt]b|million|k|rows|records|events)
    ask: How many records arrive in a day?
    why: Volume decides between a script and a platform.
    topic: Records arriving in a day
    when: a full day's records arrive
  - key: backfill
    proposes: true
    type: scope
    settled_by: backfill\w*|historical|existing data
    ask: Must the historical data be loaded too?
    why: A backfill is often larger than the pipeline's first year.
    topic: Historical data
    if_yes: The historical data must be loaded too.
    if_no: Only new data is loaded, with no historical backfill.
  - key: truth
    priority: critical
    trigger: sync(s|ed|ing|hroni[sz]\w+)?
    settled_by: source of truth|one-way|wins
    ask: When the two sides disagree, or one deletes a record, which side wins?
    why: Without one source of truth, the two overwrite each other.
    topic: Which side wins a conflict
    when: the two sides disagree
  - key: alerting
    type: stakeholder
    settled_by: alert\w*|on-call|paged
    ask: Who is alerted when a run fails or is late?
    why: A pipeline that fails quietly is found out through wrong reports.
    topic: Who is alerted to a failed run
    when: a run fails or is late
