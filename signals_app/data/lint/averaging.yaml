# These pass when one fragment says the same.
plain: |
  # A trait turned down until it fits every account
  somewhat|middling / more or less / to some|a|an certain? extent|degree / to a point / up to a point / in some measure / after a fashion
  moderately|fairly|reasonably|relatively|mildly|slightly|tolerably|passably|partly|partially|comparatively|averagely|semi|half|mostly|generally|broadly|largely|basically|essentially|fundamentally|sufficiently|vaguely|faintly $trait
  $copula only|just|always|often? rather|a_bit|a_little|a_touch|a_shade|a_tad|sort_of|kind_of $trait / something|a_bit of a|an / on the $trait side / $trait enough <stop>
  # A verdict over the accounts
  on balance|average / on the whole <stop>|$he|$det / all in all / all things considered / by and large / in sum / in the main / all told / net effect|result
  <stop> { overall } / { overall } ,|$he|picture|impression|portrait / taken|taking|put|read|weighed|considered|viewed ... together <stop>|$det|they|these
  the truth|reality|answer|real_* ... between|middle|both|neither|mixture|mix|blend / somewhere in? between|the_middle / in between <stop>
  middle ground|way|path|course|position / happy medium / golden mean / ~split the difference / halfway|midway between $det? two|$trait|$quality|extremes|these
  between $det? two? extremes|poles|$sources / ~average|~even|~cancel|~balance it|things|each_other|one_another? out / ~cancel|~offset|~balance|~complement each_other|one_another
  two|both|different|opposite sides|faces|halves|aspects|facets|expressions|parts|forms|versions|ends of the|one|a same|single|coin|whole|$person / same coin / ~amount|~come|~add|~boil up|down? to the_same|one|a_single
  $sources|differences|contradiction|contradictions|disagreement|both ... really|actually|essentially|basically|ultimately|simply|merely|only|just ... same|agree|one_thing|one_story|apparent|compatible|superficial|emphasis|perspective
  $sources|differences|contradiction|contradictions|both|two ... reconciled|reconcilable|converge|~dissolve|~disappear|harmonised|harmonized
  no real|true|actual contradiction|conflict|disagreement|difference / apparent|seeming contradiction|conflict|disagreement / both are|were *? right|true|correct
  more|most accurate|reliable|truthful|credible|plausible $source|one|picture|view / $source $be the? truer|closer_to|more_accurate|more_reliable|mistaken|exaggerated / the real|true $him|<capital> was|is
  a bit|little of both|each / best of both / in equal measure|measures|parts / equal parts / in moderation / well rounded / a|an $very? balanced|moderate|average $person
  neither too|especially|particularly|wholly|entirely|overly|very|fully|quite * / not|never too|overly * ,? and|but|or|nor? not|never|nor too|overly
  mix|mixture|blend|combination|balance|fusion|amalgam|compound|marriage|union|cross|compromise|equilibrium|hybrid|medley of|between the? *? $quality|$trait|both|opposites|two
  ~strike|~find|~keep|~hold|~maintain a|the *? balance / ~balance|~combine|~blend|~mix|~temper|~marry|~unite|~pair|~leaven|~offset|~fuse|~reconcile|~soften|~match $his|a|an? *? $quality with|and|against
  $quality|$trait ... tempered|balanced|offset|softened|leavened|matched|counterbalanced|moderated|mixed|tinged|laced|blended|cushioned|coexisted|mingled out? by|with
  half|part|partly * ,|and? half|part|partly * / no more $trait than / as $trait as the next|most|anyone
  rolled into one / all in one <stop> / part|half|some|piece|side of the truth|same / partly|half|equally right|true|correct|valid / ~meet in the middle / ~even out / ~average out
  in $his own $trait? way / the sum of / ~add up to / ~round out / neither one thing nor / neither extreme / at heart / deep down / for the most part ... $trait / ~smooth out|over $det? differences|contradictions
  composite|combined|merged|fuller|rounded|single|unified|coherent picture|portrait|view|whole / ~come across as ... $trait / no more or less / not * so much as
  not exactly|quite|really|entirely $trait ,|and|but|or ... not|nor / $copula both <stop> / a little of each / both at once|the_same / both things / all of these
  like anyone|everyone|most_people|all_of_us|the_rest_of_us|any_of_us <stop> / ups and downs / good days and bad / light and shade|dark|shadow / no worse|better than most / not all that $trait / not unduly|excessively|altogether $trait
  ~combine|~mix|~pair|~blend|~marry|~couple|~temper|~match|~balance a|an|$his? $trait * with|and a|an|$his? $trait|$quality|ready
  really|actually|essentially|basically|effect|simply|just|only|merely|ultimately ,? ~say|~describe|~tell|~see|~remember|~point_to the same
  $trait ,? but|yet|though in a|the|$his *? $trait|good|best|nicest *? way / ~tend|inclined to be|towards|toward $very? $trait|$quality
  $trait ,? with|bar|barring|despite|apart_from|save_for the|an odd|occasional|rare *
  $trait within limits|reason|bounds / broadly|generally speaking ,? ... *? $trait / some of each|both / one and the same <stop>
  the whole|full|complete|real woman|man|person|picture / nearer|closer to? the mark|truth / $relation|$source <ly>? exaggerates|overstates|misremembers

