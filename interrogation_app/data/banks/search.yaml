about: search(es|ing)?|filter(s|ing|ed)?|sort(s|ing|ed)?|autocomplete|typeahead|facets?
means:
  - Users search, filter and sort a list of results.
  - Find an item by typing a keyword.
questions:
  - key: matching
    priority: critical
    trigger: (add|build|implement|full-text|can|to|users?|customers?) search
      |search (for|by|across|bar|box)
    settled_by: fuzzy|typos?|exact match\w*|prefix|search (service|algorithm|api)|relevance
      |package manager
    ask: Which fields are searched, and must partial words and typos match?
    why: Exact matching is a database query; forgiving matching is a search engine.
    topic: Fields searched, and how they match
    when: someone searches
  - key: order
    type: clarification
    trigger: sort(s|ing)?|(add|build|implement|full-text|can|to|users?|customers?) search
    settled_by: default (sort|order)\w*|sorted by|ordered by|newest first
    ask: In what order do results come by default, and how are ties broken?
    why: Most people never change the default, and an unstable order breaks paging.
    topic: Default order of results
    when: results are listed
  - key: options
    type: scope
    priority: critical
    trigger: filters?|filtering|sorting
    settled_by: (filter|sort)\w* (\w+ ){1,2}by \w+ (and|or)|(filter|sort)\w* by \w+, \w+
    ask: Exactly which filter and sort options are offered?
    why: Each option needs an indexed field behind it.
    topic: Filter and sort options offered
    when: someone opens the filter and sort options
  - key: combining
    type: clarification
    trigger: filters?|filtering
    settled_by: combined?|match all|multi-?select
    ask: When several filters or values are chosen, must a result match all of them or any?
    why: Both are common, and they give very different results.
    topic: How filters combine
    given: a list with one filter applied
    when: a second filter is chosen
    options:
      - text: A result must match every filter, and any of the values chosen within one filter.
        then: only results that match both filters are shown
      - text: Only one filter can be applied at a time.
        then: the second filter replaces the first
  - key: remembered
    proposes: true
    type: clarification
    priority: nice-to-have
    trigger: filters?|filtering|sorting
    settled_by: in the url|query string|remember\w*|persist\w*
    ask: Should the chosen filters and order be kept in the URL, so that they survive a reload and
      can be shared?
    why: It is cheap at the start, and awkward to add later.
    topic: Keeping the chosen filters
    when: the page is reloaded
    if_yes: The chosen filters and order are kept in the URL, so that they survive a reload and can
      be shared.
    if_no: The chosen filters and order are not kept in the URL.
  - key: nothing-found
    type: clarification
    trigger: filters?|filtering|(add|build|implement|full-text|can|to|users?|customers?) search
    settled_by: no results|nothing (matches|is found)
    ask: What is shown when nothing matches?
    why: An empty list with no way onward is where people leave.
    topic: When nothing matches
    when: nothing matches
  - key: sources
    type: risk
    priority: critical
    trigger: (multiple|several|all|different) (sources|feeds|providers|backends)
    settled_by: unreachable|times? out|unavailable
    ask: What happens when one source is slow, unreachable or needs credentials?
    why: One bad source can hide the results of all the others.
    topic: A source that is slow or unreachable
    given: several sources, of which one is unreachable
    when: the operation runs
    options:
      - text: When a source is unreachable, a warning names it and the other sources' results are
          shown.
        then: the other sources' results are shown, with a warning that names the unreachable one
      - text: When a source is unreachable, the whole operation fails with an error that names it.
        then: it fails with an error that names the unreachable source
  - key: engine
    audience: dev
    in_code: [Elasticsearch, OpenSearch, PostgreSQL]
    trigger: search(es|ing)?
    ask: The code already uses {technology}. Should the search run on it?
    why: A new engine means a second copy of the data to keep in step. {technology} is at {place}.
    topic: Search engine
    if_yes: The search runs on the existing {technology}.
    if_no: The search does not run on {technology}.
