about: dashboards?|(?<!expense )(?<!bug )(?<!incident )(?<!to )(?<!can )(?<!that )(?<!which )reports?(?! (an?|the|their|its|back|cards?)\b)
  |reporting|analytics|charts?|statistics|stats|metrics on|leaderboards?
means:
  - A dashboard shows charts and statistics.
  - Managers see a monthly report of totals and trends.
questions:
  - key: figures
    type: scope
    priority: critical
    audience: pm
    settled_by: (dashboard|report)s? (shows?|lists?|displays?|contains?|includes?)|calculated
      |defined as
    ask: Which figures are shown, and how is each one calculated?
    why: Two teams rarely mean the same thing by one metric's name.
    topic: Figures shown, and their definitions
    when: the figures are compared with the records behind them
  - key: freshness
    type: constraint
    settled_by: real[- ]?time|live|nightly|hourly|daily|weekly|monthly|refresh\w* every
    ask: How old may the figures be?
    why: Live figures load the main database, whereas daily ones can be computed ahead.
    topic: Greatest age of the figures
    given: a figure that is computed from records
    when: one of those records changes
    options:
      - text: The figures are computed when they are viewed.
        then: the next view shows the new figure
      - text: The figures are refreshed every hour.
        then: the figure is updated within an hour
      - text: The figures are refreshed once a day.
        then: the figure is updated within a day
  - key: visibility
    type: stakeholder
    audience: pm
    settled_by: only (see|their)|their own|permissions?
    ask: Whose data may each viewer see?
    why: A total can reveal what its viewer may not see row by row.
    topic: Whose data a viewer may see
    when: someone views the figures
  - key: period
    type: clarification
    priority: nice-to-have
    settled_by: date range|time ?zones?|last \d+ \w+|real[- ]?time
    ask: Which periods can be viewed, and in whose time zone does a day end?
    why: Totals differ from other systems' when their days end at different hours.
    topic: Periods and time zone
    when: someone picks a period