# Opposed traits joined in one verdict. These also pass with a speaker or a setting.
contrast: |
  $trait ,|and? but|yet|though|although|if|albeit|while|however|nevertheless|nonetheless $very? $very? $very? $trait
  $trait ,|and? but|yet|though|although ... *? $trait <stop>|too|underneath|inside|as|at|and|$person
  $trait $person ,? but|yet|though|who|with ... $trait|$quality / $trait *? ,|;? but|yet|and|though $he ... also|too|equally *? $trait
  $he|<capital> $copula $very? { * ,? but|yet $very? * } <stop>
  both $very? $trait|$quality and $very? * / both * and $very? $trait|$quality / $he|<capital> $modal? $copula { both a|an? *? * and * }
  at_once|simultaneously|by_turns|alternately|equally|at_the_same_time a|an? *? * and / $trait and $trait at_once|at_the_same|by_turns|alike|in_turn|all_at_once
  neither $very? $trait|$quality nor / $copula { neither a|an? *? * nor * } / as $trait as $he $be *
  though|although|while|despite|for_all|however|whilst|if|in_spite_of ... $trait|$quality *? *? , ... *? $trait|$quality
  sometimes|at_times|now $trait ,|and? ... sometimes|at_times|now|at_others|other_times
  outwardly|on_the_outside|on_the_surface ... *? ,? ... inwardly|inside|underneath|within|beneath|at_heart
  $trait exterior|shell|surface|manner|front|outside ... *? $trait / beneath|under|behind|underneath $det $trait|$quality ... *? $trait
  $trait without being|ever_being|seeming * / $trait ,? with a|an *? streak|side|edge|core|centre|center|touch|hint|dash / $trait side ... $trait side|one
  $quality ,? but|yet also? $quality / $quality and $quality ... coexisted|side_by_side|together|hand_in_hand|alike
  $type ... but|yet|and_also|though|as_well_as|who_was ... $type|$trait / $trait ... but|yet ... $type / $copula a|an $type and a|an $type
  ~love|~like|~crave|~want|~need|~enjoy|~value|~seek|~hate|~fear|~prize *? * ,? but|yet|while|though $he? also|still? ~love|~like|~crave|~want|~need|~enjoy|~value|~seek|~hate|~fear|~prize|<ing>
  $he|<capital> $copula ... * ,? { but|yet } $he? $be? also|equally|at_the_same_time|still|nonetheless|nevertheless
  $trait ,? as well as $very? $trait / $trait and also|still|yet $trait / $trait ... with moments|flashes|spells|touches|bouts|hints of / as much ... as $det? $type|$trait
  $quality ... alongside|beside|next_to|coupled_with|together_with $his|a? $quality / on the one hand / $trait ,? and ,? at the same time
  $trait ,? but|yet|though $very? *? !$he|$det|$him|<ed>|nobody|i|we * <stop>
  . { * ,? but|yet $very? $trait } / . { $trait ,? but|yet * } / $he|<capital> $copula $very? *? { * ,? but|yet|though $very? $trait }
  a|an { * ,? but|yet * } $person / $he|<capital> $copula $very? { $trait ,? but|yet $very? * * } <stop>
  $quality ,? but|yet ... $quality|$trait / $trait ... ,? but|yet $he $be|could_be ... $trait|$person
  a|an cautious|careful|reluctant|shy|quiet|gentle|benevolent|loving|kindly|cheerful|sociable|disciplined|practical|timid|generous risk|tyrant|dictator|rebel|gambler|loner|pessimist|dreamer|extrovert|bully|miser|adventurer|hermit
  $trait moments|days|side|moods|streak ... and|but ... $trait / $trait and $trait in $his|equal / $trait one minute|moment|day ... the next / part $type / capable of both|$quality ... and
  more $trait than $trait / quietly|gently|softly|kindly|cheerfully|cautiously|shyly assertive|stubborn|firm|ruthless|strict|forceful|bold|domineering|fierce|defiant
  a|an gentle|kindly|soft|loving|cheerful|reluctant|shy|sociable|cautious|practical $type
# Words that count only in pairs, and only where the fragments give no support.
hint: |
  $trait|$quality|$type ... *? { but|yet|though|although|whereas } ... *? *? $trait|$quality|$type
  balance|balanced|mixture|mix|blend|middle|between|moderate|moderation|both|mixed|evenly|equally|compromise
topic: |
  $quality|$type|extremes|opposites|truth|temperament|nature|character|personality / $copula $very? { $trait }
# Words that count alone, in a sentence that has no speaker and little support.
unsupported: |
  paradox|paradoxical|paradoxically|duality|ambivalent|moderate|moderation|balanced|equilibrium|even_tempered|even_keeled|temperate|unremarkable|average|fairly|moderately|relatively|reasonably|mostly|generally|basically|essentially|fundamentally|typically
  in general / more often than not / for the most part / as a rule / in essence / one whole / a bit of everything / in truth|reality / in between / at once * and
  $he|<capital> $copula|had|could_be ... *? ,? { but|yet|though } $he? $be|had|could_be|also ... $trait|$quality|$person|$type|$motive
innocent: |
  kitchen|room|house|flat|road|water|weather|tea|bread|soup|coat|car|bed|garden|shop|hair|walk|day|night|winter|sea|food|cake|chair|shed|journey|letters|letter|meals|coffee|pay|work|floor|air $be $very? { * ,? but|yet|though }
  { both } $relation|$sources|hands|of|$his|the / $his|an|blue|work|a|in|the { overall } !picture|impression|portrait
  ~sit|~stand|~park|~put|~sleep|~squeeze ... { in between } / { half } an|a|past|the / { half } open|closed|full|empty / { part } time|of_a / { part of the } !truth|same
  { balanced } the|a|$his books|till|accounts|ledger|budget|chequebook|checkbook|tray|plate|cup|basket|wheels
