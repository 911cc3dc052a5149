# Grammar
he: he she they
him: him her them
his: his her their
self: himself herself themselves themself
det: a an the his her their its my our your this that these those some every each
be: is are was were be been being 's
copula: $be ~seem ~remain ~appear ~stay ~prove
modal: may might could would can
very: |
  very so quite rather fairly deeply truly utterly also often always sometimes still never equally
  somehow oddly strangely a an more less too not at_times a_little a_bit at_heart <ly>
person: |
  man woman person boy girl child father mother parent husband wife friend soul figure character self
  lady gentleman grandmother grandfather matriarch patriarch adult youth teenager bride widow widower
  elder leader individual human presence personality nature temperament teacher boss someone somebody
relation: |
  son daughter sister brother sibling husband wife spouse partner widow widower mother father niece
  nephew cousin aunt uncle grandson granddaughter grandchild grandchildren children friend friends
  neighbour neighbor neighbours neighbors colleague colleagues coworker workmate teammate classmate pupil
  pupils student students apprentice lodger tenant carer nurse godson goddaughter stepson stepdaughter
  contributor contributors sisters brothers sons daughters twin twins eldest youngest boss employer law
sources: |
  fragments accounts recollections memories registers versions sources stories testimonies reports
  contributors voices views descriptions portraits pictures sides witnesses
source: |
  $sources fragment account recollection memory register version source contributor record archive
  evidence synthesis note reading
report: |
  says said say saying recalls recall recalled remembers remember remembered reports reported states stated
  writes wrote describes describe described notes noted mentions mention mentioned tells told recounts
  recounted adds thinks believes believed guesses supposes suspects wonders reckons insists claims
  calls observes observed attributes attributed credits blames explains_that explained_that explains_it
  testifies testified maintains speaks_of spoke_of puts_it estimates admits comments remarks relates
  recollects praises considers
span: years decades months seasons time age days winters summers lifetime
lifestage: |
  old_age middle_age later_life later_years last_years final_years twilight_years final_decade last_decade
  later_decades final_months retirement youth girlhood boyhood twenties thirties forties fifties sixties
  seventies eighties nineties widowhood motherhood fatherhood parenthood adulthood maturity

# What a writer supposes to lie inside a person
motive: |
  fear fears dread terror anxiety anxieties guilt shame pride grief sorrow loneliness insecurity
  insecurities resentment jealousy envy anger rage bitterness spite vanity ambition longing yearning
  desire need urge compulsion impulse craving hunger_for thirst_for wish trauma wound wounds pain regret
  remorse duty obligation loyalty love devotion faith stubbornness distrust mistrust suspicion worry
  sadness depression despair boredom frustration embarrassment humiliation disappointment heartbreak
  homesickness nostalgia perfectionism superstition instinct conscience shyness doubt doubts unease
  uncertainty powerlessness unworthiness paranoia obsession
  vulnerability inadequacy helplessness panic defiance determination reluctance affection gratitude
  restlessness unhappiness emptiness responsibility pressure stress nerves sense_of
feeling: |
  afraid fearful fearing frightened scared terrified anxious ashamed guilty proud lonely insecure
  jealous resentful angry bitter desperate determined eager keen unwilling reluctant unable worried
  haunted scarred wounded hurt stung embarrassed humiliated grieving wary bored tired weary sick
  wanting needing hoping wishing dreading craving longing seeking feeling knowing believing convinced
  traumatised traumatized burdened overwhelmed starved deprived mindful
history: |
  childhood upbringing war poverty hardship divorce death loss losing bereavement illness accident
  schooling background past experience experiences exile emigration migration abandonment neglect
  rejection betrayal famine rationing army navy scarcity deprivation years growing_up being having
  marriage training religion debt debts bankruptcy absence evacuation orphanage
  redundancy layoff unemployment scandal imprisonment internment occupation miscarriage widowhood
