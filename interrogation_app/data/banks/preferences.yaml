about: dark (mode|theme)|light mode|themes|theming|preferences?|toggles?|customi[sz]\w+
means:
  - Add a dark mode theme.
  - Users customise their settings and preferences.
questions:
  - key: theme-choice
    type: clarification
    priority: critical
    trigger: dark (mode|theme)|light mode|themes|theming
    settled_by: system (setting|preference|theme)|operating system|prefers-color-scheme
    ask: Does the theme follow the device's setting, or does each person choose it?
    why: It decides the default, and whether a setting and a switch are needed.
    topic: How the theme is chosen
    given: a person who has not chosen a theme
    when: their device's theme changes
    options:
      - text: The theme follows the device's setting, and each person can override it.
        then: the product's theme changes to match
      - text: The theme stays as it is until a person switches it in their settings.
        then: the product's theme is unchanged
  - key: theme-reach
    type: scope
    trigger: dark (mode|theme)|light mode|themes|theming
    settled_by: images|charts|logos?|embedded
    ask: Which images, charts and other content must change with the theme?
    why: Hard-coded colours and third-party content are most of the work.
    topic: Content that changes with the theme
  - key: preference
    trigger: dark (mode|theme)|preferences?|toggles?|customi[sz]\w+ (the|their|my)
    settled_by: across devices|per (device|browser|account)|local ?storage
      |(saved|stored) (in|on|to|with)
    ask: Is the choice remembered on the device, or on the account?
    why: Following a person across devices needs storage on the server.
    topic: Where the choice is remembered
    given: a person who has made the choice on one device
    when: they sign in on another device
    options:
      - text: The choice is stored on the account, and follows the person across devices.
        then: the choice applies there too
      - text: The choice is stored on the device alone.
        then: the default applies there
