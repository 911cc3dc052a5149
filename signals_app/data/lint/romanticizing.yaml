# These pass as names, and when a fragment gives the same praise to the same thing.
plain: |
  $praise
  # A habit read as proof of virtue
  testament|tribute|monument|hymn|ode|testimony|homage to / ~speak volumes / ~embody|~epitomise|~epitomize|~personify|~exemplify|embodiment|epitome|paragon
  ~show|~reveal|~reflect|~demonstrate|~prove|~capture|~illuminate|~display|~attest|~speak|~testify|~bespeak|proof|evidence|sign|mark|measure|expression|symbol|emblem to|of? $det ... $virtue
  act|acts|labour|labor|gesture|language|form|kind|lesson|masterclass|model|portrait|picture of|in *? $virtue|poetry|magic|art|prayer|worship|hope
  quiet|inner|deep|pure|true|rare|fierce|endless|infinite|enduring|abiding|immense|great|tremendous|gentle|generous|bottomless|unspoken|silent|innate|essential|sheer|eternal|lasting|enormous|vast|uncommon|singular|huge|perfect|indomitable|free|kind|loving $virtue|power|majesty|light|gift|magic
  # Stock figures
  heart of gold|a_lion / salt of the earth / force of nature / larger than life / one of a kind / one in a million / ahead of $his time
  beacon|tapestry|lodestar|guiding_light|guiding_star|north_star|shining_example|tower_of|gentle_giant|old_soul|guardian_angel|diamond_in|rough_diamond
  $be|as a|an|the|$his|our|family_'s *? *? prince|queen|cathedral|temple|shrine|fountain|wellspring|angel|rock|anchor|pillar|treasure|gem|jewel|blessing|miracle|legend|warrior|giant|lion|lioness|titan|backbone|glue|bedrock|cornerstone|heartbeat|sunshine|lighthouse|sanctuary|haven|masterpiece|symphony|poem|mosaic|kaleidoscope|wonder|goddess|fortress|oak|compass|harbour|harbor <stop>|of|to|in|on|for|that|who|where|and|among|at_the|beyond
  the *? heart|soul|light|life and_soul? of $det ... family|home|house|village|community|street|town|lives|party|parish|neighbourhood
  ~light|~brighten up? every|the_room|the_lives|the_world|any|our_lives|a_room / ~shine through|brightest|bright|on_in|from / ray of sunshine|light|hope
  ~touch|~enrich|~bless|~change every|everyone|all|the_lives|so_many|countless|many_lives|lives|hearts / all|everyone who knew|met|loved
  ~live on in|through / $his *? legacy / ~know no bounds|limits / ~contain multitudes / well lived / to the full|fullest / lucky|blessed|privileged|fortunate enough? to know|have
  world $be|seems ... poorer|richer|better|brighter|dimmer / a gift to / $his greatest|finest|true|real|special|rare gift|achievement|glory|triumph|quality|art
  something *? holy|sacred|magical|noble|heroic|moving|lovely|precious|pure|divine|touching|tender|special|eternal
  deeply|<ly>|so|fully human|moving|alive|touching / against all the? odds / ~triumph over|of / human spirit / work of art / never be forgotten
  $be|of|pure|$his a? poetry|magic|alchemy|artistry|glory|mystery|essence !book|books|class|tricks|trick|novels|set|show
  $he|<capital> $be $very? $very? complex|complicated|layered|deep|special|unique|brilliant|precious|perfect|pure|vibrant|fascinating|magnetic|divine|holy|golden|gifted|brave|wise|strong <stop>|and|beyond|in_every
  complex|complicated|layered|special|unique|brilliant|precious|rare|vibrant|fascinating|magnetic|great|strong|brave|wise|lovely|finest|kindest|bravest|wisest|strongest|greatest|truest|purest|best|noblest|loveliest|devoted|beloved ,? *? $person|soul|spirit|life|humanity|mind|heart|inner|of_men|of_women|of_souls
  depth|depths|layers|facets|fullness|texture of|to $his|$him|character|feeling|who / hidden|many|such depths|layers|facets
  ~pour $his *? heart|soul|love|self / ~give $his|of all|everything|$self|whole / ~ask ... nothing in return / without ... thought for $self
  ~break the mould|mold / do not make them like / they do not come / no one ... like $him / second to none / beyond compare|measure|words|price / best of us|men|women / too good for this
  $his *? depth|depths|brilliance|magic|radiance <stop> / like a|an king|queen|saint|angel|goddess|god|hero|warrior|champion|lion|lioness / ~deserve ... admiration|praise|medal|reverence|celebrating
  ~make $him ... precious|special|lovable|loveable|unique|whole|great|dear / all the more *? lovable|precious|dear|human|impressive|moving / ~admire|~celebrate $his ... $virtue / impressive|awe_inspiring|commendable|laudable|praiseworthy
  like pearls|jewels|medals|a_crown|a_badge|a_halo|gold|sunlight|sunshine|a_blessing|a_prayer / cathedral|temple|fountain|well|ocean|reservoir|wealth|abundance of $virtue
  a|an $very? good|fine|true|decent $person through_and_through|to_the_core|in_every / $his $virtue could|would|filled|warmed|lit|sustained|touched|carried|shone|glowed|flowed|overflowed|endures|remains|lives|echoes
  what a|an *? gift|woman|man|life|blessing|treasure|soul|heart|joy|privilege / bless $him / the very model|picture|soul|definition|image|best of / a model|credit of|to
  ~meet|~face|~bear|~endure|~weather ... hardship|hardships|adversity|trial|trials|setback|suffering|storm|storms|blow with|without / never once complained / without a? *? complaint|self_pity
  a joy|privilege|honour|honor|delight to / ~bring joy|light|sunshine|happiness|hope to|into|wherever / ~make the world|everyone|everything|life ... better|brighter|special|beautiful / an example to
  # Hyperbole, and the writer's own emotion
  could|would ~melt|~warm|~light|~charm|~heal|~mend|~move|~soften|~brighten up? the|any|a|every *? heart|hearts|room|day|stone|birds|mountain|mountains|soul
  ~leave|~make $det|every * a? $changed|richer|brighter place|than_she_found|than_he_found|than_they_found / few|no people|men|women|mothers|fathers|others? have|has|could|ever ... so|as|more
  moving|touching|powerful|stirring|humbling|tender|lasting|fitting reminder|portrait|picture|image|example|glimpse|tribute|lesson|proof
  $be|~become a|an? art_form|vocation|calling|sacrament|love_language / the soundtrack|heartbeat|music|poetry|magic|fabric of $det *? childhood|childhoods|lives|life|home|family|days
  ~carry|~bear|~hold $det *? family|world|household|everyone ... on $his shoulders|back / without a murmur|word_of_complaint / heart as|the big|wide|size
  the best|finest|kindest|noblest|greatest|dearest of fathers|mothers|men|women|friends|wives|husbands|teachers|people|neighbours
  part of $his charm|magic|beauty|appeal|greatness / an|$his open|full|golden|big|huge heart / with ... poise|serenity|aplomb|good_grace
  ~turn|~transmute|~spin|~transform hardship|sorrow|pain|grief|loss|suffering|poverty|struggle ... into / honest toil|labour|labor|sweat
  hands|face|eyes|lines|scars ~tell a|the|their *? story|tale / to ... *? *? { was to be|feel|know } loved|seen|known|cherished|blessed|safe|love|home
