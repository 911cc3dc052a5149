about: &place maps?|gps|geo-?locat\w+|geofenc\w+|nearby|zip code|postcode
  |(track|current|driver|courier)\w*('s)? (\w+ )?locations?
means:
  - Show nearby places on a map.
  - Track the GPS location of a person or vehicle.
questions:
  - key: position
    type: clarification
    trigger: *place
    settled_by: location (permission|access)|denie[sd]|gps
    ask: Where does the person's position come from, and what happens if they will not share it?
    why: Many people refuse the location prompt.
    topic: Source of the person's position
    when: someone will not share their position
  - key: places
    type: scope
    trigger: maps?|nearby
    settled_by: data comes from|maintained by|imported from
    ask: Where does the data about the places come from, and who keeps it current?
    why: A map is only as good as its least current entry.
    topic: Source of the data about places
  - key: provider
    type: constraint
    audience: dev
    trigger: maps?
    settled_by: google maps|mapbox|openstreetmap|leaflet|apple maps
    ask: Which map provider should be used?
    why: Providers charge by use, and restrict what may be stored.
    topic: Map provider
