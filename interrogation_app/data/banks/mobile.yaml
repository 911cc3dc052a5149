about: mobile app|ios|android|iphone|tablets?|(?<!are )(?<!is )offline|native app
means:
  - Build a native mobile app for iOS and Android.
  - The app works offline on a phone or tablet.
questions:
  - key: platforms
    type: constraint
    priority: critical
    settled_by: ios \d+|android \d+
    ask: Which mobile platforms must be supported, from which versions?
    why: The oldest version decides which system features can be used.
    topic: Supported mobile platforms
    when: it is installed on the oldest of them
  - key: offline
    type: scope
    priority: critical
    trigger: offline|mobile app|native app
    settled_by: online only|(view|read|edit|create)\w* [^.\n]{0,40}offline
    ask: Which actions must work with no connection?
    why: Reading offline is a cache, whereas writing offline is a synchronisation problem.
    topic: Actions that work offline
    when: the device has no connection
  - key: conflicts
    type: risk
    priority: critical
    audience: dev
    trigger: offline
    settled_by: conflicts?|wins
    ask: When a change made offline conflicts with a newer one on the server, which wins?
    why: Somebody's work is overwritten unless there is a rule.
    topic: Conflicts after working offline
    given: a record changed offline, and changed later on the server
    when: the device reconnects
    options:
      - text: When an offline change conflicts with a newer one, the person is asked which to keep.
        then: the person is asked which version to keep
      - text: When an offline change conflicts with a newer one, the server's version wins.
        then: the server's version is kept
  - key: old-versions
    type: risk
    audience: dev
    settled_by: force\w* (an )?up(date|grade)|old(er)? versions
    ask: For how long must older versions of the app keep working?
    why: People do not update, and a release cannot be recalled.
    topic: Support for older versions of the app
