# Words too common to show that two sentences are about the same thing.
empty: |
  a an the this that these those there here it its i me my mine we us our you your he him his she her
  hers they them their herself himself themselves myself itself 's 'd 'll 'm am is are was were be been
  being have has had do does did done will would shall should can could may might must not no nor
  and or but yet so if then than as because since while though although when where why how what which
  who whom whose of in on at to for from by with without about into onto out up down off over under
  after before through all any some each every both one other such same own very too just only also
  even still always never ever often again once more most much many really quite get go come make take
  keep put give use thing way time reason account fragment simply mum mom dad nan gran grandma grandpa

# Near synonyms, which a faithful report may swap.
alike: |
  afraid/fear/scared/frightened/terrified/terror/dread/fright worry/anxious/anxiety/fret/nervous
  ashamed/shame/embarrassed guilt/guilty pride/proud angry/anger/furious/cross/rage lonely/loneliness
  grief/grieve/mourn hate/dislike/loathe/detest like/love/enjoy/fond/adore want/wish
  stop/quit/cease/end/retire begin/start/commence leave/depart move/relocate close/shut
  ill/sick/illness/unwell/poorly hurt/pain/ache/sore/injury/injure/bad tired/exhausted/weary
  eye/eyesight/sight/vision/blind deaf/hear/ear cold/chill/freeze/draught/draft/icy hot/heat warm/warmth
  money/cost/afford/price/expensive/dear/cheap/fare/cash/pay noise/loud/noisy/racket/din quiet/silent/silence
  job/work/employment/shift child/kid/youngster mother/mam father/papa shop/store home/house
  car/drive bicycle/bike/cycle phone/telephone/ring/call television/telly/tv buy/purchase
  walk/foot rise/wake/awake sleep/nap/bed speak/talk shout/yell cry/weep mend/fix/repair
  small/little/tiny big/large/huge quick/fast/rapid avoid/refuse/skip/miss rain/wet/damp
  sure/unsure/uncertain dog/puppy doctor/gp stair/upstairs/staircase photo/photograph/picture gift/present
  strong/strength brave/bravery/courage/courageous wise/wisdom beautiful/beauty/lovely
  gentle/gentler/soft/softer/soften/mellow calm/calmer hard/harder/harden generous/generosity

# Forms that a stemmer cannot relate to their base, which comes first.
irregular: |
  arise/arose/arisen bear/bore/borne become/became begin/began/begun blow/blew/blown
  break/broke/broken breed/bred bring/brought build/built buy/bought catch/caught child/children
  choose/chose/chosen come/came die/died/death/dead draw/drew/drawn drink/drank drive/drove/driven
  eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought find/found flee/fled
  fly/flew/flown foot/feet forget/forgot/forgotten forgive/forgave/forgiven freeze/froze/frozen
  get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hear/heard hide/hid/hidden
  hold/held keep/kept know/knew/known lead/led learn/learnt leave/left lend/lent lie/lay/lain
  life/lives light/lit lose/lost/loss make/made man/men mean/meant meet/met
  outgrow/outgrew/outgrown overcome/overcame pay/paid ride/rode ring/rang/rung rise/rose/risen
  run/ran say/said see/saw/seen seek/sought sell/sold send/sent shake/shook/shaken shine/shone
  sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent spin/spun spring/sprang/sprung
  stand/stood steal/stole/stolen strike/struck swear/swore/sworn swim/swam take/took/taken
  teach/taught tell/told think/thought throw/threw/thrown tooth/teeth understand/understood
  wake/woke/woken wear/wore/worn weave/wove/woven weep/wept win/won woman/women
  write/wrote/written
