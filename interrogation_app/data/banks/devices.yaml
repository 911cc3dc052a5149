about: &device sensors?|iot|smart meters?|thermostats?|wearables?|gps trackers?
means:
  - Sensors send readings from connected devices.
  - A tracker reports temperature and position.
questions:
  - key: silence
    type: risk
    priority: critical
    trigger: *device
    settled_by: buffer\w*|offline|no signal|loses? (signal|coverage)|missing readings?
    ask: What happens when a device stops reporting, and to readings that arrive late?
    why: Silence looks the same as good news, unless something watches for it.
    topic: A device that stops reporting
    when: a device stops reporting
  - key: faulty
    type: risk
    trigger: *device
    settled_by: calibrat\w+|outliers?|implausible|faulty
    ask: How is a faulty reading told from a real one, and what is done with it?
    why: One spike should not raise an alarm, and must not be erased unnoticed either.
    topic: A faulty reading
    when: a reading is faulty