# Ends that a writer supposes a habit to serve
aim: |
  avoid escape hide mask conceal disguise cover_up cover_for cover_his cover_her cope compensate atone prove
  protect shield guard spare distract numb soothe reassure punish impress please appease placate assert
  control regain reclaim preserve maintain ward_off fend_off stave_off drown_out make_up_for make_amends
  feel forget win earn gain fill_the fill_a keep_from keep_control keep_the_peace stay_close stay_in_control
  prevent ensure make_sure deflect suppress quiet quell ease calm silence outrun bury honour honor spite
  convince remind show seem appear look be_seen be_loved be_needed be_liked hold_on block_out save_face
defence: |
  shield armour armor mask defence defense cover disguise escape refuge outlet substitute compensation
  penance atonement rebellion reaction response bid attempt effort strategy mechanism crutch buffer
  bulwark protection insurance distraction antidote apology protest revenge plea cry front facade

# Character
trait: |
  <adjective> aloof abrupt absent affectionate aggressive ambitious amiable angry arrogant austere assured
  approachable blunt bold bossy brash brave brisk brusque brittle calm candid carefree careful casual certain
  charming chatty chaotic cheery clever closed cold compassionate confident considerate content controlling
  cool critical cruel cynical daring decent deliberate demanding detached determined devoted devout difficult
  diligent direct disciplined distant dominant domineering dour dreamy driven dutiful eager earnest easy
  easygoing eccentric emotional energetic exacting extravagant extroverted fair fierce fiery firm flighty
  fond forgiving formal forthright fragile frail frank free friendly frightened frugal fun funny fussy
  generous gentle giving gloomy grim gruff grumpy guarded happy hard hardworking harsh hasty headstrong hesitant honest
  hot humble idle impatient independent indulgent insecure intense intimidating introverted jolly jovial
  kind kindly lazy lenient lively lonely loud loving loyal caring mean meek melancholy messy methodical
  mild miserly modern modest moody neat nurturing obedient obstinate open optimistic orderly organised organized
  outgoing outspoken passionate patient plain polite practical pragmatic precise present prickly principled private
  proud prudent punctual quick quiet rash rational realistic reasonable relaxed remote reserved resolute
  restrained reticent rigid romantic rough rude sad scared secure sentimental serene severe sharp
  shrewd short shy silent silly simple sincere slow sober social soft solemn solitary sombre somber sparing
  steady steely stern stiff stingy stoic stoical strict strong stubborn sullen sunny sure sweet
  taciturn tender thorough thrifty tidy tight timid tolerant tough traditional trusting uncertain unsure
  unkind untidy unhappy unyielding vain volatile warm wary weak welcoming wild willing wise withdrawn witty
  worldly worried afraid bitter cheerful conventional doting daunting frosty giddy humorous icy measured
  mellow nice placid pleasant rowdy sarcastic spirited tactful tense terse unruly volcanic wry consistent erratic
  affable agreeable analytical anxious artistic assertive awkward bashful benevolent boisterous bookish
  brutal brainy cagey callous canny cocky compliant composed conservative contrary cranky crusty curt defiant
  dependent devious diffident diplomatic discreet dogged dogmatic dramatic earthy elegant empathetic flamboyant
  focused foolish genial glamorous grounded haughty humane impractical informal irreverent jaded judgmental
  laconic lax liberal logical maternal melodramatic mercurial naive nosy opinionated overbearing pedantic pious
  poised prim proper pushy radical rebellious reluctant scatterbrained shabby sloppy sly smart snappy spiky
  spontaneous stable standoffish strong_willed supportive surly sympathetic temperamental testy theatrical touchy
  unassuming uncompromising unconventional understanding unforgiving unsentimental vigilant violent wilful wily
quality: |
  <quality> warmth strength courage caution doubt certainty confidence humour humor discipline affection love
  anger patience impatience charm steel temper pride grit thrift silence reserve restraint control
  freedom order chaos care cruelty mercy compassion distance intimacy independence dependence play fun
  duty resolve hesitation fear bravado bluster calm storm fire ice light dark shadow joy sorrow sadness
  trust suspicion acceptance peace wisdom innocence impulse instinct reflection deliberation rigour rigor
  indulgence extravagance privacy solitude mischief melancholy faith hope despair defiance obedience
  rebellion resentment gratitude contentment rage insecurity grief tolerance candour tact wit iron velvet
