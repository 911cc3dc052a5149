about: real[- ]?time|live (updates?|\w+ (updates?|dashboard)|dashboard|status|feed|tracking|chat)
  |websockets?|without (refreshing|reloading)|(see|show|shown)( \w+){0,8} immediately
means:
  - Show live updates in real time without reloading the page.
  - Push changes to connected clients over WebSockets.
questions:
  - key: delay
    type: constraint
    priority: critical
    trigger: &live real[- ]?time|live|without (refreshing|reloading)|immediately
    settled_by: (within|under|every|than) \d[\d.]{0,12} ?(ms|milliseconds?|s|seconds?|minutes?)
    ask: How many seconds may pass before an update is seen?
    why: Under a second needs a push connection, whereas half a minute can be polled.
    topic: Longest delay before an update is seen
    given: a connected client
    when: the data that it shows changes
    options:
      - text: An update is seen within 1 second.
        then: it shows the change within 1 second
      - text: An update is seen within 5 seconds.
        then: it shows the change within 5 seconds
      - text: An update is seen within 60 seconds.
        then: it shows the change within 60 seconds
  - key: reconnect
    type: risk
    audience: dev
    trigger: *live
    settled_by: reconnect\w*|disconnect\w*|connection (drops|is lost)
    ask: What does someone see after their connection drops and comes back?
    why: Updates sent in the gap are lost unless they are replayed or the state is reloaded.
    topic: After a dropped connection
    given: a client that missed updates while disconnected
    when: its connection comes back
    options:
      - text: After a dropped connection, the client reconnects and reloads the current state.
        then: it reconnects and shows the current state
      - text: After a dropped connection, the client reconnects and receives every update that it
          missed.
        then: it reconnects and receives each missed update
  - key: audience
    type: constraint
    audience: dev
    settled_by: \d[\d,]{0,12} (concurrent|simultaneous)
    ask: How many people will be connected at once, at the peak?
    why: Open connections, not requests, set the size of the servers.
    topic: People connected at once
    when: use is at its peak
  - key: redis
    priority: critical
    audience: dev
    in_code: [Redis]
    trigger: *live
    settled_by: pub/?sub
    ask: The code already uses Redis. Should updates go through Redis pub/sub, or straight over
      WebSockets?
    why: With several servers, updates need a shared channel. Redis is at {place}.
    topic: Transport of real-time updates
    given: a connected client
    when: an update is published
    options:
      - text: Updates are published through Redis pub/sub, and relayed to clients over WebSockets.
        then: the update passes through Redis pub/sub and reaches the client over a WebSocket
      - text: Updates go straight to clients over WebSockets, without Redis.
        then: the update reaches the client over a WebSocket without passing through Redis
  - key: broker
    audience: dev
    in_code: [Kafka, RabbitMQ, WebSockets, Socket.IO]
    trigger: *live
    ask: The code already uses {technology}. Should the updates travel through it?
    why: A second channel is a second thing to run. {technology} is at {place}.
    topic: Use of {technology} for updates
    if_yes: Real-time updates travel through the existing {technology}.
    if_no: Real-time updates do not travel through {technology}.
