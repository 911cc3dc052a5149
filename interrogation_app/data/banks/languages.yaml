about: &languages translat\w+|locali[sz]\w+|internationali[sz]\w+|i18n|multi-?lingual
  |(multiple|other|several|more) languages
  |(in|into|support) (spanish|french|german|japanese|chinese|arabic)
means:
  - Translate the interface into other languages.
  - Support users who speak Spanish or French.
questions:
  - key: which
    type: scope
    priority: critical
    audience: pm
    trigger: *languages
    settled_by: spanish|french|german|japanese|chinese|arabic|portuguese|italian|dutch
    ask: Which languages are needed first, and is any of them written right to left?
    why: Right-to-left scripts change the layout, not just the words.
    topic: Languages to support
  - key: missing
    type: clarification
    settled_by: falls? ?back
    ask: Who supplies the translations, and what is shown where one is missing?
    why: Translations always trail the code.
    topic: Source of translations, and the fallback
    when: a translation is missing
  - key: choice
    type: clarification
    settled_by: browser('s)? (language|setting)|accept-language|language (picker|switcher|setting)
    ask: How is each person's language chosen?
    why: Emails and links need a language when no browser is there to ask.
    topic: How the language is chosen
    given: a person who has not chosen a language
    when: they open the product
    options:
      - text: The language follows the browser, and each person can override it in their settings.
        then: it is in their browser's language, which they can override in their settings
      - text: The language is set for the whole organisation by its administrator.
        then: it is in the language that their administrator set