loose: |
  lovingly|bravely|tenderly|tirelessly|devotedly|fearlessly|brilliantly|magically|masterfully|effortlessly|gallantly|unfailingly|stoically
  $his *? spirit|soul|light|glow|flame|spark|aura|essence|humanity|devotion|sacrifice|sacrifices !level|lamp|bulb|switch|on|off|plug
  ~inspire|~uplift|~ennoble|~enchant|~captivate|~sanctify / sacrament|benediction|communion_with|reverence|holiness|purity|perfection|miracle|epic|mythic|divine|eternal|sanctuary
  love ... every|each / ~fill|~infuse|~suffuse|~stitch|~bake|~season|~weave ... with love|light|joy|warmth|magic|meaning / love made|letter_to
  ~turn|~make|~elevate|~raise ... *? into? art|poetry|gold|magic|ritual_of|ceremony|an_art / ~teach us|everyone|the_world / ~remind us / we can all
# Words that count only in pairs, and only where the fragments give no support.
hint: |
  $exalted
topic: |
  $virtue|life|lives|presence|laughter|smile|memory|world|flaws|scars|contradictions|sorrows|suffering|struggle|silence|silences|ordinary|quiet|humble|simple|rare|precious|pure|true|forever|us_all
# Words that count alone, in a sentence that has no speaker and little support.
unsupported: |
  lovely|glittering|shimmering|gleaming|sparkling|shining|glowing|vibrant|brilliant|precious|splendid|superb|stunning|fabulous|fantastic|outstanding|stellar|sterling|supreme|mighty|towering|regal|queenly|princely|heavenly|blessed|beloved|charismatic|captivating|delightful|uplifting|touching|humbling|enduring|abiding|infinite|bountiful|soaring|elegance|eloquent|eloquence|harmony|charisma|vitality|zest|mastery|triumph|legacy|destiny|soul|spirit|devotion|sacrifice|compassion|humility|integrity|humanity|tenderness|dedication|grit|empathy|depth|magic|poetry|miracle|blessing|treasure|gem|angel|unique|rare|finest|greatest|purest|truest|virtues|endurance|stoicism|selfhood|alchemy|symphony|masterpiece|glory|adored|revered|admired|forever|lovable
  ~make ... { ~shine|~sing|~glow|~sparkle } / to know $him was / life of * / all $he ~do|~touch / everything $he ~do|~touch / true|real|genuine $person|gentleman|original / $his love / love itself|was|in|that