changed: |
  softer gentler kinder harder calmer quieter warmer colder wiser bolder braver stronger milder mellower
  easier happier sadder freer tougher sterner stricter surer steadier humbler lighter closer looser
  sweeter sharper louder meaner fonder angrier lonelier friendlier shyer firmer better different
  more_* less_*
praise: |
  admirable amazing angelic astonishing awesome awe beautiful beautifully beatific boundless breathtaking
  brilliance courageous courageously dauntless dazzling dignified dignity enchanting ennobled ennobling ethereal
  exemplary exquisite exquisitely extraordinary extraordinarily fearless formidable gallant glorious gloriously
  grace graceful gracefully grandeur greatness heartwarming hero heroes heroic heroically heroine heroism
  incandescent incomparable incredible indefatigable indomitable inimitable inspiration inspirational inspiring
  irrepressible irreplaceable legendary limitless luminous magical magnificent magnificently majestic majesty
  marvellous marvelous marvellously marvel matchless miraculous multifaceted nobility noble nobly peerless
  poignant poignantly poetic priceless profound profoundly radiance radiant radiated remarkable resilience
  resilient richly richness sacred saint saintly saintliness selfless selflessly selflessness soulful splendid
  splendour splendor steadfast steadfastness sublime superhuman timeless tireless transcendent triumphant
  unbreakable unconditional unconquerable undaunted undimmed undying unfailing unflinching unforgettable
  unmatched unparalleled unquenchable unshakeable unshakable unstinting unwavering unsung valiant valiantly
  valour valor virtue virtuous wisdom wonderful wonderfully wondrous fortitude tenacity perseverance
  strength strengths complexity complexities rich beauty courage bravery goodness genius magnanimous
  magnanimity bittersweet exceptional phenomenal everlasting immeasurable inexhaustible unbowed
  lionhearted visionary trailblazer ineffable luminosity nuanced enigmatic endearing endearingly
  unfathomable effortless lyrical hallowed cherished treasured unselfish immortal indelible
virtue: |
  love devotion kindness generosity compassion tenderness humanity humility integrity loyalty patience
  warmth spirit soul heart character sacrifice resolve grit decency gentleness joy faith care
  determination passion empathy depth depths power dedication endurance stoicism authenticity honesty
# Things that adjectives of praise describe literally
stuff: |
  cake cakes food gravy sauce soup stew pudding chocolate coffee tea cream soil earth compost biscuits
  fruit fruitcake dessert desserts custard broth meal meals pastry butter milk mints glue bleach
  painkillers lager cider beer tablets flour wine cheese
# People named for one side of their character
type: |
  introvert extrovert extravert optimist pessimist realist idealist dreamer pragmatist romantic cynic
  sceptic skeptic believer rebel conformist gambler saver spender miser spendthrift saint sinner tyrant
  bully softie loner joker clown worrier leader follower talker listener thinker doer planner recluse
  hermit disciplinarian taskmaster perfectionist peacemaker fighter lamb lion angel devil firebrand
  wallflower traditionalist radical conservative coward charmer show_off homebody wanderer adventurer
# Matters of the inner life, which a story of change tends to be about
inner: |
  $quality $motive $virtue $type forgiveness understanding outlook attitude manner character identity
  belief beliefs convictions opinions views feelings emotions voice grip guard edges armour armor shell
  authority self worth belonging healing reconciliation ease withdrawal habit habits ways
# Images that exalt, when they are not meant literally
exalted: |
  music balm king queen prince princess royalty triumph victory treasure gold golden jewel light flame
  star sun sunshine song poem art artist miracle magic blessing gift prayer temple altar crown halo glow
  fire anchor shelter refuge harbour mountain oak river ocean legacy lesson wonder mystery glory honour
  honor precious rare lovely pure true deep depth depths endless infinite eternal forever special unique
  shining glowing tender sweet gentle finest greatest perfect holy divine heaven heavenly blessed beloved
  cherish adored unbroken enduring lasting vast immense mighty towering vivid vibrant brilliant
