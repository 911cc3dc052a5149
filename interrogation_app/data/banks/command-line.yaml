about: cli|command[- ]?line|sub-?commands?|(the|this|a|new|existing|search) command|--[a-z][\w-]{1,40}
  |(?-i:-[A-Z][a-z]+) switch|terminal
means:
  - Add a command with flags to the CLI tool.
  - Run it from the terminal and print the output.
questions:
  - key: exit-codes
    audience: dev
    settled_by: exit (codes?|status)|exits? with|non-?zero
    ask: Which exit code and message does the command give when it fails?
    why: Scripts branch on the exit code, so it is part of the interface.
    topic: Exit code and message on failure
    when: the command fails or finds nothing
  - key: scripts
    proposes: true
    type: constraint
    audience: dev
    trigger: displays?|displaying|prints?|outputs?|lists
    settled_by: json|machine[- ]readable|porcelain
    ask: Must the output also be available in a machine-readable form?
    why: If there is none, scripts will parse the text, and its layout can never change.
    topic: Machine-readable output
    if_yes: The output must also be available in a machine-readable form.
    if_no: The output is for people only, with no machine-readable form.
  - key: default
    type: risk
    priority: critical
    trigger: (add|adding) (an?|the) (\S{1,40} )?(option|flag|switch)|add a --[\w-]{1,40}
    settled_by: by default|without the (option|flag|switch)|unchanged
    ask: What happens when the option is not given, and could it become the default later?
    why: Existing scripts must not change their behaviour unasked.
    topic: Behaviour without the option
    given: a script that runs the command without the option
    when: it runs after the change
    options:
      - text: Without the option, the command behaves exactly as it does today.
        then: the output and the exit code are as before
      - text: The new behaviour is the default, and an option turns it off.
        then: the new behaviour applies
  - key: configuration
    proposes: true
    audience: dev
    trigger: (add|adding) (an?|the) (\S{1,40} )?(option|flag|switch)|add a --[\w-]{1,40}
    settled_by: environment variables?|takes precedence|overrides
    ask: Can the option also be set in a configuration file or the environment?
    why: Precedence between the ways to set something is hard to change later.
    topic: Other ways to set the option
    if_yes: The option can also be set in a configuration file or the environment.
    if_no: The option cannot be set in a configuration file or the environment.
  - key: bad-arguments
    type: clarification
    trigger: arguments|parameters|flags
    settled_by: invalid|usage (message|error)
    ask: What happens when an argument is missing, or its value is invalid?
    why: A silent default hides the mistake from the person who made it.
    topic: A missing or invalid argument
    when: an argument is missing or invalid
  - key: platforms
    type: constraint
    priority: nice-to-have
    audience: dev
    settled_by: windows|linux|macos|cross-platform
    ask: On which operating systems and versions must the command run?
    why: Paths, shells and encodings differ on each.
    topic: Supported operating systems