innocent: |
  extra|full|industrial|double|half|maximum|tensile|regular|high|low|wind|signal|grip|gale { strength } / { strength } training|exercises|test
  { strength } of $det $stuff|wind|current|tide|rope|signal|solution / { strength } in $his *? hands|arms|legs|hand|arm|leg|grip / the { strength } to lift|stand|walk|climb|carry|open
  { rich } *? $stuff|uncle|aunt|people|family|families|relatives|customers|clients|neighbours|neighbors|widow|houses|folk / $stuff $be too|very|so? { rich }
  ~get|~marry|never|not|the|~strike_it { rich } !tapestry|life|inner|complexity|texture|variety|and|detail|<adjective>|history|layers
  ~say|~sing|before|after|days|weeks|'s { grace } / { grace } period|note|notes|before|at_meals|at_table
  { beauty } salon|parlour|parlor|counter|shop|spot|school|contest|pageant|products|cream|magazine|queen|therapist|sleep / black|sleeping { beauty }
  { wisdom } tooth|teeth / dutch { courage } / { saint|sacred|noble|hero|grace|rich } <capital> / patron { saint } / { saint } 's day / { sacred } music|heart / by { virtue } of
  <stop> { grace|rich|hero|beauty|noble|wisdom|marvel } $report|, / . { grace|rich } 's|and|has|had|would|was_his|was_her|<ed>|found|saw|knew|kept|took|went|puts|gives
  ~stitch|~sew|~work|~hang|~weave|~mend|~buy $det *? { tapestry } !of / { tapestry } needle|wool|cushion|frame|kit|bag / belisha|harbour|radio { beacon }
  $his|a|the { best friend } / { great } grandmother|grandfather|aunt|uncle|grandchild|granddaughter|grandson / { $be } ... poetry|magic ~class|~book
  ~read|~write|~recite|book|books|volume|volumes|~teach { of poetry }
  steak|beef|meat|lamb ... { rare } / { rare } books|book|stamps|coins|birds|breed|breeds|occasions|occasion|visit|visits|steak / { soul } music|records|food|singer
  { spirit } level|lamp|stove / white|methylated|surgical { spirit } / { magic } tricks|trick|show|set|marker|lantern / { poetry } book|books|class|reading|group / { treasure } hunt|chest|map
  ~test|~check|~try|~measure|~judge|~gauge the { strength } of !$his
