about: dark (mode|theme)|ui|ux|screens?|pages?|panes?|panels?|buttons?|icons?|modals?|dialogs?
  |menus?|layout|redesign|front-?end|website|wizard|widgets?
means:
  - Redesign the page, with its layout, buttons and menus.
  - Show an icon, a panel or a dialog in the user interface.
  - A screen of the website displays the details.
questions:
  - key: states
    type: clarification
    settled_by: empty state|loading|spinner|skeleton|no results
    ask: What is shown while the data is loading, and when the data is missing or cannot be fetched?
    why: Mock-ups show the full state, and users meet the other three.
    topic: Loading, empty and error states
    when: the data is loading, missing or unavailable
  - key: accessibility
    type: constraint
    settled_by: wcag|screen readers?|accessibility|aria|keyboard
    ask: Which accessibility standard must the interface meet, for people with a keyboard or a screen reader?
    why: Meaning that is carried by an icon or a colour alone is lost on some users.
    topic: Accessibility standard
    given: the finished interface
    when: its accessibility is tested
    options:
      - text: The interface must meet WCAG 2.2 level AA.
        then: it meets every success criterion of WCAG 2.2 level AA
      - text: The interface must be fully usable by keyboard, with no formal audit.
        then: every function can be used with the keyboard alone
  - key: devices
    type: constraint
    audience: dev
    trigger: web ?sites?|web (pages?|apps?)|browsers?|responsive|devices
      |(landing|home|checkout|result|settings) page
    settled_by: chrome|safari|firefox|\d+ ?px|desktop only
    ask: Which browsers and screen sizes must the interface work on?
    why: Each one is a layout to build and to test.
    topic: Supported browsers and screen sizes
    when: it is opened in each of them
  - key: design
    type: clarification
    priority: nice-to-have
    settled_by: mock-?ups?|figma|wireframes?|design system|designs have been
    ask: Is there a design to follow, or should the existing components be reused?
    why: Work that waits on a design should be known at the start.
    topic: Design to follow
    given: the finished interface
    when: it is reviewed
    options:
      - text: The interface reuses the existing components, with no new design.
        then: it consists of existing components only
      - text: The interface follows a new design, which is approved before work starts.
        then: it matches the approved design
  - key: warning-text
    type: clarification
    priority: critical
    audience: pm
    trigger: (warning|error|\w+ion) (messages?|banners?)|banners?|tooltips?
    settled_by: (says?|reads?|text is):? ["“].{1,200}
    ask: What exactly does the message say, and can the person dismiss it?
    why: The wording is the feature here, and it has to be translated and tested.
    topic: Wording and dismissal of the message
    when: the message is shown
  - key: link-target
    type: clarification
    trigger: link(s|ing)? to the
    settled_by: no (link|alternat\w+|replacement)
    ask: What is shown when there is nothing to link to?
    why: The target will sometimes be missing, removed or private.
    topic: When there is nothing to link to
    when: the link has no target
